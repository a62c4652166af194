"""Turning keywords into the `key: value` options of a data flow's step, with Studio's defaults."""

import re
from collections.abc import Collection, Mapping
from functools import cache

from ...model.data_flows import tree
from ...model.data_flows.functions import FUNCTIONS, snake_case
from ...model.data_flows.patterns import may_map_twice
from ...model.data_flows.printer import print_node
from ...model.data_flows.sql import ends_in_string
from ...model.data_flows.stores import FLOW_STORES, flow_store
from ...model.data_flows.transformations import ROW_POLICIES
from ...model.data_flows.tree import FlowNode, Group
from ...model.diagnostics import suggest
from ..call_sites import misuse
from ..expressions import Expr
from ..markers import has_marker, marker_for, split_markers, with_markers_as
from ..settings import SettingExpr
from .columns import Column, array_of, code_by_environment, is_code, keyword, node_of

_WITH_FORMAT = frozenset("source sink cache input output call parse stringify".split())
# The options of the steps in `_WITH_FORMAT`. Some connectors have more, which are not listed.
_OF_STORES = """
    addResponseCode allowCopyCommand allowSchemaDrift alternateKeyName autoCompact autoFlatten
    batchSize bodyColumnName booleanFormat columnDelimiter columnNamesAsHeader columnTypeMap
    compressionCodec compressionLevel compressionType container context corpusPath corpusStore
    database databaseType dateFormats deletable documentForm enableCdc enableChangeFeed
    enableNativeCdc encodingName entity entityPath errorHandlingOption escapeChar excludeFields
    fileList fileName filePattern fileSystem firstRowAsHeader fixDecimalPrecision folderPath format
    headerColumnName httpMethod ignoreNoFilesFound inferDriftedColumnTypes insertable isolationLevel
    keys limit local manifestName manifestType mergeSchema modifiedAfter modifiedBefore moveFiles
    multiLineRow namespace namespaceQualifier namespaces netChanges nullValue objectName
    optimizedWrite order output outputAssertFailedRows outputRejectedData overwrite paginationRules
    partitionColumn partitionFileNames partitionKey partitionPath partitionPredicates
    partitionRootPath postCommands postSQLs preCommands preSQLs preferredFractionalType
    preferredIntegralType procedureName pruneCondition purgeFiles query queryParameters quoteAll
    quoteChar range readMode recreate reportSuccessOnError requestFormat requestInterval
    resourceName responseFormat resultSet rowDelimiter rowFolderUrlColumn rowUrlColumn saveOrder
    schemaName sheetIndex sheetName skipDuplicateMapInputs skipDuplicateMapOutputs skipInitialLoad
    skipKeyWrites skipLines sourceTableName staged statusColumnName store subformat systemColumns
    tableName throughput timeout timestampAsOf timestampFormats transactionCommit truncate umask
    updateable upsertable useSchema vacuum validateSchema versionAsOf waterMarkColumn wildcardPaths
"""
# The options of the other steps, besides those that have a default below.
_OF_STEPS = {
    "assert": "abort",
    "compose": "composition",
    "join": "ignoreSpaces joinType matchType scoreColumn",
    "keyGenerate": "stepValue",
    "rank": "caseInsensitive dense",
    "sort": "caseInsensitive partitionLevel",
    "unpivot": "pivotValues",
    "window": "caseInsensitive endRange endRowOffset startRange startRowOffset",
}
_LISTS = frozenset(
    "keys wildcardPaths partitionFileNames preSQLs postSQLs dateFormats timestampFormats".split()
)
_LONG_OPTIONS = frozenset("startAt stepValue startRowOffset endRowOffset".split())
_LITERALS = (
    *(tree.Number, tree.Verbatim, tree.Keyword, tree.Text),
    *(tree.Array, tree.Prefix, tree.Name, Group),
)
"""Code of these kinds stands in an option without brackets."""

_DRIFTING = {"allowSchemaDrift": True, "validateSchema": False}
_SKIPPING = {"skipDuplicateMapInputs": True, "skipDuplicateMapOutputs": True}
_NOT_SKIPPING = dict.fromkeys(_SKIPPING, False)
_ANY_SIDE = {"broadcast": "auto"}
_DEFAULTS: dict[str, Mapping[str, object]] = {
    "source": _DRIFTING,
    "sink": _DRIFTING | _SKIPPING,
    "cache": {"validateSchema": False, **_SKIPPING, "store": "cache", "format": "inline"}
    | {"output": False, "saveOrder": 1},
    "input": {"allowSchemaDrift": True},
    "select": _SKIPPING,
    "foldDown": _NOT_SKIPPING,
    "call": {**_NOT_SKIPPING, "allowSchemaDrift": True, "format": "rest", "store": "restservice"},
    "join": _ANY_SIDE,
    "exists": {"negate": False, **_ANY_SIDE},
    "lookup": {"multiple": False, "pickup": "any", **_ANY_SIDE},
    "union": {"byName": True},
    "split": {"disjoint": False},
    "keyGenerate": {"startAt": 1},
    "cast": {"errors": True},
    "parse": {"format": "json"},
    "stringify": {"format": "json"},
    "pivot": {"columnNaming": "$N$V", "lateral": True},
    "unpivot": {"lateral": True, "ignoreNullPivots": False},
}
# Studio writes these after all others.
_TRAILING = frozenset((*_SKIPPING, *_ANY_SIDE))


