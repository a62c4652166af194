"""A source, a sink and a control database in which a metadata-driven copy's SQL really runs.

sqlglot reads each statement in its own dialect and translates it. The control database is SQLite,
which is quick at many small statements; the source and the sink are DuckDB, which has real types.
"""

import json
import re
import sqlite3
from functools import cache

import duckdb
import sqlglot
from sqlglot import exp

import adfgen as adf

_PROCEDURE = re.compile(r"CREATE OR ALTER PROCEDURE adfgen\.(\w+)\n(.*?)\nAS\n(.*)", re.DOTALL)
_GUARD = re.compile(r"^IF .* IS NULL\nCREATE (TABLE|INDEX)", re.MULTILINE)
_SESSION = re.compile(r"^(SET .* ON|IF SCHEMA_ID.*);$", re.MULTILINE)


def _for_sqlite(node):
    if isinstance(node, exp.Add) and any(isinstance(n, exp.National) for n in node.walk()):
        return exp.DPipe(
            this=node.this.transform(_for_sqlite), expression=node.expression.transform(_for_sqlite)
        )
    if isinstance(node, exp.Values) and node.alias:
        names = enumerate(node.alias_column_names, 1)
        rows = exp.Values(expressions=[row.transform(_for_sqlite) for row in node.expressions])
        select = exp.select(*(f"column{number} AS {name}" for number, name in names))
        return select.from_(rows).subquery(node.alias)
    if isinstance(node, exp.National):
        return exp.Literal.string(node.name)
    if isinstance(node, exp.CollateColumnConstraint):
        return exp.CollateColumnConstraint(this=exp.var("BINARY"))
    if isinstance(node, exp.DataType) and node.is_type("nvarchar"):
        return exp.DataType.build("text")
    return node


@cache
def _statements(batch):
    trees = sqlglot.parse(_SESSION.sub("", _GUARD.sub(r"CREATE \1 IF NOT EXISTS", batch)), "tsql")
    assert not any(isinstance(tree, exp.Command) for tree in trees), batch
    texts = [tree.transform(_for_sqlite).sql("sqlite", comments=False) for tree in trees if tree]
    return [text.replace("adfgen.", "").replace("NULLS LAST", "") for text in texts if text]


class ControlDatabase:
    def __init__(self):
        self.connection = sqlite3.connect(":memory:", isolation_level=None)
        self.connection.row_factory = sqlite3.Row
        self.connection.create_function("ISJSON", 1, lambda text: json.loads(text) is not None)
        self.connection.create_function("NCHAR", 1, chr)
        self._procedures = {}

    def release(self, script):
        assert script.isascii()
        assert "$(" not in script
        for batch in re.split(r"(?m)^GO$", script):
            if match := _PROCEDURE.search(batch):
                self._procedures[match[1]] = (set(re.findall(r"@(\w+)", match[2])), match[3])
            else:
                self._run(batch, {})

    def call(self, name, parameters):
        declared, body = self._procedures[name.removeprefix("adfgen.")]
        assert parameters.keys() == declared
        return self._run(body, {key: value["value"] for key, value in parameters.items()})

    def _run(self, batch, arguments):
        rows = []
        for statement in _statements(batch):
            rows = self.connection.execute(statement, arguments).fetchall()
        return [dict(row) for row in rows]

    def rows(self, query):
        return [tuple(row) for row in self.connection.execute(query)]


# The ways in which each source prints a time with all its digits, and reads one back.
_AS_TEXT = re.compile(
    r"CONVERT\(varchar\(40\), (MAX\(.*\)), 126\)"
    r"|TO_CHAR\(CAST\((MAX\(.*\)) AS TIMESTAMP\(9\)\), '[^']*'\)"
    r"|TO_VARCHAR\((MAX\(.*\)), '[^']*'\)"
)
_FROM_TEXT = re.compile(r"TO_TIMESTAMP\(('[^']*'), '[^']*'\)")


class Warehouse:
    def __init__(self, factory, dialect="tsql", sink_dialect="tsql"):
        self.blueprint = adf.load(factory)
        self.dialect, self.sink_dialect = dialect, sink_dialect
        self.data = duckdb.connect()
        self.control = ControlDatabase()
        self.files = {}
        self.handed_off = []
        self.release()

    def release(self):
        for script in self.blueprint.files.values():
            self.control.release(script)

    def run(self, mocks=None, **arguments):
        own = {
            "Lookup": self._lookup,
            "SqlServerStoredProcedure": self.procedure,
            "Copy": self.copy,
            "DatabricksNotebook": lambda given: self.handed_off.append(given["baseParameters"]),
        }
        return adf.simulate(
            self.blueprint, "pl_land", arguments=arguments, mocks=own | (mocks or {})
        )

    def procedure(self, given):
        self.control.call(given["storedProcedureName"], given["storedProcedureParameters"])

    def _lookup(self, given):
        source = given["source"]
        if name := source.get("sqlReaderStoredProcedureName"):
            return self.control.call(name, source["storedProcedureParameters"])
        result = self.data.execute(self._query(source))
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def _query(self, source):
        text = source.get("sqlReaderQuery") or source.get("oracleReaderQuery") or source["query"]
        partitions = source.get("partitionSettings", {})
        assert ("?" in re.sub(r"'[^']*'|\[[^]]*]|\"[^\"]*\"", "", text)) == (
            source.get("partitionOption") == "DynamicRange"
        )
        text = text.replace("?DfDynamicRangePartitionCondition", "1 = 1")
        for hook, key in (
            ("ColumnName", "ColumnName"),
            ("Upbound", "UpperBound"),
            ("Lowbound", "LowerBound"),
        ):
            text = text.replace(f"?AdfRangePartition{hook}", str(partitions.get(f"partition{key}")))
        sqlglot.parse_one(text, self.dialect)
        text = _AS_TEXT.sub(lambda m: f"CAST({m[m.lastindex]} AS varchar(40))", text)
        (translated,) = sqlglot.transpile(_FROM_TEXT.sub(r"\1", text), self.dialect, "duckdb")
        return translated

    def copy(self, given):
        query, sink, target = self._query(given["source"]), given["sink"], given["outputs"][0]
        rows = self.data.execute(query).fetchall()
        if "location" in target:
            self.files["{folderPath}/{fileName}".format(**target["location"])] = rows
            return {"rowsCopied": len(rows)}
        table = exp.table_(
            target["table"], target.get("schema") or target["database"], quoted=True
        ).sql("duckdb")
        self.data.execute(f"CREATE TABLE IF NOT EXISTS {table} AS {query} LIMIT 0")
        if script := re.sub(r"^IF OBJECT_ID\(N'.*'\) IS NOT NULL ", "", sink["preCopyScript"]):
            self.data.execute(sqlglot.transpile(script, self.sink_dialect, "duckdb")[0])
        if sink.get("writeBehavior") == "upsert":
            keys = ", ".join(
                exp.column(key, quoted=True).sql() for key in sink["upsertSettings"]["keys"]
            )
            self.data.execute(
                f"DELETE FROM {table} WHERE ({keys}) IN (SELECT {keys} FROM ({query}))"
            )
        self.data.execute(f"INSERT INTO {table} {query}")
        return {"rowsCopied": len(rows)}
