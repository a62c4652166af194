"""For `import`: ordering a pipeline's activities as statements, so that few need `after=`."""

from collections.abc import Iterator

from ....model.view import SUCCEEDED, Activity


def statements_of(activities: list[Activity]) -> Iterator[tuple[list[list[Activity]], bool]]:
    """For each statement, its parallel chains of activities, and whether it needs `after=`."""
    waiting = {activity: {edge.upstream for edge in activity.edges} for activity in activities}
    last: set[str] | None = set()
    while waiting:
        keys = {activity.key for activity in waiting}
        ready = [activity for activity, upstream in waiting.items() if keys.isdisjoint(upstream)]
        heads = [found for found in ready if waiting[found] == last and _on_success(found)]
        if len(heads) > 1:
            lanes = [_lane(head, waiting) for head in heads]
        else:
            followers = [activity for activity in ready if waiting[activity] & (last or set())]
            # Where there is a cycle, nothing is ready.
            lanes = [(heads or followers or ready or list(waiting))[:1]]
            del waiting[lanes[0][0]]
        yield lanes, not heads
        # After a Fail step that has `after=`, the next step needs `after=` too.
        is_handler = not heads and lanes[0][0].type == "Fail"
        last = None if is_handler else {lane[-1].key for lane in lanes}


def _on_success(activity: Activity) -> bool:
    return all(edge.statuses == {SUCCEEDED} for edge in activity.edges)


def _lane(head: Activity, waiting: dict[Activity, set[str]]) -> list[Activity]:
    del waiting[head]
    after = next((a for a, keys in waiting.items() if keys == {head.key} and _on_success(a)), None)
    return [head, *_lane(after, waiting)] if after else [head]
