"""Building the guards' errors and warnings, with the user's line and what to write instead."""

from ...model.diagnostics import AdfgenError, Diagnostic, Location, Severity
from . import runs

_CALLERS_SHOWN = 3
_VERBS = ("compare", "search", "test", "look up", "slice", "pad", "loop over")
_FOR_TESTS = {
    "compare": "compare the expression itself with ==, and branch with p.if_() or fn.if_()",
    "search": "use fn.contains(), and branch with p.if_() or fn.if_()",
    "test": "use fn.empty(), and branch with p.if_() or fn.if_()",
    "look up": "choose with p.switch() or fn.if_()",
    "len": "use fn.length()",
    "int": "use fn.int()",
    "float": "use fn.float()",
    **dict.fromkeys(("find", "index"), "use fn.index_of()"),
    "startswith": "call .startswith() on the value itself, and branch with p.if_()",
    "endswith": "call .endswith() on the value itself, and branch with p.if_()",
}
_FOR_CHANGES = {
    **{name: f"call .{name}() on the value itself" for name in ("strip", "split")},
    **dict.fromkeys(("pad", "zfill"), "use fn.concat() and fn.substring()"),
    **dict.fromkeys(("quote", "quote_plus"), "use fn.uri_component()"),
    "urlencode": 'write the query as an f-string: f"name={fn.uri_component(value)}"',
    "slice": "slice the expression itself, or use fn.substring(), fn.take() or fn.skip()",
    "encode": "for Base64, use fn.base64()",
    "urljoin": "join the parts in an f-string",
    "basename": 'use fn.last(fn.split(text, "/"))',
    **dict.fromkeys(("sub", "escape"), "use .replace(), once for each text to replace"),
}
FOR_SETTINGS = (
    'use plain Python on each environment\'s value: env.map("name", lambda value: ..., setting)',
    "or define resources in a function of the environment's name: env.each(lambda name: ...)",
)


class PlaceholderError(AdfgenError):
    """The user's Python has read a setting or an expression, which has no value yet."""


def located(code: str, message: str, lines: tuple[Location, ...], *notes: str) -> Diagnostic:
    """An error at the first of the user's lines, which names the others as its callers."""
    places = [Location.of(line.file, line.line) for line in dict.fromkeys(lines)]
    callers = [f"called from {place}" for place in places[1 : 1 + _CALLERS_SHOWN]]
    return Diagnostic(code, message, location=next(iter(places), None), notes=(*notes, *callers))


def refusal(
    code: str, message: str, *notes: str, kind: type[AdfgenError] = AdfgenError
) -> AdfgenError:
    """An error to raise. The run remembers it, so no `except Exception` can hide it."""
    error = kind(located(code, message, runs.users_lines(), *notes))
    if runs.current.can_replay or runs.pipeline_name():
        runs.current.refusals.append(error)
    return error


def warn(code: str, message: str, *notes: str) -> None:
    found = located(code, message, runs.users_lines(), *notes)
    warning = Diagnostic(code, message, Severity.WARNING, found.location, notes=found.notes)
    if runs.current.can_replay and warning not in runs.current.warnings:
        runs.current.warnings.append(warning)


def text_refusal(operation: str, holds: str) -> AdfgenError:
    """The error for an operation on a marked text. `holds` says what is in it: "a setting"."""
    doing = operation if operation in _VERBS else f"apply {operation}() to"
    is_test = operation in _FOR_TESTS or operation.startswith("is")
    code = "not-known-at-build" if is_test else "damaged-placeholder"
    message = f"Python cannot {doing} this text, because it holds {holds}"
    if holds == "a setting":
        reason = "one build serves every environment, so the text holds only a placeholder"
        return refusal(code, message, reason, *FOR_SETTINGS, kind=PlaceholderError)
    fix = _FOR_TESTS.get(operation) or _FOR_CHANGES.get(operation) or "use a function of fn"
    reason = "at build time the text has only a placeholder in its place"
    fix = "use a function of cf" if holds == "a column" else fix
    return refusal(code, message, reason, fix, kind=PlaceholderError)
