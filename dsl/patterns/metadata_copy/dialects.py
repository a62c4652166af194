"""Fragments of SQL for each kind of database, from which a metadata-driven copy builds queries."""

import json
from typing import NamedTuple

from ....model.service_types import SERVICE_TYPES
from ...call_sites import misuse
from ...expressions import Value, stringify
from ...public import LinkedService


class WatermarkSpelling(NamedTuple):
    """The SQL that converts one type of watermark. `{0}` is the value."""

    as_text: str
    """The value as text, with all its digits."""
    from_text: str = "{0}"
    """The value from its text. A plain literal takes the column's type, so no digit is rounded."""
    earlier: str = "{0} - {1}"
    """The value `{1}` seconds earlier, or that much less."""


class SqlDialect(NamedTuple):
    """The control database gets this as JSON, and writes the source's queries with it."""

    opening: str
    closing: str
    datetime: WatermarkSpelling = WatermarkSpelling("")
    integer: WatermarkSpelling = WatermarkSpelling("")
    rowversion: WatermarkSpelling | None = None
    hash: str = ""
    """A number of 32 bits from the columns `{0}`."""
    row_hash: str = ""
    """A hash of the columns `{0}`, and of the row's other columns if `hashes_whole_row`."""
    scrambled: str = "{0}"
    """The `hash` in `{0}`, hashed again so that changes to rows do not cancel out in a sum."""
    hash_separator: str = ", "
    hashes_whole_row: bool = True
    remainder: str = "MOD({0}, {1})"
    joined: str = "{0}"
    """Text made of the values `{0}`, which have `joiner` between them."""
    joiner: str = " || "
    row_count: str = "COUNT(*)"
    first_rows: str = "SELECT {0} LIMIT {1}"
    short_text: str = "varchar(64)"
    own_schema: str = "CURRENT_SCHEMA()"
    catalogue: str = "information_schema.columns"
    """Where `table_schema`, `table_name`, `column_name` and `ordinal_position` are."""
    backslash: str = "\\"
    """A backslash, as it is written inside quotes."""
    text_prefix: str = ""
    partition_hook: str = ""
    """What the service replaces with each parallel reader's range, which lies in `{0}` to `{1}`."""

    @property
    def needs_partition_bounds(self) -> bool:
        return "{0}" in self.partition_hook

    def as_json(self) -> str:
        kinds = {k: v._asdict() for k, v in self._asdict().items() if type(v) is WatermarkSpelling}
        return json.dumps(self._asdict() | kinds)

    def name(self, name: Value[str]) -> str:
        """A quoted name, for a sink's SQL, which the pipeline puts together while it runs."""
        doubled = stringify(name).replace(self.closing, self.closing * 2)
        return f"{self.opening}{doubled}{self.closing}"

    def fixed_name(self, name: str) -> str:
        """A quoted name that adfgen chose, and so needs no escaping."""
        return f"{self.opening}{name}{self.closing}"

    def text(self, value: Value[str]) -> str:
        text, quote = stringify(value), "'"
        text = text if self.backslash == "\\" else text.replace("\\", self.backslash)
        return f"'{text.replace(quote, quote * 2)}'"


