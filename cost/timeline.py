"""For `adfgen cost`: timelines of when compute is busy, to price the time that it stays warm.

A timeline is an integer with one bit for each ten seconds, so `|` overlays two, and `<<` starts
one later. It covers 210 days, which are whole weeks and whole months of 30 days.
"""

import re
from collections.abc import Iterator
from math import ceil
from typing import TypeAlias

Timeline: TypeAlias = int

TICKS_A_MINUTE = 6
MONTH_MINUTES = 30 * 24 * 60
MONTHS = 7
LENGTH = MONTHS * MONTH_MINUTES * TICKS_A_MINUTE
_WHOLE = (1 << LENGTH) - 1


def ticks_of(minutes: float) -> int:
    return min(round(minutes * TICKS_A_MINUTE), LENGTH)


def busy_for(ticks: int) -> Timeline:
    return (1 << max(ticks, 1)) - 1


def delayed(timeline: Timeline, ticks: int) -> Timeline:
    """The timeline, started later. What passes the end wraps round to the start."""
    moved = timeline << ticks % LENGTH
    return moved if moved.bit_length() <= LENGTH else moved & _WHOLE | moved >> LENGTH


def repeated(timeline: Timeline, stride: int, count: int) -> Timeline:
    """`count` copies, each `stride` ticks after the last. Doubling makes this quick."""
    done = 1
    while done < count:
        step = min(done, count - done)
        timeline |= delayed(timeline, step * stride)
        done += step
    return timeline


def stacked(layers: list[Timeline], timeline: Timeline) -> list[Timeline]:
    """Lay a timeline on the first layer. Where that is busy already, it goes on to the next."""
    found = []
    for layer in layers:
        found.append(layer | timeline)
        timeline &= layer
    return [*found, timeline] if timeline else found


def at_each(starts: Timeline, timeline: Timeline) -> Timeline:
    """A timeline that begins anew at each tick of `starts`."""
    # Swapping the two gives the same result, so loop over the one with fewer busy stretches.
    few, many = sorted((starts, timeline), key=lambda bits: (bits ^ bits << 1).bit_count())
    found = 0
    for start, length in _stretches(few):
        found |= delayed(repeated(many, 1, length), start)
    return found


def _stretches(timeline: Timeline) -> Iterator[tuple[int, int]]:
    """The start and the length of each busy stretch."""
    for match in re.finditer("1+", f"{timeline:b}"[::-1]):
        yield match.start(), len(match[0])


def warm_hours(timeline: Timeline, time_to_live: float, queue: float = 0) -> float:
    """A month's billed hours: each busy stretch plus its queue and time to live, rounded up."""
    warm = repeated(timeline, 1, ticks_of(time_to_live) + 1)
    if warm == _WHOLE:
        return MONTH_MINUTES / 60
    # Start at an idle tick, so that the timeline's end cuts no stretch in two.
    warm = delayed(warm, LENGTH - (warm ^ warm + 1).bit_length() + 1)
    minutes = sum(ceil(length / TICKS_A_MINUTE + queue) for _, length in _stretches(warm))
    return min(minutes / MONTHS, MONTH_MINUTES) / 60
