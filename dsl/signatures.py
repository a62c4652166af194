"""Declaring a resource's parameters from its Python function, and binding a call's arguments."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType
from typing import Annotated, Any, Generic, ParamSpec, TypeAlias, TypeVar, get_args, get_origin

from ..model.declared_types import DECLARED_AS
from ..model.expressions.printer import print_member
from ..model.nodes import JsonObject
from .call_sites import caller, misuse
from .definitions import Definition
from .expressions import Expr, ValueType, value_type
from .not_text import NotText
from .wire import to_wire

P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
_TAKES_ANY_NUMBER = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


SecureString: TypeAlias = Annotated[str, "SecureString"]
"""The type of a parameter whose value monitoring hides: `token: Value[adf.SecureString]`."""


@dataclass(frozen=True)
class Named(NotText):
    """A parameter's name in Data Factory, where Python cannot spell it.

    `row_count: Annotated[Value[int], adf.Named("row-count")]`
    """

    name: str


class Signature:
    _as_argument: Callable[..., object] = staticmethod(to_wire)

    def __init__(
        self, function: Callable[..., object], scope: str, skip: int = 0, uses: tuple[Any, ...] = ()
    ) -> None:
        """`scope` is a prefix, such as "dataset()". `skip` counts leading parameters, like `p`."""
        self.function, self._scope, self._uses = function, scope, uses
        self._names: dict[str, str] = {}
        self._positional: list[str] = []
        self._placeholders: dict[str, object] = {}
        self.specifications: JsonObject = {}
        """The `parameters` property of the resource."""
        for keyword, passing, annotation, default in _parameters_of(function)[skip:]:
            if isinstance(annotation, str):
                annotation = eval(annotation, inspect.unwrap(function).__globals__)
            if passing is not inspect.Parameter.KEYWORD_ONLY:
                self._positional.append(keyword)
            self._declare(keyword, None if passing in _VARIADIC else annotation, default)

    def _declare(self, keyword: str, annotation: Any, default: object) -> None:
        """`annotation` is None for `*` and `**`, which no resource can have."""
        kind, declared, name = read_annotation(annotation)
        if kind == "any":
            raise misuse(
                "unsupported-parameter",
                f'the parameter "{keyword}" needs a type that Data Factory has, and no * or **',
                "annotate it as Value[str], or with int, float, bool, list or dict",
            )
        name = self._names[keyword] = name or keyword
        self._placeholders[keyword] = Expr(self._scope + print_member(name), kind, self._uses)
        self.specifications[name] = {"type": declared}
        if default is not inspect.Parameter.empty:
            self.specifications[name]["defaultValue"] = to_wire(default, evaluated=False)

    def parameters(self) -> list[inspect.Parameter]:
        """The parameters as keyword-only ones, for a function that passes them on."""
        declared = inspect.signature(self.function, eval_str=True).parameters.values()
        return [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in declared]

    def declarations(self) -> JsonObject:
        """The resource's `parameters`, and the function's docstring as its `description`."""
        docstring = self.function.__doc__
        found: JsonObject = {"description": inspect.cleandoc(docstring)} if docstring else {}
        return found | {"parameters": self.specifications} if self.specifications else found

    def run(self, *leading: object) -> Any:
        """Call the function, with an expression for each parameter."""
        keywords = dict(self._placeholders)
        return self.function(*leading, *map(keywords.pop, self._positional), **keywords)

    def bind(self, positional: tuple[object, ...], keywords: Mapping[str, object]) -> JsonObject:
        """A call's arguments as wire JSON. The checks report missing and unknown ones."""
        if len(positional) > len(self._positional):
            message = f"expected at most {len(self._positional)} arguments, got {len(positional)}"
            raise misuse("unknown-argument", message)
        arguments = {}
        for index, value in enumerate(positional):
            arguments[self._names[self._positional[index]]] = self._as_argument(value)
        for keyword, value in keywords.items():
            if (name := self._names.get(keyword, keyword)) in arguments:
                raise misuse("duplicate-argument", f'the argument "{keyword}" is given twice')
            arguments[name] = self._as_argument(value)
        return arguments


_Parameter: TypeAlias = tuple[str, object, Any, object]
"""A name, how it is passed, an annotation and a default."""


def _parameters_of(function: Callable[..., object]) -> list[_Parameter]:
    if type(function) is FunctionType and not vars(function):
        code, defaults = function.__code__, function.__defaults__ or ()
        # Nearly every function is this plain, and `inspect` takes ten times as long.
        if not code.co_kwonlyargcount and not code.co_flags & _TAKES_ANY_NUMBER:
            empty, passing = inspect.Parameter.empty, inspect.Parameter.POSITIONAL_OR_KEYWORD
            annotations, count = function.__annotations__, code.co_argcount
            padded = (empty,) * (count - len(defaults)) + defaults
            pairs = zip(code.co_varnames, padded, strict=False)
            return [(name, passing, annotations.get(name, empty), given) for name, given in pairs]
    declared = inspect.signature(function).parameters.values()
    return [(each.name, each.kind, each.annotation, each.default) for each in declared]


class Parameterized(Definition[R_co], Generic[P, R_co]):
    """A resource made from a function. Calling it gives a reference with arguments."""

    def __init__(self, name: str, properties: JsonObject, signature: Signature) -> None:
        super().__init__(name, properties)
        self.signature = signature
        self.replaced = _about_to_be_replaced(getattr(signature.function, "__name__", ""), self)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co:
        return self._reference(self.signature.bind(args, kwargs), depth=3)


def _about_to_be_replaced(python_name: str, new: Definition[object]) -> Definition[object] | None:
    """The resource that `new` overwrites, where one module or function has two `def`s of a name."""
    if python_name != new.name:
        return None
    old = caller().f_locals.get(python_name)
    if not isinstance(old, Definition) or (old.kind, old.name) != (new.kind, new.name):
        return None
    return old if old.call_site[0] is new.call_site[0] else None


@lru_cache(maxsize=256)
def read_annotation(annotation: Any) -> tuple[ValueType, str, str | None]:
    """The type of the value, the type to declare, and the name that `Named` gives."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        kind, declared, name = read_annotation(arguments[0])
        name = next((extra.name for extra in arguments if isinstance(extra, Named)), name)
        return kind, "SecureString" if "SecureString" in arguments else declared, name
    if origin is Expr or any(get_origin(other) is Expr for other in arguments[1:2]):
        return read_annotation(arguments[0])
    kind = value_type(origin or annotation)
    return kind, DECLARED_AS.get(kind, ""), None
