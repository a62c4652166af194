"""Validates the arguments of `adf.metadata_copy`: names, databases, staging and Copy options."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ....model.nodes import as_object
from ...call_sites import misuse
from ...public import Database
from ...references import definition_of
from .sinks import LakeSink, TableSink
from .sources import Sources

_CONTROL_TYPES = ("AzureSqlDatabase", "AzureSqlMI", "SqlServer", "AmazonRdsForSqlServer")
_LOGS = ("log_settings", "log_storage_settings", "redirect_incompatible_row_settings")
_CAN_SKIP_DATA = {"after", "inactive", "state", "skip_error_file"}
# Options that the copy sets itself. A repeated load relies on them to replace its first attempt.
_OWN_KEYWORDS = {"to", "query", "partition_by", "pre_copy", "create_table", "upsert"}
_OWN_SETTINGS = {
    "sqlReaderStoredProcedureName",
    "partitionOption",
    "partitionSettings",
    "sqlWriterStoredProcedureName",
    "maxRowsPerFile",
}


def check_control(name: str, state_name: str, control: Database) -> None:
    if not all(re.fullmatch(r"\w[\w -]{0,99}", text, re.ASCII) for text in (name, state_name)):
        message = "a metadata-driven copy's name has at most 100 letters, digits, spaces, _ and -"
        raise misuse("invalid-name", message)
    if not isinstance(control, Database) or control.properties["type"] not in _CONTROL_TYPES:
        message = "the control database must be Azure SQL, a managed instance or SQL Server"
        raise misuse("mismatched-connector", message)


def check_ends(
    sources: Sources, sink: LakeSink | TableSink, staging: Any, staging_path: object
) -> None:
    if not isinstance(sink, LakeSink | TableSink):
        raise misuse("mismatched-connector", "sink= takes an adf.LakeSink or an adf.TableSink")
    if sources.has_feeds and isinstance(sink, TableSink):
        raise misuse("mismatched-connector", "feeds land as files, so they need an adf.LakeSink")
    is_snowflake = sources.first.properties["type"] == "SnowflakeV2"
    if staging is None and (is_snowflake or (isinstance(sink, TableSink) and sink.is_delta)):
        raise misuse("staging-required", "a copy from Snowflake or to Delta Lake needs staging=")
    stage = definition_of(staging) if isinstance(staging, dict) else staging
    if is_snowflake and stage and stage.properties.get("type"):
        has_sas = "sasUri" in as_object(stage.properties.get("typeProperties"))
        if stage.properties["type"] != "AzureBlobStorage" or not has_sas or staging_path is None:
            message = "Snowflake is staged in Blob storage with a shared access signature"
            note = "pass staging=adf.Blob(..., sas_uri=...) and staging_path="
            raise misuse("staging-required", message, note)


def check_options(options: Mapping[str, object], *settings: Mapping[str, Any] | None) -> None:
    """Refuse Copy options that could lose data. `settings` are those of its source and sink."""
    for key in sorted(_CAN_SKIP_DATA & options.keys()):
        message = f'a metadata-driven copy takes no "{key}": it would go on without its data'
        raise misuse("unknown-property", message)
    given = {key for node in settings if node for key in (*node, *node.get("formatSettings", ()))}
    for key in sorted(_OWN_KEYWORDS & options.keys() | _OWN_SETTINGS & given):
        message = f'a metadata-driven copy takes no "{key}"'
        note = "it decides from the list how each table is read and written"
        raise misuse("contradicting-options", message, note)
    skips = options.get("enable_skip_incompatible_row")
    if skips is not None and skips is not False and not options.keys() & _LOGS:
        message = "the watermark would pass the rows that are skipped, so they need log_settings="
        raise misuse("missing-property", message)
