"""The guards' check of each function call in a project, such as `len(text)` or `text.split()`.

It refuses a library call that would read a marker as real text, and records calls for replays.
"""

import re
import sys
from collections.abc import Callable, Mapping
from datetime import date
from enum import EnumType
from functools import partial
from pathlib import PurePath
from types import MethodDescriptorType
from typing import Any

from ..markers import is_marked, readable
from ..pipelines.ordering import Ordering
from ..settings import with_method
from ..symbolic import Symbolic
from . import operators, runs
from .refusals import refusal, warn
from .texts import Holes, applied, is_layout, reaches_marker, with_texts

_LOGGERS = "logging warnings _warnings loguru structlog rich pprint".split()
_SHOWING = "print pprint debug info success warning warn error exception critical log msg".split()
_NO_MUTATION = """str int float bool len range enumerate zip type dict list tuple set sorted min
    max sum any all getattr hasattr repr get items keys values copy index count timedelta datetime
    date dumps loads dedent cleandoc deepcopy cast""".split()
_PASSES_TEXT_ON = """str copy deepcopy cast fspath dedent cleandoc indent dumps join substitute
    Template safe_substitute Path PurePath PurePosixPath joinpath as_posix type id callable print
    write writelines append insert appendleft extend update dict SimpleNamespace ChainMap replace
    asdict setattr next partial StringIO field""".split()
_HOLDS_DATA = """len list tuple enumerate zip reversed iter reduce chain product groupby sorted sort
    min max getattr hasattr""".split()
_WITHOUT_EFFECTS = "posixpath ntpath urllib html shlex string re fnmatch _operator".split()
_READING_BUILTINS = "len int float bool repr ascii format".split()
_LOOKING_UP = "get pop setdefault __getitem__ add discard remove".split()
_CLOCKS = "now utcnow today time time_ns strftime ctime gmtime localtime uuid1 uuid4".split()
# Filling in "{table}" or "<table>" is what `.format()` does, and is taken as that.
_SLOT = re.compile(r"\$?\{+\w*\}+|<+\w+>+|__[A-Za-z]\w*__|%\w+%")

Ready = Callable[[], Any]


def call(function: Any, /, *arguments: Any, **keywords: Any) -> Ready:
    """Check a call and return it as a `partial`, so that the user's line stays its caller."""
    module = getattr(function, "__module__", None) or ""
    if module.startswith("adfgen."):
        if runs.current.is_replay:
            _record(function, arguments, keywords)
    elif function is isinstance or (function is type and len(arguments) == 1):
        operators.check_type(*arguments)
    elif module not in runs.guarded_modules or isinstance(function, EnumType):
        # The user's own functions are rewritten too, so only Python's and libraries' need a check.
        return _unguarded(function, module.partition(".")[0], arguments, keywords)
    return partial(function, *arguments, **keywords)


