"""The rule against a Copy activity that empties or overwrites the table or file that it reads."""

import re

from ...model.view import Activity
from ..subject import Subject
from .sides import Side

_TABLE_KEYS = ("database", "schema", "table", "tableName")
_EMPTYING = r"(?i)\b(?:truncate\s+table|drop\s+table(?:\s+if\s+exists)?|delete(?:\s+from)?)\s+"
_QUOTES = r'[\[\]"`]'


def check(subject: Subject, copy: Activity, source: Side, sink: Side) -> None:
    if source.store.format and sink.store.format:
        if _is_same_file(source, sink) and _is_one_store(subject, source, sink):
            message = f'"{copy.name}" writes over the file that it reads'
            subject.warn("destroys-source", message, sink.reference.place, "write to another path")
    elif "preCopyScript" in sink.options.data:
        if _empties_source(source, sink) and _is_one_store(subject, source, sink):
            message = f'"{copy.name}" empties the table before it reads it, and so loses its rows'
            note = "the pre-copy script runs before the source is read"
            subject.warn("destroys-source", message, sink.options.place("preCopyScript"), note)


def _is_one_store(subject: Subject, source: Side, sink: Side) -> bool:
    service = source.store.service
    if service and service is sink.store.service:
        is_same_dataset = source.store.dataset is sink.store.dataset
        if (is_same_dataset and _has_same_arguments(source, sink)) or not service.view.parameters:
            return True
    key = _address_key(subject, source)
    return key is not None and key == _address_key(subject, sink)


def _address_key(subject: Subject, side: Side) -> str | None:
    """The key of the store's address, or None where only a run can tell."""
    from ...model.addresses import address_of
    from ...model.values.knowledge import Knowledge
    from ...model.values.unknowns import has_unknown

    dataset, service = side.store.dataset, side.store.service
    call = dataset and dataset.view.members.reference("linkedServiceName")
    if not (dataset and service and call):
        return None
    known = Knowledge().within(dataset, side.reference.arguments).within(service, call.arguments)
    address = address_of(service, known, subject.target)
    return None if has_unknown(address.key) else address.key


def _is_same_file(source: Side, sink: Side) -> bool:
    if not (name := source.part("fileName")) or name != sink.part("fileName"):
        return False
    files = source.files
    if any(key.startswith(("wildcard", "prefix", "fileList")) for key in files if key in files):
        return False
    read, written = ((side.container, side.part("folderPath"), name) for side in (source, sink))
    return _mean_the_same(source, sink, read, written)


def _mean_the_same(source: Side, sink: Side, read: object, written: object) -> bool:
    """Whether both name one thing. Texts that read dataset parameters need equal arguments too."""
    return read == written and ("dataset()" not in str(read) or _has_same_arguments(source, sink))


def _has_same_arguments(source: Side, sink: Side) -> bool:
    return source.reference.arguments == sink.reference.arguments


def _empties_source(source: Side, sink: Side) -> bool:
    script = re.sub(_QUOTES, "", sink.options.text("preCopyScript"))
    if not re.search(_EMPTYING, script) or re.search(r"(?i)\bwhere\b", script):
        return False
    emptied = [name.lower() for name in re.findall(rf"{_EMPTYING}([\w.$#]+)(?![\w.$#@])", script)]
    queries = (source.options.text(key) for key in source.options if "query" in key.lower())
    query = re.sub(_QUOTES, "", " ".join(queries)).lower()
    if "select" in query:
        return not {*emptied}.isdisjoint(re.findall(r"\b(?:from|join)\s+([\w.$#]+)", query))
    read, written = ([side.type_property(key) for key in _TABLE_KEYS] for side in (source, sink))
    name = ".".join(str(part) for part in read if part).lower()
    if emptied:
        return any(name == table or name.endswith(f".{table}") for table in emptied)
    return bool(name) and _mean_the_same(source, sink, read, written)
