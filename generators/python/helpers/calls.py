"""For `import`: writing a JSON object as a call of a DSL helper, with its members as arguments."""

from collections.abc import Collection
from typing import Any, Self

from ....dsl.typed_nodes import merged
from ....model.catalogue import Field, is_shape, shape
from ....model.meaning import fields_by_name, variant_of
from ....model.nodes import JsonObject, JsonPath, as_object
from ....model.settings import is_same
from ..syntax.building import NONE, call, python
from ..syntax.tree import Code, InexactError, Positional
from ..values.json_values import Values, fields_of
from .learning import Helper, HelperParameter

_Arguments = dict[HelperParameter, object]
_TEXT = Field("", "", "string", expression=True)


class HelperCall:
    """Builds one call. Each member becomes an argument once, and those left become options."""

    def __init__(self, node: JsonObject, raw: JsonObject, family: str, values: Values) -> None:
        self.shape = variant_of(node, shape(family))
        self.members, unknown = fields_of(node, self.shape)
        self.raw = merged(unknown, raw)
        self.values = values
        self.positional: list[Code] = []
        self.keywords: dict[str, object] = {}

    def take(self, keyword: str) -> Code | None:
        if keyword not in self.members:
            return None
        return self.values.field(self.members.pop(keyword), self.shape.fields[keyword])

    def need(self, keyword: str) -> Any:
        if keyword not in self.members:
            raise InexactError
        return self.members.pop(keyword)

    def give(self, parameter: str, value: object) -> None:
        self.positional.append(Positional(parameter, python(value)))

    def pass_on(self, keyword: str) -> None:
        self.give(keyword, self.values.field(self.need(keyword), self.shape.fields[keyword]))

    def add_raw(self, members: JsonObject) -> None:
        self.raw = merged(self.raw, members)

    def finish(self, function: str | Code, **last: object) -> Code:
        options = {keyword: self.take(keyword) for keyword in list(self.members)}
        keywords = self.keywords | options | last | {"raw": self.values.inert(self.raw)}
        return call(function, *self.positional, **keywords)

    def fit(self, helper: Helper) -> Self:
        """Take the members that the helper has parameters for, and those that it sets by itself."""
        given = self._arguments(helper)
        codes = {p.name: self._code(p, value) for p, value in given.items()}
        made = _made(helper, given)
        if helper.family != "Activity" and helper.takes_options:
            # An option such as a connection string changes what the helper sets.
            made = _made(helper, given, self.members.keys() - made.keys())
        passed = {parameter.path[0] for parameter in given}
        unset: dict[str, Code] = {}
        for keyword, value in made.items():
            if keyword in passed or is_same(value, self.members.get(keyword)):
                self.members.pop(keyword, None)
            elif keyword not in self.members:
                unset |= self._unset(helper, keyword)
        if [*unset.values()].count(NONE) > 1 or (self.members and not helper.takes_options):
            raise InexactError
        is_in_order = True
        for name, declared in helper.signature.items():
            is_in_order &= name in codes and declared.kind is declared.POSITIONAL_OR_KEYWORD
            parameter = helper.parameters.get(name)
            if parameter and is_in_order and (parameter.is_required or parameter.form is str):
                self.give(name, codes[name])
            elif name in codes:
                self.keywords[name] = codes[name]
        self.keywords |= unset
        return self

    def _arguments(self, helper: Helper) -> _Arguments:
        """The value for each parameter that the helper needs, to make the node's members."""
        given: _Arguments = {}
        for parameter in {p.path: p for p in helper.parameters.values()}.values():
            value = value_at(self.members, parameter.path)
            if self._accepts(helper, parameter, value):
                given[parameter] = value
            elif parameter.is_required:
                raise InexactError
        for optional in [parameter for parameter in given if not parameter.is_required]:
            without = helper.members_with(*(p.name for p in given if p is not optional))
            if is_same(value_at(without, optional.path), given[optional]):
                del given[optional]
        # Keep an optional argument only if the helper gets right the whole member that it goes in.
        made = _made(helper, given)
        wrong = [key for key in made if not is_same(made[key], self.members.get(key))]
        return {p: value for p, value in given.items() if p.is_required or p.path[0] not in wrong}

    def _accepts(self, helper: Helper, parameter: HelperParameter, value: Any) -> bool:
        if value is None:
            return parameter.is_required and helper.takes_none(parameter.name)
        if parameter.form is str:
            return value in (helper.choices(parameter.name) or [value])
        # The helper would turn anything else into text, which is a change.
        items = value.values() if isinstance(value, dict) else value
        is_fitting = isinstance(value, parameter.form)
        return is_fitting and all(self.values.code(item).type == "string" for item in items)

    def _unset(self, helper: Helper, keyword: str) -> dict[str, Code]:
        """The argument that undoes a default of the helper's."""
        field = self.shape.fields[keyword]
        names = [name for name, p in helper.parameters.items() if p.path[0] == keyword]
        default = self.shape.defaults.get(field.name)
        if field.required or (names and default is None):
            raise InexactError
        return {names[0]: self.values.field(default, field)} if names else {keyword: NONE}

    def _code(self, parameter: HelperParameter, value: object) -> Code:
        """The value, as the catalogue's field at the parameter's path takes it."""
        keyword, *names = map(str, parameter.path)
        field, node = self.shape.fields[keyword], self.members.get(keyword)
        for name in names:
            owner = variant_of(as_object(node), shape(field.type)) if is_shape(field.type) else None
            by_name = fields_by_name(owner, nested=False) if owner else {}
            field, node = by_name.get(name, _TEXT), as_object(node).get(name)
        return NONE if value is None else self.values.field(value, field)


def _made(helper: Helper, given: _Arguments, options: Collection[str] = ()) -> JsonObject:
    """The members that the helper makes from these arguments, by keyword."""
    names = [parameter.name for parameter in given]
    members = helper.members_with(*names, *sorted(options)) or helper.members_with(*names)
    if members is None:
        raise InexactError
    for parameter, value in given.items():
        members = with_value(members, parameter.path, value)
    return {keyword: value for keyword, value in members.items() if keyword not in options}


def only(items: Any) -> Any:
    if not isinstance(items, list) or len(items) != 1:
        raise InexactError
    return items[0]


def with_value(node: JsonObject, path: JsonPath, value: object) -> JsonObject:
    key = str(path[0])
    inner = with_value(as_object(node.get(key)), path[1:], value) if path[1:] else value
    return node | {key: inner}


def value_at(node: object, path: JsonPath) -> Any:
    for key in path:
        node = as_object(node).get(str(key))
    return node
