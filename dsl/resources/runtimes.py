"""Integration runtimes."""

from __future__ import annotations

from datetime import timedelta

from ...model.kinds import Kind
from .. import types
from ..call_sites import misuse
from ..definitions import Definition
from ..environments import converted
from ..expressions import Value
from ..typed_nodes import Raw


class IntegrationRuntime(Definition["types.IntegrationRuntimeReference"]):
    """A runtime of any type."""

    kind = Kind.INTEGRATION_RUNTIME

    def __init__(self, name: str, properties: types.IntegrationRuntime) -> None:
        super().__init__(name, properties)


class AzureRuntime(IntegrationRuntime):
    """A runtime in Azure. A data flow's cluster stays warm for `time_to_live`."""

    def __init__(
        self,
        name: str,
        *,
        location: Value[str] = "AutoResolve",
        cores: Value[int] = 8,
        time_to_live: Value[timedelta] | None = None,
        raw: Raw = None,
    ) -> None:
        data_flow = types.IntegrationRuntimeDataFlowProperties(
            compute_type="General",
            core_count=cores,
            time_to_live=converted(time_to_live, _whole_minutes),
            cleanup=None if time_to_live is None else False,
        )
        compute = types.IntegrationRuntimeComputeProperties(
            location=location, data_flow_properties=data_flow
        )
        super().__init__(name, types.ManagedIntegrationRuntime(compute_properties=compute, raw=raw))


def _whole_minutes(duration: timedelta) -> int:
    minutes, rest = divmod(duration, timedelta(minutes=1))
    if rest:
        raise misuse("unsupported-value", f"{duration} is not a whole number of minutes")
    return minutes
