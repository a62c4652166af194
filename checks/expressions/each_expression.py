"""Checks a resource's expressions for syntax, names and types, then reports unused names."""

from ...model.expressions.functions import ANY
from ...model.expressions.reads import plain_reads, reads_in
from ...model.view import Place
from ..references import unused
from ..subject import Subject
from .results import Results
from .scopes import ReadableNames
from .types import STRING, Types, analyse

# The reads whose type is certain. A caller can pass any type for a parameter, whatever it declares.
_PROVEN = ("activity", "variables")


def check(subject: Subject) -> None:
    names = ReadableNames(subject)
    results = Results(subject, names)
    parameter_reads = names.plain_parameters()
    for place in subject.view.expressions:
        text = place.container[place.key]
        if parameter := parameter_reads.get(text):
            types, certain = names.use(parameter), ANY
        else:
            types, certain = _infer(subject, names, place, text)
        if types is not ANY:
            results.add(place, types, certain)
    results.check()
    unused.declarations(subject, names)


def _infer(subject: Subject, names: ReadableNames, place: Place, text: str) -> tuple[Types, Types]:
    """Check an expression. Return its likely types and its certain ones, as in `Result`."""
    # Most expressions only read, so there is nothing to infer.
    if plain := plain_reads(text):
        for read in plain:
            types = names.check(read, place)
        is_within_text, is_proven = read.position > 1, read.accessor in _PROVEN
        return (STRING, STRING) if is_within_text else (types, types if is_proven else ANY)
    known = [(r, types) for r in reads_in(text) if (types := names.check(r, place)) is not ANY]
    likely = analyse(text, tuple([(r.position, types) for r, types in known]))
    proven = analyse(text, tuple([(r.position, t) for r, t in known if r.accessor in _PROVEN]))
    for problem in likely.problems:
        message = f"{problem.message} ({_column(text, problem.position)})"
        is_error = problem.is_error and (subject.is_python or problem in proven.problems)
        subject.report(is_error, problem.code, message, place, *problem.notes)
    return likely.result, proven.result


def _column(text: str, position: int) -> str:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return f"line {line}, column {column}" if line > 1 else f"column {column}"
