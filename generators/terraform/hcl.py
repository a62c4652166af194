"""Printing values, settings and blocks in Terraform's HCL, laid out as `terraform fmt` would."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import add, itemgetter

from ...model.settings import (
    CaseChange,
    Choice,
    DeployTimeValue,
    JoinedText,
    NullIfEmpty,
    Replacement,
    Setting,
)
from .names import variable_name

_BARE_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_KEYWORDS = frozenset(("for", "if", "in", "null", "true", "false"))
_SHORT_ESCAPES = {"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
# Controls and invisible characters, and a `$` or `%` that could open a template sequence. The
# doubled forms, `$${` and `%%{`, are misread when a further `$` or `%` stands before them.
_SPECIAL = re.compile(
    r"[\x00-\x1f\x7f-\xa0\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]|[$%]+(?:\{|\Z)"
)
# `fmt` aligns by what looks like one character. Up to the Latin letters, that is one code point.
_BEYOND_LATIN = re.compile(r"[^\x00-\u024f]")
_INLINE_WIDTH = 72


class Hcl(str):
    """HCL code. It is printed as it is, whereas an ordinary string is quoted."""

    __slots__ = ()


class Blocks(list[dict[str, object]]):
    """Nested blocks of one name."""


# A factory says the same few thousand texts and keys over and over.
@lru_cache(maxsize=2**14)
def quote(text: str) -> str:
    return f'"{escape(text)}"'


def print_value(value: object, indent: str = "") -> str:
    """The HCL of a value. `indent` is that of the line on which the value starts."""
    if isinstance(value, str):
        return value if type(value) is Hcl else quote(value)
    if isinstance(value, dict):
        return _object(value, indent)
    if isinstance(value, list):
        return _list(value, indent)
    if isinstance(value, DeployTimeValue):
        return _deferred(value, indent)
    return "null" if value is None else repr(value).lower()


def when(conditions: Sequence[str], value: str, otherwise: str = "null") -> Hcl:
    """The code for `value` where all conditions hold, and for `otherwise` elsewhere."""
    return Hcl(f"{' && '.join(conditions)} ? {value} : {otherwise}" if conditions else value)


def print_addresses(addresses: Iterable[str]) -> str:
    """The value of a block's `depends_on`."""
    return print_value(list(map(Hcl, addresses)), "  ")


def print_block(header: str, arguments: Mapping[str, object], indent: str = "") -> str:
    """The HCL of a block. An argument that is None is left out."""
    inner = indent + "  "
    blocks = {name: value for name, value in arguments.items() if isinstance(value, Blocks)}
    attributes = {
        name: print_value(value, inner)
        for name, value in arguments.items()
        if value is not None and name not in blocks
    }
    # A resource's `count` is a paragraph of its own.
    count = {"count": attributes.pop("count")} if "count" in attributes and not indent else {}
    parts = [print_attributes(count, inner), print_attributes(attributes, inner)]
    parts += [print_block(name, block, inner) for name in blocks for block in blocks[name]]
    body = "\n\n".join(filter(None, parts))
    return f"{indent}{header} {{\n{body}\n{indent}}}" if body else f"{indent}{header} {{}}"


def print_attributes(attributes: Mapping[str, str], indent: str = "") -> str:
    are_tall = tuple(["\n" in value for value in attributes.values()])
    return "\n".join(
        map(add, _line_starts(tuple(attributes), are_tall, indent), attributes.values())
    )


@lru_cache(maxsize=2**12)
def _line_starts(names: tuple[str, ...], are_tall: tuple[bool, ...], indent: str) -> list[str]:
    """Each line's `name = `. In a run of one-line values, the equals signs are aligned."""
    starts: list[str] = []
    for is_tall, run in groupby(zip(names, are_tall, strict=True), itemgetter(1)):
        aligned = [name for name, _ in run]
        width = 0 if is_tall else max(map(len, aligned))
        starts += [f"{indent}{name.ljust(width)} = " for name in aligned]
    return starts


def _object(members: Mapping[str, object], indent: str) -> str:
    inner, values, are_tall = indent + "  ", [], []
    for value in members.values():
        if type(value) is Choice and not value.is_total:
            return _with_optional_members(members, indent)
        values.append(text := quote(value) if type(value) is str else print_value(value, inner))
        are_tall.append("\n" in text)
    inline, tall = _object_formats(tuple(members), tuple(are_tall), indent)
    if inline and len(line := inline % tuple(values)) <= _INLINE_WIDTH + len("{  }"):
        return line
    return tall % tuple(values)


