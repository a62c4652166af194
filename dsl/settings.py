"""The objects that `env.value()` returns, and how text is built from them at deployment."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, TypeVar

from ..model.diagnostics import AdfgenError
from ..model.settings import (
    CaseChange,
    DeployTimeValue,
    JoinedText,
    Replacement,
    Setting,
    choice_of,
)
from .call_sites import misuse
from .expressions import (
    Expr,
    PlainText,
    Value,
    ValueType,
    as_expr,
    concatenate,
    stringify,
    uses_of,
)
from .guards.refusals import FOR_SETTINGS
from .markers import has_marker, plain_text, split_markers

T = TypeVar("T")

_JSON_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


class _KnownAtDeployment(Expr[T]):
    __slots__ = ("given",)
    given: Mapping[str, Any] | None
    """The Python values by environment, where it came straight from `env.value()`."""

    def shifting(self, time: Expr[Any], sign: int) -> Expr[str] | None:
        given = self.given or {}
        if not given or not all(isinstance(value, timedelta) for value in given.values()):
            return None
        return Varying({name: time + sign * duration for name, duration in given.items()})

    def _may_be(self, constant: object) -> bool:
        if self.given:
            return any(value is constant for value in self.given.values())
        return constant is not None and self.type == "boolean"

    def _real_types(self) -> tuple[type, ...]:
        return super()._real_types() if self.type != "any" else ()

    def _with_format(self, spec: str) -> Expr[Any]:
        if "%" in spec[:-1]:
            return super()._with_format(spec)
        fix = (
            f'format each environment\'s value: env.map("name", lambda v: f"{{v:{spec}}}", setting)'
        )
        raise misuse("format-spec", f'the format "{spec}" cannot apply to a setting', fix)

    def _unknown_yet(self, verb: str, fix: str) -> AdfgenError:
        message = f"Python cannot {verb} a setting, because one build serves every environment"
        return misuse("not-known-at-build", message, *FOR_SETTINGS)


class SettingExpr(_KnownAtDeployment[T]):
    """A value that is known at deployment: a setting, or text made from settings."""

    __slots__ = ("deferred",)

    def __init__(
        self, deferred: DeployTimeValue, type: ValueType, given: Mapping[str, Any] | None = None
    ) -> None:
        self.deferred = deferred
        self.type = type
        self.uses = ()
        self.given = given

    @property
    def source(self) -> str:  # type: ignore[override]
        if self.type == "string":
            # Doubled at deployment, so that a value overridden at release stays text.
            quoted = Replacement(self.deferred, "'", "''")
            return f"'{SettingExpr(quoted, 'string')}'"
        return str(self)

    def in_text(self, is_users: bool) -> Expr[object]:
        if self.type not in ("string", "integer", "boolean"):
            raise misuse(
                "setting-in-text",
                f"a setting of type {self.type} cannot be part of a text or an expression",
                "make it the value of an adf.GlobalParameter, and use that",
            )
        if self.type == "boolean" and is_users:
            return self.replace("true", "True").replace("false", "False")
        return self

    def as_json(self) -> Expr[object]:
        self.in_text(is_users=False)  # Refuses what has no text.
        return SettingExpr(self._as_text(), "string")

    def escaped_for_json(self) -> Expr[object]:
        text: Expr[Any] = self
        for old, new in _JSON_ESCAPES.items() if self.type == "string" else ():
            text = text.replace(old, new)
        return text

    def __repr__(self) -> str:
        return f"<adfgen setting {', '.join(setting.name for setting in self.deferred.settings())}>"

    def lower(self) -> "SettingExpr[str]":
        return SettingExpr(CaseChange(self._as_text(), "lower"), "string")

    def upper(self) -> "SettingExpr[str]":
        return SettingExpr(CaseChange(self._as_text(), "upper"), "string")

    def replace(self, old: Value[str], new: Value[str]) -> Expr[str]:
        if not isinstance(old, str) or not isinstance(new, str) or has_marker(old + new):
            return Expr.replace(self, old, new)  # type: ignore[arg-type]
        if not old:
            raise misuse("empty-search-text", "replace() needs a text to look for")
        return SettingExpr(Replacement(self._as_text(), old, new), "string")

    def __add__(self, other: Any) -> Expr[Any]:
        is_text = isinstance(other, str) or (
            isinstance(other, SettingExpr) and other.shifting(self, 1) is None
        )
        if self.type == "string" and is_text:
            return as_one_text(f"{self}{plain_text(other)}")
        return super().__add__(other)

    def __radd__(self, other: Any) -> Expr[Any]:
        if self.type == "string" and isinstance(other, str):
            return as_one_text(f"{plain_text(other)}{self}")
        return super().__radd__(other)

    def _as_text(self) -> DeployTimeValue:
        return self.deferred if self.type == "string" else JoinedText((self.deferred,))


class Varying(_KnownAtDeployment[Any]):
    """A setting whose values no ARM parameter can hold, such as a runtime for each environment."""

    __slots__ = ("name",)
    given: Mapping[str, Any]

    def __init__(self, given: Mapping[str, Any], name: str = "") -> None:
        self.given = given
        self.name = name
        values = [as_expr(v) for v in given.values() if isinstance(v, str | int | float | Expr)]
        types = {value.type for value in values}
        self.type = types.pop() if len(types) == 1 else "any"
        self.uses = uses_of(values)

    @property
    def source(self) -> str:  # type: ignore[override]
        sources = {name: with_settings(as_expr(value).source) for name, value in self.given.items()}
        chosen = choice_of(sources, tuple(self.given))
        return chosen if isinstance(chosen, str) else str(SettingExpr(chosen, "string"))

    def in_text(self, is_users: bool) -> Expr[object]:
        if lacking := [name for name, value in self.given.items() if value is None]:
            message = f'the setting "{self.name}" has no value for: {", ".join(lacking)}'
            raise misuse("missing-setting-value", message, "so it cannot be part of a text")
        return self

    def __repr__(self) -> str:
        return f"<adfgen setting {self.name}>"


def at_deployment(value: object) -> str | DeployTimeValue | None:
    """A setting or a text as a deferred value or plain text. None for expressions and all else."""
    if isinstance(value, SettingExpr):
        return value.deferred
    return deployed_text(*split_markers(plain_text(value))) if isinstance(value, str) else None


def deployed_text(texts: list[str], values: list[Expr[object]]) -> str | DeployTimeValue | None:
    """Join `texts` with one of `values` between each two. None if only a run knows a value."""
    parts: list[str | DeployTimeValue] = [texts[0]]
    is_plain = True
    for value, text in zip(values, texts[1:], strict=True):
        if isinstance(value, SettingExpr):
            parts += (value.deferred, text)
            is_plain = False
        elif isinstance(value, PlainText):
            parts += (value.text, text)
        else:
            return None
    return "".join(map(str, parts)) if is_plain else JoinedText(tuple([p for p in parts if p]))


def with_settings(text: str) -> str | DeployTimeValue:
    """An expression's text, as a deferred value if it holds the markers of settings."""
    wire = (at_deployment(text) or text) if has_marker(text) else text
    only = wire.parts[0] if isinstance(wire, JoinedText) and len(wire.parts) == 1 else None
    return only if isinstance(only, Setting) and only.type == "string" else wire


