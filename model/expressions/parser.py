"""Parsing a pipeline expression, such as `@concat('a', item())`, into its tree."""

import math
import re
from functools import lru_cache

from .tree import Access, Call, Doubtful, Expression, Interpolation, Literal

# Calls and accesses inside one another. Real expressions stay below 30.
MAX_DEPTH = 150
# Python refuses to read very long integers. As floats they overflow, which is reported.
_MAX_DIGITS = 400

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<name>(?:[^\W\d]|\$)[\w$]*)
      | (?P<string>'(?:[^']|'')*+')
      | (?P<number>[-+]?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?|[-+]\.[0-9]+(?:[eE][-+]?[0-9]+)?)
      | (?P<symbol>\S)
      | (?P<end>\Z)
    )""",
    re.VERBOSE,
)
_OPENING = re.compile(r"@?@\{")
_KEYWORDS = {"true": True, "false": False, "null": None}
_HINTS = {
    '"': "text takes single quotes, not double quotes",
    "'": "this text has no closing quote",
    "@": 'an "@" belongs only at the start, not inside an expression',
}


class ExpressionSyntaxError(ValueError):
    def __init__(self, reason: str, position: int) -> None:
        super().__init__(f"{reason} (column {position + 1})")
        self.reason = reason
        self.position = position


def is_expression(text: str) -> bool:
    """Whether Data Factory would read this string as anything but itself."""
    return (text[:1] == "@" and text != "@") or "@{" in text


@lru_cache(maxsize=2**16)
def parse(text: str) -> Expression:
    """The tree of a string as it stands in Data Factory's JSON. Plain text gives a `Literal`."""
    if not is_expression(text):
        return Literal(text)
    if text.startswith("@@"):
        return Literal(text[1:])
    if text[0] == "@" and text[1] != "{":
        parser = _Parser(text, 1)
        tree = parser.expression(0)
        if parser.kind != "end":
            raise parser.unexpected("the end of the expression")
        return tree
    return _parse_interpolation(text)


def try_parse(text: str) -> Expression | None:
    """As `parse`, but None for text with a syntax error, which the checks report."""
    try:
        return parse(text)
    except ExpressionSyntaxError:
        return None


def _parse_interpolation(text: str) -> Expression:
    parts: list[str | Expression] = []
    plain, offset = "", 0
    while opening := _OPENING.search(text, offset):
        plain += text[offset : opening.start()]
        offset = opening.end()
        if opening[0] == "@@{":
            plain += "@{"
            continue
        parser = _Parser(text, offset)
        parts += (plain, parser.expression(0))
        if parser.token != "}":
            raise parser.unexpected('"}"')
        plain, offset = "", parser.end
    plain += text[offset:]
    return Interpolation(tuple(p for p in (*parts, plain) if p != "")) if parts else Literal(plain)


class _Parser:
    """Recursive descent with one token of look-ahead."""

    __slots__ = ("end", "kind", "start", "text", "token")

    def __init__(self, text: str, offset: int) -> None:
        self.text = text
        self.end = offset
        self._advance()

    def _advance(self) -> None:
        match = _TOKEN.match(self.text, self.end)
        assert match  # every character is a token
        assert match.lastgroup
        self.kind = match.lastgroup
        self.token = match[self.kind]
        self.start, self.end = match.span(self.kind)

    def unexpected(self, wanted: str) -> ExpressionSyntaxError:
        # The text of a string stays out of the message: it may be a secret.
        found = {"end": "the end", "string": "text"}.get(self.kind, f'"{self.token[:40]}"')
        reason = _HINTS.get(self.token, f"expected {wanted}, found {found}")
        return ExpressionSyntaxError(reason, self.start)

    def _expect(self, symbol: str) -> None:
        if self.token != symbol:
            raise self.unexpected(f'"{symbol}"')
        self._advance()

    def _refuse_past_limit(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise ExpressionSyntaxError(f"nested more than {MAX_DEPTH} levels deep", self.start)

    def expression(self, depth: int) -> Expression:
        self._refuse_past_limit(depth)
        kind, token, start = self.kind, self.token, self.start
        if kind == "string":
            self._advance()
            return Literal(token[1:-1].replace("''", "'"), start)
        if kind == "number":
            return self._number(token, start)
        if kind == "name":
            self._advance()
            if self.token != "(" and token.lower() in _KEYWORDS:
                return Literal(_KEYWORDS[token.lower()], start)
            self._expect("(")
            return self._accesses(Call(token, self._items(")", depth), start), depth)
        if token == "[":
            self._advance()
            array = Call("createArray", self._items("]", depth), start)
            return Doubtful(array, "an array literal; use createArray()", start)
        if token == "." and self.text[self.end : self.end + 1] in tuple("0123456789"):
            self._advance()
            if "." not in self.token:
                number = self._number(f"0.{self.token}", start)
                return Doubtful(number, "a number that starts with a dot; put 0 first", start)
        raise self.unexpected("a function, text or a number")

    def _number(self, digits: str, start: int) -> Literal:
        is_integer = digits.lstrip("+-").isdigit() and len(digits) < _MAX_DIGITS
        value = int(digits) if is_integer else float(digits)
        if not (-(2**63) <= value < 2**63 if is_integer else math.isfinite(value)):
            raise ExpressionSyntaxError("this number does not fit in 64 bits", start)
        self._advance()
        return Literal(value, start)

    def _items(self, closing: str, depth: int) -> tuple[Expression, ...]:
        items = []
        if self.token != closing:
            items.append(self.expression(depth + 1))
            while self.token == ",":
                self._advance()
                items.append(self.expression(depth + 1))
            if self.token != closing:
                raise self.unexpected(f'"," or "{closing}"')
        self._advance()
        return tuple(items)

    def _accesses(self, target: Expression, depth: int) -> Expression:
        while self.token in (".", "[", "?"):
            depth += 1
            self._refuse_past_limit(depth)
            if optional := self.token == "?":
                self._advance()
            if self.token == "[":
                self._advance()
                key = self.expression(depth)
                self._expect("]")
                target = Access(target, key, optional, key.position)
                continue
            if dotted := self.token == ".":
                self._advance()
            if self.kind != "name":
                raise self.unexpected("a property name")
            target = Access(target, Literal(self.token, self.start), optional, self.start)
            if not dotted:
                target = Doubtful(target, 'a "?" without its dot; write "?."', self.start)
            self._advance()
            if self.token.startswith("-"):
                reason = "a name with a hyphen needs brackets, as in ['my-name']"
                raise ExpressionSyntaxError(reason, self.start)
        return target
