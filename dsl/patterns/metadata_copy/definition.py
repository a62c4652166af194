"""`adf.metadata_copy`, which makes a copy's datasets, pipelines and control database script."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from ....model.copies import MetadataCopy
from ... import types
from ...expressions import Value
from ...public import Database
from ...references import Ref
from .arguments import check_control, check_ends, check_options
from .copy_setup import CopySetup
from .endpoints import endpoint_of
from .handoffs import Receiver, handoff_pipeline
from .pipelines import run_pipeline, start_pipeline
from .sinks import LakeSink, TableSink
from .sources import Source, Sources
from .table_lists import Tables, checked_list

if TYPE_CHECKING:
    from ...types import keywords
    from .pipelines import CopyPipeline


def metadata_copy(
    name: str,
    tables: Tables | None = None,
    *,
    source: Source,
    sink: LakeSink | TableSink,
    control: Database,
    then: Receiver | None = None,
    for_each_table: bool = False,
    landed_in: LakeSink | None = None,
    concurrency: int = 8,
    staging: Ref[types.LinkedServiceReference] | None = None,
    staging_path: Value[str] | None = None,
    state_name: str | None = None,
    folder: str | None = None,
    source_settings: types.CopySource | None = None,
    sink_settings: types.CopySink | None = None,
    **options: Unpack[keywords.CopyActivity],
) -> CopyPipeline:
    """A pipeline that copies each listed table, or from a file store each feed.

    `tables` are objects, or the path of a CSV or .xlsx file; without them, the list lives only in
    the `control` database, under `state_name` or else `name`. `then` is told what landed: once for
    all, or `for_each_table`. With `landed_in`, it gets the path of a file there in place of the
    list. `folder` is for Studio. The rest goes to the Copy activity.
    """
    sources, state_name = Sources(source), state_name or name
    are_feeds = sources.has_feeds
    check_control(name, state_name, control)
    check_ends(sources, sink, staging, staging_path)
    check_options(options, source_settings, sink_settings)
    listed = {} if tables is None else checked_list(tables, sources, sink)
    parts = ["run", "page", *(["feed"] if are_feeds else ["probe", "copy", "append"])]
    parts += [] if then is None else ["handoff"]
    copy = MetadataCopy(
        name,
        state_name,
        (name, *(f"{name}_{part}" for part in parts)),
        {key: endpoint_of(service) for key, service in sources.by_name.items()},
        sink.described()._replace(format="binary") if are_feeds else sink.described(),
        endpoint_of(control),
        f"sql/{name}.sql",
        tuple(listed) or None,
        for_each_table,
    )
    given: dict[str, Any] = {"staging": staging, "staging_path": staging_path}
    given |= {"source": source_settings, "sink": sink_settings, **options}
    setup = CopySetup(copy, control, sources, sink, then is not None, concurrency, folder, given)
    handoff = None if then is None else handoff_pipeline(setup, then, landed_in)
    return start_pipeline(setup, run_pipeline(setup, handoff), listed.values())
