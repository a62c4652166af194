"""For `import`: writing a resource as a decorated function, with its parameters and docstring."""

import inspect
from collections.abc import Sequence
from typing import NamedTuple

from ....model.nodes import JsonObject
from ....model.view import Declaration, Declarations
from ..syntax import tree
from ..syntax.building import COLLECTION_TYPES, call, declare, define, python, returning
from ..syntax.tree import Code, Symbol
from .json_values import Values

PYTHON_TYPES = {
    "string": "str",
    "integer": "int",
    "float": "float",
    "number": "float",
    "boolean": "bool",
    "array": COLLECTION_TYPES["[]"],
    "object": COLLECTION_TYPES["{}"],
}


class DecoratedFunction(NamedTuple):
    decorator: str
    """The decorator's name in `adf`."""
    parameters: Sequence[Code]
    body: Sequence[Code] | Code
    """The statements, or the value to return."""
    options: JsonObject
    result: str = "None"

    def statement(self, identifier: str, is_general: bool = False) -> Code:
        """The function. `is_general` keeps name and description as options, so they can vary."""
        options, description = dict(self.options), self.options.get("description")
        body = [returning(self.body)] if isinstance(self.body, Code) else self.body
        if not is_general and options.get("name") == python(identifier):
            del options["name"]
        if not is_general and description and (docstring := _docstring(description)):
            body, options["description"] = [docstring, *body], None
        decorator = call(f"adf.{self.decorator}", **options)
        line = tree.Prefixed("@", decorator if decorator.children[1:] else decorator.children[0])
        function = define(identifier, _starred(self.parameters), self.result, body)
        return tree.Statements("", line, function)

    def as_body(self) -> list[Code]:
        """The statements of a function that makes the resource."""
        return [self.statement("defined", is_general=True), returning(Symbol("defined"))]


def declare_parameters(
    meaning: JsonObject, values: Values
) -> tuple[list[Code], JsonObject, JsonObject]:
    """The declarations, the other properties, and as raw JSON what the declarations cannot say."""
    scope, declarations, rest, raw = values.scope, [], dict(meaning), JsonObject()
    for found in take_declarations(rest, "parameters", raw):
        kind = found.type or "string"
        annotation = f"Value[{'adf.SecureString' if found.is_secure else PYTHON_TYPES[kind]}]"
        keyword = scope.names.claim_parameter(found.name)
        scope.parameters[found.name] = tree.Parameter(keyword, type=kind, annotation=annotation)
        default = values.typed(found.default, kind, evaluated=False) if found.has_default else None
        declarations.append(parameter(scope.parameters[found.name], found.name, default, values))
    return declarations, rest, raw


def parameter(variable: Code, name: str, default: Code | None, values: Values, *notes: str) -> Code:
    """The declaration of what Data Factory calls `name`. `notes` go into `Annotated`."""
    extras = [*notes, *([call("adf.Named", name)] if variable.text != name else [])]
    annotation: Code = Symbol(variable.annotation)
    if extras:
        items = tree.Items("", annotation, *map(python, extras))
        annotation = tree.Index("", Symbol("Annotated"), items)
    if default and any(isinstance(node, tree.Items | tree.Call) for node in default.walk()):
        value = default.children[-1] if default.children[:1] == (Symbol("cast"),) else default
        default = values.scope.project.default(name, values.scope.owner, value)
    return declare(variable, annotation, default)


def take_declarations(properties: JsonObject, key: str, raw: JsonObject) -> list[Declaration]:
    """Pop the parameters or variables. What a type and a default cannot say goes into `raw`."""
    unsaid = dict(properties.pop(key)) if isinstance(properties.get(key), dict) else {}
    declared = [each for each in Declarations(unsaid) if each.specification is unsaid[each.name]]
    for found in declared:
        others = {k: v for k, v in unsaid.pop(found.name).items() if k != "defaultValue"}
        given_type = others.pop("type", None)
        if others or not found.type:
            unsaid[found.name] = others if found.type else others | {"type": given_type}
    raw |= {key: unsaid} if unsaid else {}
    return declared


def _starred(parameters: Sequence[Code]) -> list[Code]:
    """The parameters, with a `*` before the first that lacks a default after one that has one."""
    has_default = [len(declared.children) > 2 for declared in parameters]
    late = next((n for n, has in enumerate(has_default) if not has and any(has_default[:n])), None)
    return [*parameters[:late], Symbol("*"), *parameters[late:]] if late else [*parameters]


def _docstring(code: Code) -> Code | None:
    """A description as a docstring. None where formatting would change the text."""
    description = code.text if isinstance(code, tree.Text) else ""
    first, *others = lines = description.split("\n")
    is_plain = all(line.isprintable() and line == line.rstrip() for line in lines)
    is_quotable = "\\" not in description and '""' not in f'"{description}"'
    text = "\n".join([first, *(f"    {line}".rstrip() for line in others)])
    is_kept = description == description.strip() == inspect.cleandoc(text)
    closing = '\n    """' if others else '"""'
    return tree.Prose(f'"""{text}{closing}') if is_plain and is_quotable and is_kept else None
