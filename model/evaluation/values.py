"""For evaluating pipeline expressions: how Data Factory prints, compares and encodes a value."""

import base64
import json
import math
from collections.abc import Hashable
from decimal import Decimal
from typing import Any

from ..nodes import JsonObject

_LINE_BREAKS = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}


def print_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return print_float(value)
    if isinstance(value, int):
        return str(value)
    data = bytes_of(value)
    return print_json(value) if data is None else data.decode(errors="replace")


def print_json(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).translate(_LINE_BREAKS)
    if isinstance(value, dict):
        return "{" + ",".join([f"{print_json(k)}:{print_json(v)}" for k, v in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(print_json, value)) + "]"
    if isinstance(value, float):
        text = print_float(value)
        return f"{text}.0" if text.lstrip("-").isdigit() else text
    return json.dumps(value)


def print_float(value: float) -> str:
    """The shortest text that reads back the same, with an exponent only far from 1."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    number = Decimal(repr(value)).normalize()
    exponent = number.adjusted()
    if -5 < exponent < 17:
        return f"{number:f}"
    return f"{number.scaleb(-exponent):f}E{exponent:+03}"


def identity(value: Any) -> Hashable:
    """A key that is equal for equal values. Types never mix; the order of keys is ignored."""
    if isinstance(value, dict):
        return frozenset((key, identity(child)) for key, child in value.items())
    if isinstance(value, list):
        return ("array", *map(identity, value))
    return type(value).__name__, value


def content(data: bytes, media_type: str = "application/octet-stream") -> JsonObject:
    """Bytes as an expression holds binary content and XML: an object with base64."""
    return {"$content-type": media_type, "$content": base64.b64encode(data).decode()}


def bytes_of(value: Any) -> bytes | None:
    is_content = isinstance(value, dict) and "$content-type" in value
    if is_content and isinstance(value.get("$content"), str):
        return base64.b64decode(value["$content"])
    return None


def utf8(text: str) -> bytes:
    """Encode as UTF-8. A lone surrogate becomes the replacement character, as in .NET."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def to_units(text: str) -> str:
    """The text with one character for each UTF-16 unit, which is what .NET counts."""
    if text.isascii():
        return text
    return "".join(map(chr, memoryview(text.encode("utf-16", "surrogatepass")[2:]).cast("H")))


def from_units(units: str) -> str:
    return units if units.isascii() else utf8(units).decode()
