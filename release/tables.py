"""Noting each metadata-driven copy's tables in the release record, so `plan` can show changes."""

import zlib
from base64 import b64decode, b64encode
from dataclasses import replace

import orjson

from ..diff import Comparison
from ..diff.results import TableChange
from ..diff.tables import table_changes, table_risks
from ..model.copies import MetadataCopy
from ..model.json_text import digest, dump_json
from ..model.secrets import current_mask
from ..model.typed_json import from_json, to_json
from .builds import ScriptToRun
from .record import PAGE_BYTES
from .release import Release

_TOO_LARGE = "-"


def note_script(release: Release, script: ScriptToRun) -> None:
    packed = b64encode(zlib.compress(dump_json(_described(script), compact=True))).decode()
    entry = release.ownership.claim(script.path)
    entry.digests = (_digest(script),)
    entry.copies = packed if len(packed) < PAGE_BYTES else _TOO_LARGE


def add_tables(found: Comparison, release: Release) -> None:
    nothing, mask = release.source.emptied(), current_mask()
    for script in release.scripts:
        entry = release.record.entries.get(script.path.lower())
        if entry and _digest(script) in entry.digests:
            continue
        is_new = not any(f"pipeline/{c.name}".lower() in release.found for c in script.copies)
        before = _unpacked(entry.copies) if entry else [] if is_new else None
        if before is None or not script.copies:
            found.not_compared.append(f"{script.path}: nothing records the tables that it set up")
            continue
        after = [from_json(MetadataCopy, copy) for copy in _described(script)]
        old, new = replace(nothing, copies=before), replace(nothing, copies=after)
        sentences = list(table_changes(old, new)) or [f"{script.path} changes, and no table in it"]
        found.tables += (TableChange(mask.text(sentence)) for sentence in sentences)
        found.risks += table_risks(old, new)


def _described(script: ScriptToRun) -> list[object]:
    return [current_mask().value(to_json(copy)) for copy in script.copies]


def _digest(script: ScriptToRun) -> str:
    return digest([current_mask().text(script.text).splitlines(), _described(script)])


def _unpacked(packed: str) -> list[MetadataCopy] | None:
    try:
        copies = orjson.loads(zlib.decompress(b64decode(packed)))
        return [from_json(MetadataCopy, copy) for copy in copies]
    except (TypeError, ValueError, zlib.error):
        return None
