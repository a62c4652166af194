"""Turning a resource's name into a name for its generated file that is valid on every system."""

import re
from zlib import crc32

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*%]|\A[. ]|[. ]\Z')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|\Z)", re.IGNORECASE)
# File systems allow 255 bytes, extension included.
_MAX_BYTES = 200


def file_stem(name: str) -> str:
    """The name, with what a file name cannot hold percent-encoded, so that no two collide."""
    stem = _UNSAFE.sub(lambda unsafe: _encode(unsafe[0]), name)
    if _WINDOWS_DEVICE.match(stem):
        stem = _encode(stem[0]) + stem[1:]
    if len(encoded := stem.encode()) > _MAX_BYTES:
        stem = f"{encoded[:_MAX_BYTES].decode(errors='ignore')}%%{crc32(encoded):08x}"
    return stem


def _encode(character: str) -> str:
    return f"%{ord(character):02X}"
