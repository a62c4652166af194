"""The script that Python gives, against what Studio would write."""

import json
import math
import random
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Annotated

import pytest

import adfgen as adf
from adfgen import FlowValue, cf, col
from adfgen.dsl.data_flows.steps import Cache
from adfgen.model.data_flows.flow import ParsedFlow
from adfgen.model.data_flows.functions import FUNCTIONS
from adfgen.model.data_flows.parser import parse_argument, parse_script
from adfgen.model.data_flows.printer import print_node, print_step
from adfgen.model.data_flows.transformations import TRANSFORMATIONS
from adfgen.model.data_flows.tree import Call, Parameter, Template, Text
from adfgen.model.settings import resolve
from support.places import ROOT, SHARED, needs_shared

SQL = adf.AzureSql("ls_sql", "example.com", "shop")
TABLE = adf.dataset(SQL.table("dbo", "T"), name="ds")
SKIP = "skipDuplicateMapInputs: true, skipDuplicateMapOutputs: true"
DRIFT = "allowSchemaDrift: true, validateSchema: false"


def steps_of(flow):
    """Each step by name, on one line."""
    script = parse_script("\n".join(flow.properties["typeProperties"]["scriptLines"]))
    lines = (" ".join(print_step(step).split()) for step in script.steps)
    tidy = (line.replace("( ", "(").replace(" )", ")") for line in lines)
    return dict(zip((step.name for step in script.steps), tidy, strict=True))


def built(body):
    @adf.data_flow
    def df(f):
        a = f.source("a", TABLE, columns={"id": "long", "x": "string"})
        body(a, f.source("b", TABLE, columns={"id": "long", "y": "string"}))

    return df