def defaults(word: str, given: Mapping[str, FlowNode], store_type: str = "") -> dict[str, object]:
    """What a step gets unless it says otherwise. `given` is what it does set."""
    found = dict(_DEFAULTS.get(word, {}))
    store = flow_store(store_type if word in ("source", "sink") else "")
    if forms := [form for key, form in store.formats.items() if not key or key in given]:
        found["format"] = forms[0]
    elif store_type == "Parquet":
        found["format"] = "parquet"
    if store.name and store_type in FLOW_STORES:
        found["store"] = store.name
    if word == "sink" and given.keys() & ROW_POLICIES.values():
        found |= {"deletable": False, "insertable": True, "updateable": False, "upsertable": False}
    if word == "lookup" and given.get("multiple") == keyword(True):
        del found["pickup"]
    return found


def mapping_options(word: str, mapping: FlowNode | None) -> dict[str, FlowNode]:
    """Turn off `skipDuplicateMapInputs` if the mapping may use a column twice, so none is lost."""
    is_skipping = mapping and _DEFAULTS.get(word, {}).get("skipDuplicateMapInputs")
    would_skip = is_skipping and may_map_twice(mapping)
    return {"skipDuplicateMapInputs": keyword(False)} if would_skip else {}


def option_nodes(
    word: str, given: Mapping[str, FlowNode | None], store_type: str = ""
) -> list[FlowNode]:
    """A step's options with its defaults. None takes a default away."""
    usual = defaults(word, {key: node for key, node in given.items() if node}, store_type)
    merged: dict[str, FlowNode | None] = {key: _default(key, value) for key, value in usual.items()}
    merged |= given
    keys = sorted(merged, key=_TRAILING.__contains__) if word in ("sink", "join") else merged
    return [tree.Option(key, (node,)) for key in keys if (node := merged[key]) is not None]


def option_key(word: str, keyword: str) -> str:
    """The script's key for a keyword: `pre_sqls` is `preSQLs`. One with a capital stays as it is.

    An unknown one is refused, as the service may ignore it: `sort(ascending=False)` would ascend.
    """
    if keyword.isidentifier() and keyword != keyword.lower():
        return keyword
    known = keys_of(word)
    if keyword not in known:
        other = "for an option that it does not know, use .with_raw_options()"
        message = f'adfgen knows no option "{keyword}" of {word}'
        raise misuse("unknown-property", message, *suggest(keyword, known), other)
    return known[keyword]


@cache
def keys_of(word: str) -> dict[str, str]:
    """The key in the script of each option that a step has, by its keyword."""
    others = _OF_STORES if word in _WITH_FORMAT else _OF_STEPS.get(word, "")
    return {snake_case(key): key for key in (*_DEFAULTS.get(word, {}), *others.split())}


def option_value(key: str, value: object, text_parameters: Collection[str] = ()) -> FlowNode | None:
    if value is None:
        return None
    if key == "umask" and isinstance(value, str) and re.fullmatch("[0-7]+", value):
        return tree.Number(value)
    if key in _LONG_OPTIONS and type(value) is int:
        number = tree.Number(f"{abs(value)}L")
        return tree.Prefix("-", (number,)) if value < 0 else number
    if key in _LISTS and not is_code(value) and _is_text(value, text_parameters):
        return _value([value])
    return _value(value)


_default = cache(option_value)


def with_settings_escaped(sql: object, escapes: Mapping[str, str]) -> object:
    """The SQL, or list of statements, with each setting inside a SQL string escaped."""
    if isinstance(sql, list | tuple):
        return [with_settings_escaped(statement, escapes) for statement in sql]
    if not (isinstance(sql, str) and has_marker(sql)):
        return sql
    (text, *texts), values = split_markers(sql)
    for value, following in zip(values, texts, strict=True):
        is_text = isinstance(value, SettingExpr) and value.type == "string"
        is_handled = is_text and getattr(value.deferred, "old", "") == "'"
        if is_text and not is_handled and ends_in_string(with_markers_as("", text)):
            for old, new in escapes.items():
                value = value.replace(old, new)
        text += marker_for(value) + following
    return text


def _is_text(value: object, text_parameters: Collection[str]) -> bool:
    match value.node if isinstance(value, Column) else value:
        case tree.Parameter(name):
            return name in text_parameters
        case tree.Operation("+", parts):
            return any(_is_text(part, text_parameters) for part in parts)
        case tree.Call(name):
            return name.lower() in FUNCTIONS and FUNCTIONS[name.lower()].result == "string"
        case Expr(type="string") | tree.Text() | tree.Template() | str():
            return True
    return False


def _value(value: object) -> FlowNode:
    """An option's value as a script node. What is computed stands in brackets."""
    if value is None or isinstance(value, bool):
        return keyword(value)
    if isinstance(value, str) and not has_marker(value):
        return node_of(value)  # Most options are plain text, for which this is quicker.
    if isinstance(value, Mapping | list | tuple):
        return array_of(value, _value)
    if code := code_by_environment(value, lambda given: print_node(_value(given))):
        return tree.Verbatim(code)
    node = node_of(value)
    is_literal = type(node) in _LITERALS and (is_code(value) or not isinstance(value, Column))
    return node if is_literal else Group("", (node,))
