"""Learning which property each parameter of a DSL helper fills, so that `import` can call it.

Each helper is called with recognisable dummy values ("marks"), to see where in its JSON they land.
So a new helper needs no entry here, and a changed one cannot leave this file out of date.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from types import FunctionType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from ....dsl import public
from ....dsl.definitions import Definition
from ....dsl.public import Pipeline, Step, pipeline
from ....dsl.types import LinkedService
from ....model.activity_types import ACTIVITY_TYPES, UNDESCRIBED
from ....model.catalogue import shape
from ....model.kinds import Kind
from ....model.meaning import normal_form, variant_of
from ....model.nodes import JsonObject, JsonPath, as_object
from ..values.json_values import fields_of

_MARK = "marked0"
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
# The helper of every linked service takes this among its options.
_RUNTIME = inspect.Parameter(
    "runtime", inspect.Parameter.KEYWORD_ONLY, default=None, annotation="Ref | None"
)
_FORMS: dict[type, Callable[[str], object]] = {
    str: lambda mark: mark,
    dict: lambda mark: {"key": mark},
    list: lambda mark: [mark],
}


class HelperParameter(NamedTuple):
    name: str
    path: JsonPath
    """The keyword of the member that the parameter fills, and then any path within that member."""
    form: type
    """A `dict` or a `list` holds only texts. `str` stands for whatever the property takes."""
    is_required: bool


class Helper:
    """A function or class of the DSL, with the property that each of its parameters fills."""

    def __init__(self, function: Any, make: Callable[..., JsonObject], family: str) -> None:
        """`make` calls the function, and gives a node of this family of shapes."""
        self.family, self._make = family, make
        self.name: str = function.__name__
        self._code: Any = function if type(function) is FunctionType else function.__init__
        declared = inspect.signature(self._code).parameters
        self.signature = {name: p for name, p in declared.items() if name not in ("self", "name")}
        self.takes_options = any(p.kind is p.VAR_KEYWORD for p in declared.values())
        if family == "LinkedService":
            self.signature["runtime"] = _RUNTIME
        self.parameters: dict[str, HelperParameter] = {}
        """The parameters that pass a value on as it is."""

    @cache  # noqa: B019 - a helper lives as long as the process
    def members_with(self, *names: str) -> JsonObject | None:
        """What the helper makes of a mark for each of these parameters. None if it refuses."""
        return self._try(self._marked(names))

    def choices(self, name: str) -> tuple[object, ...]:
        """What a type checker limits a parameter to, if it does."""
        options = _annotated(self._code, self.signature[name].annotation)
        return tuple(c for o in options if get_origin(o) is Literal for c in get_args(o))

    def takes_none(self, name: str) -> bool:
        return str(self.signature[name].annotation).endswith("| None")

    def learn(self) -> str | None:
        """Fill `parameters`. Return the `type` it makes, or None if it needs more than values."""
        named = [p for p in self.signature.values() if p.kind not in _VARIADIC]
        required = [p.name for p in named if p.default is p.empty]
        optional = [p.name for p in named if p.default is not p.empty]
        # Some need one of several optional arguments.
        choices = map(self._marked, [required, *([*required, name] for name in optional)])
        base = next((given for given in choices if self._try(given) is not None), None)
        if base is None:
            return None
        for name in (*required, *optional):
            found = self._locate(name, base) or self._locate(name, self._marked(required))
            if found:
                self.parameters[name] = HelperParameter(name, *found, name in required)
        return self._make(**base).get("type", "") if self.parameters.keys() >= {*required} else None

    def _marked(self, names: Iterable[str]) -> JsonObject:
        forms = {name: parameter.form for name, parameter in self.parameters.items()}
        return {name: _FORMS[forms.get(name, str)](_MARK + name) for name in names}

    def _locate(self, name: str, others: JsonObject) -> tuple[JsonPath, type] | None:
        for form, marked in _FORMS.items():
            value = marked(_MARK + name)
            paths = list(_paths(value, self._try(others | {name: value})))
            if len(paths) == 1:
                return paths[0], form
        return None

    def _try(self, arguments: JsonObject) -> JsonObject | None:
        """The members of the helper's node in normal form, by their keywords."""
        try:
            node = normal_form(self._make(**arguments), family := shape(self.family))
        except Exception:  # A marked text is not what this parameter takes.
            return None
        return fields_of(node, variant_of(node, family))[0]


@cache
def activity_helper(activity_type: str) -> Helper | None:
    """A type's helper. None if it has none, or one that needs more, such as a variable."""
    name = ACTIVITY_TYPES.get(activity_type, UNDESCRIBED).helper
    methods = [getattr(Pipeline, name)] if name else []
    return _by_type(methods, _activity, "Activity").get(activity_type)


@cache
def resource_helpers(kind: Kind) -> dict[str, Helper]:
    """The classes that make this kind of resource, by its type."""
    exported = (found for _, found in inspect.getmembers(public, inspect.isclass))
    classes = (found for found in exported if getattr(found, "kind", None) is kind)
    return _by_type(classes, _resource, kind.shape_name)


@cache
def dataset_helpers(service_class: type, service_type: str) -> dict[str, Helper]:
    """The methods of a linked service that make a dataset, by its type."""
    service: Any = object.__new__(service_class)
    public.LinkedService.__init__(service, _MARK, LinkedService.make({}, type=service_type))
    members = inspect.getmembers(service_class, inspect.isfunction)
    own = (f for name, f in members if name[0] != "_" and name not in dir(public.LinkedService))
    return _by_type(own, partial(_dataset, service), "Dataset")


def step_class(method: Callable[..., object]) -> type[Step]:
    """The class of the step that a helper gives. A block's step is a plain one."""
    declared, *_ = _annotated(method, method.__annotations__["return"]) or [Step]
    return declared if isinstance(declared, type) and issubclass(declared, Step) else Step


def _by_type(functions: Iterable[Any], make: Callable[..., Any], family: str) -> dict[str, Helper]:
    """The helpers by the type that they make. Where several make one, the first counts."""
    helpers = [Helper(function, partial(make, function), family) for function in functions]
    return {made: helper for helper in reversed(helpers) if (made := helper.learn()) is not None}


def _activity(method: Callable[..., object], /, **arguments: object) -> JsonObject:
    def body(p: Pipeline) -> None:
        method(p, _MARK, **arguments)

    (node,) = pipeline(body).properties["activities"]
    return {key: value for key, value in node.items() if key != "name"}


def _resource(helper: Callable[..., Definition[object]], /, **arguments: object) -> JsonObject:
    return dict(helper(_MARK, **arguments).properties)


def _dataset(service: object, method: Callable[..., object], /, **arguments: object) -> JsonObject:
    node = as_object(method(service, **arguments))
    return {key: value for key, value in node.items() if key != "linkedServiceName"}


def _paths(wanted: object, node: object) -> Iterator[JsonPath]:
    if node in (wanted, {"type": "SecureString", "value": wanted}):
        yield ()
    elif isinstance(node, dict):
        for key, child in node.items():
            yield from ((key, *path) for path in _paths(wanted, child))


@cache
def _annotated(function: Callable[..., object], annotation: object) -> tuple[Any, ...]:
    """The type, and the members of a union. Nothing where only type checkers know it."""
    with suppress(NameError, TypeError, AttributeError):
        declared = eval(str(annotation), inspect.unwrap(function).__globals__)
        return declared, *get_args(declared)
    return ()
