"""Printing JSON for an ARM template: text is escaped, and settings become ARM expressions."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import Any

from ...model.json_text import dump_json
from ...model.settings import (
    CaseChange,
    Choice,
    DeployTimeValue,
    JoinedText,
    NullIfEmpty,
    Replacement,
    Setting,
)


def escape(text: str) -> str:
    """Escape a string or key that starts and ends with a bracket, which ARM would evaluate."""
    return f"[{text}" if text[:1] == "[" and text[-1:] == "]" else text


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def to_template(value: object) -> Any:
    """JSON that ARM evaluates to this value."""
    if isinstance(value, str):
        return escape(value)
    if not isinstance(value, dict | list):
        return f"[{expression(value)}]" if isinstance(value, DeployTimeValue) else value
    # Most values hold no setting and no text that starts with a bracket, and need no walk.
    if b'"[' not in dump_json(value, compact=True, fill=lambda _: "["):
        return value
    if isinstance(value, list):
        return [to_template(child) for child in value]
    return {escape(key): to_template(child) for key, child in value.items()}


def expression(value: str | DeployTimeValue) -> str:
    match value:
        case str():
            return quote(value)
        case Setting(name=name, type="number"):
            # ARM has no parameter type for fractions, so they travel as text.
            return f"json(parameters({quote(name)}))"
        case Setting(name=name):
            return f"parameters({quote(name)})"
        case JoinedText((only,)):
            return _as_text(only)
        case JoinedText(parts):
            return f"concat({', '.join(map(_as_text, parts))})"
        case NullIfEmpty(setting):
            return f"if(empty({expression(setting)}), null(), {expression(setting)})"
        case CaseChange(text, to):
            return f"to{to.title()}({expression(text)})"
        case Replacement(text, old, new):
            return f"replace({expression(text)}, {quote(old)}, {quote(new)})"
        case Choice():
            return _choice(value)
    raise TypeError(value)


def variables_of(value: object) -> Iterator[tuple[str, Any]]:
    """The name and content of each template variable that a value's expressions read."""
    match value:
        case Choice(options):
            for _, option in options:
                if isinstance(option, dict | list):
                    yield _variable(option)
                yield from variables_of(option)
        case dict() | list():
            for child in value.values() if isinstance(value, dict) else value:
                yield from variables_of(child)


def in_environments(names: Iterable[str], selector: Setting) -> str:
    return f"contains(createArray({', '.join(map(quote, names))}), {expression(selector)})"


def _choice(choice: Choice) -> str:
    options = list(choice.options)
    result = _option(options.pop()[1]) if choice.is_total else "null()"
    for names, option in reversed(options):
        result = f"if({in_environments(names, choice.selector)}, {_option(option)}, {result})"
    return result


def _option(value: object) -> str:
    if isinstance(value, str | DeployTimeValue):
        return expression(value)
    # As a variable, a structure stays readable, and free of the limit on an expression's length.
    if isinstance(value, dict | list):
        return f"variables({quote(_variable(value)[0])})"
    return f"json({quote(dump_json(value, compact=True).decode())})"


def _variable(structure: object) -> tuple[str, Any]:
    content = to_template(structure)
    digest = blake2b(dump_json(content, compact=True), digest_size=6).hexdigest()
    return f"option_{digest}", content


def _as_text(part: str | DeployTimeValue) -> str:
    if not isinstance(part, Setting) or part.type == "string":
        return expression(part)
    text = f"string({expression(part)})"
    # ARM prints "True".
    return f"toLower({text})" if part.type == "boolean" else text