@pytest.mark.parametrize(
    ("column", "script"),
    [
        ((col.a > 1) & ((col.b == "x") | ~col.c), "a > 1 && (b == 'x' || !c)"),
        ((col.a > 1) & col.b | col.c, "(a > 1 && b) || c"),
        (1 - (col.a - 2) * -3 + col.b, "1 - (a - 2) * -3 + b"),
        (col.a / (col.b / col.c), "a / (b / c)"),
        (~(col.a == col.b) == col.c, "(!(a == b)) == c"),
        ("x" + col("Unit price"), "'x' + {Unit price}"),
        (col.a["b c"][1][cf.lit("k")], "a.{b c}[1]['k']"),
        (cf.lit(f'"{col.a + 1}" {{x}}\\'), r'"\"{a + 1}\" \{x}\\"'),
        (
            cf.lit([2**31, 1e-7, 1e22, None, True]),
            f"[2147483648L, 0.0000001, 1{'0' * 22}.0, null(), true()]",
        ),
        (cf.lit(Decimal("-12.50")), "toDecimal('-12.50', 4, 2)"),
        (
            cf.lit(datetime(2026, 1, 1, 1, tzinfo=timezone(timedelta(hours=2)))),
            "toTimestamp('2025-12-31 23:00:00.000', 'yyyy-MM-dd HH:mm:ss.SSS')",
        ),
        (
            cf.iif(col.a.is_in({1}), col.b.cast("decimal(9, 2)"), None),
            "iif(in([1], a), toDecimal(b, 9, 2), null())",
        ),
        (col.a.is_in(set("edcba")), "in(['a', 'b', 'c', 'd', 'e'], a)"),
        (col.a // 12 * (7 // col.b), "floor(toDouble(a) / 12) * floor(toDouble(7) / b)"),
        (abs(col.a) + round(col.b) + round(col.c, 2), "abs(a) + round(b, 0, 7) + round(c, 2, 7)"),
        (1 + +col.a % 2 - 3 / col.b, "1 + a % 2 - 3 / b"),
        (math.ceil(2**col.a), "ceil(power(2, a))"),
        (col.a.eq_null_safe(None), "a === null()"),
        (cf.map(col.a, cf.struct(n=cf.item)), "map(a, @(n = #item))"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_columns(column, script):
    assert print_node(column.node) == script


@pytest.mark.parametrize(
    ("body", "step"),
    [
        (
            lambda a, b: a.filter(True).derive(z=1).join(b, "id", "left"),
            "aDerive, b join(a@id == b@id, joinType:'left', broadcast: 'auto')~> aJoin",
        ),
        (
            lambda a, b: a.split(p=True)["p"].exists(
                b.derive(id=1).named("c"), ["id"], negate=True
            ),
            "aSplit@p, c exists(aSplit@p@id == c@id, negate:true, broadcast: 'auto')~> pExists",
        ),
        (
            lambda a, b: a.lookup(b, col.x == col.y, order_by=col.y.desc()),
            "a, b lookup(x == y, multiple: false, pickup: 'first',"
            " broadcast: 'auto', desc(y, false))~> aLookup",
        ),
        (
            lambda a, b: a.rename({"x": "X y"}),
            f"a select(mapColumn({{X y}} = x, each(match(!in(['x'], name)))), {SKIP}) ~> aSelect",
        ),
        (
            lambda a, b: a.distinct("id"),
            "a aggregate(groupBy(id), each(match(!in(['id'], name)), $$ = first($$)))"
            " ~> aAggregate",
        ),
        (
            lambda a, b: a.window(over="x", order_by="id", rows=(-2, 0), n=cf.count()),
            "a window(over(x), asc(id, true), startRowOffset: -2L, endRowOffset: 0L,"
            " n = count()) ~> aWindow",
        ),
        (
            lambda a, b: a.sink(
                "s", TABLE, updateable=True, keys="id", pre_sqls=[f"x {cf.lit(1)}"]
            ),
            f"a sink({DRIFT}, format: 'table', deletable:false, insertable:true, updateable:true,"
            f""" upsertable:false, keys:['id'], preSQLs:[("x {{1}}")], {SKIP}) ~> s""",
        ),
        (
            lambda a, b: a.sink("s", SQL, table_name="T", newThing=1, validate_schema=None),
            f"a sink(allowSchemaDrift: true, format: 'table', store: 'sqlserver',"
            f" tableName: 'T', newThing: 1, {SKIP}) ~> s",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_steps(body, step):
    assert step in steps_of(built(body)).values()


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (lambda a, b: a.filter("id > 1"), "unsupported-value"),
        (lambda a, b: cf.expect_true(col.id > 1, "big", mesage="small"), "unknown-property"),
        (lambda a, b: a.filter(col.id > 1 & col.id < 5), "unsupported-value"),
        (lambda a, b: a.filter(col.x.is_not_null() & col.id > 1), "unsupported-value"),
        (lambda a, b: a.filter(~col.x == "a"), "unsupported-value"),
        (lambda a, b: a.alter_row(upsert_if=True, delete_if=col.id < 0), "unsupported-value"),
        (lambda a, b: a.window(rows=(0, -2), n=cf.count()), "unsupported-value"),
        (lambda a, b: a[a["id"] > 1], "unsupported-index"),
        (lambda a, b: a.filter(1 < col.id < 5), "not-known-at-build"),
        (lambda a, b: a.filter(col.id == None), "unsupported-value"),  # noqa: E711
        (lambda a, b: a.filter(col.id >= None), "unsupported-value"),
        (lambda a, b: a.filter(col.id.between(1, None)), "unsupported-value"),
        (lambda a, b: a.filter(col.id.is_in([1, None])), "unsupported-value"),
        (lambda a, b: a.filter(cf.not_equals(col.id, None)), "unsupported-value"),
        (lambda a, b: a.derive(z=None + col.id), "unsupported-value"),
        (lambda a, b: a.derive(z=int(col.id)), "not-known-at-build"),
        (lambda a, b: a.derive(z=math.sqrt(col.id)), "not-known-at-build"),
        (lambda a, b: a.filter(col.id == adf.system.run_id), "mixed-expression"),
        (lambda a, b: a.derive(z=f"{col.x}{adf.system.run_id}"), "mixed-expression"),
        (lambda a, b: a.derive(z=adf.fn.to_upper(f"{col.x}")), "mixed-expression"),
        (lambda a, b: a.derive(z=adf.fn.to_upper(col.x)), "unsupported-value"),
        (lambda a, b: a.derive(z=col.x[0]), "unsupported-index"),
        (lambda a, b: a.derive(z=cf.upper("x")), "ambiguous-text"),
        (lambda a, b: a.derive(col.id + 1), "unsupported-value"),
        (lambda a, b: a.derive(z=col("a} = 1, {b")), "invalid-name"),
        (lambda a, b: a.select(z=col.id + 1), "unsupported-value"),
        (lambda a, b: a.drop("X"), "unknown-column"),
        (lambda a, b: a.join(a.filter(True), "id"), "ambiguous-column"),
        (lambda a, b: a.join(b, "id", "full"), "unsupported-value"),
        (lambda a, b: a.alter_row(upsert=True), "unknown-property"),
        (lambda a, b: a.sort("id", ascending=False), "unknown-property"),
        (lambda a, b: a.lookup(b, "id", how="inner"), "unknown-property"),
        (lambda a, b: a.sink("s", TABLE, mode="overwrite"), "unknown-property"),
        (lambda a, b: a.window(partition_by="x", n=cf.count()), "ambiguous-text"),
        (lambda a, b: a.rename({"x": "id"}), "duplicate-name"),
        (lambda a, b: a.rename({"x": "z", "id": "z"}), "duplicate-name"),
        (lambda a, b: a.join(b, "id").drop(b["id"]), "unsupported-value"),
        (lambda a, b: a.group_by(col.id + 1), "unsupported-value"),
        (lambda a, b: a.window(rows=(None, 0), n=cf.count()), "unsupported-value"),
        (lambda a, b: a.sink("s", TABLE, columns=["id"]), "unsupported-value"),
        (lambda a, b: a.join(b), "unsupported-value"),
        (lambda a, b: a.sink("my sink", TABLE), "invalid-name"),
        (lambda a, b: a.sink("s", TABLE, updatable=True), "unknown-property"),
        (lambda a, b: a.sink("s", SQL.table("dbo", "T")), "unsupported-value"),
        (lambda a, b: a.cast({"id": "long) ~> x"}), "flow-syntax"),
        (lambda a, b: a.output("o"), "invalid-transformation"),
        (lambda a, b: built(lambda c, d: c.union(a)), "unknown-stream"),
    ],
)
def test_mistakes_fail_at_the_users_line(body, code):
    with pytest.raises(adf.AdfgenError) as raised:
        built(body)
    (diagnostic,) = raised.value.diagnostics
    assert (diagnostic.code, diagnostic.location.file.endswith("test_streams.py")) == (code, True)


def test_a_method_of_text_points_to_its_function():
    with pytest.raises(AttributeError, match=r"cf\.upper\(column"):
        col.city.upper()


def codes_of(flow):
    return [d.code for d in adf.check(adf.Factory("adf-test", flow)) if d.is_error]


@pytest.mark.parametrize(
    ("joined", "is_lost"),
    [
        (lambda a, b: a.join(b, "id"), False),
        (lambda a, b: a.lookup(b, (a["id"] == b["id"]) & (col.x > col.y)), False),
        (lambda a, b: a.join(b, "id", "outer").select(b["id"], "x"), False),
        (lambda a, b: a.join(b, "id", "right"), True),
        (lambda a, b: a.join(b, "id", "outer").filter(True), True),
        (lambda a, b: a.join(b.derive(x=1), "id"), True),
        (lambda a, b: a.join(b, (a["id"] == b["id"]) | (col.x > col.y)), True),
        (lambda a, b: a.join(b, "id").drop("x"), False),
        (lambda a, b: a.join(b, "id", "left").split(p=True)["p"].rename({"x": "z"}), False),
        (lambda a, b: a.join(b, "id").join(b.select("id", z="y"), "id", "left"), False),
        (lambda a, b: a.join(b, "id", "outer").drop("id"), False),
        (lambda a, b: a.join(b, "id", "outer").drop("x"), True),
        (lambda a, b: a.join(b, "id", "outer").rename({"x": "z"}), True),
        (lambda a, b: a.join(b, "id", "outer").distinct("x"), True),
        (lambda a, b: a.join(b, "id", "outer").union(a), True),
        (lambda a, b: a.join(b, "id", "outer").derive(cf.each(True, cf.trim(cf.this))), True),
        (lambda a, b: a.join(b, "id", "outer").select(a["id"], b["id"]), True),
        (lambda a, b: a.join(b, "id", "left").select(b["id"], a["id"]), True),
        (lambda a, b: a.join(b, "id").select("x", b["id"]).join(b, "id", "outer"), True),
        (lambda a, b: a.union(b).select("id", id="x"), True),
        (lambda a, b: a.union(b).group_by("x").aggregate(x=cf.max(col.y)), True),
    ],
)
def test_no_step_loses_a_column_of_a_join(joined, is_lost):
    flow = built(lambda a, b: joined(a, b).sink("s", TABLE))
    assert codes_of(flow) == (["ambiguous-column"] if is_lost else [])


@pytest.mark.parametrize(
    ("mapping", "is_twice"),
    [
        (["id", col.x.alias("y")], False),
        ([col.x.alias("y"), cf.each(col.name != "x")], False),
        ([col.x.alias("y"), col.x.alias("z")], True),
        (["x", col.x.alias("y")], True),
        ([col.x.alias("y"), cf.each()], True),
        ([cf.each(), cf.each(col.type == "long", cf.this.alias(cf.this + "2"))], True),
    ],
)
def test_a_column_that_is_mapped_twice_arrives_twice(mapping, is_twice):
    def body(a, b):
        a.select(*mapping).named("picked")
        a.sink("saved", TABLE, mapping=mapping)
        a.cache("cached", mapping=mapping)

    steps = steps_of(built(body))
    for name in ("picked", "saved", "cached"):
        assert ("skipDuplicateMapInputs: false" in steps[name]) == is_twice


def evaluated(node, values):
    """An option's text, as the service joins it."""
    parts = [evaluated(child, values) for child in node.children]
    match node:
        case Text(text):
            return text
        case Parameter(name):
            return str(values[name])
        case Call("replace"):
            return str.replace(*parts)
        case Call("upper"):
            return parts[0].upper()
    return "".join(parts)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (lambda city, n: f"SELECT '{city}', {n}", "{} 7"),
        (lambda city, n: f"SELECT 'it''s {city}' /* isn't */, '{city}'", "it's {0} {0}"),
        (lambda city, n: f"-- don't\nSELECT 1 AS [it's], '%{city}%'", "1 %{}%"),
        (lambda city, n: "SELECT '" + city + "'", "{}"),
        (lambda city, n: cf.concat("SELECT '", cf.upper(city), "'"), "{}"),
        (lambda city, n: "SELECT '" + cf.replace(city, "'", "''") + "'", "{}"),
    ],
)
def test_a_text_parameter_stays_text_in_sql(query, expected):
    @adf.data_flow
    def df(f, city: FlowValue[str], n: FlowValue[int]):
        f.source("a", TABLE, query=query(city, n)).sink("b", TABLE, pre_sqls=query(city, n))

    source, sink = df.script.steps
    assert sink.option("preSQLs").children == (source.option("query"),)
    with closing(sqlite3.connect(":memory:")) as database:
        for city in ("L'AQUILA", "'; --", "''", "\\"):
            sql = evaluated(source.option("query"), {"city": city, "n": 7})
            assert " ".join(map(str, database.execute(sql).fetchone())) == expected.format(city)


def test_a_setting_stays_text_in_sql():
    city = adf.Environments("dev").value("city", dev="L'Aquila")
    doubled = city.replace("'", "''")
    flow = built(lambda a, b: a.sink("s", TABLE, pre_sqls=[f"{city} '{city}'", f"'{doubled}'"]))
    sink = ParsedFlow(resolve(flow.properties, "dev")).script.steps[-1]
    assert sink.option("preSQLs").children == (Text("L'Aquila 'L''Aquila'"), Text("'L''Aquila'"))


def test_each_store_gets_its_own_format_and_escapes():
    login = {"warehouse": "W", "user": "u", "password": adf.KeyVault("v", "https://v/").secret("s")}
    snowflake = adf.Snowflake("ls_snow", "org-shop", "SHOP", **login)

    @adf.data_flow
    def df(f, city: FlowValue[str]):
        f.source("a", snowflake, query=f"SELECT {city}, '{city}'")
        f.source("b", TABLE, procedure_name="Load")

    a, b = df.script.steps
    options = a.option("store"), a.option("format"), b.option("format")
    assert options == (Text("snowflake"), Text("query"), Text("procedure"))
    assert evaluated(a.option("query"), {"city": r"\'"}) == r"SELECT \', '\\\''"


def test_lists_and_floats_may_differ_by_environment(tmp_path):
    env = adf.Environments("dev", "prod")
    cities = env.value("cities", dev=["it's"], prod=["a", "b"])
    rate, path = env.value("rate", dev=0.5, prod=-1e-7), env.value("path", dev="d", prod="p")

    @adf.data_flow
    def df(f, names: FlowValue[list[str]], least: FlowValue[float] = rate):
        rows = f.source("a", adf.existing.dataset("ds_files"), wildcard_paths=path)
        rows.filter(col.city.is_in(cities) & (col.n > rate)).sink("b", TABLE, keys=cities)

    pipeline = adf.pipeline(name="pl")(lambda p: p.data_flow("Run", df(cities, rate)))
    files = adf.build(adf.Factory("adf-test", pipeline, environments=env), out=tmp_path).files
    for name, listed, number in [
        ("dev", r"['it\'s']", "0.5"),
        ("prod", "['a', 'b']", "-0.0000001"),
    ]:
        flow, run = (
            json.loads(files[f"json/{name}/{file}.json"])["properties"]
            for file in ("dataflow/df", "pipeline/pl")
        )
        source, kept, sink = parse_script("\n".join(flow["typeProperties"]["scriptLines"])).steps
        assert print_node(kept.operands[0]) == f"in({listed}, city) && n > {number}"
        assert print_node(sink.option("keys")) == listed
        assert source.option("wildcardPaths").children == (Text(name[0]),)
        arguments = run["activities"][0]["typeProperties"]["dataflow"]["parameters"]
        assert arguments == {"names": listed, "least": number}


@pytest.mark.parametrize(
    "arguments",
    [
        {"n": date(2020, 1, 1)},
        {"n": Decimal("1.5")},
        {"s": ("a",)},
        {"s": None},
        {"s": True},
        {"s": ["a"]},
        {"n": None},
        {"n": 1.5},
        {"l": [None]},
        {"l": 1},
    ],
)
def test_an_argument_of_another_type_is_refused(arguments):
    @adf.data_flow
    def df(f, s: FlowValue[str], n: FlowValue[int], l: FlowValue[list[str]]):  # noqa: E741
        pass

    with pytest.raises(adf.AdfgenError) as raised:
        df(**arguments)
    assert raised.value.diagnostics[0].code == "wrong-type"


def test_a_join_takes_a_list_of_names_and_conditions():
    flow = built(lambda a, b: a.join(b, ["id", col.x > col.y]).named("j"))
    assert steps_of(flow)["j"].startswith("a, b join(a@id == b@id && x > y,")


def test_the_sides_of_a_self_join_are_told_apart():
    def with_bosses(origin):
        def body(a, b):
            bosses = origin(a.filter(True)).derive(key=col.id)
            a.join(bosses, col.key == 1).select(y=bosses["x"]).union(b).sink("s", TABLE)

        return built(body)

    assert codes_of(with_bosses(lambda stream: stream)) == ["ambiguous-column"]
    assert codes_of(with_bosses(lambda stream: stream.select())) == []


@pytest.mark.parametrize(
    ("how", "codes"),
    [("inner", []), ("left", []), ("right", ["ambiguous-column"]), ("outer", ["ambiguous-column"])],
)
def test_a_bare_select_may_not_drop_the_key_that_an_outer_join_fills(how, codes):
    def body(a, b):
        a.join(b, "id", how).filter(True).select().sink("s", TABLE)

    assert codes_of(built(body)) == codes


def test_the_merged_key_of_an_outer_join_passes_and_other_joins_are_not_affected():
    def body(a, b):
        merged = a.join(b, "id", "outer").derive(id=cf.coalesce(a["id"], b["id"]))
        merged.select().sink("s", TABLE)
        a.join(b, "id", "left").select().sink("t", TABLE)

    assert codes_of(built(body)) == []


@pytest.mark.parametrize("value", [cf.row_number(), cf.lag(col.id) + 1, cf.dense_rank()])
def test_a_window_function_needs_an_order(value):
    def codes(column, **window):
        return codes_of(built(lambda a, b: a.union(b).window(n=column, **window).sink("s", TABLE)))

    assert codes(value, over="x") == ["invalid-transformation"]
    assert codes(value, over="x", order_by=col.id.desc()) == []
    assert codes(cf.sum(col.id), over="x") == []


def test_a_split_forgets_the_sides_of_a_join():
    def body(a, b):
        a.join(b, "id").split(kept=True)["kept"].select(b["id"]).sink("s", TABLE)

    assert codes_of(built(body)) == ["ambiguous-column"]


def test_text_stays_text():
    chance = random.Random(22)
    pieces = [*"'\"`{}\\\n\r\t$@,()[] é", "\\n", "/*", "*/", "~>", "@{", "\u2028"]
    for _ in range(150):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 8)))
        flow = built(lambda a, b, text=text: a.derive(p=text, q=f"{text}{col.x}"))
        script = parse_script("\n".join(flow.properties["typeProperties"]["scriptLines"]))
        plain, mixed = (pair.children[1] for pair in script.steps[2].arguments)
        assert plain == Text(text)
        assert (type(mixed), mixed.children[0]) == (Template, Text(text))


