"""Working out, without a run, which Set Variable last sets a variable that an activity reads."""

from collections import defaultdict
from enum import Enum, auto
from functools import cache

from ..digraph import reachable
from ..view import SKIPPED, SUCCEEDED, Activity, View


class NoSetter(Enum):
    DEFAULT_HOLDS = auto()
    ONLY_A_RUN_CAN_TELL = auto()


class Assignments:
    def __init__(self, pipeline: View) -> None:
        self._setters: dict[str, list[Activity]] = defaultdict(list)
        for activity in pipeline.activities:
            if activity.variable and activity.is_active:
                self._setters[activity.variable.lower()].append(activity)
        self._upstream = cache(lambda activity: {*activity.siblings.all_upstream(activity)})
        self.deciding = cache(self._deciding)

    def _deciding(self, variable: str, reader: Activity) -> Activity | NoSetter:
        """The Set Variable that is sure to run last before the reader, or why there is none."""
        setters = [s for s in self._setters[variable.lower()] if self._may_affect(s, reader)]
        for last in setters:
            is_sure = (
                last.type == "SetVariable"
                and _has_succeeded(last, reader)
                and not any(container.is_parallel_loop for container in last.containers())
            )
            if is_sure and all(self._is_overwritten(other, last, reader) for other in setters):
                return last
        return NoSetter.ONLY_A_RUN_CAN_TELL if setters else NoSetter.DEFAULT_HOLDS

    def _is_overwritten(self, other: Activity, last: Activity, reader: Activity) -> bool:
        """Whether `last` replaces what `other` set, even in an earlier pass of a loop."""
        if other is last or self._precedes(other, last):
            return True
        loops = _shared_loops(reader, other)
        return self._precedes(reader, other) and loops.issubset(last.containers())

    def _may_affect(self, setter: Activity, reader: Activity) -> bool:
        if _shared_loops(setter, reader):
            return True
        is_later = setter is reader or self._precedes(reader, setter)
        return not is_later and _meeting(setter, reader) is not None

    def _precedes(self, first: Activity, second: Activity) -> bool:
        pair = _meeting(first, second)
        return pair is not None and (
            pair[0] in self._upstream(pair[1]) or (pair[0] is pair[1] is first)
        )


def _has_succeeded(setter: Activity, reader: Activity) -> bool:
    """Whether the reader runs only after the setter succeeds. A known value always gets set."""
    waits = setter.siblings.waits
    starts = [other for other in (reader, *reader.containers()) if other in waits]
    have_run = reachable(starts, lambda a: [u for u, allowed in waits[a] if SKIPPED not in allowed])
    return any(
        upstream is setter and SUCCEEDED in allowed and SKIPPED not in allowed
        for activity in (*starts, *have_run)
        for upstream, allowed in waits[activity]
    )


def _meeting(first: Activity, second: Activity) -> tuple[Activity, Activity] | None:
    """The two activities, or their containers, that are siblings. None if in rival branches."""
    others = {other.siblings: other for other in (second, *second.containers())}
    own = next(a for a in (first, *first.containers()) if a.siblings in others)
    other = others[own.siblings]
    return None if own is other and own not in (first, second) else (own, other)


def _shared_loops(first: Activity, second: Activity) -> set[Activity]:
    return {c for c in {*first.containers()} & {*second.containers()} if c.description.is_loop}
