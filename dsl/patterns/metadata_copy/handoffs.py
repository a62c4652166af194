"""A metadata-driven copy's pipeline that tells a notebook, a job or a pipeline what has landed."""

from __future__ import annotations

from typing import Any, TypeAlias

from ....model.kinds import Kind
from ....model.nodes import as_object
from ... import fn, types
from ...call_sites import misuse
from ...expressions import Value
from ...pipelines.sql import procedure_parameters
from ...public import Pipeline, PipelineDefinition
from ...references import Ref, as_reference, definition_of
from ...system_variables import system
from ..generic_datasets import any_file
from ..notebooks import DatabricksJob, Notebook
from .control import refuse_rerun
from .copy_setup import CopySetup
from .endpoints import reads_clock
from .sinks import LakeSink

Receiver: TypeAlias = "Notebook[Any] | DatabricksJob | Ref[types.PipelineReference]"

_ALL_LOADS = 2**31 - 1


def handoff_pipeline(
    setup: CopySetup, receiver: Receiver, landed_in: LakeSink | None
) -> PipelineDefinition[...]:
    """Make the handoff pipeline. With `landed_in`, the list goes into a file, so any size fits."""
    for_each_table = setup.copy.hands_off_each_table
    size = _ALL_LOADS if landed_in else _loads_that_fit(receiver)

    def hand_off(p: Pipeline, run_id: Value[str]) -> None:
        """Call the receiver. A load counts as handed off only once that has succeeded."""
        own: dict[str, Any] = {"copy_name": setup.copy.state_name, "attempt": system.run_id}
        how = {"size": size, "for_each_table": for_each_table}
        plan = setup.read(p, "Calls", "plan_handoffs", **own, **how, factory=system.factory_name)
        refuse_rerun(p, plan.first_row)
        numbers = fn.range(1, fn.int(plan.first_row["batches"]))
        width: Any = {"batch_count": setup.concurrency} if for_each_table else {"sequential": True}
        with p.for_each("Each handoff", numbers, **width) as number:
            batch: dict[str, Any] = own | {"batch": fn.int(number)}
            landed = (
                _write_list(p, setup, landed_in, batch, f"{system.run_id}-{number}.json")
                if landed_in
                else setup.read(p, "Landed", "list_handoff", **batch).rows
            )
            _call_receiver(p, receiver, {"run_id": run_id, "landed": landed})
            setup.call(p, "Handed off", "finish_handoff", **batch)

    return setup.child("handoff", hand_off)


def _loads_that_fit(receiver: Receiver) -> int:
    """Loads per call, within 10,000 bytes a job, 131,072 characters a text and 896 KB an input."""
    if isinstance(receiver, DatabricksJob):
        return 10
    return 200 if isinstance(receiver, Notebook) else 1000


def _write_list(
    p: Pipeline, setup: CopySetup, lake: LakeSink, batch: dict[str, object], file: str
) -> str:
    """Add a step that writes the list to "_landed", which Spark skips. Return the file's URL."""
    files = any_file(lake.store, "json", name=f"{setup.sink_dataset.name}_landed")
    files.properties["folder"] = {"name": setup.folder}
    has_fixed_folder = f"{lake.folder}" and not reads_clock(lake.folder)
    folder = f"{lake.folder}/_landed" if has_fixed_folder else "_landed"
    source = {
        "sqlReaderStoredProcedureName": "adfgen.list_handoff",
        "storedProcedureParameters": procedure_parameters(batch),
    }
    raw = {"typeProperties": {"source": source}}
    p.copy("Write the list", setup.control_dataset, to=lake.at(files, folder, file), raw=raw)
    return lake.url(f"{folder}/{file}")


def _call_receiver(p: Pipeline, receiver: Receiver, arguments: dict[str, Any]) -> None:
    if isinstance(receiver, Notebook | DatabricksJob):
        receiver.run(p, "Hand off", **arguments)
        return
    reference, shown = as_reference(receiver), {"run_id": arguments["run_id"]}
    child = definition_of(reference) if isinstance(reference, dict) else None
    if child is None or child.kind is not Kind.PIPELINE:
        message = "then= takes an adf.Notebook, an adf.DatabricksJob or a pipeline"
        raise misuse("unsupported-value", message)
    if isinstance(child, PipelineDefinition):
        declared = as_object(child.properties.get("parameters"))
        takes_list = str(as_object(declared.get("landed")).get("type")).lower() == "array"
        if takes_list and isinstance(arguments["landed"], str):
            message = 'with landed_in=, the parameter "landed" gets the path of a file, not a list'
            raise misuse("unsupported-value", message, "declare it as landed: Value[str]")
        arguments = {name: value for name, value in arguments.items() if name in declared}
    passed = child.passing(arguments)
    if given := as_object(reference.get("parameters")):
        passed["parameters"] = given | as_object(passed.get("parameters"))
    p.execute("Hand off", passed, user_properties=shown)
