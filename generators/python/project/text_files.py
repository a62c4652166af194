"""For `import`: moving long SQL, and data flow scripts, out of the Python into their own files."""

import re

from ..factoring.labels import step_name
from ..factoring.outlines import occurrences
from ..syntax import tree
from ..syntax.building import call
from ..syntax.names import Names, identifier
from ..syntax.tree import Code, Symbol
from ..values.scope import TopStatement

_LEAST_LINES, _LEAST_LENGTH, _SHORTEST = 4, 200, 20
_SQL = re.compile(
    r"(?is)(?:\s++|--[^\n]*+|/\*.*?\*/|[(;])*+"
    r"(?:select\b.*\bfrom|with\b.*\bas\b.*\bselect|insert\b.*\b(?:select|values)|update\b.*\bset|"
    r"delete\b.*\b(?:from|where)|merge\b.*\busing|(?:create|alter|drop|truncate)\s+\w+|exec(?:ute)?|"
    r"(?:declare|set)\s+(?:@|nocount|xact_abort|transaction)\w*|if\b.*\b(?:begin|exists|object_id)|"
    r"begin|use)\b"
)
_LOST_IN_A_FILE = re.compile(r"[\x00-\x08\x0b-\x1f\x85\u2028\u2029\ufeff\ud800-\udfff]")
_LIKE_A_SLOT = re.compile(r"[{@]\{|\{\Z")
_TEXT_FUNCTIONS = (Symbol("adf.expr"), Symbol("adf.literal"))


class _FilePath(tree.Text):
    """A path from the top of the project."""


def extract_files(statements: list[TopStatement]) -> dict[str, str]:
    """Have the statements read each long query and each script from a file, and give the files."""
    scripts: dict[str, str] = {}
    names, paths = Names(), dict[str, str]()
    for statement in statements:
        calls = {}
        for node, parents, _ in occurrences(statement.code, _SHORTEST):
            if _is_script(node, parents):
                scripts[path := f"scripts/{statement.name}.dfs"] = f"{node.text}\n"
                calls[node] = call("Path", _FilePath(path))
            elif _is_long_sql(node) and _may_be_a_call(parents):
                text, values = _file_of(node)
                if text not in paths:
                    title = " ".join([statement.name, *map(step_name, parents)])
                    paths[text] = f"sql/{names.claim(identifier(title, 'query'))}.sql"
                calls[node] = call("adf.sql_file", _FilePath(paths[text]), **values)
        statement.code = statement.code.rewrite(calls.get) if calls else statement.code
    return scripts | {path: f"{text}\n" for text, path in paths.items()}


def from_module(code: Code, path: str) -> Code:
    """The code with its SQL and script paths made relative to the module at `path`."""
    if "/" not in path or not ("sql/" in code.source or "scripts/" in code.source):
        return code
    up = "../" * path.count("/")
    return code.rewrite(lambda node: tree.Text(up + node.text) if type(node) is _FilePath else None)


def _file_of(query: Code) -> tuple[str, dict[str, Code]]:
    """The text of a query's file, and the code that fills each of its slots."""
    names, parts = Names(), query.children or (query,)
    keywords = {slot: names.claim(*_slot_names(slot)) for slot in dict.fromkeys(parts[1::2])}
    pieces = ("{{" + keywords[part] + ":raw}}" if part in keywords else part.text for part in parts)
    return "".join(pieces), {name: slot.children[0] for slot, name in keywords.items()}


def _is_script(code: Code, parents: tuple[Code, ...]) -> bool:
    parts = parents[0].children if parents else ()
    is_script = len(parts) > 2 and parts[2] is code and parts[0].source == "adf.DataFlowScript"
    return is_script and not _LOST_IN_A_FILE.search(code.text)


def _is_long_sql(code: Code) -> bool:
    if not isinstance(code, tree.Text | tree.FString):
        return False
    texts = [part.text for part in code.children[::2] or [code]]
    whole = "x".join(texts)
    is_long = len(code.source) > _LEAST_LENGTH or whole.count("\n") >= _LEAST_LINES - 1
    is_fit = is_long and _SQL.match(whole) and not _LOST_IN_A_FILE.search(whole)
    return bool(is_fit) and not any(map(_LIKE_A_SLOT.search, texts))


def _may_be_a_call(parents: tuple[Code, ...]) -> bool:
    parent = parents[0]
    is_default = isinstance(parent, tree.Binding) and len(parent.children) > 2
    is_text = parent.text == "description" or parent.children[0] in _TEXT_FUNCTIONS
    return not (is_default or is_text or any(isinstance(p, tree.FString) for p in parents))


def _slot_names(code: Code) -> list[str]:
    """Names for a slot: the last key that it reads, its first variable, or both."""
    keys = [n.children[1].text for n in code.walk() if isinstance(n, tree.Index)]
    words = [*keys[:1], *(variable.text for variable in code.variables[:1])] or ["value"]
    return [identifier(title, "value") for title in (words[0], " ".join(reversed(words)))]
