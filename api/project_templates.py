"""The files of a new project."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from ..model.diagnostics import Location, fault
from ..templates import FOLDER, environment

BUILT_IN = ("lakehouse", "metadata-copy", "databricks", "minimal")
_WITH_SQL = ("lakehouse", "metadata-copy")
_PROJECTS = FOLDER / "projects"
# Packaging leaves out hidden files, so templates spell the dot.
_DOT = "dot_"
_NOT_COPIED = {".git", ".venv", "__pycache__"}


@dataclass(frozen=True)
class Answers:
    """What every template can read."""

    name: str
    environments: tuple[str, ...]
    template: str
    ci: str | None
    target: str
    adfgen_url: str
    today: date
    marker: str
    """What a preview comment starts with."""


def project_files(answers: Answers) -> dict[str, bytes]:
    """A team's own folder takes the place of a built-in one, and of what those share."""
    is_built_in = answers.template in BUILT_IN
    layers = [(_PROJECTS / name, FOLDER) for name in (("ci", answers.ci) if answers.ci else ())]
    if is_built_in:
        layers += [(_PROJECTS / name, FOLDER) for name in ("common", answers.template)]
    else:
        layers.append((Path(answers.template), Path(answers.template)))
    has_sql = answers.template in _WITH_SQL or not is_built_in
    variables = ["RESOURCE_GROUP", *["SQL_SERVER", "SQL_DATABASE"] * has_sql]
    values = asdict(answers) | {
        "has_sql": has_sql,
        "release_variables": variables + ["STATE_ACCOUNT"] * (answers.target == "terraform"),
        # The release reads its list of resources from the arm target.
        "build_targets": " ".join(f"--target {t}" for t in dict.fromkeys(("arm", answers.target))),
        "expression": lambda code: "${{ " + code + " }}",
        "toml": lambda text: json.dumps(text, ensure_ascii=False),
    }
    return {
        path: content for folder, root in layers for path, content in _layer(folder, root, values)
    }


def _layer(folder: Path, root: Path, values: dict[str, object]) -> Iterator[tuple[str, bytes]]:
    from jinja2 import TemplateError

    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        if not file.is_file() or _NOT_COPIED.intersection(parts):
            continue
        path = "/".join(
            f".{part.removeprefix(_DOT)}" if part.startswith(_DOT) else part for part in parts
        )
        try:
            if file.suffix == ".j2":
                template = environment(root).get_template(file.relative_to(root).as_posix())
                yield (
                    path.removesuffix(".j2"),
                    template.render(values).removeprefix("\ufeff").encode(),
                )
            else:
                yield path, file.read_bytes()
        except (TemplateError, OSError, UnicodeDecodeError) as error:
            location = Location.of(file.resolve(), getattr(error, "lineno", None))
            raise fault(
                "invalid-template", f"cannot fill this template: {error}", location
            ) from None
