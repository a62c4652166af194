"""`adf.trace` returns the lineage of tables. `adf.graph` draws it, a pipeline or a data flow."""

from typing import Literal

from ..generators.data_flow_picture import flow_picture
from ..generators.pipeline_picture import calls_picture, pipeline_picture
from ..lineage import Asset, Direction, Lineage, selection
from ..lineage.listing import column_line, movement_json, movement_line
from ..lineage.pictures import columns_picture, movements_picture
from ..model.blueprint import Blueprint
from ..model.diagnostics import fault
from ..model.json_text import dump_json
from ..model.kinds import Kind
from ..model.secrets import current_mask, hiding_secrets
from .collector import collector_paused
from .load import Source, load

GraphFormat = Literal["mermaid", "text", "json"]


@collector_paused()
def trace(source: Source = ".", *, env: str | None = None, factory: str | None = None) -> Lineage:
    """What each activity reads and writes, in one environment. The default is the first."""
    return Lineage(_resolved(source, env, factory))


@collector_paused()
@hiding_secrets()
def graph(
    source: Source = ".",
    *,
    pipeline: str | None = None,
    flow: str | None = None,
    table: str | None = None,
    column: str | None = None,
    resource: str | None = None,
    folder: str | None = None,
    direction: Literal["up", "down", "both"] = "both",
    depth: int | None = None,
    full: bool = False,
    format: GraphFormat = "mermaid",
    env: str | None = None,
    factory: str | None = None,
) -> str:
    """The lineage of the factory, or that around a table, a resource or a folder.

    `pipeline` and `flow` draw the steps of one instead. `full` draws every table, however many.
    """
    subjects = [name for name in (pipeline, flow, table, resource, folder) if name is not None]
    if problem := usage_problem(len(subjects), bool(pipeline or flow), table, column, format):
        raise fault("unsupported-value", problem)
    blueprint, side = _resolved(source, env, factory), Direction(direction)
    if pipeline is not None:
        return str(pipeline_picture(blueprint.require(Kind.PIPELINE, pipeline)))
    if flow is not None:
        return str(flow_picture(blueprint.require(Kind.DATA_FLOW, flow)))
    lineage = Lineage(blueprint)
    movements, focus = lineage.movements, list[Asset]()
    if table is not None:
        focus = selection.tables_named(lineage, table)
        movements = lineage.around(focus, side, depth)
    elif subjects:
        find = selection.resources_named if folder is None else selection.resources_in_folder
        found = find(blueprint, subjects[0])
        movements, focus = selection.around_resources(lineage, found, side, depth)
    steps = selection.around_column(lineage, focus, column, side, depth) if column else []
    if format == "json":
        movements = list({step.movement: None for step in steps}) if column else movements
        listed = {"movements": [movement_json(movement) for movement in movements]}
        return dump_json(current_mask().value(listed)).decode()
    if format == "text":
        lines = [*map(column_line, steps)] if column else [*map(movement_line, movements)]
        if column and not lines:
            verb = "writes" if side is Direction.UP else "reads"
            lines = [f"nothing in the factory {verb} {column}"]
        return current_mask().text("".join(f"{line}\n" for line in dict.fromkeys(lines)))
    if column:
        return str(columns_picture(steps, focus, column))
    if not movements and not subjects:
        return str(calls_picture(blueprint.resources))
    return str(movements_picture(lineage, movements, focus, full))


def usage_problem(
    subjects: int, draws_steps: bool, table: str | None, column: str | None, format: str
) -> str | None:
    if subjects > 1:
        return "name only one of pipeline, flow, table, resource and folder"
    if column is not None and table is None:
        return "a column needs its table"
    if draws_steps and format != "mermaid":
        return "the steps of a pipeline or a flow are drawn only as Mermaid; name it as a resource"
    return None


def _resolved(source: Source, env: str | None, factory: str | None) -> Blueprint:
    blueprint = load(source, factory=factory)
    return blueprint.resolve(blueprint.select(env)[0])
