"""The tables and columns that lineage finds in SQL."""

import pytest

from adfgen.lineage.sql_columns import statement_columns
from adfgen.lineage.sql_effects import effects_of
from adfgen.model.values.unknowns import shown, unknown

LATE = unknown("late")


def said(sql, dialect="tsql"):
    def names(found):
        return " ".join(shown(".".join(name)) for name in found)

    return [
        f"{names(e.reads)} {e.operation} {names(e.targets)}".strip()
        for e in effects_of(sql, dialect)
    ]


@pytest.mark.parametrize(
    ("sql", "effects"),
    [
        (
            "WITH c AS (SELECT * FROM [s].[a b]) SELECT * FROM c JOIN t WITH (NOLOCK) ON 1=1",
            ["t s.a b read"],
        ),
        ("SELECT 1 FROM a UNION ALL SELECT CASE WHEN 1=1 THEN 1 ELSE 2 END FROM b", ["a b read"]),
        ("delete from a where 1=1\ninsert into a select * from b", ["delete a", "b insert a"]),
        ("IF EXISTS (SELECT 1 FROM a) BEGIN TRUNCATE TABLE b END", ["a read", "truncate b"]),
        ("DROP TABLE IF EXISTS a SELECT * INTO a FROM b", ["drop a", "b create a"]),
        ("UPDATE t SET x = 1 FROM s.a t JOIN b ON 1=1 SET @x = 1", ["b update s.a"]),
        (
            "MERGE a USING b ON 1=1 WHEN MATCHED THEN UPDATE SET x = 1 "
            "WHEN NOT MATCHED THEN INSERT (x) VALUES (1);",
            ["b merge a"],
        ),
        ("SELECT * INTO #t FROM a; INSERT INTO b SELECT * FROM #t", ["a insert b"]),
        (
            "SELECT x INTO #t FROM a; DROP TABLE #t; SELECT x INTO #t FROM b; "
            "ALTER TABLE #t ADD y int; INSERT INTO c SELECT x FROM #t",
            ["b insert c"],
        ),
        ("WITH d AS (SELECT *, 1 AS n FROM s.a) DELETE FROM d WHERE n > 1", ["delete s.a"]),
        ("WITH a AS (SELECT * FROM s.a) UPDATE a SET x = 1", ["update s.a"]),
        (
            "WITH t AS (SELECT * FROM s.a) MERGE t USING b ON 1=1 WHEN MATCHED THEN DELETE;",
            ["b merge s.a"],
        ),
        ("UPDATE d SET x = 1 FROM (SELECT TOP 1 * FROM s.a) d", ["update s.a"]),
        ("WITH d AS (SELECT x FROM a JOIN b ON 1=1) UPDATE d SET x = 1", ["a b update {?SQL}"]),
        (
            "SELECT @m = MAX(id) FROM a SET @n = @m + 1 INSERT INTO b (m) VALUES (@n)",
            ["a read", "a read", "a insert b"],
        ),
        (
            "SELECT 1 FROM a USE other SELECT 1 FROM a, s.b",
            ["a read", "other.dbo.a other.s.b read"],
        ),
        ("SELECT 1 FROM other..a", ["other.dbo.a read"]),
        ("SELECT * FROM OPENQUERY(far, 'SELECT 1 FROM a')", ["{?SQL} read"]),
        ("CREATE VIEW v AS SELECT x FROM a", ["a create view v"]),
        ("DECLARE @d date = getdate() EXEC etl.load @day = @d", ["execute etl.load"]),
        ("-- from x\nSELECT 'from y' FROM a WHERE ?AdfDynamicRangePartitionCondition", ["a read"]),
        (f"SELECT * FROM s.a WHERE d > '{LATE}' AND n = {LATE}", ["s.a read"]),
        (f"SELECT * FROM s.[{LATE}_old]", ["s.{?late}_old read"]),
        (f"SELECT * FROM a {LATE}", ["a {?SQL} read"]),
        (LATE, ["{?SQL} unknown {?SQL}"]),
        ("EXEC sp_executesql @sql", ["{?SQL} unknown {?SQL}"]),
        ("EXEC('DROP TABLE a')", ["{?SQL} unknown {?SQL}"]),
        ("EXEC sp_rename 's.a_new', N'a'", ["s.a_new create s.a", "drop s.a_new"]),
        ("EXEC sp_rename 'a.x', 'y', 'COLUMN'", ["{?SQL} unknown {?SQL}"]),
        ("EXEC sp_rename @old, 'y'", ["{?SQL} unknown {?SQL}"]),
        ("DELETE FROM a OUTPUT deleted.* INTO b", ["delete a", "{?SQL} unknown {?SQL}"]),
        ("SELECT FROM WHERE (", ["{?SQL} unknown {?SQL}"]),
    ],
)
def test_t_sql(sql, effects, caplog):
    assert said(sql) == effects
    assert not caplog.records


