"""Evaluating the expression functions for base64, binary content, data URIs and URI encoding."""

import base64
import re
from typing import Any
from urllib.parse import quote, unquote_plus, unquote_to_bytes

from ..lenient_json import read_json
from .context import implements
from .values import bytes_of, content, print_text, utf8

_DATA_URI = re.compile(r"data:([^,]*?)(;base64)?,(.*)", re.DOTALL | re.IGNORECASE)

implements("base64ToString", "decodeBase64")(lambda text: _decode(text).decode(errors="replace"))
implements("base64ToBinary")(lambda text: content(_decode(text)))
implements("binary")(lambda value: content(_bytes(value)))
implements("uriComponent", "encodeUriComponent")(lambda value: quote(utf8(print_text(value)), ""))
implements("uriComponentToString", "decodeUriComponent")(unquote_plus)
implements("uriComponentToBinary")(lambda text: content(utf8(unquote_plus(text))))
implements("dataUriToBinary")(lambda uri: content(*_read_data_uri(uri)))
implements("dataUriToString")(lambda uri: _read_data_uri(uri)[0].decode(errors="replace"))


def _decode(text: str) -> bytes:
    digits = "".join(text.split())
    if len(digits) % 4:
        raise ValueError("the text is not base64")
    return base64.b64decode(digits, validate=True)


def _bytes(value: Any) -> bytes:
    if value is None:
        raise ValueError("it takes no null")
    data = bytes_of(value)
    return utf8(print_text(value)) if data is None else data


@implements("base64")
def _base64(value: Any) -> str:
    if not isinstance(value, str | dict | list):
        raise ValueError("it takes text, an array or an object")
    return base64.b64encode(_bytes(value)).decode()


@implements("dataUri")
def _data_uri(value: Any) -> str:
    media_type = "text/plain;charset=utf-8"
    if bytes_of(value) is not None:
        media_type = value["$content-type"]
    elif value is not None and not isinstance(value, str):
        media_type = "application/json;charset=utf-8"
    return f"data:{media_type};base64,{base64.b64encode(_bytes(value)).decode()}"


@implements("decodeDataUri")
def _decode_data_uri(uri: str) -> Any:
    data, media_type = _read_data_uri(uri)
    if media_type.startswith("application/json"):
        return read_json(data.decode(errors="replace"))
    if media_type.startswith("text/"):
        return data.decode(errors="replace")
    return content(
        data, media_type if "charset" in media_type else f"{media_type};charset=us-ascii"
    )


def _read_data_uri(uri: str) -> tuple[bytes, str]:
    match = _DATA_URI.fullmatch(uri)
    if not match:
        raise ValueError("the text is not a data URI")
    return _decode(match[3]) if match[2] else unquote_to_bytes(match[3]), match[1] or "text/plain"
