"""Finding the secrets within one string. In an expression, only literal text can be a secret."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ..expressions.parser import is_expression, try_parse
from ..expressions.reads import Read, as_read
from ..expressions.tree import Access, Call, Doubtful, Expression, Interpolation, Literal, walk
from ..settings import MASK
from .hints import hints_in
from .suspicion import PER_RUN, VAULT_ADDRESS, Suspicion, is_secret, suspicion_of
from .text import HOLE, Suspect, after_scheme, suspects_in

_CODE = r"@@\{|(@\{(?:[^'}]|'[^']*')*+\})"
# What these return is as secret as what they are given.
_TRANSPARENT = frozenset(
    "base64 base64tostring coalesce decodebase64 encodeuricomponent if string tolower toupper "
    "trim uricomponent".split()
)


class Span(NamedTuple):
    """`text[start:end]` is a secret."""

    start: int
    end: int
    value: str
    is_quoted: bool = False
    """Whether it is within an expression's quotes, where each apostrophe stands twice."""


class FoundSpans(NamedTuple):
    spans: list[Span]
    """The secrets, in order and without overlaps."""
    reads: list[tuple[Read, Suspicion]]
    """What the expression reads where a secret belongs."""


class _Text(NamedTuple):
    """Literal text within a string, and where it starts."""

    value: str
    start: int
    is_quoted: bool = False

    def span(self, start: int, end: int) -> Span:
        first, last = (
            self.start + index + (self.value.count("'", 0, index) if self.is_quoted else 0)
            for index in (start, end)
        )
        return Span(first, last, self.value[start:end], self.is_quoted)


def inspect(text: str, suspicion: Suspicion = Suspicion.NONE) -> FoundSpans:
    """The secrets within a string. `suspicion` is that of the string as a whole."""
    findings = FoundSpans([], [])
    if not suspicion and not any(hints_in(text)):
        return findings
    _inspect_parts(_parts_of(text), suspicion, findings)
    return findings._replace(spans=joined(text, findings.spans))


def occurrences(text: str, value: str) -> Iterator[Span]:
    """Each place where a string holds this value as text."""
    for part in _all_text(_parts_of(text)):
        end = 0
        while (start := part.value.find(value, end)) >= 0:
            end = start + len(value)
            yield part.span(start, end)


def joined(text: str, spans: list[Span]) -> list[Span]:
    """Spans in order, with those that overlap made one."""
    found: list[Span] = []
    for span in sorted(spans):
        if not found or span.start >= found[-1].end:
            found.append(span)
        elif span.end > found[-1].end:
            whole = text[found[-1].start : span.end]
            value = whole.replace("''", "'") if span.is_quoted else whole
            found[-1] = found[-1]._replace(end=span.end, value=value)
    return found


def _parts_of(text: str) -> list[_Text | Expression]:
    if not is_expression(text) or text.startswith("@@"):
        return [_Text(text, 0)]
    if (tree := try_parse(text)) is None:
        looks_like_code = re.match(r"@\{?\s*[A-Za-z]+\(|.*@\{", text)
        return _parts_of_broken(text) if looks_like_code else [_Text(text, 0)]
    if text[0] == "@" and text[1] != "{":
        return _flattened(tree)
    pieces = tree.parts if isinstance(tree, Interpolation) else ()
    trees = (piece for piece in pieces if not isinstance(piece, str))
    codes = (match for match in re.finditer(_CODE, text) if match[1])
    parts: list[_Text | Expression] = []
    offset = 0
    for code, inner in zip(codes, trees, strict=False):
        parts += (_Text(text[offset : code.start()], offset), *_flattened(inner))
        offset = code.end()
    return [*parts, _Text(text[offset:], offset)]


def _parts_of_broken(text: str) -> list[_Text | Expression]:
    """Split an expression that does not parse into its text, and a null for each piece of code."""
    is_code = text[0] == "@" and text[1] != "{"
    pattern = r"'((?:[^']|'')*)'?" if is_code else r"(?s)(?:\A|@\{[^}]*\}?)((?:(?!@\{).)*)"
    parts: list[_Text | Expression] = []
    for match in re.finditer(pattern, text):
        value = match[1].replace("''", "'") if is_code else match[1]
        parts += (_Text(value, match.start(1), is_code), Literal(None))
    return [Literal(None), *parts] if is_code else parts[:-1]


def _flattened(tree: Expression) -> list[_Text | Expression]:
    if isinstance(tree, Literal) and isinstance(tree.value, str):
        return [_Text(tree.value, tree.position + 1, True)]
    if isinstance(tree, Call) and tree.name.lower() == "concat":
        return [part for argument in tree.arguments for part in _flattened(argument)]
    return [tree]