def test_other_dialects():
    assert said("select sysdate from dual", "oracle") == []
    assert said("select * from `a b`.c limit 1", "mysql") == ["a b.c read"]
    staged = "create temp table t as select x from a; insert into b select x from t"
    assert said(staged, "postgres") == ["a insert b"]
    shadowed = "with a as (select x from a) insert into a select x from a"
    assert said(shadowed, "postgres") == ["insert a"]


def test_the_origins_of_a_column_have_one_order():
    sql = "SELECT b.e + a.d + b.c + a.b + a.a AS n FROM s.a JOIN s.b ON 1=1"
    (origins,) = statement_columns(sql, "tsql").given.values()
    assert [f"{table[1]}.{column}" for table, column in origins] == "a.a a.b a.d b.c b.e".split()


def test_the_table_behind_into_is_no_source():
    found = statement_columns("SELECT x INTO t FROM s WHERE y > 0", "tsql", 0)
    assert found.named == ((("s",), "x"), (("s",), "y"))


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE X SET a = y.b FROM s.t x JOIN s.u y ON x.k = y.j",
        "MERGE s.t x USING s.u y ON x.k = y.j WHEN NOT MATCHED THEN INSERT (a) VALUES (y.b);",
    ],
)
def test_a_change_reads_neither_its_alias_as_a_table_nor_the_columns_that_it_sets(sql):
    named = statement_columns(sql, "tsql", 0).named
    assert sorted(".".join((*table, c)) for table, c in named) == ["s.t.k", "s.u.b", "s.u.j"]


def test_values_of_one_name_are_one_column_with_each_source_once():
    found = statement_columns("SELECT a, a, '' AS b, b, c AS b FROM t", "tsql").given
    assert found == {"a": ((("t",), "a"),), "b": ((("t",), "b"), (("t",), "c"))}


@pytest.mark.parametrize("selected", ["t.*, u.*", "t.id, u.id", "t.a AS x, u.b AS X"])
def test_one_name_from_two_tables_is_not_traced_to_the_first_alone(selected):
    found = statement_columns(f"SELECT {selected} FROM t JOIN u ON 1=1", "tsql").given
    assert list(found.values()) == [None]


def test_a_column_of_either_table_is_unknown():
    found = statement_columns("SELECT a.Id, Name, 1 AS One FROM s.a JOIN s.b ON 1=1", "tsql").given
    assert found == {"Id": ((("s", "a"), "Id"),), "Name": None, "One": ()}


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "INSERT INTO t (A, B, C) SELECT y, x + y, 1 FROM s",
            {"A": "s.y", "B": "s.x s.y", "C": ""},
        ),
        ("INSERT INTO t (A) SELECT x FROM s UNION SELECT y FROM r", {"A": "r.y s.x"}),
        ("WITH c AS (SELECT x AS k FROM s) INSERT INTO t (A) SELECT k FROM c", {"A": "s.x"}),
        ("SELECT x AS A INTO t FROM s WHERE y = @y", {"A": "s.x"}),
        ("UPDATE u SET u.A = s.x, B = u.y FROM t u JOIN s ON 1=1", {"A": "s.x", "B": "t.y"}),
        ("UPDATE t SET A = x FROM s", {"A": None}),
        ("UPDATE t SET A = B", {"A": "t.B"}),
        (
            "MERGE t USING (SELECT x, y FROM s) n ON 1=1 WHEN MATCHED THEN UPDATE SET A = n.x "
            "WHEN NOT MATCHED THEN INSERT (A, B) VALUES (n.y, 0);",
            {"A": "s.x s.y", "B": ""},
        ),
        ("INSERT INTO t (A, B) SELECT x, @v FROM #s", {"A": None, "B": None}),
        ("INSERT INTO t SELECT x FROM s", None),
        ("WITH c AS (SELECT x, y AS A FROM s) UPDATE c SET A = x", None),
        ("INSERT INTO t (A) SELECT * FROM s", None),
        ("MERGE t USING s ON 1=1 WHEN NOT MATCHED THEN INSERT VALUES (s.x);", None),
    ],
)
def test_the_columns_that_a_statement_writes(sql, expected):
    def names(sources):
        return " ".join(sorted(".".join((*table, column)) for table, column in sources))

    found = statement_columns(sql, "tsql", 0).given
    assert expected == (found and {n: None if s is None else names(s) for n, s in found.items()})
