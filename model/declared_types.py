"""The declared types of parameters and variables, in any of the spellings that files have."""

from .nodes import as_object, as_text

_VALUE_TYPES = {
    "string": "string",
    "securestring": "string",
    "int": "integer",
    "integer": "integer",
    "float": "float",
    "bool": "boolean",
    "boolean": "boolean",
    "array": "array",
    "object": "object",
}
DECLARED_AS = {
    "string": "String",
    "integer": "Int",
    "float": "Float",
    "boolean": "Bool",
    "array": "Array",
    "object": "Object",
}
_PYTHON_TYPES = {
    bool: "boolean",
    int: "integer",
    float: "float",
    str: "string",
    list: "array",
    type(None): "null",
}


def declared_type(specification: object) -> str | None:
    """The type of the values of a parameter or variable, as the expression language names it."""
    return _VALUE_TYPES.get(_spelling(specification))


def is_secure(specification: object) -> bool:
    return _spelling(specification) == "securestring"


def type_of(value: object) -> str:
    """The type of a JSON value, as the expression language names it."""
    return _PYTHON_TYPES.get(type(value)) or ("string" if isinstance(value, str) else "object")


def _spelling(specification: object) -> str:
    return as_text(as_object(specification).get("type")).lower()
