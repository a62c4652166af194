"""Print `dsl/fn.py` from the table of expression functions."""

import keyword
import re
from collections.abc import Iterable
from typing import Any

# Several functions hide a built-in name, so annotations spell those out.
PARAMETER_TYPES = {
    "string": "str",
    "integer": "builtins.int",
    "float": "builtins.float",
    "boolean": "builtins.bool",
    "array": "Sequence[object]",
    "object": "Mapping[str, object]",
    "null": "None",
}
RESULT_TYPES = PARAMETER_TYPES | {"array": "list[Any]", "object": "dict[str, Any]"}
NUMBER = {"integer", "float"}
HEADER = '''"""The functions of Data Factory's expression language. Each builds an expression."""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from .expressions import Expr, Value, call

_Number = TypeVar("_Number", bound=builtins.float)
'''


def function_module(functions: Iterable[Any]) -> str:
    by_name = {_python_name(function.name): function for function in functions}
    definitions = (_definition(name, function) for name, function in by_name.items())
    return f"{HEADER}\n__all__ = {sorted(by_name)}\n{''.join(definitions)}"


def _python_name(name: str) -> str:
    snake = re.sub(r"(?=[A-Z])", "_", name).lower()
    return f"{snake}_" if keyword.iskeyword(snake) else snake


def _definition(name: str, function: Any) -> str:
    is_arithmetic = all(p.types == NUMBER for p in function.parameters)
    parameters, arguments = [], []
    for parameter in function.parameters:
        annotation = "Value[_Number]" if is_arithmetic else _parameter_type(parameter.types)
        if parameter.optional:
            parameters.append(f"{parameter.name}: {annotation} | None = None")
            arguments.append(f"*([] if {parameter.name} is None else [{parameter.name}])")
        else:
            star = "*" if parameter.repeats else ""
            parameters.append(f"{star}{parameter.name}: {annotation}")
            arguments.append(star + parameter.name)
    only, *others = function.result
    result = "_Number" if is_arithmetic else "Any" if others else RESULT_TYPES[only]
    return (
        f"\n\ndef {name}({', '.join(parameters)}) -> Expr[{result}]:\n"
        f'    """{function.summary}"""\n'
        f'    return call("{function.name}", {", ".join(arguments)})\n'
    )


def _parameter_type(types: frozenset[str]) -> str:
    if types == set(PARAMETER_TYPES):
        return "object"
    return f"Value[{' | '.join(v for k, v in PARAMETER_TYPES.items() if k in types)}]"
