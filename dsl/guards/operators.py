"""The guards that `rewriting.py` puts around a user's comparisons, lookups, tests and blocks.

Most refuse an operation that needs a value which is not known yet. The last four serve replays.
"""

from collections.abc import Iterable, Iterator, KeysView, Mapping, MutableSequence, ValuesView
from contextlib import contextmanager, suppress
from functools import partial
from inspect import ismodule
from operator import contains, eq, ge, getitem, gt, le, lt, mod, ne
from pathlib import PurePath
from typing import Any, TypeAlias

from ..call_sites import caller, is_own
from ..markers import is_marked
from ..pipelines.steps import Dependency, Step, untestable
from ..symbolic import Symbolic
from . import runs
from .refusals import FOR_SETTINGS, PlaceholderError, refusal, warn
from .texts import Holes, applied, reaches_marker

Origin: TypeAlias = str
"""The name of the variable that a value was read from, or one of the three constants below."""
NEVER_NONE, PARAMETER, OPTIONAL = "never None", "a parameter", "an optional parameter"

_PLAIN_TYPES = (str, int, float, list, dict)
_OPERATORS = {"Eq": eq, "NotEq": ne, "Lt": lt, "Gt": gt, "LtE": le, "GtE": ge, "Mod": mod}
_FOR_DROPPED = {
    **dict.fromkeys(("generator", "map"), "nothing loops over it: write a `for` loop"),
    "_GeneratorContextManager": "its body has not run: enter it with `with`",
    "PipelineReference": 'a call only refers to a pipeline: write p.execute("Name", ...) around it',
}


def compare(kind: str, left: Any, right: Any) -> Any:
    """Compare two values, or pad with `%`. `kind` is the name of the operator's class in `ast`."""
    if kind in ("Is", "IsNot"):
        return (left is right) == (kind == "Is")
    if kind in ("In", "NotIn"):
        return _is_in(left, right) == (kind == "In")
    if isinstance(left, Symbolic) or isinstance(right, Symbolic) or not reaches_marker(left, right):
        return _OPERATORS[kind](left, right)
    return applied("pad" if kind == "Mod" else "compare", partial(_OPERATORS[kind], left, right))


def _is_in(wanted: Any, holder: Any) -> Any:
    if isinstance(holder, Mapping | set | frozenset | KeysView):
        return key(holder, wanted) in holder
    if isinstance(holder, Symbolic) or not reaches_marker(wanted, holder):
        return wanted in holder
    if isinstance(holder, MutableSequence | tuple | Iterator | ValuesView):
        return any(member is wanted or compare("Eq", wanted, member) for member in holder)
    return applied("search", partial(contains, holder, wanted))


def keyed(value: Any) -> Any:
    """Pass on a dict or set key. If it holds a marker, ask for a replay with real values."""
    runs.current.needs_real_values |= bool(reaches_marker(value))
    return value


def key(table: Iterable[object], wanted: Any) -> Any:
    """The key to look up for `wanted`: one that it equals in every environment, or else itself."""
    if isinstance(wanted, Symbolic):
        raise wanted._unknown_yet("look something up with", "choose with p.switch() or fn.if_()")
    if not is_marked(wanted):
        return keyed(wanted)
    keys = [*(other for other in table if isinstance(other, str)), wanted]
    return keys[applied("look up", partial(list.index, keys, wanted))]


def item(holder: Any, wanted: Any) -> Any:
    if is_marked(holder):
        return applied("slice", partial(getitem, holder, wanted))
    return holder[key(holder, wanted) if isinstance(holder, Mapping) else wanted]


def path_part(holder: Any, name: str) -> Any:
    is_read = isinstance(holder, PurePath) and is_marked(str(holder))
    return applied("slice", partial(getattr, holder, name)) if is_read else getattr(holder, name)


def whole(value: Any, operation: str = "loop over") -> Any:
    if is_marked(value):
        raise Holes(value).refusal_to(operation)
    return value


def _cannot_be_none(origin: Origin) -> bool:
    """Whether a value was read from one of adfgen's objects or modules, so is never None."""
    holder = caller().f_locals.get(origin, caller().f_globals.get(origin))
    module = holder.__name__ if ismodule(holder) else type(holder).__module__
    return origin == NEVER_NONE or (is_own(module) and not isinstance(holder, dict))


