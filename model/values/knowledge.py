"""`Knowledge`: evaluates expressions before a run, as for lineage and cost, marking unknowns."""

from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..expressions.parser import is_expression, try_parse
from ..expressions.tree import Access, Call, Doubtful, Expression, Interpolation, Literal
from ..nodes import JsonObject, member, transform_json, unwrapped
from ..resource import Resource
from ..settings import DeployTimeValue, Unknown
from ..view import Members
from .arguments import bind, read_as
from .unknowns import MARK, SomeOf, has_unknown, is_unknown, unknown

_ABSENT = object()
_SOME_ITEM = unknown("item")
# These work on the known parts of a text, whatever its unknown parts turn out to be.
_PIECEWISE = ("tolower", "toupper", "trim", "replace")
_PASSING_ON = ("createarray", "string", "json", "array")


@dataclass
class Knowledge:
    """The values that an expression can read in one place, as far as known before a run."""

    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The parameters of the pipeline, the dataset or the linked service."""
    system: Mapping[str, Any] = field(default_factory=dict)
    """The other members of `pipeline()`."""
    item: Any = _SOME_ITEM
    variable: Callable[[str], Any] = unknown
    output: Callable[[str], Any] = unknown

    def value(self, wire: object) -> Any:
        """A copy of any JSON, with each expression evaluated as far as it can be known."""
        return transform_json(wire, self._node)

    def text(self, members: Members, *keys: str) -> str:
        """The first of these properties that has a value, as text."""
        for key in filter(members.data.__contains__, keys):
            value = self.value(members.data[key])
            if value not in (None, ""):
                return unknown(key) if isinstance(value, dict | list) else _printed(value)
        return ""

    def flag(self, members: Members, key: str, default: bool = False) -> bool | None:
        """A boolean property, or None where only a run can tell."""
        value = read_as(self.value(members.data.get(key)), "boolean")
        return default if value in (None, "") else value if isinstance(value, bool) else None

    def within(
        self, callee: Resource, arguments: JsonObject, needed: Container[str] | None = None
    ) -> "Knowledge":
        """What a pipeline, dataset or linked service knows when it is called from here.

        Secure parameters stay unknown, as do all but the `needed` ones, named in lower case.
        """
        declared = callee.view.parameters
        wanted = [
            p for p in declared if not p.is_secure and (needed is None or p.name.lower() in needed)
        ]
        values = {parameter.name: unknown(parameter.name) for parameter in declared}
        values |= bind(wanted, arguments, self.value, lambda parameter: unknown(parameter.name))
        return Knowledge(values, self.system)

    def _node(self, node: object) -> Any:
        if isinstance(node, Unknown | DeployTimeValue):
            return unknown("setting")
        if not isinstance(node, str) or not is_expression(node):
            return unwrapped(node)
        tree = try_parse(node)
        return self.evaluate(tree) if tree else unknown()

    def evaluate(self, tree: Expression) -> Any:
        match tree:
            case Literal(value):
                return value
            case Interpolation(parts):
                values = (p if isinstance(p, str) else self.evaluate(p) for p in parts)
                return "".join(map(_printed, values))
            case Access(target, key, optional):
                return _member(self.evaluate(target), self.evaluate(key), optional)
            case Doubtful(meaning):
                return self.evaluate(meaning)
            case Call(name, arguments):
                return self._call(name.lower(), [self.evaluate(a) for a in arguments])

    def _call(self, name: str, arguments: list[Any]) -> Any:
        match name, arguments:
            case "pipeline", _:
                return _Incomplete({"parameters": self.parameters, **self.system})
            case (("dataset" | "linkedservice"), _):
                return self.parameters
            case "item", _:
                return self.item
            case "variables", [str(variable)]:
                return self.variable(variable)
            case "activity", [str(activity)]:
                return _Incomplete(output=self.output(activity))
        return _partly_computed(name, arguments)


class _Incomplete(dict[str, Any]):
    """An object that has further members at run time, such as `pipeline()`."""


def _member(target: Any, key: Any, optional: bool) -> Any:
    if is_unknown(target):
        return unknown(key) if isinstance(key, str) and not has_unknown(key) else target
    if isinstance(target, SomeOf):
        return _SOME_ITEM
    found = _ABSENT
    if isinstance(target, dict) and isinstance(key, str):
        found = member(target, key, _ABSENT)
    elif isinstance(target, list) and type(key) is int and 0 <= key < len(target):
        found = target[key]
    if found is not _ABSENT:
        return found
    is_missing = optional and not has_unknown(key) and not isinstance(target, _Incomplete | str)
    return None if is_missing else unknown(MARK.sub("", str(key)))


def _partly_computed(name: str, arguments: list[Any]) -> Any:
    if name == "concat" and not any(isinstance(argument, list) for argument in arguments):
        return "".join(map(_printed, arguments))
    if not has_unknown(arguments):
        return _computed(name, arguments)
    first, *others = arguments
    if name == "if" and len(others) == 2 and (isinstance(first, bool) or others[0] == others[1]):
        return others[0] if first else others[1]
    if name == "coalesce":
        return next(argument for argument in arguments if argument is not None)
    if name in ("and", "or") and any(argument is (name == "or") for argument in arguments):
        return name == "or"
    if name in _PASSING_ON and (
        name == "createarray" or not (is_unknown(first) or isinstance(first, SomeOf))
    ):
        return _computed(name, arguments)
    if name in _PIECEWISE and isinstance(first, str) and not has_unknown(others[:1]):
        return _piecewise(name, first, others)
    if name == "formatdatetime" and others and not has_unknown(others[0]):
        # Each slash of the format makes a folder.
        return "/".join(map(unknown, str(others[0]).replace("\\", "").split("/")))
    origin = MARK.search("".join(map(_printed, arguments)))
    return unknown(origin[1] if origin else "")


def _piecewise(name: str, text: str, others: list[Any]) -> str:
    pieces = MARK.split(text)
    if name == "trim":
        return text.strip()
    pieces[::2] = [_printed(_computed(name, [piece, *others])) for piece in pieces[::2]]
    pieces[1::2] = map(unknown, pieces[1::2])
    return "".join(pieces)


def _computed(name: str, arguments: list[Any]) -> Any:
    """Evaluate a function. The import is late: it is slow, and most commands do not need it."""
    from ..evaluation import NEEDS_CONTEXT, Context, EvaluationError, evaluate

    if name in NEEDS_CONTEXT:
        return unknown("guid" if name in ("guid", "rand") else "time")
    with suppress(EvaluationError):
        return evaluate(Call(name, tuple(map(Literal, arguments))), Context())
    return unknown(name)


def _printed(value: Any) -> str:
    if isinstance(value, str):
        return value
    from ..evaluation import print_text

    return print_text(value)
