"""The short options of the activities that read, write or inspect a dataset."""

from typing import get_args

from ...dsl.pipelines.copy_settings import Role, fitting
from ...dsl.pipelines.data_movement import MetadataField
from ...model.catalogue import shape
from ...model.nodes import JsonObject, as_list, as_object, as_text
from .draft import Draft, only
from .sql_arguments import sql_arguments
from .syntax import InexactError, call, sequence, string
from .values import Values


def _dataset_of(draft: Draft, reference: object) -> JsonObject:
    target = draft.values.binding(reference)
    return target.properties if target else {}


def _side(draft: Draft, role: Role, reference: object, short: dict[str, tuple[str, ...]]) -> None:
    """A source or a sink: its short options, and a typed node only for what is left."""
    node, derived = dict(as_object(draft.need(role))), fitting(role, _dataset_of(draft, reference))
    family = shape(f"Copy{role.title()}")
    found = family.variants.get(as_text(node.get("type")))
    names = {field.name for field in found.fields.values()} if found else set()
    for option, keys in short.items():
        for key in (key for key in keys if key in node and key in names):
            if option == "arguments":
                draft.keywords[option] = sql_arguments(draft.values, node.pop(key))
            elif option != "create_table":
                draft.keywords[option] = draft.values.typed(node.pop(key), "string")
            elif node[key] == "autoCreate":
                draft.keywords[option] = repr(bool(node.pop(key)))
    store = dict(as_object(node.get("storeSettings")))
    if role == "source" and store.get("type", ...) == as_object(derived.get("storeSettings")).get(
        "type"
    ):
        node["storeSettings"] = _without_file_options(store, draft)
    if node != derived:
        is_same = node.get("type") == derived.get("type")
        rest = {
            k: v
            for k, v in node.items()
            if not (is_same and k == "storeSettings" and v == derived.get(k))
        }
        draft.keywords[role] = draft.values.node(rest, family)


def _without_file_options(store: JsonObject, draft: Draft) -> JsonObject:
    for option, key, kind in (
        ("wildcard", "wildcardFileName", "string"),
        ("recursive", "recursive", "boolean"),
    ):
        if key in store:
            draft.keywords[option] = draft.values.typed(store.pop(key), kind)
    return store


def delete(draft: Draft) -> None:
    store = as_object(draft.members.get("store_settings"))
    if "recursive" in store and "recursive" not in draft.members:
        draft.members["store_settings"] = _without_file_options(dict(store), draft)
        _without_derived_settings(draft)
    else:
        draft.pass_on("dataset")


def _mapping(entry: object, values: Values) -> str:
    sides = [dict(as_object(as_object(entry).get(role))) for role in ("source", "sink")]
    pairs = [[side.pop(key, None) for side in sides] for key in ("type", "physicalType")]
    is_plain = (
        all(sides)
        and len(as_object(entry)) == 2
        and all(isinstance(n, str | None) and n != "" for pair in pairs for n in pair)
    )
    if not is_plain:
        return values.code(entry).text
    source, sink = (
        values.code(side["name"] if list(side) == ["name"] and side["name"] else side)
        for side in sides
    )
    if {source.type, sink.type} - {"string", "object"} or source.is_expr or sink.is_expr:
        return values.code(entry).text
    kinds = [[values.code(name).text for name in dict.fromkeys(pair)] for pair in pairs]
    kind, physical = (names[0] if len(names) == 1 else f"({', '.join(names)})" for names in kinds)
    arguments = [source.text] if source == sink else [source.text, sink.text]
    return call(
        "adf.mapped",
        *arguments,
        **{k: v for k, v in (("type", kind), ("physical", physical)) if v != "None"},
    )


_QUERY = ("sqlReaderQuery", "oracleReaderQuery", "query")


def copy(draft: Draft) -> str:
    reads, writes = only(draft.need("inputs")), only(draft.need("outputs"))
    draft.positional.append(draft.values.node(reads, shape("DatasetReference")))
    draft.keywords["to"] = draft.values.node(writes, shape("DatasetReference"))
    _side(draft, "source", reads, {"query": _QUERY})
    _side(draft, "sink", writes, {"pre_copy": ("preCopyScript",), "create_table": ("tableOption",)})
    translator = dict(as_object(draft.members.get("translator")))
    if (
        isinstance(translator.get("mappings"), list)
        and translator.get("type") == "TabularTranslator"
    ):
        draft.keywords["mappings"] = sequence(
            _mapping(entry, draft.values) for entry in translator.pop("mappings")
        )
        draft.members["translator"] = translator
        if len(translator) == 1:
            del draft.members["translator"]
    return "copy"


def lookup(draft: Draft) -> str:
    reference = draft.members.get("dataset")
    draft.pass_on("dataset")
    first_only = draft.members.pop("first_row_only", True)
    if not isinstance(first_only, bool):
        raise InexactError
    draft.keywords["first_row"] = "True" if first_only else None
    procedure = {
        "procedure": ("sqlReaderStoredProcedureName",),
        "arguments": ("storedProcedureParameters",),
    }
    _side(draft, "source", reference, {"query": _QUERY, **procedure})
    return "first_row" if first_only else "lookup"


def _without_derived_settings(draft: Draft) -> None:
    derived = fitting("source", _dataset_of(draft, draft.members.get("dataset")))
    draft.pass_on("dataset")
    for keyword, key in (
        ("store_settings", "storeSettings"),
        ("format_settings", "formatSettings"),
    ):
        if draft.members.get(keyword) == derived.get(key):
            draft.members.pop(keyword, None)


def metadata(draft: Draft) -> str:
    _without_derived_settings(draft)
    if all(
        field in get_args(MetadataField) for field in as_list(draft.members.get("field_list", [0]))
    ):
        draft.positional += map(string, draft.members.pop("field_list"))
    return "metadata"
