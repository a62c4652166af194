"""The outline of a data flow's script: its parameters and the names of its steps."""

import re
from typing import NamedTuple

from .nodes import JsonObject, as_list

_TEXT_OR_COMMENT = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|/\*.*?\*/""", re.DOTALL)
_PARAMETERS = re.compile(r"\s*parameters\s*\{([^}]*)\}")
_PARAMETER = re.compile(r"(\w+)\s+as\s+(\w+)([^,]*)")
_STEP_END = re.compile(r"~>\s*(\w+)(?:@\([^)]*\))?")
_ROLE = re.compile(r"(?<![\w.])(source|sink)\s*\(")


class Parameter(NamedTuple):
    type: str
    """Such as "string", "integer" or "string[]"."""
    required: bool


class Outline(NamedTuple):
    parameters: dict[str, Parameter]
    steps: list[tuple[str, str]]
    """Each step's name and role: "source", "sink" or "transformation"."""


def script_of(type_properties: JsonObject) -> str:
    script = type_properties.get("script")
    lines = [script] if script else as_list(type_properties.get("scriptLines"))
    return "\n".join(line for line in lines if isinstance(line, str))


def outline(script: str) -> Outline:
    code = _TEXT_OR_COMMENT.sub("''", script)
    parameters = {}
    if block := _PARAMETERS.match(code):
        code = code[block.end() :]
        for match in _PARAMETER.finditer(_without_inner_commas(block[1])):
            kind, rest = match[2], match[3]
            # A decimal's precision stands in brackets too.
            rest = re.sub(r"^\([\d; ]*\)", "", rest) if kind == "decimal" else rest
            is_array = rest.startswith("[]")
            parameters[match[1]] = Parameter(kind + "[]" * is_array, required="(" not in rest)
    steps, start = [], 0
    for end in _STEP_END.finditer(code):
        role = _ROLE.search(code, start, code.find("(", start) + 1)
        steps.append((end[1], role[1] if role else "transformation"))
        start = end.end()
    return Outline(parameters, steps)


def _without_inner_commas(text: str) -> str:
    depth, characters = 0, []
    for character in text:
        depth += (character in "([") - (character in ")]")
        characters.append(";" if character == "," and depth else character)
    return "".join(characters)
