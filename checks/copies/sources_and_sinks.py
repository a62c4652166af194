"""Checks that a Copy's or Lookup's formats and options fit, and runs the other rules for Copy."""

from ...model.view import Activity
from ..stores import LinkedStore
from ..subject import Subject
from . import mappings, self_copies, staging
from .sides import Side, checked_side


def check(subject: Subject) -> None:
    for lookup in subject.of_type("Lookup"):
        source = checked_side(subject, lookup, "source")
        if source and source.store.format and not source.store.format.has_rows:
            message = f"a Lookup cannot read {source.store}, since {source.store.type} has no rows"
            subject.error("unsupported-format", message, source.reference.place)
    for copy in subject.of_type("Copy"):
        source, sink = checked_side(subject, copy, "source"), checked_side(subject, copy, "sink")
        if "translator" in copy.type_properties.data:
            mappings.check(subject, copy.type_properties, sink.store if sink else None)
        if source and source.store.type and sink and sink.store.type:
            _check_stores(subject, copy, source.store, sink.store)
            _check_options(subject, copy, source, sink)
            staging.check(subject, copy, source, sink)
            self_copies.check(subject, copy, source, sink)


def _check_stores(subject: Subject, copy: Activity, source: LinkedStore, sink: LinkedStore) -> None:
    if "Binary" in (source.type, sink.type) and (_has_rows(source) or _has_rows(sink)):
        message = f"Binary is copied only to and from Binary, not {source.type} to {sink.type}"
        note = "to move files as they are, make both datasets Binary"
        subject.error("unsupported-format", message, copy.place(), note)
    if (source.lacks_format and sink.is_table) or (sink.lacks_format and source.is_table):
        files = source if source.lacks_format else sink
        message = f'{files} has no "format", so it cannot be copied to or from a table'
        subject.suspect("unsupported-format", message, copy.place())
    first, second = source.self_hosted, sink.self_hosted
    if first and second and first is not second:
        message = f"one copy cannot use both {first} and {second}, two self-hosted ones"
        note = "copy to a cloud store first, and from there in a second activity"
        subject.error("unsupported-runtime", message, copy.place(), note)


def _has_rows(store: LinkedStore) -> bool:
    """Whether a dataset surely holds rows. Older file types, such as AzureBlob, may hold bytes."""
    if store.format:
        return store.format.has_rows
    is_table = store.type.endswith(("Table", "Entity", "Collection", "Resource"))
    # Microsoft 365 calls its dataset a table, and delivers files.
    return is_table and store.type != "Office365Table"


def _check_options(subject: Subject, copy: Activity, source: Side, sink: Side) -> None:
    properties = copy.type_properties
    if source.store.format and source.files.flag("deleteFilesAfterCompletion"):
        if source.store.type != "Binary" or properties.flag("enableStaging"):
            message = "only a direct copy of Binary can delete the files that it has read"
            place = source.files.place("deleteFilesAfterCompletion")
            subject.suspect("unsupported-option", message, place, "use a Delete after the copy")
    if sink.store.type == "DelimitedText":
        text = sink.options.within("formatSettings")
        if text.value("quoteAllText") is False:
            message = 'a copy cannot set "quoteAllText" to false'
            note = 'leave it out, and for no quotes at all make the dataset\'s "quoteChar" empty'
            subject.suspect("unsupported-option", message, text.place("quoteAllText"), note)
    if "validateDataConsistency" in properties.data and properties.flag("validateDataConsistency"):
        stores = (source.store, sink.store)
        obstacles = [store.service_type for store in stores if not store.abilities.verifies_copies]
        if obstacles or properties.flag("enableStaging"):
            obstacle = obstacles[0] if obstacles else "staging"
            message = f"the consistency of a copy is not verified with {obstacle}"
            subject.warn("unsupported-option", message, properties.place("validateDataConsistency"))
