"""Replacing secrets with asterisks in text, JSON, diagnostics and lines of Python."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from json.encoder import encode_basestring, encode_basestring_ascii
from typing import Any
from urllib.parse import quote, quote_plus

from ahocorasick_rs import AhoCorasick

from ..diagnostics import Diagnostic
from ..nodes import JsonPath
from ..settings import MASK
from .hints import has_hints
from .leaves import LeafFinder
from .spans import inspect
from .suspicion import Suspicion, is_secret, looks_random, random_parts, suspicion_of

# Shorter values are masked only where they stand as secrets: "sa" is in too many words.
_SHORTEST = 4
# Up to this length, a value is masked only as a whole word.
_WORD = 7


class Mask:
    """Hides known secrets wherever they occur, however a target or a format has escaped them."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self.secrets = frozenset(secrets)
        self.has_short_secrets = any(len(secret) <= _WORD for secret in self.secrets)
        """Whether a secret is too short to mask everywhere, so that `masked` is needed too."""
        forms = {form for secret in self.secrets for form in _forms(secret)}
        self._forms = [form for form in forms if len(form) >= _SHORTEST and form.strip("* ")]
        self._matcher = AhoCorasick(self._forms) if self._forms else None

    def text(self, text: str) -> str:
        if not self._matcher:
            return text
        matches = self._matcher.find_matches_as_indexes(_encodable(text), overlapping=True)
        spans = [(start, end) for _, start, end in matches if _stands_alone(text, start, end)]
        if "..." in text or "…" in text:
            spans += self._cut_short(text)
        return _replaced(text, spans) if spans else text

    def value(self, value: Any) -> Any:
        """A JSON value with its values and keys masked. Without known secrets, the same object."""
        if not self._matcher:
            return value
        if isinstance(value, dict):
            return {self._key(key): self.value(child) for key, child in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(child) for child in value]
        if isinstance(value, str):
            return self.text(value)
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return MASK if is_number and self.text(str(value)) != str(value) else value

    def diagnostic(self, found: Diagnostic) -> Diagnostic:
        if not self._matcher:
            return found
        message, notes = self.text(found.message), tuple(map(self.text, found.notes))
        return replace(found, message=message, notes=notes)

    def _key(self, key: str) -> str:
        """Mask a key, unless it is a plain word: a password like "name" must not rename keys."""
        return key if key.isalpha() and not looks_random(key) else self.text(key)

    def _cut_short(self, text: str) -> Iterator[tuple[int, int]]:
        """The spans of secrets that an ellipsis cuts short, as in a message's quotation."""
        for cut in re.finditer(r"(?<=\S{8})(?:\.\.\.|…)", text):
            end = cut.start()
            tail = text[end - 8 : end]
            for form in self._forms:
                if (index := form.find(tail)) >= 0 and text.endswith(form[: index + 8], 0, end):
                    yield end - index - 8, end


def masked(value: Any) -> Any:
    """A JSON value without what looks like a secret. It is the same object where it has none."""
    for leaf in LeafFinder(has_hints).within(value):
        if leaf.is_encrypted:
            value = _with_text(value, leaf.path, MASK)
        elif isinstance(leaf.value, str) and not leaf.names_secret:
            if (text := masked_text(leaf.value, leaf.suspicion)) != leaf.value:
                value = _with_text(value, leaf.path, text)
    return value


def masked_text(text: str, suspicion: Suspicion = Suspicion.NONE) -> str:
    """Text without what looks like a secret."""
    return _replaced(text, [span[:2] for span in inspect(text, suspicion).spans])


def masked_source(line: str, message: str = "") -> str:
    """A line of Python with its likely secrets masked, for errors before any secret is known.

    A string that the `message` about the line quotes is kept, since it is the mistake.
    """
    from difflib import get_close_matches

    is_named = any(suspicion_of(word) > Suspicion.POSSIBLE for word in re.findall(r"\w+", line))
    spans = [number.span() for number in re.finditer(r"\b\d[\d_]{3,}\b", line) if is_named]
    # The fault may be a misspelt keyword, or a missing quote.
    for string in re.finditer(r"""(?:(\w+) *= *)?(["'])((?:\\.|(?!\2).)*)(?:\2|\Z)""", line):
        keyword, text, before = (string[1] or "").lower(), string[3], line[: string.start()]
        if get_close_matches(keyword, ["password"], cutoff=0.8):
            suspicion = Suspicion.CERTAIN
        elif keyword == "after" or f'"{text}"' in message or re.search(r"\bp\.\w+\(\Z", before):
            suspicion = Suspicion.POSSIBLE
        else:
            is_likely = is_named or _may_be_password(text, before)
            suspicion = Suspicion.PROBABLE if is_likely else Suspicion.POSSIBLE
        if is_secret(text, suspicion):
            spans.append(string.span(3))
    return masked_text(_replaced(line, spans))


def _may_be_password(text: str, before: str) -> bool:
    """Whether a string looks like a password. "Wait1" does only as a class's later argument."""
    if not all(re.search(kind, text) for kind in ("[a-z]", "[A-Z]", "[0-9]", r"\A[^/{(]*\Z")):
        return False
    return bool(re.search(r"[^\w .-]", text) or re.search(r"\b[A-Z]\w+\([^()]*,[^()]*\Z", before))


def _with_text(node: Any, path: JsonPath, text: str) -> Any:
    """A copy of `node` with `text` at `path`. The parts off the path are shared."""
    if not path:
        return text
    copy = node.copy()
    copy[path[0]] = _with_text(node[path[0]], path[1:], text)
    return copy


def _replaced(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces: list[str] = []
    offset = 0
    for start, end in sorted(spans):
        if start >= offset:
            pieces += (text[offset:start], MASK)
        offset = max(offset, end)
    return "".join((*pieces, text[offset:])) if pieces else text


def _stands_alone(text: str, start: int, end: int) -> bool:
    around = text[max(start - 1, 0) : start] + text[end : end + 1]
    return end - start > _WORD or not any(character.isalnum() for character in around)


def _encodable(text: str) -> str:
    """The text with "?" for each lone surrogate, which the matcher refuses. Offsets stay."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _forms(secret: str) -> set[str]:
    """A secret, its parts that are secrets by themselves, and each way of writing them."""
    from html import escape

    secret = _encodable(secret)
    forms = {secret, secret.replace("@@", "@"), *random_parts(secret)}
    forms |= {line.strip() for line in secret.splitlines() if len(line.strip()) > _WORD}
    if len(secret) > _WORD:
        forms |= {secret.lower(), secret.upper(), *_in_base64(secret.encode())}
    forms |= {write(secret) for write in (escape, quote_plus, lambda text: quote(text, safe=""))}
    # An expression, and then ARM, each double an apostrophe. JSON may stand within JSON.
    forms |= {form.replace("'", "'" * count) for form in forms for count in (2, 4)}
    writers = (encode_basestring, encode_basestring_ascii)
    for _ in range(2):
        forms |= {write(form)[1:-1] for form in forms for write in writers}
    forms |= {form.replace("${", "$${").replace("%{", "%%{") for form in forms}
    return forms | {repr(secret)[1:-1]}


def _in_base64(secret: bytes) -> Iterator[str]:
    """A secret in base64: alone, and at each of three offsets, as within a Basic header."""
    yield b64encode(secret).decode()
    for offset in range(3):
        whole_groups = secret[offset:][: (len(secret) - offset) // 3 * 3]
        yield b64encode(whole_groups).decode()
