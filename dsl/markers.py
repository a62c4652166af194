"""Markers: the text that an f-string gets in place of an expression or a setting.

This file makes them, finds them again, and refuses damaged ones. A marker holds letters of both
cases and the punctuation that programs replace or split at, so those operations damage it. Between
its parts stands a Unicode noncharacter, which no real text holds, so a fragment is noticed too.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from typing import Any, TypeGuard, TypeVar
from weakref import WeakValueDictionary

from ..model.diagnostics import AdfgenError
from .call_sites import caller, misuse

T = TypeVar("T")

_EDGE, _WORD = "\ufdd0", "zQxAdfG"
_OPENING = _EDGE + _WORD
_CLOSING = _EDGE.join(("", *"-_./\\'\",", f" {_WORD}", ""))
_ANY_MARKER = f"{_OPENING}[0-9a-f]+{re.escape(_CLOSING)}"
_LOWER_WORD = _WORD.lower()
_SURROGATE = "[\ud800-\udfff]"
_DESCRIPTION = r"<adfgen (?!setting|expression)[^>]*>?|<bound method \S+|<[^<]* at 0x[0-9a-f]{8,}>"
_TRACE = "|".join((_EDGE, r"\\ufdd0", _WORD, "<adfgen ", _DESCRIPTION, _SURROGATE))
_JSON_DEPTH = 3
_INSTEAD_OF = {
    "<adfgen step": "use what it gives, such as .output, .status or .name",
    "<adfgen outcome": "wait for it with after=, or use the step's .status",
    "<adfgen AzureKeyVaultSecret": "it fits only a secure field; for text, use p.secret()",
    "<adfgen environments": "the environment's name is env.name",
    "<function": "call it",
    "<bound method": "call it",
}


is_surely_plain = re.compile(r"[ -;=-?A-Y\[\]-y{-~]*").fullmatch
"""Most text is printable ASCII without any of `<@Zz\\`, and needs no closer look."""


class Marked:
    """What one marker stands for."""

    __slots__ = ("__weakref__", "drops_quotes", "marker", "value")

    def __init__(self, value: Any, marker: str) -> None:
        self.value = value
        self.marker = marker
        self.drops_quotes = False
        """Whether the value is JSON already, and `json.dumps` has put the marker in quotes."""


# An index only: a marker is owned by the module that formatted it, and goes with that module.
_marked: WeakValueDictionary[str, Marked] = WeakValueDictionary()


def mark(value: Any, owner: dict[str, Any]) -> Marked:
    """Register a value's marker. It stays valid as long as `owner`, a module's globals, lives."""
    # Equal values get one marker, so that sets and dicts treat their texts as Python would.
    key = f"{hash(value._identity()) % 2**64:x}"
    if (marked := _marked.get(key)) is None:
        marked = _marked[key] = Marked(value, f"{_OPENING}{key}{_CLOSING}")
    owner.setdefault("__markers__", {})[key] = marked
    return marked


def marker_for(value: object) -> str:
    """The marker of a value that the DSL's own code formats."""
    return mark(value, caller().f_globals).marker


def is_marked(value: object) -> TypeGuard[str]:
    """Whether a value is a text with a marker, or with one that `json.dumps` has escaped."""
    return isinstance(value, str) and str.__contains__(value, _WORD)


def has_marker(text: str) -> bool:
    """Whether a text holds a marker, or something else that must not reach the output."""
    if type(text) is not str:
        text = str.__str__(text)
    if text.isascii() and "<" not in text and "\\" not in text:
        return _LOWER_WORD in text.lower()
    return _EDGE in text or re.search(_TRACE, text, re.IGNORECASE) is not None


def with_markers_as(filler: str, text: str) -> str:
    """The text with `filler` in place of each marker, to look at what stands around them."""
    return re.sub(_ANY_MARKER, lambda _: filler, text) if _EDGE in text else text


def readable(message: str) -> str:
    """An error or log message with each marker replaced by "<a setting or an expression>"."""
    edge = rf"(?:{_EDGE}|\\ufdd0)"
    return re.sub(rf"{edge}{_WORD}.*?{_WORD}{edge}", "<a setting or an expression>", message)


