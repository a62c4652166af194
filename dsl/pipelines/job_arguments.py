"""Turning the arguments of a notebook or a job into text, since those accept nothing else."""

from collections.abc import Mapping, Sequence

from ...model.json_text import dump_json
from ...model.kinds import Kind
from ...model.nodes import JsonObject
from ...model.view import View
from ..call_sites import misuse
from ..expressions import Expr, PlainText, stringify
from ..settings import SettingExpr
from ..wire import to_wire


def named_texts(parameters: Mapping[str, object] | None) -> JsonObject | None:
    return {name: job_text(value) for name, value in parameters.items()} if parameters else None


def texts(arguments: Sequence[object]) -> list[object] | None:
    return [job_text(argument) for argument in arguments] or None


def job_text(value: object) -> object:
    """Text as it is, and anything else as JSON."""
    if value is None:
        raise misuse("unsupported-value", "a job takes text, so it cannot be passed None")
    if isinstance(value, str):
        return value
    if isinstance(value, SettingExpr) and value.type in ("integer", "boolean"):
        return f"{value}"
    if isinstance(value, Expr):
        # The service prints a boolean as "True", and JSON needs "true".
        return stringify(value).lower() if value.type == "boolean" else stringify(value)
    wire = to_wire(value, evaluated=False)
    view = View(Kind.DATASET, {"value": wire})
    if view.expressions or view.deferred:
        return stringify(value)
    return PlainText(wire if isinstance(wire, str) else dump_json(wire, compact=True).decode())
