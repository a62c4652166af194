"""For the secret search: finds suspect spans in connection strings, URLs, SQL and other text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .hints import hints_in
from .suspicion import (
    Suspicion,
    could_be_password,
    looks_random,
    may_name_column,
    suspicion_of,
    suspicion_of_number,
)

# Stands in for a part of the text that an expression computes.
HOLE = "\0"

_SCHEME = r"(?i)(?:bearer|basic|token|apikey|sso-key|ssws|splunk|sharedkey|negotiate) +"
# What may join a name to its value.
_JOINT = (
    r"""(?P<pair>\\*",\s*\\*"\w*[vV]alue\\*"\s*:\s*|\\*["']\s+[vV]alue=)"""
    # In SQL, and among a data flow's parameters.
    r"|(?P<declared>(?i:\s+(?:as\s+)?n?(?:var)?char\w*\s*\(\w+\)\s*=\s*)| as string ?\()"
    r"|(?P<arrow>' ?-> ?(?='))"
    r"""|(?P<sign>(?:\\*["'])?\]?[ \t]*(?:=>|:=|=(?!=)|:(?!//))(?:\s*(?=N?\\*["'])|[ \t]*))"""
    r"""|(?P<comma>["'],\s*(?=["']))"""
    r"""|(?P<tag>(?: [\w:]+="[^"<>]*")*>)"""
    r"|(?P<space> +)"
)
_QUOTED = (
    # SQL within a string of SQL doubles its quotes, and JSON within JSON escapes them.
    r"""N?''([^',;)\s][^']*)''|N?'((?:[^']|'')*)'|"((?:[^"\\]|\\.|"")*)"|(\\+")(.*?)\4"""
    r"""|\{((?:[^{}"]|\}\})+)\}"""
)
_CONTENT = r"(?s)\s*<!\[CDATA\[(.{1,2000}?)\]\]>|([^<]+)</"
_JSON_LITERAL = r"(?i)(?:(\d{4,})|-?\d{1,3}|null|none|true|false)(?=\s*[,}])"
# Values that are code, not secrets: a column (except in a URL), call, variable or small number.
_COLUMN = r"[A-Za-z_]\w*\.[A-Za-z_\[]"
_CODE = r"[A-Za-z_][\w.]*[(\[]|\(?[:$]\w+\)*\Z|\d{1,5}\Z"
# In such a statement, a secret has quotes, and a bare name is a column.
_STATEMENT = r"(?i)\b(?:update\b.*\bset|select\b.*\bwhere)\b"
# In a data flow's string: "{$password}", or a function of it.
_FLOW_VALUE = r"\{(?:\w+\()*\$\w+[,)}]"
_STRING = r"""(?s)"((?:[^"\\]|\\.)*+)"?|'((?:[^'\\]|\\.)*+)'?"""
_IN_QUERY = ("?", "&", "&amp;")
_LAYOUT = {"\\n": "\n", "\\r": "\r", "\\t": "\t"}
_LONGEST_LINE, _LONGEST_NAME = 2000, 120


class Suspect(NamedTuple):
    start: int
    end: int
    suspicion: Suspicion


def suspects_in(text: str) -> Iterator[Suspect]:
    """The spans where a secret may stand. They may overlap, and are not yet judged."""
    return (s for s in _all_suspects(text) if not re.compile(_FLOW_VALUE).match(text, s.start))


def _all_suspects(text: str) -> Iterator[Suspect]:
    hints = hints_in(text)
    for start, end in {_word_around(text, offset) for offset in hints.names}:
        name = text[start:end]
        if suspicion := suspicion_of(name):
            joint = re.compile(_JOINT).match(text, end)
            if joint and (found := _Assignment(name, joint).value(suspicion)):
                first = min(after_scheme(text, found.start), found.end)
                if text[first : found.end].lower() != name.lower():
                    yield found._replace(start=first)
    for _, pattern, suspicion in hints.formats:
        for match in re.finditer(pattern, text):
            yield Suspect(*match.span(match.lastindex or 0), suspicion)
    if "\\" in text:
        yield from _suspects_behind_escapes(text)


def _suspects_behind_escapes(text: str) -> Iterator[Suspect]:
    """The suspects in strings with backslash escapes, such as SQL in a data flow's script."""
    for string in re.finditer(_STRING, text):
        if re.search(r"\\['n]", string[0]):
            first, last = string.span(string.lastindex or 0)
            signs = list(re.compile(r"(?s)\\?.").finditer(text, first, last))
            offsets = [*(sign.start() for sign in signs), last]
            plain = "".join(_LAYOUT.get(sign[0], sign[0][-1]) for sign in signs)
            for start, end, suspicion in suspects_in(plain):
                yield Suspect(offsets[start], offsets[end], suspicion)


def after_scheme(text: str, start: int = 0) -> int:
    """Where the credentials begin in the value of a header such as "Bearer ..."."""
    scheme = re.compile(_SCHEME).match(text, start)
    return scheme.end() if scheme else start


def _word_around(text: str, offset: int) -> tuple[int, int]:
    backwards = text[max(offset - _LONGEST_NAME, 0) : offset][::-1]
    forwards = text[offset : offset + _LONGEST_NAME]
    head, tail = (re.split(r"[^\w.-]", side, maxsplit=1)[0] for side in (backwards, forwards))
    return offset - len(head), offset + len(tail)


