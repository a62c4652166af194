"""Evaluating the expression functions that convert a value, such as `int` and `json`."""

import re
from typing import Any

from ..lenient_json import read_json
from .context import implements
from .numbers import within_64_bits
from .values import bytes_of, print_text
from .xml import is_xml, xml_to_json

_NUMBER = re.compile(r"\s*[-+]?([0-9][0-9,]*\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\s*", re.ASCII)

implements("string")(print_text)


@implements("float")
def _float(value: Any) -> float:
    if isinstance(value, str) and not _NUMBER.fullmatch(value):
        raise ValueError("the text is not a number")
    return float(within_64_bits(float(value.replace(",", "") if isinstance(value, str) else value)))


@implements("int")
def _integer(value: Any) -> int:
    """Convert by way of a float, so that digits past 2^53 are lost, as in the service."""
    number = _float(value)
    if not number.is_integer():
        raise ValueError("the number has a fraction")
    return int(within_64_bits(int(number)))


@implements("bool")
def _boolean(value: Any) -> bool:
    if isinstance(value, str) and value.strip().lower() not in ("true", "false"):
        raise ValueError('the text is neither "true" nor "false"')
    return value.strip().lower() == "true" if isinstance(value, str) else value != 0


@implements("json")
def _json(value: Any) -> Any:
    if is_xml(value):
        return xml_to_json(value)
    if isinstance(value, dict) and bytes_of(value) is None:
        raise ValueError("it takes text or XML")
    return read_json(print_text(value))
