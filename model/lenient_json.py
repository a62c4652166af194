"""Parses JSON as the expression `json()` does in a run, forgiving bare keys and single quotes."""

import json
import re
from typing import Any

_TOKEN = re.compile(
    r"""(?:\s|/\*.*?\*/|//[^\n]*)*+
        ( "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' | [\w$+.-]+ | . | \Z )""",
    re.VERBOSE | re.DOTALL,
)
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_MAX_DEPTH = 64


def read_json(text: str) -> Any:
    reader = _Reader(text)
    return reader.value(0) if reader.token else None


class _Reader:
    def __init__(self, text: str) -> None:
        self._tokens = (match[1] for match in _TOKEN.finditer(text))
        self.token = next(self._tokens)

    def _take(self) -> str:
        token, self.token = self.token, next(self._tokens, "")
        return token

    def value(self, depth: int) -> Any:
        if depth > _MAX_DEPTH:
            raise ValueError(f"the JSON is nested more than {_MAX_DEPTH} levels deep")
        token = self._take()
        if token == "{":
            return dict(self._until("}", lambda: self._member(depth)))
        if token == "[":
            return self._until("]", lambda: self.value(depth + 1))
        if token in _WORDS:
            return _WORDS[token]
        if re.fullmatch(r"-?[0-9]+", token):
            return int(token)
        if re.fullmatch(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", token):
            return float(token)
        return _text(token)

    def _member(self, depth: int) -> tuple[str, Any]:
        token = self._take()
        key = token if re.fullmatch(r"[\w$]+", token) else _text(token)
        if self._take() != ":":
            raise ValueError("the text is not JSON: a key lacks its colon")
        return key, self.value(depth + 1)

    def _until(self, closing: str, read: Any) -> list[Any]:
        items = []
        while self.token not in (closing, ""):
            items.append(read())
            if self.token not in (closing, "") and self._take() != ",":
                raise ValueError("the text is not JSON: a comma is missing")
        self._take()
        return items


def _text(token: str) -> str:
    if len(token) < 2 or token[0] not in "\"'":
        raise ValueError("the text is not JSON")
    quotes = {"\\'": "'", '"': '\\"'}
    body = re.sub(r'\\.|"', lambda match: quotes.get(match[0], match[0]), token[1:-1])
    return str(json.loads(f'"{body}"', strict=False))
