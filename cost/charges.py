"""For `adfgen cost`: computes the billed hours of an activity run, and of idle, warm compute."""

from collections import Counter
from collections.abc import Mapping
from math import ceil
from typing import Any, NamedTuple

from ..model.resource import Resource
from ..model.view import Activity
from .meters import Meter
from .timeline import Timeline, warm_hours
from .usage import entry_name

_QUEUE_MINUTES = 2


class Charge(NamedTuple):
    """The time and the price that one run of an activity is billed on one meter."""

    pipeline: Resource
    activity: Activity
    meter: Meter
    minutes: float = 0
    queue_minutes: float = 0
    hours: float = 0
    """The billed hours times the meter's units. Shared compute bills as `WarmCompute` instead."""
    runs: int = 1

    @property
    def name(self) -> str:
        return entry_name(self.pipeline, self.activity)

    @property
    def least_minutes(self) -> int:
        if self.meter.kind == "data-flow" and not self.meter.time_to_live:
            return 3  # A cold cluster's start is billed, and takes over two minutes.
        # A staged copy bills both of its legs.
        return 2 if self.activity.type_properties.flag("enableStaging") else 1

    @property
    def dollars(self) -> float:
        return self.runs * self.meter.run_price + self.hours * self.meter.hour_price

    def timed(self, given: Mapping[str, Any]) -> "Charge":
        """The charge with its minutes and hours. `given` is its entry in the usage file."""
        meter = self.meter
        minutes = given.get("minutes", given.get("billed_minutes", self.least_minutes))
        queue = given.get("queue_minutes", _QUEUE_MINUTES) if meter.bills_its_queue else 0
        if meter.is_shared:
            return Charge(self.pipeline, self.activity, meter, minutes, queue)
        if meter.unit != "hours":
            meter = meter._replace(units=given.get("dius") or given.get("cores") or meter.units)
        billed = minutes + queue
        if "billed_minutes" in given and "minutes" not in given:
            billed = minutes
        elif meter.kind != "data-flow":
            billed = max(ceil(round(billed, 3)), 1)
        hours = billed / 60 * meter.units
        return Charge(self.pipeline, self.activity, meter, minutes + queue, queue, hours)


class WarmCompute(NamedTuple):
    """A month of compute that stays up, and bills, for a time to live after each activity."""

    meter: Meter
    clusters: list[Timeline]
    users: Mapping[Charge, float]
    """How often each activity runs on it."""

    def hours(self, time_to_live: float) -> float:
        """The billed hours times the meter's units, less those in the activities' own charges."""
        is_shared, queue = self.meter.is_shared, max(user.queue_minutes for user in self.users)
        by_the_clock = 0.0
        for busy, clusters in Counter(self.clusters).items():
            paid = 0 if is_shared else warm_hours(busy, 0)
            by_the_clock += clusters * (warm_hours(busy, time_to_live, queue) - paid)
        # A timeline counts a rare branch in every run, so cap it at what the runs cost alone.
        minutes_alone = sum(
            count * ceil((user.minutes if is_shared else 0) + time_to_live + queue)
            for user, count in self.users.items()
        )
        return max(min(by_the_clock, minutes_alone / 60), 0) * self.meter.units
