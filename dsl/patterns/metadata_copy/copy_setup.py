"""Gives a metadata-driven copy's pipelines their datasets, and their control database steps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ....model.copies import MetadataCopy
from ... import fn
from ...expressions import Expr, Value
from ...pipelines.steps import LookupStep
from ...public import Database, DatasetDefinition, Pipeline, PipelineDefinition, Step, pipeline
from ...system_variables import system
from ..generic_datasets import any_file, any_table
from .control import TableLoad
from .sinks import LakeSink, TableSink
from .sources import Sources


@dataclass(eq=False)
class CopySetup:
    """What `metadata_copy` was given, and the datasets that follow from that."""

    copy: MetadataCopy
    control: Database
    sources: Sources
    sink: LakeSink | TableSink
    hands_off: bool
    concurrency: int
    given_folder: str | None
    copy_options: dict[str, Any]

    def __post_init__(self) -> None:
        self.folder = self.given_folder or self.copy.name
        """Studio's folder for the pipelines. The datasets go into one only if it was given."""
        source_format = "binary" if self.sources.has_feeds else ""
        self.source_dataset = self._dataset("source", self.sources.service, source_format)
        self.sink_dataset = self._dataset("sink", self.sink.service, self.copy.sink.format)
        self.control_dataset = self._dataset("control", self.control)

    def _dataset(self, role: str, service: Any, format: Any = "") -> DatasetDefinition[...]:
        """A dataset for any file of this format, or without a format for any table."""
        name = f"ds_{self.copy.name.removeprefix('pl_')}_{role}".replace("-", "_").replace(" ", "_")
        made: DatasetDefinition[...]
        made = any_file(service, format, name=name) if format else any_table(service, name=name)
        if self.given_folder:
            made.properties["folder"] = {"name": self.given_folder}
        return made

    def child(self, part: str, body: Callable[..., None]) -> PipelineDefinition[...]:
        """Make a child pipeline. It may swallow a table's failure, which fails the run later."""
        made = pipeline(name=f"{self.copy.name}_{part}", folder=self.folder)(body)
        return made.ignoring("swallowed-failure")

    def call(
        self, p: Pipeline, name: str, procedure: str, *, retries: int = 2, **arguments: object
    ) -> Step:
        """Add a step that calls a control procedure. Each of them can be repeated safely."""
        procedure = f"adfgen.{procedure}"
        return p.stored_procedure(name, self.control, procedure, arguments, retries=retries)

    def read(self, p: Pipeline, name: str, procedure: str, **arguments: object) -> LookupStep:
        dataset, procedure = self.control_dataset, f"adfgen.{procedure}"
        return p.lookup(name, dataset, procedure=procedure, arguments=arguments, retries=2)

    def list_work(self, p: Pipeline, **chosen: object) -> LookupStep:
        usual = {"appends": False, "load_id": 0, "sink_kind": self.copy.sink.kind}
        return self.read(p, "Work", "list_work", **usual | chosen, attempt=system.run_id)

    def advance(
        self, p: Pipeline, load: TableLoad, path: Value[str], rows: Value[int], watermark: str = ""
    ) -> None:
        result: dict[str, Any] = {"path": path, "row_count": rows, "watermark": watermark}
        self.call(
            p, "Advance", "finish_load", load_id=load.load_id, hands_off=self.hands_off, **result
        )

    def record_failure(
        self,
        p: Pipeline,
        load: TableLoad,
        error: Expr[str],
        name: str = "Record failure",
        has_begun: Value[bool] = False,
        is_behind: Value[bool] = False,
    ) -> None:
        """Add a step that records a failed load. `is_behind`: the sink has an unrecorded load."""
        facts: dict[str, Any] = {"has_begun": has_begun, "is_behind": is_behind}
        self.call(p, name, "fail_load", load_id=load.load_id, **facts, message=fn.take(error, 2000))
