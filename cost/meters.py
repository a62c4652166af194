"""For `adfgen cost`: finds the meter by which Azure bills an activity, with its size and price."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import orjson

from ..model.blueprint import Blueprint
from ..model.kinds import Kind
from ..model.resource import Resource
from ..model.values.arguments import read_as
from ..model.values.knowledge import Knowledge
from ..model.view import Activity, Members, Reference

MeterKind = Literal["control", "copy", "pipeline", "external", "data-flow"]

DEFAULT_RUNTIME = "AutoResolveIntegrationRuntime"
_KINDS: dict[str, MeterKind] = {
    "Copy": "copy",
    **dict.fromkeys(("Lookup", "GetMetadata", "Script", "Delete", "Validation"), "pipeline"),
    **dict.fromkeys(("ExecuteDataFlow", "ExecuteWranglingDataflow"), "data-flow"),
}
_FEWEST_DIUS, _FEWEST_CORES, _NODE_TIME_TO_LIVE = 4, 8, 60
_NOTHING = Members({})
# Of a copy's runtimes, the last in this order does the work.
_GROUPS = ("azure", "managed", "self-hosted")


class Meter(NamedTuple):
    kind: MeterKind
    runtime: str
    group: str
    """The kind of runtime, as the prices name it."""
    run_price: float
    hour_price: float
    """The price of an hour of one unit."""
    units: float = 1
    """DIUs, cores or nodes."""
    time_to_live: float = 0
    """The minutes for which its compute stays warm, and bills, after an activity."""

    @property
    def title(self) -> str:
        named = {"copy": "copies", "data-flow": "data flows"}
        return named.get(self.kind, f"{self.kind} activities")

    @property
    def bills_its_queue(self) -> bool:
        return self.kind == "copy" and self.group == "managed"

    @property
    def is_shared(self) -> bool:
        """Whether it bills while it is warm, and not for each activity."""
        return self.time_to_live > 0 and self.kind != "data-flow"

    @property
    def unit(self) -> str:
        if self.kind == "data-flow":
            return "core-hours"
        return "DIU-hours" if self.kind == "copy" and self.group != "self-hosted" else "hours"


class Meters:
    """The meters of a resolved blueprint, at list prices with a project's own laid over them."""

    def __init__(self, blueprint: Blueprint, own: Mapping[str, Mapping[str, float]]) -> None:
        listed = orjson.loads(Path(__file__).with_name("prices.json").read_bytes())
        self._blueprint = blueprint
        self._prices = {name: {**of, **own.get(name, {})} for name, of in listed["prices"].items()}
        mixed = f"the project's prices, and otherwise {listed['origin']}"
        self.price_origin: str = mixed if own else listed["origin"]
        self.control = self._meter("control", None)

    def of(self, activity: Activity, known: Knowledge) -> Meter:
        if activity.description.is_built_in or activity.type == "ExecutePipeline":
            return self.control
        kind, properties = _KINDS.get(activity.type, "external"), activity.type_properties
        own = [properties.reference("integrationRuntime")]
        found = self._runtimes(own if kind == "data-flow" else activity.references)
        default = self._blueprint.find_anywhere(Kind.INTEGRATION_RUNTIME, DEFAULT_RUNTIME)
        runtime = max(found, key=lambda each: _GROUPS.index(_group(each)), default=default)
        meter = self._meter(kind, runtime)
        compute = runtime.view.type_properties.within("computeProperties") if runtime else _NOTHING
        if kind == "data-flow":
            # An activity's own size counts only on the default runtime.
            size = properties.within("compute") if meter.runtime == DEFAULT_RUNTIME else _NOTHING
            return self._on_cluster(meter, compute.within("dataFlowProperties"), size, known)
        if kind == "copy" and meter.group != "self-hosted":
            scale = compute.within("copyComputeScaleProperties")
            if meter.group == "managed" and (warm := scale.integer("timeToLive")):
                dius = scale.integer("dataIntegrationUnit") or _FEWEST_DIUS
                return meter._replace(units=dius, time_to_live=warm)
            dius = number_in(properties, "dataIntegrationUnits", known) or _FEWEST_DIUS
            return meter._replace(units=dius)
        if meter.group == "managed":
            scale = compute.within("pipelineExternalComputeScaleProperties")
            nodes = scale.integer(f"numberOf{kind.title()}Nodes") or 1
            warm = scale.integer("timeToLive") or _NODE_TIME_TO_LIVE
            return meter._replace(units=nodes, time_to_live=warm)
        return meter

    def of_extraction(self, activity: Activity) -> Meter | None:
        """The extra meter of a data flow that reads through a self-hosted runtime, as from SAP."""
        flows = (self._blueprint.target(r) for r in activity.references if r.kind is Kind.DATA_FLOW)
        used = self._runtimes(each for flow in flows if flow for each in flow.view.references)
        return next((self._meter("copy", r) for r in used if _group(r) == "self-hosted"), None)

    def _meter(self, kind: MeterKind, runtime: Resource | None) -> Meter:
        name, group = (runtime.name, _group(runtime)) if runtime else (DEFAULT_RUNTIME, "azure")
        prices = self._prices[group]
        return Meter(kind, name, group, prices["thousand_runs"] / 1000, prices.get(kind, 0))

    def _on_cluster(self, meter: Meter, cluster: Members, own: Members, known: Knowledge) -> Meter:
        named = (known.text(own, "computeType") or cluster.text("computeType")).lower()
        prices = {name.lower(): price for name, price in self._prices["data-flow"].items()}
        cores = number_in(own, "coreCount", known) or cluster.integer("coreCount") or _FEWEST_CORES
        price, warm = prices.get(named, prices["general"]), cluster.integer("timeToLive") or 0
        return meter._replace(units=cores, hour_price=price, time_to_live=warm)

    def _runtimes(self, references: Iterable[Reference | None]) -> Iterator[Resource]:
        """The runtimes that references lead to, by way of datasets and linked services."""
        for target in filter(None, map(self._blueprint.target, references)):
            for key in ("linkedServiceName", "connectVia"):
                target = self._blueprint.target(target.view.members.reference(key)) or target
            if target.kind is Kind.INTEGRATION_RUNTIME:
                yield target


def number_in(members: Members, key: str, known: Knowledge) -> int | None:
    value = read_as(known.value(members.value(key)), "integer")
    return value if isinstance(value, int) and value > 0 else None


def _group(runtime: Resource) -> str:
    if runtime.view.type == "SelfHosted":
        return "self-hosted"
    return "managed" if "managedVirtualNetwork" in runtime.view.members else "azure"
