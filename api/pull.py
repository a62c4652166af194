"""`adfgen pull`: showing a live resource as Python, to copy a hot fix back into the source."""

import ast
from dataclasses import replace
from difflib import unified_diff
from itertools import pairwise

from azure.core.credentials import TokenProvider

from ..diff.live import resource_in_terms_of
from ..generators.python.project.preparation import PreparedFactory
from ..generators.python.project.writer import write_resource
from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, fault, suggest
from ..model.resource import Resource
from ..model.secrets import hiding_secrets, remember_secrets_of
from ..release.hidden_values import encrypted_credential
from ..release.reading import read_live
from ..release.selection import matches
from .destination import choose_environment, service_for
from .formatting import formatted
from .load import Source, is_live, load

_HIDDEN_SECRET = "# The factory also holds a secret for this, which it does not show. Keep yours.\n"


@hiding_secrets()
def pull(
    source: Source,
    name: str,
    *,
    env: str | None = None,
    to: str | None = None,
    difference: bool = False,
    factory: str | None = None,
    credential: TokenProvider | None = None,
) -> str:
    """The live resource `name` (or "kind/name") as Python.

    With `difference`, only the lines that differ from the source, if the source has the resource.
    """
    live = read_live(service_for(source, env, to, factory, credential))
    remember_secrets_of(live)
    found = _named(name, live)
    note = _HIDDEN_SECRET if encrypted_credential(found) else ""
    own = _in_source(found, source, env, to, factory) if difference else None
    if own is None:
        return note + resource_as_python(live, found)
    theirs = resource_in_terms_of(own, found, has_masks=True)
    old, new = (_statements(resource_as_python(live, side)) for side in (own, theirs))
    changes = [text for text in [*unified_diff(old, new, n=0)][2:] if not text.startswith("@@")]
    signed = (f"{text[0]} {line}\n" for text in changes for line in text[1:].splitlines())
    return "".join(signed) or f"# {found} is the same in the source and in the factory.\n"


def _in_source(
    found: Resource, source: Source, env: str | None, to: str | None, factory: str | None
) -> Resource | None:
    try:
        loaded = None if is_live(source) else load(source, factory=factory)
        resolved = loaded and loaded.resolve(choose_environment(loaded, env, to))
    except AdfgenError:
        return None  # the address alone has named the factory
    return resolved.index.get(found.key) if resolved else None


def resource_as_python(live: Blueprint, resource: Resource) -> str:
    """The resource as `import` would write it in this factory, with no secret in it."""
    others = [each for each in live.resources if each.key != resource.key]
    # Studio's rules would make settings of values that the reader wants to see.
    resources = [replace(each, parameter_rules=None) for each in (resource, *others)]
    prepared = PreparedFactory(replace(live, resources=resources)).blueprint
    code = write_resource(prepared, prepared.index[resource.key])
    return formatted({"resource.py": code})["resource.py"].decode()


def _statements(code: str) -> list[str]:
    """Split code into statements, to diff each whole: only a step's first line has its name."""
    lines, nodes = code.splitlines(), ast.walk(ast.parse(code))
    starts = sorted({0, len(lines), *(n.lineno - 1 for n in nodes if isinstance(n, ast.stmt))})
    return ["\n".join(lines[start:end]).rstrip() for start, end in pairwise(starts)]


def _named(name: str, live: Blueprint) -> Resource:
    found = [resource for resource in live.resources if matches([name], resource)]
    if not found:
        notes = suggest(name.rpartition("/")[2], (resource.name for resource in live.resources))
        raise fault("unknown-reference", f'the factory has no resource "{name}"', None, *notes)
    if found[1:]:
        names = ", ".join(f"{resource.kind}/{resource.name}" for resource in found[:10])
        raise fault(
            "unknown-reference", f'"{name}" names several resources', None, f"write one of: {names}"
        )
    return found[0]
