"""Line diffs of whole files."""

from collections.abc import Collection, Iterator, Mapping
from difflib import unified_diff

from ..generators.terraform.hcl import quote
from ..model.blueprint import Blueprint
from ..model.json_text import dump_json
from ..model.secrets import masked_text, secret_texts, without
from .results import Action, FileChange


def file_changes(
    old: Mapping[str, str], new: Mapping[str, str], secrets: Collection[str] = ()
) -> Iterator[FileChange]:
    """Lines are masked after they are compared, so that a changed secret shows as a change."""
    escaped = {form for s in secrets for form in (s, dump_json(s).decode()[1:-2], quote(s)[1:-1])}
    escaped |= {secret.replace("'", "''") for secret in escaped}
    for path in sorted({*old, *new}):
        if old.get(path) != new.get(path):
            action: Action = "add" if path not in old else "change" if path in new else "remove"
            sides = (side.get(path, "").split("\n")[:-1] for side in (old, new))
            lines = list(unified_diff(next(sides), next(sides), lineterm=""))[2:]
            yield FileChange(
                action, path, tuple(masked_text(without(escaped, line)) for line in lines)
            )


def side_files(blueprint: Blueprint) -> dict[str, str]:
    """What a release carries besides resources. A template has no side files to compare."""
    artifacts = blueprint.resolve(blueprint.environments[0]).workspace_artifacts
    return {f"{a.collection}/{a.name}": dump_json(a.properties).decode() for a in artifacts} | dict(
        blueprint.files
    )


def secrets_of(*blueprints: Blueprint) -> set[str]:
    resolved = [b.resolve(environment) for b in blueprints for environment in b.environments]
    resources = {resource for b in resolved for resource in (b.factory, *b.resources)}
    return {secret for resource in resources for secret in secret_texts(resource.properties)}
