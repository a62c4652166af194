"""Finding the properties that imported code leaves as raw JSON, for the summary of `import`."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....model.resource import Resource
from ..syntax.tree import Code, Keyword


class RawProperty(NamedTuple):
    resource: str
    """The resource's kind and name, such as `pipeline "Load"`."""
    activity: str | None
    path: str | None
    """The property's path within its node. None where the whole resource is raw."""

    def __str__(self) -> str:
        owner = f'{self.resource}, activity "{self.activity}"' if self.activity else self.resource
        return f"{owner}: {self.path or 'all of it'}"


def raw_properties(owner: Resource, code: Code, calls: Mapping[Code, str]) -> Iterator[RawProperty]:
    """Each property under a `raw=`. `calls` has the name of the activity that a call adds."""
    if "raw=" not in code.source:
        return
    activities = {id(node): name for call, name in calls.items() for node in call.walk()}
    for node in code.walk():
        if isinstance(node, Keyword) and node.text == "raw":
            for path in _paths(node.children[0], depth=3):
                yield RawProperty(str(owner), activities.get(id(node)), path)


def _paths(members: Code, depth: int) -> Iterator[str]:
    for key, value in (entry.children for entry in members.children):
        inner = _paths(value, depth - 1) if value.type == "object" and depth > 1 else ()
        yield from [f"{key.text}.{path}" for path in inner] or [key.text]