def is_logging(function: object) -> bool:
    return getattr(function, "__module__", None) not in runs.guarded_modules


def truth(value: Any, origin: Origin = "") -> Any:
    if is_marked(value):
        return value if applied("test", partial(bool, value)) else ""
    if isinstance(value, Step | Dependency):
        if _cannot_be_none(origin):
            raise untestable("a step" if isinstance(value, Step) else "an outcome")
        runs.current.permitted = value
    return value


def identity(value: Any, constant: object, origin: Origin) -> Any:
    """Pass on the left side of `is None`, `is True` or `is False`, unless that test misleads."""
    if not isinstance(value, Symbolic):
        return value
    is_setting, verdict = hasattr(value, "given"), value._may_be(constant)
    if origin == OPTIONAL:
        is_misread = verdict and not is_setting
    elif origin == PARAMETER:
        is_misread = verdict is not False
    else:
        is_misread = verdict or (not is_setting and _cannot_be_none(origin))
    if is_misread:
        message = f"Python decides `is {constant}` during the build, before this has a value"
        fixes = FOR_SETTINGS if is_setting else (value._null_test,)
        raise refusal("not-known-at-build", message, *fixes, kind=PlaceholderError)
    return value


def check_type(value: object, kinds: Any = _PLAIN_TYPES) -> None:
    if isinstance(value, Symbolic) and not isinstance(value, kinds):
        if any(isinstance(real(), kinds) for real in value._real_types()):
            message = "Python sees a placeholder here, so it cannot test the type of the real value"
            fix = "test for adf.Expr first; if no branch needs the type, annotate adf.Value[...]"
            raise refusal("not-known-at-build", message, fix, kind=PlaceholderError)


def matched(subject: Any) -> Any:
    check_type(subject)
    return keyed(whole(subject, "compare"))


def dropped(result: object) -> None:
    """Refuse a call in a pipeline whose unused result, such as a generator, means a lost step."""
    kind = type(result)
    is_activity = kind.__module__.endswith("types.activities")
    fix = "pass the activity to p.add()" if is_activity else _FOR_DROPPED.get(kind.__name__)
    if fix and runs.pipeline_name():
        raise refusal("dropped-result", "what this gives is dropped, so the line adds nothing", fix)


@contextmanager
def validating() -> Iterator[None]:
    """Wrap a test that only raises or logs. If it reads a marker, leave it to a replay, or warn."""
    try:
        yield
    except PlaceholderError as error:
        if not runs.current.can_replay:
            raise
        runs.current.refusals.remove(error)
        if FOR_SETTINGS[0] in error.diagnostics[0].notes:
            runs.current.needs_real_values = True
        else:
            message = "this test is skipped: it reads a value that is known only later"
            warn("lost-placeholder", message, "to test it in a run, use p.if_() and p.fail()")


@contextmanager
def trying() -> Iterator[None]:
    """Refuse steps in a part of Python's `try` whose author expects it to see a step fail."""
    before = runs.current.steps
    yield
    if runs.current.steps > before and runs.pipeline_name():
        message = "Python's `try` ends with the build, so it never sees a step fail"
        fix = "use retries=, or `with p.try_(name):` and then p.on_failure() or p.finally_()"
        raise refusal("python-control-flow", message, fix)


def changed() -> bool:
    """Note that Python's own state changes, so the open blocks need a replay. Always true."""
    runs.current.changing_blocks.update(dict.fromkeys(runs.current.open_blocks))
    return True


def is_live() -> bool:
    """Whether to run a block's statement: false while a replay skips that block."""
    return not runs.current.is_skipping


def forgiving() -> suppress:
    """Ignore errors from adding a step in a skipped block: it may use a name never assigned."""
    return suppress(*[Exception] * runs.current.is_skipping)


def runs_again() -> bool:
    """Whether this replay runs the loop's body twice. If so, drop the first round's calls."""
    doubled = runs.current.doubled.intersection(runs.current.open_blocks[-1:])
    calls = runs.current.calls[runs.pipeline_name()]
    calls[:] = [call for call in calls if doubled.isdisjoint(call.blocks)]
    return bool(doubled)
