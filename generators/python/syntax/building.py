"""Functions that build the tree of code for `import`: literals, calls, assignments and blocks."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import timedelta

from ....model.declared_types import type_of
from . import tree
from .names import is_keyword_argument
from .tree import Binding, Code, Items, Symbol

NONE = tree.Constant("None", type="null")
"""The value of a keyword that must be written although it is None."""
COLLECTION_TYPES = {"[]": "list[Any]", "{}": "dict[str, Any]"}


def python(value: object) -> Code:
    """A plain value as a literal, never as code. A `Code` stays as it is."""
    match value:
        case Code():
            return value
        case str():
            return tree.Text(value, type="string")
        case list():
            return Items("[]", *map(python, value), type="array")
        case tuple():
            return Items("()", *map(python, value))
        case dict():
            entries = (tree.DictEntry("", python(key), python(item)) for key, item in value.items())
            return Items("{}", *entries, type="object")
        case timedelta():
            return _duration(value)
    return tree.Constant(repr(value), type=type_of(value))


def keywords(**given: object) -> list[Code]:
    """Keyword arguments, without those that are None."""
    return [tree.Keyword(name, python(value)) for name, value in given.items() if value is not None]


def any_keywords(given: Mapping[str, object]) -> list[Code]:
    """Keywords, or `**` and a dict where Python cannot spell one of them."""
    is_spelt = all(map(is_keyword_argument, given))
    return keywords(**given) if is_spelt else [tree.Prefixed("**", python(given))]


def call(function: str | Code, /, *positional: object, **named: object) -> Code:
    callee = Symbol(function) if isinstance(function, str) else function
    return tree.Call("", callee, *map(python, positional), *keywords(**named))


def method(owner: Code, name: str, /, *positional: object, **named: object) -> Code:
    return call(tree.Attribute(name, owner), *positional, **named)


def untyped(value: object) -> Code:
    """The code cast to `Any`, for a value that its property's declared type does not allow."""
    return call("cast", Symbol("Any"), value)


def assign(target: Code, value: Code, annotation: str = "") -> Code:
    if annotation:
        return Binding("{0}: {1} = {2}", target, Symbol(annotation), value)
    unpacked = Items("", *target.children) if target.children[1:] else target
    return Binding("{0} = {1}", unpacked, value)


def assign_shared(target: Code, value: Code) -> Code:
    """An assignment, annotated for a collection, whose inferred type would be too narrow."""
    return assign(target, value, COLLECTION_TYPES[value.text] if isinstance(value, Items) else "")


def declare(variable: Code, annotation: Code | None = None, default: Code | None = None) -> Code:
    """A parameter in a signature."""
    parts = [variable, annotation or Symbol(variable.annotation or "Any")]
    return Binding("{0}: {1} = {2}", *parts, default) if default else Binding("{0}: {1}", *parts)


def define(name: str, parameters: Iterable[Code], result: str, body: Iterable[Code]) -> Code:
    return tree.CompoundStatement(
        "def {}:", tree.Operation("->", call(Code(name), *parameters), Symbol(result)), *body
    )


def returning(value: Code) -> Code:
    return tree.Prefixed("return ", value)


def with_block(head: Code, body: Iterable[Code], target: Code | None = None) -> Code:
    return tree.CompoundStatement(
        "with {}:", Binding("{1} as {0}", target, head) if target else head, *body
    )


def without_unused_names(statements: list[Code]) -> list[Code]:
    """The statements without each `name =` and `as name` that nothing reads."""
    counts = Counter(variable.text for statement in statements for variable in statement.variables)

    def change(code: Code) -> Code | None:
        if not isinstance(code, Binding):
            return code if isinstance(code, tree.Call) else None
        target, value = code.children
        unused: dict[Code, Code] = {v: Code("_") for v in target.variables if counts[v.text] == 1}
        is_read = len(unused) < len(target.variables)
        return code.with_children([target.rewrite(unused.get), value]) if is_read else value

    return [statement.rewrite(change) for statement in statements]


PIPELINE = tree.Parameter("p", annotation="adf.Pipeline")


def _duration(length: timedelta) -> Code:
    if length < timedelta():
        return tree.Operation("-", _duration(-length))
    minutes, seconds = divmod(length.seconds, 60)
    units = {"days": length.days, "hours": minutes // 60, "minutes": minutes % 60}
    units |= {"seconds": seconds, "microseconds": length.microseconds}
    return call("timedelta", **{unit: count or None for unit, count in units.items()})