def _all_text(parts: list[_Text | Expression]) -> Iterator[_Text]:
    for part in parts:
        if isinstance(part, _Text):
            yield part
        elif not as_read(part):
            for inner, _ in _operands(part, Suspicion.NONE):
                yield from _all_text(_flattened(inner))


def _inspect_parts(parts: list[_Text | Expression], whole: Suspicion, findings: FoundSpans) -> None:
    """Add the secrets in these parts, judged as one text with `HOLE` for each computed part."""
    parts = [piece for part in parts for piece in _around_masks(part)]
    texts = [part.value.replace(HOLE, " ") if isinstance(part, _Text) else HOLE for part in parts]
    flat, starts = "".join(texts), [0, *accumulate(map(len, texts))]
    suspects = list(suspects_in(flat))
    if whole:
        # In concat(user, ':', password), the secret begins after the colon.
        start = starts[texts.index(":") + 1] if ":" in texts[:-1] else after_scheme(flat)
        suspects.append(Suspect(start, len(flat), whole))
    holes = {index: Suspicion.NONE for index, p in enumerate(parts) if not isinstance(p, _Text)}
    for start, end, suspicion in (suspect for suspect in suspects if suspect.suspicion):
        value = flat[start:end]
        is_mixed = HOLE in value and value != HOLE
        if re.fullmatch(VAULT_ADDRESS, value) if HOLE in value else not is_secret(value, suspicion):
            continue
        within = range(bisect_right(starts, start) - 1, bisect_left(starts, end))
        # A label that ends in the time or a new GUID is no password.
        if is_mixed and suspicion is Suspicion.PROBABLE and any(_varies(parts[i]) for i in within):
            suspicion = Suspicion.POSSIBLE
        for index in within:
            part = parts[index]
            if not isinstance(part, _Text):
                level = min(suspicion, Suspicion.POSSIBLE) if is_mixed else suspicion
                holes[index] = max(holes[index], level)
                continue
            offset = starts[index]
            span = part.span(max(start - offset, 0), min(end - offset, len(part.value)))
            if not is_mixed or _is_secret_piece(span.value, suspicion):
                findings.spans.append(span)
    for index, suspicion in holes.items():
        _inspect_code(parts[index], suspicion, findings)


def _varies(part: _Text | Expression) -> bool:
    calls = () if isinstance(part, _Text) else (n for n in walk(part) if isinstance(n, Call))
    return any(re.match(PER_RUN, f"{call.name}(") for call in calls)


def _around_masks(part: _Text | Expression) -> Iterator[_Text | Expression]:
    """Split text at each `MASK`, which counts as computed: the release supplies that secret."""
    if isinstance(part, _Text) and MASK in part.value:
        for match in re.finditer(r"(\*{10,})|(?:(?!\*{10}).)+", part.value, re.DOTALL):
            start = part.span(*match.span()).start
            yield Literal(None) if match[1] else _Text(match[0], start, part.is_quoted)
    elif not isinstance(part, _Text) or part.value:
        yield part


def _is_secret_piece(piece: str, suspicion: Suspicion) -> bool:
    """Whether text beside a computed part is secret, and no separator, prefix or SAS field."""
    if re.search(r"[?&;,]\w+=|^\w+=\Z|://|:\Z|[\"']", piece):
        return False
    return is_secret(piece.strip(" :-_./"), min(suspicion, Suspicion.PROBABLE))


def _inspect_code(tree: _Text | Expression, suspicion: Suspicion, findings: FoundSpans) -> None:
    assert not isinstance(tree, _Text)
    if read := as_read(tree):
        findings.reads.extend([(read, suspicion)] if suspicion else ())
        return
    for inner, level in _operands(tree, suspicion):
        _inspect_parts(_flattened(inner), level, findings)


def _operands(tree: Expression, suspicion: Suspicion) -> Iterator[tuple[Expression, Suspicion]]:
    """What a computed value is made from, and how suspect each of these is."""
    weaker = min(suspicion, Suspicion.POSSIBLE)
    if isinstance(tree, Access | Doubtful):
        yield (tree.target if isinstance(tree, Access) else tree.meaning), weaker
    if not isinstance(tree, Call):
        return
    function, arguments = tree.name.lower(), tree.arguments
    levels = [suspicion if function in _TRANSPARENT else weaker for _ in arguments]
    if function == "if" and arguments:
        levels[0] = Suspicion.NONE
    elif function in ("addproperty", "setproperty") and len(arguments) == 3:
        name = arguments[1]
        levels[2] = suspicion_of(str(name.value)) if isinstance(name, Literal) else weaker
    yield from zip(arguments, levels, strict=True)
