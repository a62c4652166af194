"""Mapping a parameter's declared type, or a JSON value, to the expression language's types."""

from .nodes import JsonObject

DECLARED_AS = {
    "string": "String",
    "integer": "Int",
    "float": "Float",
    "boolean": "Bool",
    "array": "Array",
    "object": "Object",
}
# Files have either name of a type, in any letter case.
_VALUE_TYPES = {word.lower(): name for name, own in DECLARED_AS.items() for word in (name, own)}
_VALUE_TYPES["securestring"] = "string"
_PYTHON_TYPES = {
    bool: "boolean",
    int: "integer",
    float: "float",
    str: "string",
    list: "array",
    type(None): "null",
}


def read_declared_type(written: object) -> tuple[str | None, bool]:
    """The type as the expression language names it, and whether its values are secure."""
    spelling = written.lower() if isinstance(written, str) else ""
    return _VALUE_TYPES.get(spelling), spelling == "securestring"


def is_plain_string(specification: JsonObject) -> bool:
    """Whether a parameter or a variable is declared as text, and not as a secure one."""
    return read_declared_type(specification.get("type")) == ("string", False)


def type_of(value: object) -> str:
    """The type of a JSON value, as the expression language names it."""
    return _PYTHON_TYPES.get(type(value)) or ("string" if isinstance(value, str) else "object")
