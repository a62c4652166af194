"""A decorated function's signature as the parameters of a pipeline, dataset or linked service."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Generic, ParamSpec, TypeAlias, TypeVar, get_args, get_origin

from ..model.declared_types import DECLARED_AS
from ..model.expressions import print_member
from ..model.nodes import JsonObject
from .call_sites import misuse
from .definitions import Definition
from .expressions import Expr, ValueType, value_type
from .wire import to_wire

P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)


SecureString: TypeAlias = Annotated[str, "SecureString"]
"""The type of a parameter whose value monitoring hides: `token: Value[adf.SecureString]`."""


@dataclass(frozen=True)
class Named:
    """A parameter's name in Data Factory, where Python cannot spell it.

    `row_count: Annotated[Value[int], adf.Named("row-count")]`
    """

    name: str


class Signature:
    def __init__(self, function: Callable[..., object], scope: str, skip: int = 0) -> None:
        """`scope` is the source that holds the parameters; `skip` counts leading ones, like `p`."""
        self._function = function
        self._names: dict[str, str] = {}
        self._positional: list[str] = []
        self._placeholders: dict[str, Expr[Any]] = {}
        self.specifications: JsonObject = {}
        """The `parameters` property of the resource."""
        for parameter in list(inspect.signature(function).parameters.values())[skip:]:
            self._declare(parameter, scope)

    def _declare(self, parameter: inspect.Parameter, scope: str) -> None:
        keyword, annotation = parameter.name, parameter.annotation
        if isinstance(annotation, str):
            annotation = eval(annotation, inspect.unwrap(self._function).__globals__)
        kind, declared, name = read_annotation(annotation)
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if kind == "any" or is_variadic:
            raise misuse(
                "unsupported-parameter",
                f'the parameter "{keyword}" needs a type that Data Factory has, and no * or **',
                "annotate it as Value[str], or with int, float, bool, list or dict",
            )
        name = self._names[keyword] = name or keyword
        if parameter.kind is not parameter.KEYWORD_ONLY:
            self._positional.append(keyword)
        self._placeholders[keyword] = Expr(scope + print_member(name), kind)
        self.specifications[name] = {"type": declared}
        if parameter.default is not parameter.empty:
            self.specifications[name]["defaultValue"] = to_wire(parameter.default, evaluated=False)

    def parameters(self) -> list[inspect.Parameter]:
        """As keyword-only parameters, for a function that passes them on."""
        declared = inspect.signature(self._function, eval_str=True).parameters.values()
        return [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in declared]

    def declarations(self) -> JsonObject:
        """What the function says of its resource: the parameters, and its docstring."""
        docstring = self._function.__doc__
        found: JsonObject = {"description": inspect.cleandoc(docstring)} if docstring else {}
        return found | {"parameters": self.specifications} if self.specifications else found

    def run(self, *leading: object) -> Any:
        """Call the function, with an expression for each parameter."""
        keywords = dict(self._placeholders)
        return self._function(*leading, *map(keywords.pop, self._positional), **keywords)

    def bind(self, positional: tuple[object, ...], keywords: Mapping[str, object]) -> JsonObject:
        """Arguments in wire format. Missing and unknown ones are left for the checks to report."""
        if len(positional) > len(self._positional):
            message = f"expected at most {len(self._positional)} arguments, got {len(positional)}"
            raise misuse("unknown-argument", message)
        given = dict(zip(self._positional, positional, strict=False))
        for keyword, value in keywords.items():
            if keyword in given:
                raise misuse("duplicate-argument", f'the argument "{keyword}" is given twice')
            given[keyword] = value
        return {self._names.get(key, key): to_wire(value) for key, value in given.items()}


class Parameterized(Definition[R_co], Generic[P, R_co]):
    """A resource made from a function. Calling it gives a reference with arguments."""

    def __init__(self, name: str, properties: JsonObject, signature: Signature) -> None:
        super().__init__(name, properties)
        self.signature = signature

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co:
        return self._reference(self.signature.bind(args, kwargs))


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
