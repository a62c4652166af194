"""Refusing a helper call that sets one property twice, as `user=` and `user_name=` can."""

import inspect
import linecache
import re
import sys
from collections.abc import Mapping
from itertools import islice
from typing import Any, TypeVar

from ..model.diagnostics import AdfgenError
from ..model.settings import is_same
from .call_sites import caller, is_own, misuse
from .wire import to_wire

T = TypeVar("T")

_PASSING_ON = ("made_of", "make", "_add")


def agreed(options: Mapping[str, Any], keyword: str, short: str, value: T) -> T:
    """Return `value`, the short option's. Raise if `options[keyword]` gives a different one."""
    other = options.get(keyword)
    if value is not None and other is not None and not _are_same(value, other):
        raise contradiction(short, keyword)
    return value


def check_agreement(keyword: str, option: object, derived: object) -> None:
    """Raise if `option` would override a value that the user passed under another keyword.

    Overriding a default is fine. The helper's frame tells the two apart, so no table is needed.
    """
    if derived is None or _are_same(option, derived):
        return
    helper = sys._getframe(1)
    while helper.f_code.co_name in _PASSING_ON and helper.f_back:
        helper = helper.f_back
    function = getattr(type(helper.f_locals.get("self")), helper.f_code.co_name, None)
    if function is None or not is_own(helper.f_globals["__name__"]):
        return
    for name, parameter in inspect.signature(function).parameters.items():
        if helper.f_locals.get(name) is derived:
            if parameter.default is not derived or name in _keywords_written():
                raise contradiction(name, keyword)


def contradiction(first: str, second: str) -> AdfgenError:
    message = f"{first}= and {second}= set the same thing, and differ"
    return misuse("contradicting-options", message, "keep one of them")


def _are_same(first: object, second: object) -> bool:
    return first is second or is_same(to_wire(first, False), to_wire(second, False))


def _keywords_written() -> list[str]:
    """The keywords written in the user's call, which alone tell a given value from a default."""
    frame = caller()
    first, last, _, _ = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    lines = linecache.getlines(frame.f_code.co_filename)[(first or 1) - 1 : last]
    return re.findall(r"(\w+)=", "".join(lines))
