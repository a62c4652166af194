"""`init`: writing a new project from a built-in template or a team's own."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple, get_args

from ..checks.properties.names import broken_rule
from ..diff.markdown import MARKER
from ..dsl.environments import Environments
from ..model.diagnostics import Location, fault, require_choice, suggest
from ..model.kinds import Kind
from ..templates import FOLDER, environment
from .build import build
from .clock import instant
from .writing.new_files import refuse_existing, write_new_files

Route = Literal["direct", "arm", "terraform"]
"""The tool that deploys the new project: `adfgen deploy` itself, ARM or Terraform."""
ROUTES: tuple[str, ...] = get_args(Route)
BUILT_IN = ("lakehouse", "metadata-copy", "databricks", "minimal")
DEFAULT_ENVIRONMENTS = ("dev", "prod")
_WITH_SQL = ("lakehouse", "metadata-copy")
_PROJECTS = FOLDER / "projects"
# Packaging leaves out hidden files, so a template's name has "dot_" for a leading dot.
_DOT = re.compile("(?<![^/])dot_")
_NOT_COPIED = {".git", ".venv", "__pycache__"}


class _Input(NamedTuple):
    """An input of the generated CI workflow, for a release that is started by hand."""

    name: str
    type: str
    description: str


_INPUTS = (
    _Input("delete_removed", "boolean", "Delete what the source no longer has"),
    _Input("overwrite", "string", "Resources whose hand edits may be lost, with commas"),
    _Input("recreate", "string", "Triggers that may be recreated, with commas"),
)


@dataclass(frozen=True)
class NewProject:
    files: list[str]
    adfgen_url: str
    """Where the project installs adfgen from."""


def init(
    folder: str | os.PathLike[str],
    *,
    template: str | os.PathLike[str] = BUILT_IN[0],
    name: str | None = None,
    environments: Sequence[str] = DEFAULT_ENVIRONMENTS,
    ci: str | None = None,
    target: str = ROUTES[0],
    adfgen_url: str | None = None,
) -> NewProject:
    """Write a new project. It never overwrites a file.

    Each environment's factory is named `name`, a hyphen and the environment. `template` is a
    built-in one's name, or a folder.
    """
    name, template = name or default_name(Path(folder)), os.fspath(template)
    names, url = Environments(*environments).names, adfgen_url or _own_url()
    _check(template, name, names)
    values = _release_values(require_choice("target", target, ROUTES)) | {
        "name": name,
        "environments": names,
        "template": template,
        "ci": ci and require_choice("CI service", ci, ("github", "azure")),
        "adfgen_url": url,
        "today": instant(None).date(),
        "marker": MARKER,  # what a preview comment starts with
        "has_sql": template in _WITH_SQL or template not in BUILT_IN,
        "expression": lambda code: "${{ " + code + " }}",
        "toml": lambda text: json.dumps(text, ensure_ascii=False),
    }
    layers = [(_PROJECTS / ci, FOLDER)] if ci else []
    if template in BUILT_IN:
        layers += [(_PROJECTS / "common", FOLDER), (_PROJECTS / template, FOLDER)]
    else:  # a team's own template gets none of the files in `common`
        layers.append((Path(template), Path(template)))
    files = dict(file for layer, root in layers for file in _rendered(layer, root, values))
    refuse_existing(Path(folder), files)
    if template in BUILT_IN:
        files |= _snapshots(files, names[-1])
    write_new_files(Path(folder), files)
    return NewProject(sorted(files), url)


def default_name(folder: Path) -> str:
    words = re.findall("[a-z0-9]+", folder.resolve().name.lower())
    return "-".join(words if words[:1] == ["adf"] else ["adf", *words])[:40].rstrip("-")


def _check(template: str, name: str, environments: tuple[str, ...]) -> None:
    if template not in BUILT_IN and not Path(template).is_dir():
        notes = (*suggest(template, BUILT_IN), f"give a folder, or one of: {', '.join(BUILT_IN)}")
        raise fault("unknown-choice", f'there is no template "{template}"', None, *notes)
    if environments == ("default",):
        raise fault("invalid-name", 'name at least one environment, other than "default"')
    for factory in (f"{name}-{each}" for each in environments):
        if rule := broken_rule(Kind.FACTORY, factory):
            raise fault("invalid-name", f'"{factory}" cannot name a factory', None, rule)


def _release_values(target: str) -> dict[str, object]:
    """What the workflows' templates must know of the way in which the project is released."""
    # `adfgen deploy` reads a build through its arm target.
    built, options, variables = "arm", "--target arm", ["AZURE_SUBSCRIPTION_ID", "RESOURCE_GROUP"]
    if target == "terraform":
        # Terraform takes over what `adfgen deploy --only` has made.
        built, options = "terraform", f"{options} --target terraform --adopt"
        variables.append("STATE_ACCOUNT")
    return {
        "target": target,
        "built_target": built,
        "build_targets": options,
        "release_inputs": _INPUTS,
        "release_variables": variables,
        "terraform_version": "1.15.5",
    }


def _rendered(folder: Path, root: Path, values: dict[str, object]) -> Iterator[tuple[str, bytes]]:
    from jinja2 import TemplateError

    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder)
        if not file.is_file() or _NOT_COPIED.intersection(path.parts):
            continue
        name = _DOT.sub(".", path.as_posix())
        try:
            if file.suffix == ".j2":
                template = environment(root).get_template(file.relative_to(root).as_posix())
                text = template.render(values).removeprefix("\ufeff")
                yield name.removesuffix(".j2"), text.encode()
            else:
                yield name, file.read_bytes()
        except (TemplateError, OSError, UnicodeDecodeError) as error:
            message = f"cannot fill this template: {error}"
            location = Location.of(file.resolve(), getattr(error, "lineno", None))
            raise fault("invalid-template", message, location) from None


def _snapshots(files: dict[str, bytes], env: str) -> dict[str, bytes]:
    """Build the files that the new project's snapshot test expects."""
    with TemporaryDirectory(prefix="adfgen-init-") as temporary:
        write_new_files(Path(temporary), files)
        built = build(temporary, out=Path(temporary, "build"), targets=["json"], env=env)
    return {f"tests/snapshots/{path}": content for path, content in built.files.items()}


def _own_url() -> str:
    """The URL that adfgen was installed from. Installers record it, unless it was an index."""
    try:
        record = json.loads(metadata.distribution("adfgen").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        record = {}
    if vcs := record.get("vcs_info"):
        return f"{vcs['vcs']}+{record['url']}@{vcs['commit_id']}"
    checkout = Path(__file__).parents[1]
    if "url" in record or (checkout / "pyproject.toml").is_file():
        return str(record.get("url") or checkout.as_uri())
    message = "this copy of adfgen does not say where it came from"
    raise fault("unknown-origin", message, None, "pass --adfgen-url with a git URL, or a wheel's")
