"""For lineage: splits T-SQL into statements, since the parser, sqlglot, needs semicolons."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|\[[^\]]*\]|[@#.]*\w+|[();]""", re.DOTALL)
_VERBS = frozenset("select insert update delete merge".split())
_STARTS = _VERBS | {
    *"with truncate drop create alter exec execute declare set if while use".split()
}
# These say nothing of tables.
_CONTROL = frozenset(
    "begin end else go print commit rollback return throw raiserror waitfor open close fetch "
    "deallocate break continue".split()
)
_JOINING = frozenset("union all except intersect as for then on".split())


def statements_of(script: str) -> Iterator[str]:
    """Each statement. An IF's or WHILE's condition becomes a query; other control flow goes."""
    start, depth, cases = 0, 0, 0
    words: list[str] = []
    for token in _TOKEN.finditer(script):
        word = token[0].lower()
        depth += (word == "(") - (word == ")")
        if depth or word.startswith(("--", "/*")):
            continue
        if word == "case" or (cases and word in ("else", "end")):
            cases += {"case": 1, "end": -1}.get(word, 0)
        elif word == ";" or _starts(word, words, script[token.end() : token.end() + 200]):
            yield from _statement(script[start : token.start()], words)
            start, words = token.end() if word == ";" else token.start(), []
        if word != ";":
            words.append(word)
    yield from _statement(script[start:], words)


def _starts(word: str, before: list[str], following: str) -> bool:
    if not before:
        return True
    if word == "fetch" and before[-1] in ("rows", "row"):
        return False
    if word in _CONTROL:
        return True
    if word not in _STARTS or before[-1] in _JOINING:
        return False
    verbs = [other for other in before if other in _VERBS or other in ("values", "exec")]
    if word == "with":
        return re.match(r"(?i)\s*[\w\[\]]+\s*(\([^()]*\))?\s*as\s*\(", following) is not None
    if word == "set":
        return verbs[-1:] != ["update"] or ("set" in before and before[0] != "merge")
    if word == "if":
        return before[0] != "drop" or len(before) > 2
    if before[0] == "alter" and len(before) < 6 and word in ("drop", "alter"):
        return False
    if word in ("select", "exec", "execute") and verbs == ["insert"]:
        return False
    return not (before[0] == "with" and word in _VERBS and not verbs)


def _statement(text: str, words: list[str]) -> Iterator[str]:
    if words and words[0] in ("if", "while"):
        if re.search(r"(?i)\bfrom\b", text):
            yield f"SELECT 1 WHERE {text[len(words[0]) :]}"
    elif words and words[0] not in _CONTROL:
        # Only a query or another variable can bring a table's values into a variable.
        if words[0] not in ("set", "declare") or re.search(r"(?is)\bfrom\b|=[^']*@", text):
            yield text
