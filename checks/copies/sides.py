"""Rules for the source or the sink (a "side") of a Copy or Lookup, checked against its dataset."""

import re
from functools import cache
from typing import Literal, TypeAlias

from ...model import connectors
from ...model.catalogue import shape
from ...model.connectors import connector, table_type
from ...model.nodes import member
from ...model.service_types import SERVICE_TYPES, service_type
from ...model.values.arguments import unbound
from ...model.view import Activity, Members, Reference, Use, is_dynamic
from ..stores import BoundDataset, LinkedStore
from ..subject import PythonNote, Subject, a
from .mappings import check_pagination

Role: TypeAlias = Literal["source", "sink"]

_USES = {"source": Use.READS, "sink": Use.WRITES}
_IN_PLACE_OF_A_TABLE = ("query", "storedprocedurename")
_QUERY_KEYS = ("sqlReaderQuery", "oracleReaderQuery", "query")
# A partition placeholder in a query starts with "?Adf", or with "?Df" in Fabric's docs.
_ANY_HOOK = r"(?i)\?A?df[a-z]*(Partition|Slice)[a-z]*"
_WRITTEN_ESCAPES = r"(\\[tnr]|\\u[0-9a-fA-F]{4})+"


class Side(BoundDataset):
    """A dataset as an activity reads or writes it. `options` is the activity's source or sink."""

    def __init__(self, store: LinkedStore, call: Reference, role: Role, options: Members) -> None:
        self.store = store
        self.reference = call
        self.role = role
        self.options = options

    @property
    def files(self) -> Members:
        return self.options.within("storeSettings")

    def lacks_table(self) -> bool:
        """Whether the dataset names no table. A missing argument is left to another rule."""
        return (
            self.store.is_table
            and _is_blank(self.type_property("table"))
            and _is_blank(self.type_property("tableName"))
            and Members(self.reference.arguments).type != "Expression"
            and not unbound(self.store.parameters, self.reference.arguments)
        )


def checked_side(subject: Subject, activity: Activity, role: Role) -> Side | None:
    """Check an activity's source or sink, and give it back if its dataset is known."""
    use = _USES[role]
    for reference in activity.references:
        if reference.use is use:
            if not (store := subject.store(reference)):
                break
            side = Side(store, reference, role, activity.type_properties.within(role))
            _check_dataset(subject, side)
            (_check_source if role == "source" else _check_sink)(subject, side)
            return side
    return None


def _check_source(subject: Subject, source: Side) -> None:
    if source.lacks_table() and not _has_statement(source.options):
        message = f"{source.store} names no table, and the source has no query"
        subject.suspect("missing-table", message, source.reference.place)
    if key := next(filter(source.options.data.get, _QUERY_KEYS), None):
        _check_partitions(subject, source, key)
    check_pagination(subject, source.options)


def _check_sink(subject: Subject, sink: Side) -> None:
    if sink.store.format:
        _check_wildcards(subject, sink)
    elif sink.options.text("sqlWriterStoredProcedureName"):
        _check_procedure(subject, sink)
    elif sink.lacks_table():
        message = f"{sink.store} names no table to write to"
        subject.suspect("missing-table", message, sink.reference.place)


def _check_dataset(subject: Subject, side: Side) -> None:
    """Check that the side's type fits its dataset. Studio keeps a stale type until an edit."""
    role, store, given = side.role, side.store, side.options.type
    fitting = _fitting_types(role, store.type)
    if fitting and given in fitting:
        if "storeSettings" in side.options.data:
            _check_location(subject, side)
    elif fitting is not None:
        if given in shape(f"Copy{role.title()}").variants or (store.format and not fitting):
            note = f"it takes {a(fitting[0])}" if fitting else f"it cannot be a {role}"
            message = f"{a(given)} does not fit {store}, of type {store.type}"
            subject.suspect("mismatched-connector", message, side.options.place("type"), note)
    if store.type == "DelimitedText":
        _check_delimiters(subject, side)


