"""A tidying pass: what many resources repeat gets a name of its own."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .syntax import IMPORTS, Names, snake_case

_LEAST_REPEATS, _LEAST_LENGTH = 4, 50
_LEAST_CALLS, _LEAST_ARGUMENTS = 8, 4


class _Piece(NamedTuple):
    """A stretch of one statement's source, in bytes as `ast` counts them."""

    statement: int
    start: int
    end: int
    text: str


class _Source:
    def __init__(self, index: int, code: str) -> None:
        self._index = index
        self._bytes = code.encode()
        self._starts = [0]
        for line in self._bytes.split(b"\n"):
            self._starts.append(self._starts[-1] + len(line) + 1)
        tree = ast.parse(code)
        self.calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        self.signatures = [node.args for node in tree.body if isinstance(node, ast.FunctionDef)]

    def piece(self, first: ast.expr | ast.keyword, last: ast.expr | ast.keyword) -> _Piece:
        start = self._starts[first.lineno - 1] + first.col_offset
        end = self._starts[(last.end_lineno or 1) - 1] + (last.end_col_offset or 0)
        return _Piece(self._index, start, end, self._bytes[start:end].decode())


def share_values(codes: list[str], names: Names) -> tuple[list[tuple[str, str]], list[str]]:
    """The constants, each with its statement, and the codes that now use them."""
    constants: list[tuple[str, str]] = []
    for find in (_repeated_values, _repeated_arguments):
        sources = [_Source(index, code) for index, code in enumerate(codes)]
        edits: dict[int, list[tuple[_Piece, str]]] = defaultdict(list)
        for piece, replacement in find(sources, names, constants):
            edits[piece.statement].append((piece, replacement))
        codes = [_edited(code, edits[index]) for index, code in enumerate(codes)]
    return constants, codes


def _repeated_values(
    sources: list[_Source], names: Names, constants: list[tuple[str, str]]
) -> Iterator[tuple[_Piece, str]]:
    """Options of a step, such as a translator."""
    uses: dict[tuple[str, str], list[_Piece]] = defaultdict(list)
    for source in sources:
        for call in (call for call in source.calls if ast.unparse(call.func).startswith("p.")):
            for keyword in call.keywords:
                if isinstance(keyword.value, ast.Call | ast.Dict) and _is_constant(keyword.value):
                    piece = source.piece(keyword.value, keyword.value)
                    uses[keyword.arg or "", piece.text].append(piece)
    yield from _mutable_defaults(sources, names, constants)
    for (option, text), pieces in sorted(uses.items(), key=lambda use: -len(use[1])):
        if len(pieces) >= _LEAST_REPEATS and len(text) >= _LEAST_LENGTH:
            kind = (
                text.partition("(")[0].removeprefix("types.")
                if text.startswith("types.")
                else option
            )
            name = names.claim(snake_case(kind).upper())
            constants.append((name, f"{name}{': dict[str, Any]' * (text[0] == '{')} = {text}"))
            yield from ((piece, name) for piece in pieces)


def _mutable_defaults(
    sources: list[_Source], names: Names, constants: list[tuple[str, str]]
) -> Iterator[tuple[_Piece, str]]:
    """Linters object to a list in a signature, although nothing here could change one."""
    known: dict[str, str] = {}
    for source, signature in ((s, signature) for s in sources for signature in s.signatures):
        positional = zip(reversed(signature.args), reversed(signature.defaults), strict=False)
        for parameter, default in (
            *positional,
            *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
        ):
            if isinstance(default, ast.List | ast.Dict | ast.Call):
                piece = source.piece(default, default)
                if piece.text not in known:
                    title = {"[]": "no items", "{}": "no members"}.get(
                        piece.text, f"default {parameter.arg}"
                    )
                    known[piece.text] = names.claim(snake_case(title).upper())
                    constants.append(
                        (known[piece.text], f"{known[piece.text]}: Any = {piece.text}")
                    )
                yield piece, known[piece.text]


def _repeated_arguments(
    sources: list[_Source], names: Names, constants: list[tuple[str, str]]
) -> Iterator[tuple[_Piece, str]]:
    """What nearly all callers of one pipeline pass to it, such as the run's id."""
    calls: dict[str, list[dict[str, _Piece]]] = defaultdict(list)
    for source in sources:
        for call in source.calls:
            if (callee := ast.unparse(call.func).removesuffix(".passing")).startswith("pl_"):
                calls[callee].append(dict(_constant_arguments(call, source)))
    for callee, arguments in calls.items():
        counts = Counter(member for given in arguments for member in given)
        usual = [member for member, count in counts.items() if count >= len(arguments) * 0.75]
        sharing = [given for given in arguments if given.keys() >= {*usual}]
        if len(sharing) >= _LEAST_CALLS and len(usual) >= _LEAST_ARGUMENTS:
            name = names.claim(f"{callee.upper()}_ARGUMENTS")
            constants.append((name, f"{name}: dict[str, Any] = {{{', '.join(usual)}}}"))
            for given in sharing:
                *others, last = sorted(map(given.__getitem__, usual), key=lambda piece: piece.start)
                yield last, f"**{name}"
                yield from ((piece._replace(end=piece.end + len(", ")), "") for piece in others)


def _constant_arguments(call: ast.Call, source: _Source) -> Iterator[tuple[str, _Piece]]:
    """Each as a member of a dict."""
    for keyword in call.keywords:
        if _is_constant(keyword.value):
            yield (
                f'"{keyword.arg}": {source.piece(keyword.value, keyword.value).text}',
                source.piece(keyword, keyword),
            )
    for members in (argument for argument in call.args if isinstance(argument, ast.Dict)):
        for key, value in zip(members.keys, members.values, strict=True):
            if key and _is_constant(value) and str(ast.literal_eval(key)).isidentifier():
                yield (piece := source.piece(key, value)).text, piece


def _is_constant(tree: ast.expr) -> bool:
    return all(node.id in IMPORTS for node in ast.walk(tree) if isinstance(node, ast.Name))


def _edited(code: str, edits: list[tuple[_Piece, str]]) -> str:
    data = code.encode()
    for piece, replacement in sorted(edits, reverse=True):
        data = data[: piece.start] + replacement.encode() + data[piece.end :]
    return data.decode()