def test_a_setting_stays_text_in_each_environment(tmp_path):
    env = adf.Environments("dev", "prod")
    values = {"dev": "it's \\ {a}\n\"", "prod": "x"}
    label, size = env.value("label", **values), env.value("size", dev=1, prod=2)
    is_on = env.value("is_on", dev=True, prod=False)

    def body(a, b):
        derived = a.union(b).derive(p=label, q=f"'{label}", r=f"{col.x}{label}", s=size, t=is_on)
        derived.sink("s", TABLE, batch_size=size, truncate=is_on)

    files = adf.build(adf.Factory("adf-test", built(body), environments=env), out=tmp_path).files
    for name, value in values.items():
        lines = json.loads(files[f"json/{name}/dataflow/df.json"])["properties"]["typeProperties"]
        derive, sink = parse_script("\n".join(lines["scriptLines"])).steps[3:]
        p, q, r, s, t = (pair.children[1] for pair in derive.arguments)
        assert (p, q, r.children[1].children) == (Text(value), Text(f"'{value}"), (Text(value),))
        expected = ("1", "true") if name == "dev" else ("2", "false")
        assert (
            (s.text, t.text)
            == expected
            == (sink.option("batchSize").text, sink.option("truncate").text)
        )


def test_the_signature_gives_the_parameters_and_types_the_arguments():
    @adf.data_flow
    def df(
        f,
        label: FlowValue[str],
        day: FlowValue[date],
        rows: Annotated[FlowValue[int], "long", adf.Named("row count")] = 5,
        *,
        at: datetime,
        weights: FlowValue[dict[str, float]],
        names: FlowValue[list[str]] = ("a",),
    ):
        f.source("a", TABLE).filter(col.n > rows).sink("b", TABLE)

    assert [line.strip(" ,") for line in df.properties["typeProperties"]["scriptLines"][1:7]] == [
        "label as string",
        "day as date",
        "{row count} as long (5)",
        "at as timestamp",
        "weights as [string,double]",
        "names as string[] (['a'])",
    ]
    at = datetime(2026, 1, 2, 3, tzinfo=UTC)
    call = df("it's", cf.current_date(), 2**40, at=at, weights={"a": 0.5}, names=["b'"])
    assert call["parameters"] == {
        "label": r"'it\'s'",
        "day": "currentDate()",
        "row count": "1099511627776L",
        "at": "toTimestamp('2026-01-02 03:00:00.000', 'yyyy-MM-dd HH:mm:ss.SSS')",
        "weights": "['a' -> 0.5]",
        "names": r"['b\'']",
    }


