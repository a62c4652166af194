"""Ordering a pipeline's activities as statements, so that few of them need `after=`."""

from collections.abc import Iterator

from ....model.view import SUCCEEDED, Activity


def statements_of(activities: list[Activity]) -> Iterator[tuple[list[list[Activity]], bool]]:
    """For each statement, its lanes that run side by side, and whether it needs `after=`."""
    waiting = {activity: {edge.upstream for edge in activity.edges} for activity in activities}
    last: set[str] | None = set()
    while waiting:
        keys = {activity.key for activity in waiting}
        ready = [activity for activity, upstream in waiting.items() if keys.isdisjoint(upstream)]
        heads = [found for found in ready if waiting[found] == last and _is_plain(found)]
        if len(heads) > 1:
            lanes = [_lane(head, waiting) for head in heads]
        else:
            followers = [activity for activity in ready if waiting[activity] & (last or set())]
            # Where there is a cycle, nothing is ready.
            lanes = [(heads or followers or ready or list(waiting))[:1]]
            del waiting[lanes[0][0]]
        yield lanes, not heads
        # The DSL lets nothing follow such a handler by statement order alone.
        is_handler = not heads and lanes[0][0].type == "Fail"
        last = None if is_handler else {lane[-1].key for lane in lanes}


def _is_plain(activity: Activity) -> bool:
    return all(edge.statuses == {SUCCEEDED} for edge in activity.edges)


def _lane(head: Activity, waiting: dict[Activity, set[str]]) -> list[Activity]:
    del waiting[head]
    follower = next((a for a, keys in waiting.items() if keys == {head.key} and _is_plain(a)), None)
    return [head, *_lane(follower, waiting)] if follower else [head]