@lru_cache(maxsize=2**12)
def _object_formats(keys: tuple[str, ...], are_tall: tuple[bool, ...], indent: str) -> list[str]:
    """Two `%s` formats for an object: on one line (empty if not allowed), and on several."""
    names = tuple(map(_key, keys))
    starts = [start.replace("%", "%%") for start in _line_starts(names, are_tall, indent + "  ")]
    pairs = ", ".join(f"{name.replace('%', '%%')} = %s" for name in names)
    inline = "" if len(keys) > 2 or any(are_tall) else f"{{ {pairs} }}" if keys else "{}"
    return [inline, "".join(["{\n", *(f"{start}%s\n" for start in starts), indent, "}"])]


def _with_optional_members(members: Mapping[str, object], indent: str) -> str:
    """A `merge()` that leaves a key out where an environment lacks it. A null would be sent."""
    optional = {k: v for k, v in members.items() if type(v) is Choice and not v.is_total}
    parts: list[object] = [{k: v for k, v in members.items() if k not in optional}]
    for key, choice in optional.items():
        options = [(names, {key: option}) for names, option in choice.options]
        lacking = tuple(filter(choice.lacks, choice.environments))
        parts.append(Choice((*options, (lacking, {})), choice.environments))
    inner = indent + "  "
    arguments = "".join([f"{inner}{print_value(part, inner)},\n" for part in parts])
    return f"merge(\n{arguments}{indent})"


def _list(items: list[object], indent: str) -> str:
    inner = indent + "  "
    printed = [print_value(item, inner) for item in items]
    if sum(map(len, printed)) <= _INLINE_WIDTH and "\n" not in (line := ", ".join(printed)):
        return f"[{line}]"
    return "[\n" + "".join([f"{inner}{item},\n" for item in printed]) + f"{indent}]"


def _key(key: str) -> str:
    if _BARE_KEY.fullmatch(key) and key not in _KEYWORDS:
        return key
    return _BEYOND_LATIN.sub(lambda match: _code_point(match[0]), quote(key))


def escape(text: str, before_template: bool = False) -> str:
    def escaped(match: re.Match[str]) -> str:
        found = match[0]
        if found[0] not in "$%":
            return _code_point(found)
        if found in ("${", "%{"):
            return found[0] + found
        signs = found.removesuffix("{")
        is_harmless = signs == found and not before_template
        return found if is_harmless else "".join(map(_code_point, signs)) + found[len(signs) :]

    for character, short in _SHORT_ESCAPES.items():
        text = text.replace(character, short)
    is_plain = text.isprintable() and "$" not in text and "%" not in text
    return text if is_plain else _SPECIAL.sub(escaped, text)


def _code_point(character: str) -> str:
    number = ord(character)
    return f"\\u{number:04x}" if number <= 0xFFFF else f"\\U{number:08x}"


def _deferred(value: DeployTimeValue, indent: str | None = None) -> str:
    """The HCL expression of a deferred value. With `indent=None`, it is kept on one line."""
    match value:
        case Choice(options, environments):
            # Index an object by environment: `? :` would convert its two results to one type.
            chosen = dict.fromkeys(environments) | {n: v for names, v in options for n in names}
            if indent is None:
                pairs = (f"{_key(name)} = {print_value(text)}" for name, text in chosen.items())
                return f"{{ {', '.join(pairs)} }}[{_deferred(value.selector)}]"
            return f"{_object(chosen, indent)}[{_deferred(value.selector)}]"
        case Setting():
            return f"var.{variable_name(value)}"
        case JoinedText((DeployTimeValue() as only,)):
            # A template of one interpolation would keep the value's own type.
            return f"tostring({_deferred(only)})"
        case JoinedText(parts):
            return _template(parts)
        case NullIfEmpty(setting):
            return f"length({_deferred(setting)}) == 0 ? null : {_deferred(setting)}"
        case CaseChange(text, to):
            return f"{to}({_deferred(text)})"
        case Replacement(text, old, new) if len(old) > 1 and old[0] == old[-1] == "/":
            # `replace` would take this for a regular expression.
            return f"join({quote(new)}, split({quote(old)}, {_deferred(text)}))"
        case Replacement(text, old, new):
            return f"replace({_deferred(text)}, {quote(old)}, {quote(new)})"
    raise TypeError(value)


def _template(parts: Iterable[str | DeployTimeValue]) -> str:
    printed, text = "", ""
    for part in parts:
        if isinstance(part, str):
            # A `$` in one text and a `{` in the next must be escaped together.
            text += part
        else:
            printed += f"{escape(text, before_template=True)}${{{_deferred(part)}}}"
            text = ""
    return f'"{printed}{escape(text, before_template=True)}"'