def test_the_example_has_every_transformation():
    flows = (ROOT / "tests/snapshots/data_flow/json/default/dataflow").glob("*.json")
    texts = (
        json.loads(f.read_bytes())["properties"]["typeProperties"]["scriptLines"] for f in flows
    )
    words = {step.word for lines in texts for step in parse_script("\n".join(lines)).steps}
    assert words == set(TRANSFORMATIONS)


@needs_shared
def test_every_documented_function_is_offered_and_its_examples_fit():
    documented = json.loads((SHARED / "data-flows/functions.json").read_bytes())["functions"]
    assert len(documented) == 265
    assert {name.lower() for name in documented} == FUNCTIONS.keys()
    for name, entry in documented.items():
        function = FUNCTIONS[name.lower()]
        if function.kind == "cache":
            assert hasattr(Cache, name)
            continue
        for count in {entry["required"], len(entry["parameters"])}:
            call = getattr(cf, function.python_name)(*[col.a] * count)
            assert print_node(call.node) == f"{name}({', '.join('a' * count)})"
        for example in entry.get("examples", ()):
            calls = (
                n for n in parse_argument(example["input"]).walk() if type(n).__name__ == "Call"
            )
            assert all(FUNCTIONS[call.text.lower()].takes(len(call.children)) for call in calls)