def as_one_text(text: str) -> Expr[str]:
    """Turn text with markers into a setting if a deployment can join it, or else a `concat`."""
    pieces = split_markers(text)
    if isinstance(deferred := deployed_text(*pieces), DeployTimeValue):
        return SettingExpr(deferred, "string")
    return concatenate(*pieces)


def with_method(text: str, method: str, *arguments: Any) -> object:
    """Defer a `str` method on text with markers to deployment or the run. None if impossible."""
    pieces, values = split_markers(text)
    if any(repr(value).startswith("<adfgen column") for value in values):
        return None
    if method == "replace" and len(arguments) == 2 and arguments[0]:
        return f"{as_one_text(text).replace(*arguments)}"
    whole = as_one_text(text)
    if not isinstance(whole, SettingExpr) and (method, len(arguments)) == ("strip", 0):
        return f"{whole.strip()}"
    if not isinstance(whole, SettingExpr) and (method, len(arguments)) == ("split", 1):
        return whole.split(*arguments)
    if method not in ("lower", "upper"):
        return None
    texts = [value if isinstance(value, SettingExpr) else stringify(value) for value in values]
    markers = [f"{getattr(value, method)()}" for value in texts]
    parts = zip(pieces, [*markers, ""], strict=True)
    return "".join(getattr(piece, method)() + marker for piece, marker in parts)
