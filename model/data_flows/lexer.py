"""Splits a data flow's script into tokens for the parser, and finds a token's line for errors."""

import re
from functools import lru_cache

END = ""

_SINGLE = r"'(?:[^'\\]++|\\.)*+'"
_BRACED = r"\{(?:[^{}\n]++|\{[^{}\n]*+\})*+\}|\{[^}]*+\}"
_PLAIN_DOUBLE = r'"(?:[^"\\]++|\\.)*+"'


def _slot(double: str) -> str:
    return rf"""\{{(?:[^{{}}"'\\]++|\\.|{_SINGLE}|{double}|\{{[^{{}}]*+\}})*+\}}"""


def _double(slot: str) -> str:
    return rf'"(?:[^"\\{{]++|\\.|{slot}|\{{)*+"'


SLOT = _slot(_double(_slot(_PLAIN_DOUBLE)))
"""An expression in braces within double quotes, which may hold such strings itself."""

_ENCLOSED = rf"{_SINGLE}|{_BRACED}|{_double(SLOT)}|{_PLAIN_DOUBLE}|`[^`]*+`"
_TOKEN = re.compile(
    r"\s*+("
    r"[()\[\],]|:=?"
    r"|parameters\s*+\{"
    r"|[^\W\d]\w*+"
    r"|~>|->|<=>|===|[=!<>]=|&&|\|\|"
    r"|0[xX][0-9a-fA-F]++[lL]?|(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE][+-]?\d++)?[a-zA-Z]?(?!\w)"
    rf"|{_ENCLOSED}"
    rf"|\$(?:[$#]|\w++|{_BRACED})|#?\w++"
    r"|/\*.*?\*/|//[^\n]*+"
    # An unclosed quote, brace or comment takes the rest, so that no text is searched twice.
    r"""|(?:['"`{]|/\*).*+"""
    r"|\S)",
    re.DOTALL,
)


def tokens_of(text: str) -> tuple[list[str], dict[int, list[str]]]:
    """The tokens, and the comments by the number of the token that follows them."""
    tokens = _TOKEN.findall(text.rstrip())
    if "/*" not in text and "//" not in text:
        return tokens, {}
    found: list[str] = []
    comments: dict[int, list[str]] = {}
    for token in tokens:
        if _is_comment(token):
            body = token[2:-2] if token[1] == "*" else token[2:]
            comments.setdefault(len(found), []).append(body.strip())
        else:
            found.append(token)
    return found, comments


def is_unclosed(token: str) -> bool:
    opens = token.startswith(("'", '"', "`", "{", "/*"))
    return opens and not re.fullmatch(_ENCLOSED, token, re.DOTALL)


def line_of(text: str, token: int) -> int:
    """The line, counted from 1, on which a token starts. Past the last token, the last line."""
    starts = _starts(text)
    return text.count("\n", 0, starts[min(token, len(starts) - 1)]) + 1


@lru_cache(maxsize=1)
def _starts(text: str) -> list[int]:
    found = _TOKEN.finditer(text := text.rstrip())
    return [*(match.start(1) for match in found if not _is_comment(match[1])), len(text)]


def _is_comment(token: str) -> bool:
    return token[0] == "/" and (token[1:2] == "/" or (len(token) > 3 and token.endswith("*/")))