SQL_SERVER = SqlDialect(
    "[",
    "]",
    WatermarkSpelling(
        "CONVERT(varchar(40), {0}, 126)",
        earlier="DATEADD(second, -{1}, CAST({0} AS datetimeoffset))",
    ),
    WatermarkSpelling("CAST({0} AS varchar(40))", earlier="CAST({0} AS decimal(38, 0)) - {1}"),
    WatermarkSpelling(
        "CAST(CAST({0} AS bigint) AS varchar(40))", "CAST(CAST({0} AS bigint) AS binary(8))", "{0}"
    ),
    "CAST(CHECKSUM({0}) AS bigint)",
    # The checksum of a row is too regular to be summed.
    "CAST(CAST(HASHBYTES('SHA2_256', CONCAT({0}, BINARY_CHECKSUM(*))) AS binary(4)) AS bigint)",
    "CAST(CAST(HASHBYTES('SHA2_256', CAST({0} AS varchar(20))) AS binary(4)) AS bigint)",
    ", '|', ",
    remainder="({0} % {1})",
    joined="CONCAT({0})",
    joiner=", ",
    row_count="COUNT_BIG(*)",
    first_rows="SELECT TOP {1} {0}",
    own_schema="SCHEMA_NAME()",
    catalogue="(SELECT TABLE_SCHEMA AS table_schema, TABLE_NAME AS table_name, COLUMN_NAME AS "
    "column_name, ORDINAL_POSITION AS ordinal_position FROM INFORMATION_SCHEMA.COLUMNS)",
    text_prefix="N",
    partition_hook="?AdfDynamicRangePartitionCondition",
)
DELTA = SqlDialect("`", "`", backslash="\\\\")
_POSTGRESQL = SqlDialect(
    '"',
    '"',
    WatermarkSpelling(
        "CAST({0} AS text)", earlier="CAST({0} AS timestamptz) - INTERVAL '{1} seconds'"
    ),
    WatermarkSpelling("CAST({0} AS text)", earlier="CAST({0} AS numeric) - {1}"),
    hash="hashtext(CAST(ROW({0}) AS text))",
    row_hash="hashtext(CAST(ROW(src.*) AS text))",
)
_MYSQL = SqlDialect(
    "`",
    "`",
    WatermarkSpelling(
        "CAST({0} AS CHAR)", earlier="CAST({0} AS DATETIME(6)) - INTERVAL {1} SECOND"
    ),
    # Compared with text, an integer would be rounded to a float. An unsigned one cannot go below 0.
    WatermarkSpelling(
        "CAST({0} AS CHAR)", "CAST({0} AS DECIMAL(38, 0))", "CAST({0} AS DECIMAL(38, 0)) - {1}"
    ),
    hash="CRC32(CONCAT_WS('|', {0}))",
    row_hash="CRC32(CONCAT_WS('|', {0}))",
    hashes_whole_row=False,
    joined="CONCAT({0})",
    joiner=", ",
    short_text="CHAR(64)",
    own_schema="DATABASE()",
    backslash="\\\\",
)
_ORACLE_TIME = "'YYYY-MM-DD HH24:MI:SS.FF9'"
_IN_RANGE = "BETWEEN ?AdfRangePartitionLowbound AND ?AdfRangePartitionUpbound"
_ORACLE = SqlDialect(
    '"',
    '"',
    WatermarkSpelling(
        f"TO_CHAR(CAST({{0}} AS TIMESTAMP(9)), {_ORACLE_TIME})",
        f"TO_TIMESTAMP({{0}}, {_ORACLE_TIME})",
        "{0} - NUMTODSINTERVAL({1}, 'SECOND')",
    ),
    WatermarkSpelling("TO_CHAR({0})", "CAST({0} AS NUMBER(38))"),
    hash="ORA_HASH({0})",
    row_hash="ORA_HASH({0})",
    hash_separator=" || '|' || ",
    hashes_whole_row=False,
    first_rows="SELECT * FROM (SELECT {0}) WHERE ROWNUM <= {1}",
    own_schema="SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')",
    catalogue="(SELECT owner AS table_schema, table_name, column_name, column_id AS "
    "ordinal_position FROM all_tab_columns)",
    # Oracle drops rows outside the bounds, so the first reader also takes those, and NULLs.
    partition_hook=f"((?AdfRangePartitionColumnName {_IN_RANGE} "
    "AND ?AdfRangePartitionColumnName BETWEEN {0} AND {1}) "
    f"OR ({{0}} {_IN_RANGE} AND (?AdfRangePartitionColumnName IS NULL "
    "OR ?AdfRangePartitionColumnName NOT BETWEEN {0} AND {1})))",
)
_SNOWFLAKE = SqlDialect(
    '"',
    '"',
    WatermarkSpelling(
        "TO_VARCHAR({0}, 'YYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM')",
        earlier="DATEADD(second, -{1}, CAST({0} AS TIMESTAMP_TZ))",
    ),
    WatermarkSpelling("TO_VARCHAR({0})", "CAST({0} AS NUMBER(38))"),
    hash="MOD(HASH({0}), 2147483648)",
    row_hash="MOD(HASH(*), 2147483648)",
    backslash="\\\\",
)
_OF_DATABASES = {
    **{name: SQL_SERVER for name, found in SERVICE_TYPES.items() if found.family == "SQL Server"},
    **dict.fromkeys(("PostgreSqlV2", "AzurePostgreSql"), _POSTGRESQL),
    **dict.fromkeys(("MySql", "AzureMySql", "MariaDB"), _MYSQL),
    **dict.fromkeys(("Oracle", "AmazonRdsForOracle"), _ORACLE),
    "SnowflakeV2": _SNOWFLAKE,
}


def is_sql_server(database: LinkedService) -> bool:
    return _OF_DATABASES.get(database.properties["type"]) is SQL_SERVER


def dialect_of(source: LinkedService) -> SqlDialect:
    found = _OF_DATABASES.get(source.properties["type"])
    if found is None:
        message = f"a metadata-driven copy cannot read tables from {source.properties['type']}"
        note = "it reads the SQL Server family, PostgreSQL, MySQL, Oracle and Snowflake"
        raise misuse("mismatched-connector", message, note)
    return found