class _Assignment:
    """A suspect name in text, and the value after it. The text before it shows the syntax."""

    def __init__(self, name: str, joint: re.Match[str]) -> None:
        self._name, self._joint = name.lower(), joint
        self._text, self._start, self._sign = joint.string, joint.end(), joint["sign"] or ""
        offset = joint.start() - len(name)
        self._before = self._text[max(offset - _LONGEST_LINE, 0) : offset].rpartition("\n")[2]
        follows_pair = re.search(r"=[^;]*;[\w :]*\Z", self._before)
        is_among_pairs = follows_pair if self._before else ";" in self._text
        self._is_in_connection_string = "=" in self._sign and bool(is_among_pairs)

    def value(self, suspicion: Suspicion) -> Suspect | None:
        text, start, joint = self._text, self._start, self._joint
        if joint["tag"]:
            is_element = self._before.endswith(("<", ":"))
            content = re.compile(_CONTENT).match(text, start) if is_element else None
            return Suspect(*content.span(content.lastindex or 0), suspicion) if content else None
        if self._name == "key" and self._before.endswith(_IN_QUERY):
            suspicion = Suspicion.POSSIBLE  # some services hand out a GUID as their key
        suspicion = min(suspicion, self._at_most())
        is_in_json = joint["pair"] or re.match(r"""\\*["'] *:""", self._sign)
        if is_in_json and (literal := re.compile(_JSON_LITERAL).match(text, start)):
            suspicion = suspicion_of_number(self._name, suspicion)
            return Suspect(*literal.span(), suspicion) if literal[1] else None
        quoted = re.compile(_QUOTED).match(text, start)
        if quoted and self._encloses_value(quoted):
            first, last = quoted.span(quoted.lastindex or 0)
            is_variable = text[start] == "{" and re.fullmatch(r"[A-Za-z_.]+|\d", text[first:last])
            return Suspect(first, last, Suspicion.POSSIBLE if is_variable else suspicion)
        return self._unquoted(suspicion) if self._sign or self._name.startswith("-") else None

    def _at_most(self) -> Suspicion:
        """The highest suspicion here: what looks assigned may be a listed or compared column."""
        name, joint = self._name, self._joint
        is_column = self._sign.lstrip("]\"'").startswith(" =") and may_name_column(name)
        if is_column or joint["comma"] or (joint["space"] and not name.startswith("-")):
            return Suspicion.POSSIBLE
        return Suspicion.PROBABLE if name == "token" or joint["arrow"] else Suspicion.CERTAIN

    def _encloses_value(self, quoted: re.Match[str]) -> bool:
        """Whether quotes enclose the value. One may close outer text, or be in a password."""
        mark, after = self._text[self._start], self._text[quoted.end() : quoted.end() + 1]
        is_name_closed = self._joint[0].lstrip("\\").startswith(("'", '"'))
        is_closing = mark in "'\"" and self._before.count(mark) % 2 and not is_name_closed
        return not after.isalnum() and (not is_closing or quoted[1] is not None)

    def _unquoted(self, suspicion: Suspicion) -> Suspect | None:
        start, end, at_most = self._extent()
        placeholder = re.compile(r"<[\w ]+ \w+>").match(self._text, start)
        value = self._text[start : max(end, placeholder.end() if placeholder else 0)].rstrip()
        code = _CODE if self._before.endswith(_IN_QUERY) else f"{_CODE}|{_COLUMN}"
        if not self._is_in_connection_string and re.match(code, value) and not looks_random(value):
            return None
        since_quote = re.split("['\"]", self._before)[-1]
        if re.search(_STATEMENT, since_quote) and not could_be_password(value):
            return None
        if value.isdecimal() and not (self._is_in_connection_string and self._before):
            suspicion = suspicion_of_number(self._name, suspicion)
        return Suspect(start, start + len(value), min(suspicion, at_most))

    def _extent(self) -> Suspect:
        """The span of a value without quotes, and the highest suspicion that it can have."""
        before, sign, start = self._before, self._sign, self._start
        quotes = "" if re.match(r"[\w ]+=[^\"']", before) else "\"'"
        enclosing = "".join(f"|{quote}" for quote in quotes if before.count(quote) % 2)
        if ":" in sign and "=" not in sign:
            is_header = re.search(r"""(?:^|["']|\\n)\s*\Z""", before)
            ends = rf"\\[rn]{enclosing}" if is_header else r"""[\s,;"']"""
            return Suspect(start, self._next(ends), Suspicion.PROBABLE)
        if before.endswith(_IN_QUERY):
            return Suspect(start, self._next(r"""[&#\s"']"""), Suspicion.CERTAIN)
        if self._is_in_connection_string:
            # Every command loads this module, and few need the evaluator that addresses bring.
            from ..addresses.connection_strings import value_span

            span = value_span(self._text, start, self._next(rf"\Z{enclosing}"))
            return Suspect(*span, Suspicion.CERTAIN)
        # A form's body has "&" between its pairs.
        ends = r"&\w+=" if "=" in sign and not before else r"""[\s;&"']|[,)]+(?:\s|\Z)"""
        sure = Suspicion.CERTAIN if sign == "=" else Suspicion.PROBABLE
        return Suspect(start, self._next(ends), sure)

    def _next(self, ends: str) -> int:
        end = re.compile(rf"{ends}|[\r\n]|\Z").search(self._text, self._start)
        assert end
        return end.start()
