"""Converts the DSL's arguments (plain values, expressions, settings) to Data Factory's JSON."""

from collections.abc import Callable, Mapping
from types import NoneType
from typing import Any

from ..model.blueprint import DEFAULT_ENVIRONMENT
from ..model.diagnostics import AdfgenError
from ..model.expressions.parser import is_expression
from ..model.expressions.printer import escape, interpolate
from ..model.nodes import Node
from ..model.settings import DeployTimeValue, JoinedText, Setting, resolve
from .call_sites import misuse
from .expressions import Expr, PlainText, Written, as_expr, concatenate, plain_scalar, uses_of
from .markers import fixed_text, has_marker, is_surely_plain, split_markers
from .references import Referent, ReferringNode
from .secrets import Secret
from .settings import SettingExpr, Varying, deployed_text, with_settings
from .variation import combined

_AS_THEY_ARE = (bool, int, NoneType)
_QUOTED = (SettingExpr, Varying, PlainText)


def to_wire(value: object, evaluated: bool = True) -> Any:
    """JSON for a value. `evaluated` says whether the service reads expressions in its place."""
    if isinstance(value, str):
        value = value if type(value) is str else str.__str__(value)
        is_plain = is_surely_plain(value) or not (has_marker(value) or "@" in value)
        return value if is_plain else _text(value, evaluated)
    if type(value) is Expr:
        # All uses of one expression share its node.
        if value._node is None:
            value._node = _expression_node(f"@{value.source}", value.uses)
        return value._node
    if type(value) in _AS_THEY_ARE or isinstance(value, Node):
        return value
    if isinstance(value, Referent):
        return value.reference()
    if isinstance(value, Expr):
        return _from_expr(value, evaluated)
    if isinstance(value, (dict, Mapping)):
        return {fixed_text(k, "a key"): to_wire(v, evaluated) for k, v in value.items()}
    if isinstance(value, (list, tuple)):
        return [to_wire(item, evaluated) for item in value]
    if isinstance(value, Secret):
        raise value.misplaced()
    return plain_scalar(value)


def to_expression(value: object) -> Any:
    """JSON for a field that takes only an expression, such as the items of a ForEach."""
    if isinstance(value, Node):
        return value
    if isinstance(value, Written):
        return _expression_node(value.text, ())
    if isinstance(value, str) and is_expression(value) and not has_marker(value):
        raise _would_be_evaluated()
    expression = as_expr(value)
    return _expression_node(f"@{expression.source}", expression.uses)


def to_secure(value: object) -> Any:
    """JSON for a secure field. Literal text is accepted here, and the checks report it."""
    if isinstance(value, Mapping):
        return to_wire(value)
    if isinstance(value, Varying):
        return varied(value, to_secure)
    if isinstance(value, Secret):
        return {"type": "SecureString", "value": value.setting}
    value = str(value) if type(value) is int else value
    # A password may well start with "@", and is never meant as an expression.
    wire = to_wire(as_expr(value) if isinstance(value, str) and not has_marker(value) else value)
    if isinstance(wire, ReferringNode):
        return ReferringNode.of({"type": "SecureString", "value": wire["value"]}, wire.uses)
    return {"type": "SecureString", "value": wire}


def varied(value: Varying, convert: Callable[[Any], Any]) -> Any:
    """JSON with each environment's converted value. It is absent where the value is None."""
    variants = {name: convert(given) for name, given in value.given.items() if given is not None}
    return combined(variants, tuple(value.given))


def as_one_expression(value: object) -> object:
    """Turn a list or dict that holds expressions into one expression, so that all are evaluated."""
    is_container = isinstance(value, Mapping | list | tuple) and not isinstance(value, Node)
    return as_expr(value) if is_container and _has_expression_node(to_wire(value)) else value


def _has_expression_node(wire: object) -> bool:
    if isinstance(wire, ReferringNode):
        return wire.get("type") == "Expression"
    children = wire.values() if isinstance(wire, dict) else wire if isinstance(wire, list) else ()
    return any(map(_has_expression_node, children))


def _from_expr(value: Expr[object], evaluated: bool) -> Any:
    if isinstance(value, SettingExpr):
        if evaluated and _evaluated_somewhere(value.deferred):
            raise misuse(
                "ambiguous-text",
                "a value of this setting would be evaluated as an expression by Data Factory",
                "to keep it as text, wrap the setting in adf.literal()",
            )
        return value.deferred
    if isinstance(value, Varying):
        return varied(value, lambda given: to_wire(given, evaluated))
    if isinstance(value, PlainText):
        return escape(value.text) if evaluated else value.text
    return to_expression(value)


def _text(text: str, evaluated: bool) -> Any:
    """JSON for a text that holds a marker or an "@": plain if possible, or else an expression."""
    texts, values = split_markers(text)
    may_be_read = evaluated and "@" in "".join(texts)
    if may_be_read and (is_expression(texts[0]) or any("@{" in piece for piece in texts)):
        raise _would_be_evaluated()
    plain = deployed_text(texts, values)
    if isinstance(plain, str):
        return escape(plain) if evaluated else plain
    if isinstance(plain, JoinedText) and not (evaluated and _evaluated_somewhere(plain)):
        (only, *others) = plain.parts
        is_text_setting = not others and any(v.type == "string" for v in values)
        return only if is_text_setting else plain
    wire = None
    if not any(isinstance(value, _QUOTED) for value in values):
        wire = interpolate(texts, [value.source for value in values])
    return _expression_node(wire or f"@{concatenate(texts, values).source}", uses_of(values))


def _expression_node(text: str, uses: tuple[Any, ...]) -> ReferringNode:
    # A marker is either not ASCII or, once `json.dumps` has escaped it, holds a backslash.
    is_plain = text.isascii() and "\\" not in text
    node = ReferringNode(value=text if is_plain else with_settings(text), type="Expression")
    node.origin, node.uses = None, uses
    return node


def _evaluated_somewhere(deferred: DeployTimeValue) -> bool:
    parts = deferred.parts if isinstance(deferred, JoinedText) else (deferred,)
    if all(map(_surely_lacks_at_sign, parts)):
        return False
    known = [set(setting.values) for setting in deferred.settings() if setting.values]
    environments = set.intersection(*known) if known else {DEFAULT_ENVIRONMENT}
    return any(_holds_expression(resolve(deferred, name)) for name in environments)


def _surely_lacks_at_sign(part: str | DeployTimeValue) -> bool:
    if isinstance(part, Setting):
        return part.type == "string" and "@" not in "".join(part.values.values())
    return isinstance(part, str) and "@" not in part


def _holds_expression(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_expression, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and is_expression(value)


def _would_be_evaluated() -> AdfgenError:
    return misuse(
        "ambiguous-text",
        'Data Factory would evaluate this text, because it starts with "@" or holds "@{"',
        'for an expression, write adf.expr("@..."); for plain text, adf.literal("@...")',
    )