def split_markers(text: str) -> tuple[list[str], list[Any]]:
    """The plain pieces of a text, and the expression between each two of them."""
    first, *others = str.split(text, _OPENING)
    texts, values = [first], []
    for other in others:
        key, closing, rest = other.partition(_CLOSING)
        marked = _marked.get(key) if closing else None
        if marked is None:
            return _split_escaped(text)
        texts.append(rest)
        values.append(marked.value)
    return _split_escaped(text) if any(map(has_marker, texts)) else (texts, values)


def _split_escaped(text: str) -> tuple[list[str], list[Any]]:
    """As `split_markers`, for markers that `json.dumps` has escaped. It escapes the values too."""
    pattern, depths = _escaped_forms()
    pieces = pattern.split(text)
    texts, values = pieces[::4], []
    for piece in filter(has_marker, texts):
        raise _unusable_text_error(piece)
    markers = zip(pieces[1::4], pieces[2::4], pieces[3::4], strict=True)
    for index, (opening, key, closing) in enumerate(markers):
        if (opening, closing) not in depths or (marked := _marked.get(key)) is None:
            raise _unusable_text_error(opening)
        value, depth = marked.value, depths[opening, closing]
        if marked.drops_quotes and depth:
            depth -= 1
            quote = "\\" * (2**depth - 1) + '"'
            texts[index] = texts[index].removesuffix(quote)
            texts[index + 1] = texts[index + 1].removeprefix(quote)
        for _ in range(depth):
            value = value.escaped_for_json()
        values.append(value)
    return texts, values


@cache
def _escaped_forms() -> tuple[re.Pattern[str], dict[tuple[str, str], int]]:
    """A pattern for markers, escaped or not, and how often each opening and closing was escaped."""
    from json import dumps

    def forms(opening: str, closing: str, depth: int) -> Iterator[tuple[tuple[str, str], int]]:
        yield (opening, closing), depth
        for only_ascii in (True, False) if depth < _JSON_DEPTH else ():
            start, end = (dumps(part, ensure_ascii=only_ascii)[1:-1] for part in (opening, closing))
            yield from forms(start, end, depth + 1)

    depths = dict(forms(_OPENING, _CLOSING, 0))
    # After a backslash of the user's own, an opening seems escaped more often than its closing.
    pattern = "|".join(f"{re.escape(a)}(?=[0-9a-f]+{re.escape(b)})" for a, b in depths)
    closings = "|".join(re.escape(closing) for _, closing in depths)
    return re.compile(f"({pattern})([0-9a-f]+)({closings})"), depths


def _unusable_text_error(text: str) -> AdfgenError:
    if re.search(_SURROGATE, text):
        note = "write the character itself, or as \\U0001F600"
        return misuse("unsupported-value", "this text holds a surrogate, which UTF-8 lacks", note)
    if found := re.search(_DESCRIPTION, text, re.IGNORECASE):
        description = re.sub(r" at 0x\w+|(?<=Reference) .*", "", found[0], flags=re.DOTALL)
        fixes = (fix for start, fix in _INSTEAD_OF.items() if description.startswith(start))
        return misuse(
            "object-in-text",
            f"{description.rstrip('>')}> is not text, so it cannot be part of one",
            next(fixes, "use one of its attributes, such as .name"),
        )
    is_url_encoded = "%ef%b7%90" in text.lower()
    return misuse(
        "damaged-placeholder",
        "a string that holds a setting or an expression was cut or changed",
        "a str method, a slice or !r sees only a placeholder, never the real value",
        "apply the operation to the setting or expression itself, with env.map() or fn",
        *(['in a URL, write f"name={fn.uri_component(value)}"'] if is_url_encoded else []),
    )


def fixed_text(text: str, what: str) -> str:
    """Return a text that the build must know, such as a name. Refuse one that holds a marker."""
    if not isinstance(text, str) or (not is_surely_plain(text) and has_marker(text)):
        raise misuse("dynamic-name", f"{what} must be plain text, with no setting or expression")
    return text if type(text) is str else str.__str__(text)


def plain_text(value: T) -> T:
    """Turn a member of `class X(str, Enum)` into its value: an f-string would write its name."""
    is_named = type(value) is not str and isinstance(value, str) and not isinstance(value, StrEnum)
    return str.__str__(value) if is_named else value  # type: ignore[return-value]
