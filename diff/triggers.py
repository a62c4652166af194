"""For release plans and risks: telling if a trigger runs, has changed or must be recreated."""

from datetime import datetime

from ..model.json_text import fingerprint
from ..model.kinds import Key, Kind
from ..model.meaning import meaning_of
from ..model.resource import Resource
from ..model.schedules import lifetime_of, windows_of

_EVENT_TRIGGERS = ("BlobEventsTrigger", "CustomEventsTrigger")


def is_started(trigger: Resource | None) -> bool:
    return trigger is not None and trigger.view.is_started


def cannot_start(trigger: Resource) -> bool:
    """Whether a trigger is meant to run, but has no pipeline, so that the service refuses."""
    return is_started(trigger) and not pipelines_of(trigger)


def pipelines_of(trigger: Resource) -> dict[Key, str]:
    return {to.key: to.name for to in trigger.view.references if to.kind is Kind.PIPELINE}


def why_idle(trigger: Resource, now: datetime) -> str | None:
    """What keeps a trigger from firing now, although it is started."""
    start, end = lifetime_of(trigger)
    if end and end <= now:
        return "its end has passed"
    return "its start lies ahead" if start and start > now else None


def listens_to_events(trigger: Resource) -> bool:
    return trigger.view.type in _EVENT_TRIGGERS


def cannot_become(old: Resource, new: Resource) -> bool:
    """Whether a trigger must be recreated: the service cannot change its type or its windows."""
    return old.view.type != new.view.type or windows_of(old) != windows_of(new)


def does_the_same_job(old: Resource, new: Resource) -> bool:
    """Whether two triggers are of one type and share a pipeline, as after a rename."""
    shared = pipelines_of(old).keys() & pipelines_of(new).keys()
    return old.view.type == new.view.type and bool(shared)


def same_definition(old: Resource, new: Resource) -> bool:
    """Whether two resources differ at most in being started or stopped, which needs no PUT."""
    before, after = (meaning_of(side) | {"runtimeState": None} for side in (old, new))
    return fingerprint(before) == fingerprint(after)


def same_events(old: Resource, new: Resource) -> bool:
    """Whether the old trigger's event subscription serves the new one."""
    before, after = (meaning_of(side).get("typeProperties") for side in (old, new))
    return old.view.type == new.view.type and fingerprint(before) == fingerprint(after)
