"""Helpers to read and walk wire JSON, and `Node`, a JSON object that knows its line of Python."""

from collections.abc import Callable, Iterator, Mapping
from types import CodeType
from typing import Any, Protocol, TypeAlias, TypeGuard

from .diagnostics import Location

JsonObject: TypeAlias = dict[str, Any]
JsonPath: TypeAlias = tuple[str | int, ...]

# A code object and an instruction offset. A line number costs far more, and is rarely needed.
CallSite: TypeAlias = tuple[CodeType, int]


class Node(dict[str, Any]):
    """A JSON object made by Python code. `origin` is None where adfgen's own code made it."""

    __slots__ = ("origin",)
    origin: CallSite | None


class FixedNode(Node):
    """A node without any value of the user's, such as a copy's source without options.

    The view skips it, since there is nothing to find in it.
    """

    __slots__ = ()


class Origin(Protocol):
    """Where a resource came from."""

    def locate(self, path: JsonPath) -> Location | None:
        """The place of the value at `path` within the resource's properties."""


class PythonOrigin:
    __slots__ = ("call_site",)

    def __init__(self, call_site: CallSite | None) -> None:
        self.call_site = call_site

    def locate(self, path: JsonPath = ()) -> Location | None:
        if self.call_site is None:
            return None
        code, offset = self.call_site
        lines = (line for start, end, line in code.co_lines() if start <= offset < end)
        return Location.of(code.co_filename, next(lines, code.co_firstlineno))


def transform_json(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of a JSON tree in which `change` has replaced each value, children first."""
    if isinstance(value, dict):
        value = {key: transform_json(child, change) for key, child in value.items()}
    elif isinstance(value, list):
        value = [transform_json(child, change) for child in value]
    return change(value)


def containers_in(root: object) -> Iterator[tuple[object, JsonPath]]:
    """The root and each object and list in it, with its path. The nearest come first."""
    waiting: list[tuple[Any, JsonPath]] = [(root, ())]
    yield root, ()
    for node, path in waiting if isinstance(root, dict | list) else ():
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(child, (dict, list)):
                waiting.append((child, (*path, key)))
                yield waiting[-1]


def path_to(target: object, root: object) -> JsonPath | None:
    """The shortest path from `root` to the very object `target`."""
    return next((path for node, path in containers_in(root) if node is target), None)


def format_path(path: JsonPath) -> str:
    """A path as people write it: `outputs[0].parameters.folder`."""
    steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
    return "".join(steps).removeprefix(".")


def as_object(value: object) -> JsonObject:
    """`value` if it is a JSON object, else an empty one. The shape check reports wrong types."""
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    """`value` if it is a JSON array, else an empty one. The shape check reports wrong types."""
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    """`value` if it is a JSON string, else an empty one. The shape check reports wrong types."""
    return value if isinstance(value, str) else ""


def member(members: Mapping[str, Any], name: str, default: Any = None) -> Any:
    """A member by a name in any letter case, as the service finds it. An exact match wins."""
    if name in members:
        return members[name]
    lower = name.lower()
    for key in members:
        if key.lower() == lower:
            return members[key]
    return default


def spelling_in(members: Mapping[str, Any], name: str) -> str | None:
    """The key under which `member` finds a name."""
    if name in members:
        return name
    lower = name.lower()
    return next((key for key in members if key.lower() == lower), None)


def is_wrapped(value: object) -> TypeGuard[JsonObject]:
    """Whether a value is `{"value": ..., "type": "Expression"}`."""
    return isinstance(value, dict) and value.get("type") == "Expression" and "value" in value


def is_secure_string(value: object) -> TypeGuard[JsonObject]:
    return isinstance(value, dict) and value.get("type") == "SecureString"


def unwrapped(value: object) -> Any:
    """What an expression's wrapper holds, or else the value itself."""
    return value["value"] if isinstance(value, dict) and is_wrapped(value) else value
