"""Decides what an f-string gets for a setting or an expression: a marker, or the real value."""

from types import FrameType
from typing import Any

from ...model.settings import resolve
from ..call_sites import is_own, is_standard
from ..markers import mark, marker_for
from . import runs


def formatted(value: Any, frame: FrameType) -> str:
    """The marker for a value that `frame` formats. An environment's replay gets the real text."""
    run, module = runs.current, frame.f_globals
    if runs.GUARDS in module and run.environment is None:
        return mark(value.in_text(is_users=True), module).marker
    name = str(module.get("__name__"))
    if is_own(name) and not name.startswith(__package__):
        return marker_for(value.in_text(is_users=False))
    # Under `json.dumps(default=str)`, the added quotes would turn a number or a list into text.
    is_dumped = name == "json.encoder" and value.type != "string"
    meant = value.as_json() if is_dumped else value.in_text(is_users=True)
    if run.environment and not is_dumped and run.environment in (real := real_values(meant)):
        return real[run.environment]
    while frame.f_back and (is_standard(module) or is_own(module.get("__name__"))):
        frame = frame.f_back
        module = frame.f_globals
    marked = mark(meant, module)
    marked.drops_quotes = is_dumped
    return marked.marker


def real_values(value: object) -> dict[str, str]:
    """A setting's text in each environment. Empty unless the source gives all of its values."""
    deferred = getattr(value, "deferred", None)
    settings = list(deferred.settings()) if deferred else []
    if not settings or not all(setting.values for setting in settings):
        return {}
    real = {name: resolve(deferred, name) for name in settings[0].values}
    return {name: str(v).lower() if isinstance(v, bool) else str(v) for name, v in real.items()}