def _record(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    is_step = isinstance(getattr(function, "__self__", None), Ordering)
    name, blocks = getattr(function, "__name__", ""), tuple(runs.current.open_blocks)
    given, named = with_texts(([*arguments], keywords), str)
    recorded = runs.RecordedCall(name, given, named, runs.users_lines(), blocks, is_step)
    runs.current.calls[runs.pipeline_name()].append(recorded)


def _unguarded(function: Any, package: str, arguments: tuple[Any, ...], keywords: Any) -> Ready:
    if isinstance(function, partial):
        return call(function.func, *function.args, *arguments, **function.keywords | keywords)
    if isinstance(function, MethodDescriptorType) and arguments and isinstance(arguments[0], str):
        function, arguments = getattr(arguments[0], function.__name__), arguments[1:]
    owner = getattr(function, "__self__", None)
    name = getattr(function, "__name__", None) or type(function).__name__
    if isinstance(owner, str):
        return _method_of_text(owner, name, arguments, keywords)
    consoles = (None, sys.stderr, sys.stdout)
    if package in _LOGGERS or (function is print and keywords.get("file") in consoles):
        if runs.current.is_replay and name in _SHOWING:
            return lambda: None
        values = [repr(each) if isinstance(each, Symbolic) else each for each in arguments]
        shown = with_texts((values, keywords), readable)
        return partial(function, *shown[0], **shown[1])
    # The `set` of a ConfigParser and the `get` of a queue are not Python's own.
    if name not in _NO_MUTATION or type(owner).__module__ not in ("builtins", "collections"):
        operators.changed()
    if package in ("time", "uuid") or (isinstance(owner, type) and issubclass(owner, date)):
        _check_clock(name)
    if function in (sorted, min, max) or (name == "sort" and isinstance(owner, list)):
        key = keywords.get("key")
        keywords["key"] = lambda item: with_texts(call(key, item)() if key else item, _guarded)
    ready = partial(function, *arguments, **keywords)
    if arguments and (checked := _with_checked_items(name, owner, function, *arguments)):
        return partial(function, *checked, **keywords)
    if name in _PASSES_TEXT_ON or name.endswith(("Error", "Exception")):
        return ready
    return _library_call(name, package or type(owner).__module__.partition(".")[0], ready)


def _method_of_text(text: str, name: str, arguments: tuple[Any, ...], keywords: Any) -> Ready:
    method = getattr(text, name)
    if name == "join" and arguments:
        if isinstance(arguments[0], Symbolic):
            message = "Python cannot join a list that is known only later"
            raise refusal("not-known-at-build", message, "use fn.join(items, separator)")
        return lambda: method([_as_text(item) for item in operators.whole(arguments[0])])
    if name == "replace" and len(arguments) == 2 and not is_marked(arguments[0]):
        arguments = (arguments[0], _as_text(arguments[1]))
        if not is_marked(text) or _SLOT.fullmatch(arguments[0]):
            return partial(method, *arguments)
    only_fills = name in ("format", "format_map") and not re.search(r"\{[\w!]*:[^{}%]+\}", text)
    is_read = not only_fills and reaches_marker(text, *arguments, *keywords.values())
    if not is_read or is_layout(name, text, arguments):
        return partial(method, *arguments, **keywords)
    unbound = partial(getattr(str, name), text, *arguments, **keywords)
    return partial(applied, name, unbound, partial(with_method, text, name, *arguments))


def _with_checked_items(name: str, owner: Any, function: Any, first: Any, *others: Any) -> Any:
    """New arguments for `map`, `filter`, `any`, `all` or a lookup, that check each item or key."""
    if function is map:
        return lambda *items: call(first, *items)(), *map(operators.whole, others)
    if function is filter:
        return lambda item: operators.truth(call(first, item)() if first else item), *others
    if function in (any, all):
        return (map(operators.truth, operators.whole(first)),)
    is_table = isinstance(owner, Mapping | set) and type(owner).__module__ != "configparser"
    if is_table and name in _LOOKING_UP:
        return operators.key(owner, first), *others
    return None


def _check_clock(name: str) -> None:
    """Refuse reading the clock in a pipeline's function: it runs at the build, not in each run."""
    if runs.pipeline_name() and name == "sleep":
        message = "this pauses the build, and no run"
        raise refusal("python-control-flow", message, 'to pause a run, use p.wait("Name", seconds)')
    if runs.pipeline_name() and name in _CLOCKS:
        message = "this is read once, when the factory is built, and not in each run"
        fixes = (
            'for the time of a run, write f"{fn.utc_now():%Y/%m/%d}"; for a new id, fn.guid()',
            "for a stamp of the build, read it outside the pipeline's function",
        )
        if name != "time":
            raise refusal("not-known-at-build", message, *fixes)
        warn("not-known-at-build", message, *fixes, "to time the build, use time.perf_counter()")


def _library_call(name: str, package: str, ready: "partial[Any]") -> Ready:
    function, arguments, keywords = ready.func, ready.args, ready.keywords
    owner, given = getattr(function, "__self__", None), (*arguments, *keywords.values())
    if isinstance(owner, PurePath) and is_marked(str(owner)):
        raise Holes(owner).refusal_to(name)
    if any(map(is_marked, given)):
        if package == "re" and name in ("sub", "subn") and not is_marked(given[-1]):
            return ready
        # No test value can guess what a pattern looks for.
        if package in ("re", "fnmatch") and Holes(given).unknown:
            raise Holes(given).refusal_to(name)
        if package in _WITHOUT_EFFECTS or (package == "builtins" and name in _READING_BUILTINS):
            return partial(applied, name, ready)
        if package == "builtins" and owner in (None, sys.modules["builtins"]):
            raise Holes(given).refusal_to(name)
    if name in _HOLDS_DATA or reaches_marker(*given) is False:
        return ready
    runs.current.needs_real_values = True
    if name == "render":
        some, named = with_texts((arguments, keywords), _guarded)
        return partial(function, *some, **named)
    is_standard = package in sys.stdlib_module_names
    texts = [*filter(is_marked, given if is_standard and name != "getenv" else arguments[:1])]
    return partial(_checked_result, name, ready, texts, is_standard) if texts else ready


def _checked_result(name: str, ready: Ready, texts: list[str], is_standard: bool) -> Any:
    """Make a library call. Refuse it if the result seems computed from a marker, not passed on."""
    try:
        result = ready()
    except (ValueError, LookupError, OSError) as error:
        raise Holes(texts).refusal_to(name) from error
    is_answer = isinstance(result, str | bytes | int | float) or is_standard
    if is_answer and result is not None and reaches_marker(result) is False:
        raise Holes(texts).refusal_to(name)
    return result


def _as_text(value: Any) -> Any:
    return f"{value}" if isinstance(value, Symbolic) else value


def _guarded(text: str) -> str:
    return _GuardedText(text) if is_marked(text) else text


def _checking(check: Callable[..., Any]) -> Any:
    return lambda text, *others: check(str.__str__(text), *others)


class _GuardedText(str):
    """A marked text that checks its own comparisons, for unguarded code: templates and sorting."""

    __eq__ = _checking(partial(operators.compare, "Eq"))
    __ne__ = _checking(partial(operators.compare, "NotEq"))
    __lt__ = _checking(partial(operators.compare, "Lt"))
    __gt__ = _checking(partial(operators.compare, "Gt"))
    __contains__ = _checking(lambda text, part: operators.compare("In", part, text))
    __bool__ = _checking(lambda text: bool(operators.truth(text)))
    __hash__ = str.__hash__
    startswith = _checking(lambda text, start: call(text.startswith, start)())
    endswith = _checking(lambda text, end: call(text.endswith, end)())