@cache
def _fitting_types(role: Role, dataset_type: str) -> tuple[str, ...] | None:
    found = connector(dataset_type)
    if found is None:
        return None
    family = next(filter(None, (service_type(s).family for s in found.linked_services)), None)
    relatives = [name for name, other in SERVICE_TYPES.items() if family and other.family == family]
    every = filter(None, (found, *(connector(table_type(name) or "") for name in relatives)))
    return tuple(tag for c in every for tag in (c.sources if role == "source" else c.sinks))


def _check_location(subject: Subject, side: Side) -> None:
    fit, given = connectors.store(side.store.location_type), side.files.type
    fitting = fit and (fit.read_settings if side.role == "source" else fit.write_settings)
    family = "StoreReadSettings" if side.role == "source" else "StoreWriteSettings"
    if fit and given != fitting and given in shape(family).variants:
        message = f"{given} do not fit the location of {side.store}"
        report = subject.warn if fitting else subject.suspect
        note = f"it takes {fitting}" if fitting else "that store cannot be written to"
        report("mismatched-connector", message, side.files.place("type"), note)


def _check_delimiters(subject: Subject, side: Side) -> None:
    store, place = side.store, side.reference.place
    for key in ("columnDelimiter", "rowDelimiter"):
        value = side.type_property(key)
        if value == "":
            message = f'the "{key}" of {store} is empty, which only a data flow can read'
            note = "to take each line whole, use a delimiter that the file does not hold"
            subject.suspect("invalid-delimiter", message, place, note)
        elif isinstance(value, str) and re.fullmatch(_WRITTEN_ESCAPES, value):
            message = f'the "{key}" of {store} is a backslash and letters, not a control character'
            note = f'write "{value}" with one backslash'
            subject.warn("invalid-delimiter", message, place, note, PythonNote("use no raw string"))
    quote = side.type_property("quoteChar")
    if side.type_property("escapeChar") == "" and quote != "" and not is_dynamic(quote):
        message = f'the "escapeChar" of {store} is empty, so its "quoteChar" must be too'
        subject.warn("invalid-delimiter", message, place)


def _has_statement(source: Members) -> bool:
    keys = (key for key in source if key.lower().endswith(_IN_PLACE_OF_A_TABLE))
    return not all(_is_blank(source.value(key)) for key in keys)


def _check_partitions(subject: Subject, source: Side, key: str) -> None:
    """Check that a query has a partition placeholder exactly when it is read in partitions."""
    options, hooks = source.options, source.store.abilities.hooks
    if not hooks or options.is_dynamic("partitionOption"):
        return
    option, found = options.text("partitionOption"), re.search(_ANY_HOOK, options.text(key))
    if (hook := member(hooks, option)) and not found and options.fixed_text(key):
        message = f"a query that is read in partitions needs {hook}"
        note = "put it in the WHERE clause, where each partition's condition goes"
        subject.suspect("partition-hook", message, options.place(key), note)
    elif found and option.lower() in ("", "none"):
        message = f"nothing replaces {found[0]}, since the source is not read in partitions"
        subject.suspect("partition-hook", message, options.place(key), 'set "partitionOption"')


def _check_procedure(subject: Subject, sink: Side) -> None:
    """Check a sink's stored procedure. Its table parameter's name defaults to the table's."""
    place = sink.options.place("sqlWriterStoredProcedureName")
    if _is_blank(sink.options.value("sqlWriterTableType")):
        message = 'a procedure that takes the rows needs "sqlWriterTableType"'
        subject.suspect("missing-property", message, place)
    parameter = "storedProcedureTableTypeParameterName"
    if _is_blank(sink.options.value(parameter)) and sink.lacks_table():
        message = f'{sink.store} names no table, so the procedure needs "{parameter}"'
        subject.suspect("missing-table", message, place)


def _check_wildcards(subject: Subject, sink: Side) -> None:
    passed = [text for text in sink.reference.arguments.values() if isinstance(text, str)]
    if not sink.store.has_wildcard and "*" not in "".join(passed):
        return
    for part in map(sink.part, ("folderPath", "fileName")):
        if isinstance(part, str) and "*" in part and not is_dynamic(part):
            message = f'a copy cannot write to "{part}", which has a wildcard'
            note = "leave the file's name empty to keep the names of the source"
            subject.suspect("invalid-path", message, sink.reference.place, note)


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
