"""What a comparison of two sources finds, and how it is shown."""

import random
import re
from datetime import UTC, date, datetime, timedelta

import pytest

import adfgen as adf
from adfgen import Value
from adfgen.diff.line_diffs import Line, unified
from adfgen.diff.markdown import MARKER
from adfgen.diff.operations import Verb
from adfgen.diff.showing import edit_lines
from support.factories import call, factory_of
from support.projects import run_cli, write_files

NOW = datetime(2027, 1, 11, tzinfo=UTC)
SECRET = "Zk3v9QpL0aT7xW2m"


def lines(old, new):
    comparison = adf.compare(old, new)
    return [
        line for change in comparison.changes for edit in change.edits for line in edit_lines(edit)
    ]


def pipeline_file(folder, activities, **properties):
    return write_files(
        folder, {"pipeline/pl.json": {"properties": {"activities": activities, **properties}}}
    )


def web(name, **settings):
    return {
        "name": name,
        "type": "WebActivity",
        "typeProperties": {"method": "GET", "url": "u", **settings},
    }


def test_spelling_order_and_defaults_are_no_change(tmp_path):
    noisy = web(
        "A", url={"value": "@ Concat( 'a' ,item()['b'])\n", "type": "Expression"}, headers={}
    )
    noisy |= {
        "dependsOn": [],
        "policy": {"retry": 0, "secureInput": False},
    }
    old = pipeline_file(tmp_path / "old", [web("B"), noisy], annotations=[], lastPublishTime="2020")
    new = pipeline_file(tmp_path / "new", [web("A", url="@concat('a', item().b)"), web("B")])
    assert run_cli("diff", old, new, "--exit-code").stdout == "No changes\n"
    assert run_cli("diff", old, new, "--format", "markdown").stdout == ""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"defaultValue": 1}, {"defaultValue": True}),
        ({"defaultValue": 1}, {"defaultValue": "1"}),
        ({}, {"defaultValue": ""}),
        ({}, {"defaultValue": []}),
        ({"defaultValue": {"a": None}}, {"defaultValue": {}}),
        ({"defaultValue": {"__a": 1}}, {"defaultValue": {"__a": 2}}),
        ({"defaultValue": [1, 2]}, {"defaultValue": [2, 1]}),
        ({"defaultValue": "@ a()"}, {"defaultValue": "@a()"}),
    ],
)
def test_a_changed_default_is_a_change(old, new, tmp_path):
    sides = (
        pipeline_file(tmp_path / name, [], parameters={"x": {"type": "Object", **spec}})
        for name, spec in (("old", old), ("new", new))
    )
    assert lines(*sides)[0].startswith(
        (
            "~ parameters.x.defaultValue",
            "+ parameters.x.defaultValue",
            "- parameters.x.defaultValue",
        )
    )


def test_activities_pair_by_name_at_any_depth():
    def old(p):
        call(p, "First")
        call(p, "Moved")
        p.wait("Gone", 1)

    def new(p):
        call(p, "Start")
        with p.if_("Maybe", True):
            call(p, "Moved", retries=2)

    assert lines(factory_of(old), factory_of(new)) == [
        '~ activity "Start", name: "First" -> "Start"',
        '+ activity "Maybe": {"type":"IfCondition","after":[["Start","Succeeded"]],'
        '"expression":"@true"}',
        '- activity "Moved", after: [["Start","Succeeded"]]',
        '+ activity "Moved", policy.retry: 2',
        '+ activity "Moved", within: ["Maybe","true"]',
        '- activity "Gone": {"type":"Wait","after":[["Moved","Succeeded"]],"waitTimeInSeconds":1}',
    ]


def test_sql_and_mappings_diff_by_line():
    def version(column, mappings):
        sql = adf.AzureSql("ls_sql", "s", "d")
        table = adf.dataset(sql.table("dbo", "T"), name="ds")
        query = f"SELECT a,\n  {column}\nFROM t"
        return factory_of(lambda p: p.copy("C", table, to=table, query=query, mappings=mappings))

    columns = {name: name for name in "abcdef"}
    found = lines(version("b", columns), version("c", {"z": "z"} | columns))
    assert [line for line in found if line[0] in "+-"] == [
        "-     b",
        "+     c",
        '+   {"source":{"name":"z"},"sink":{"name":"z"}}',
    ]


def estate(server="sql", window=1, started=("prod",), dataset="ds_orders", extra=False):
    env = adf.Environments("dev", "prod")
    host = env.value("host", dev="sql", prod=server)
    sql = adf.AzureSql(
        "ls_sql", host, "d", user="u", password=env.secret("new" if extra else "password")
    )
    orders = adf.dataset(sql.table("dbo", "Orders"), name=dataset)

    @adf.pipeline
    def pl_read(p):
        p.lookup("Read", orders)

    start = date(2027, 1, 1)
    trigger = adf.TumblingWindow(
        "tr_window", pl_read, timedelta(hours=window), start=start, started=started
    )
    return adf.Factory("adf-test", trigger, environments=env)


@pytest.mark.parametrize(
    ("change", "code", "message", "environments"),
    [
        (
            {"server": "other"},
            "endpoint",
            'linked service "ls_sql" changes from sql/d to other/d',
            ("prod",),
        ),
        ({"window": 2}, "replay", "must be recreated, and will run 120 past windows", ("prod",)),
        ({"started": ()}, "trigger-state", 'trigger "tr_window" stops', ("prod",)),
        ({"dataset": "ds_new"}, "removal", 'is removed, and replaced by "ds_new"', ()),
        ({"extra": True}, "new-parameter", 'supply the new secret "new"', ()),
    ],
)
def test_risks(change, code, message, environments):
    risk = adf.compare(estate(), estate(**change), now=NOW).risks[-1]
    assert (risk.code, risk.environments) == (code, environments)
    assert risk.message.endswith(message)


def test_impact_plan_and_rename():
    comparison = adf.compare(estate(), estate(dataset="ds_new"), env="prod")
    assert comparison.changes[-1].impact == ("pipeline/pl_read", "trigger/tr_window")
    assert comparison.plans[0].steps() == [
        ("Write", ("dataset/ds_new", "pipeline/pl_read")),
        ("Delete, with --delete", ("dataset/ds_orders",)),
    ]
    listed = [(c["action"], c["name"]) for c in comparison.to_json()["changes"]]
    assert listed == [("change", "pl_read"), ("add", "ds_new"), ("remove", "ds_orders")]


def test_dependants_are_deleted_first():
    (plan,) = adf.compare(estate(), adf.Factory("adf-test"), env="dev").plans
    assert [name.partition("/")[0] for name in plan.subjects_of(Verb.DELETE)] == [
        "trigger",
        "pipeline",
        "dataset",
        "linkedService",
    ]


def test_only_new_diagnostics_are_shown():
    def old(p, a: Value[str]):
        call(p, "Call")

    def new(p, a: Value[str], b: Value[str]):
        call(p, "Call")

    (diagnostic,) = adf.compare(factory_of(old), factory_of(new)).diagnostics
    assert diagnostic.message.endswith('"b"')


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
@pytest.mark.parametrize(
    "target", [[], ["--target", "arm"], ["--target", "terraform"], ["--target", "json"]]
)
def test_secrets_are_masked_on_both_sides(form, target, tmp_path):
    old = pipeline_file(
        tmp_path / "old",
        [
            web("A", headers={"x-api-key": f'{SECRET}"1', "b": f'{SECRET}"1'}),
            web("B", url=f"https://u:{SECRET}@h"),
        ],
    )
    new = pipeline_file(
        tmp_path / "new", [web("A", headers={"x-api-key": f"{SECRET}${{2", "note": f'{SECRET}"1'})]
    )
    result = run_cli("diff", old, new, "--format", form, "--exit-code", *target)
    assert result.exit_code == 3
    assert "x-api-key" in result.stdout
    assert SECRET not in result.stdout


def test_names_stay_text_in_markdown_mermaid_and_the_terminal(tmp_path):
    name = '</summary><img src=x> [a](b) *c* @team `` ``` "]\x1b[31m\n# end'
    old = write_files(tmp_path / "old", {"pipeline/p.json": {"name": name, "properties": {}}})
    new = write_files(
        tmp_path / "new",
        {"pipeline/p.json": {"name": name, "properties": {"activities": [web(name)]}}},
    )
    assert "\x1b" not in run_cli("diff", old, new).stdout
    markdown = run_cli("diff", old, new, "--format", "markdown").stdout
    outside_the_diff = re.sub(r"(?ms)^````diff$.*?^````$", "", markdown)
    assert markdown.startswith(MARKER)
    assert not re.search(r'<img|\[a]|\*c|@team|\n# end|"]\W31m', outside_the_diff)


def test_a_comment_fits_and_keeps_every_removal():
    def pipelines(prefix, count, seconds):
        return [
            adf.pipeline(name=f"{prefix}_{n}")(lambda p: p.wait("Wait", seconds))
            for n in range(count)
        ]

    old = adf.Factory("adf-test", pipelines("pl_gone", 2000, 1), pipelines("pl_kept", 900, 2))
    markdown = adf.compare(old, adf.Factory("adf-test", pipelines("pl_kept", 900, 3))).to_markdown()
    assert len(markdown) < 65_536
    assert len(set(re.findall(r"pl_gone_\d+", markdown))) == 2000
    assert "900 pipelines: pl_kept_0" in markdown


def test_a_changed_table_list_is_told_in_tables_and_not_in_sql():
    def version(*names):
        sql, lake = adf.AzureSql("ls_sql", "s", "d"), adf.DataLake("ls_lake", "https://a")
        tables = [adf.Table("dbo", name) for name in names]
        return adf.Factory(
            "adf-test",
            adf.metadata_copy(
                "pl", tables, source=sql, sink=adf.LakeSink(lake, "raw"), control=sql
            ),
        )

    comparison = adf.compare(version("B"), version("A", "B"))
    assert comparison.changes == []
    assert [table.message for table in comparison.tables] == [
        'dbo.A is copied by "pl" to raw/dbo/A, whole'
    ]
    assert [len(file.lines) for file in comparison.files] == [1]


def test_a_resource_that_becomes_external_is_not_deleted():
    old, new = (adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net") for _ in range(2))
    comparison = adf.compare(adf.Factory("adf-test", old), adf.Factory("adf-test", new.external()))
    assert comparison.plans == []
    assert "becomes external" in comparison.risks[0].message


def test_another_factory_is_a_risk():
    (risk,) = adf.compare(adf.Factory("adf-old"), adf.Factory("adf-new")).risks
    assert '"adf-old" keeps running' in risk.message


def test_a_secret_that_studio_took_as_a_parameter_is_not_new(tmp_path):
    settings = {"url": "https://lake.dfs.core.windows.net", "encryptedCredential": "abc"}
    service = {"name": "ls", "properties": {"type": "AzureBlobFS", "typeProperties": settings}}
    studio = write_files(tmp_path / "studio", {"linkedService/ls.json": service})
    adf.to_python(studio, tmp_path / "python")
    assert adf.compare(studio, tmp_path / "python").risks == []


def test_an_added_resource_shows_its_essentials():
    sql = adf.AzureSql("ls_sql", "sql.example.com", "shop")
    pipeline = adf.pipeline(name="pl")(lambda p: p.script("Clean", sql, "DELETE\n  FROM t"))
    nightly = adf.Daily("tr", pipeline, at="02:37", start=date(2027, 1, 1))
    changes = adf.compare(adf.Factory("adf-test"), adf.Factory("adf-test", nightly)).changes
    shown = "\n".join(line for c in changes for e in c.essentials for line in edit_lines(e))
    assert 'activity "Clean": Script, DELETE FROM t' in shown
    assert "fires: every day at 02:37 (UTC), from 2027-01-01" in shown
    assert 'server: "sql.example.com"' in shown


def test_line_endings_are_not_changed_lines(tmp_path):
    def side(name, body):
        return pipeline_file(tmp_path / name, [web("A", body=body)])

    old = side("old", "a\r\nb\r\nc")
    assert [x for x in lines(old, side("b", "a\nB\nc")) if x[0] in "+-"] == ["-   b", "+   B"]
    assert lines(old, side("c", "a\nb\nc")) == [
        '~ activity "A", body: (only the line endings changed)'
    ]


@pytest.mark.parametrize("size", [20, 2000])
def test_the_hunks_of_a_diff_turn_the_old_text_into_the_new(size):
    rng = random.Random(size)
    old = [str(rng.randrange(size // 4)) for _ in range(size)]
    new = [piece for line in old for piece in rng.choice([[line]] * 9 + [[], ["x"], [line, "y"]])]
    patched, taken = [], 0
    for line in unified(*([Line(text, text) for text in side] for side in (old, new)), context=3):
        if start := re.match(r"@@ -(\d+)", line):
            patched += old[taken : int(start[1]) - 1]
            taken = int(start[1]) - 1
            continue
        patched += [] if line[0] == "-" else [line[1:]]
        taken += line[0] != "+"
    assert patched + old[taken:] == new


def test_long_lists_are_folded_unless_asked_for(tmp_path):
    source = """
        import adfgen as adf
        sql = adf.AzureSql("ls_sql", "{}", "d")
        body = lambda p: p.script("Run", sql, "SELECT 1")
        pipelines = [adf.pipeline(body, name=f"pl_{{n}}") for n in range(300)]
        factory = adf.Factory("adf-test", pipelines)
    """
    write_files(tmp_path, {"a.py": source.format("a"), "b.py": source.format("b")})
    sides = tmp_path / "a.py", tmp_path / "b.py"
    assert len(run_cli("diff", *sides).stdout) < 700
    assert len(set(re.findall(r"pl_\d+", run_cli("diff", *sides, "--full").stdout))) == 300


def test_what_is_only_unused_is_no_risk():
    def new(p, spare: Value[str] = ""):
        call(p, "Call")

    comment = adf.compare(factory_of(lambda p: call(p, "Call")), factory_of(new)).to_markdown()
    assert ("**Risks**" in comment, "unused-parameter" in comment) == (False, True)


def test_swapped_secrets_are_a_change_of_authentication():
    def version(*names):
        env = adf.Environments("dev", "prod")
        services = [
            adf.AzureSql(f"ls_{n}", "s", "d", user="u", password=env.secret(name))
            for n, name in enumerate(names)
        ]
        return adf.Factory("adf-test", services, environments=env)

    assert (
        lines(version("a", "b"), version("b", "a"))[0]
        == '~ password (its settings): "{a}" -> "{b}"'
    )
    swap = adf.compare(version("a", "b", "c"), version("b", "a", "c"))
    assert {risk.code for risk in swap.risks} == {"authentication"}
    assert [risk.message for risk in swap.risks if "another secret" in risk.message] == [
        'linked service "ls_0" takes another secret: b',
        'linked service "ls_1" takes another secret: a',
    ]
    (plan,) = swap.plans
    assert plan.subjects_of(Verb.PUT) == ["linkedService/ls_0", "linkedService/ls_1"]


@pytest.mark.parametrize("only", [None, "prod"])
def test_nothing_is_deleted_in_an_environment_that_is_removed(only):
    old, new = (
        factory_of(lambda p: p.wait("Wait", 1), environments=adf.Environments(*names))
        for names in (("dev", "test", "prod"), ("dev", "test"))
    )
    comparison = adf.compare(old, new, env=only)
    assert [risk.message for risk in comparison.risks] == [
        'the environment "prod" is removed: its factory keeps running as it is'
    ]
    assert ([change.action for change in comparison.changes], comparison.plans) == (["change"], [])
    assert comparison.environments == (("prod",) if only else ("dev", "test"))


def test_a_renamed_pipeline_brings_no_new_warning():
    def unused(p, day: Value[str] = "a"):
        p.wait("Wait", 1)

    old, new = (adf.Factory("adf-test", adf.pipeline(name=n)(unused)) for n in ("pl_a", "pl_b"))
    assert [found.code for found in adf.check(new)] == ["unused-parameter"]
    assert adf.compare(old, new).diagnostics == []


def test_a_path_with_a_part_that_only_a_run_knows_is_affected():
    def version(query):
        orders = adf.dataset(adf.AzureSql("ls_sql", "s", "d").table("dbo", "A"), name="ds_a")
        lake = adf.any_file(adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net"), "csv")
        sink = lake("raw", f"orders/{adf.system.run_id}", "a.csv")
        return factory_of(lambda p: p.copy("Copy", orders, to=sink, query=query))

    (change,) = adf.compare(version("SELECT x FROM A"), version("SELECT y FROM A")).changes
    (path,) = change.affected_data
    assert re.fullmatch(r"raw/orders/\{\?\w+\}/a\.csv in lake", path)


def test_a_very_short_password_is_masked_where_it_stands():
    old, new = (
        adf.Factory("adf-test", adf.AzureSql("ls", "s", "d", user="u", password=password))
        for password in ("sa", "sb")
    )
    assert lines(old, new) == ["~ password.value: (a secret changed)"]


def test_a_change_names_the_tables_that_are_made_from_what_it_writes():
    def version(query):
        sql = adf.AzureSql("ls_sql", "s", "d")
        a, b, c = (adf.dataset(sql.table("dbo", name), name=f"ds_{name}") for name in "ABC")
        first = adf.pipeline(name="pl_first")(lambda p: p.copy("Copy", a, to=b, query=query))
        second = adf.pipeline(name="pl_second")(lambda p: p.copy("Copy", b, to=c))
        return adf.Factory("adf-test", first, second)

    (change,) = adf.compare(version("SELECT x FROM A"), version("SELECT y FROM A")).changes
    assert change.affected_data == ("dbo.B in s/d", "dbo.C in s/d")


def test_a_global_parameter_affects_what_its_readers_write():
    def version(target):
        table = adf.any_table(adf.AzureSql("ls_sql", "s", "d"))
        name = adf.GlobalParameter("target", target)
        other = adf.pipeline(name="other")(
            lambda p: p.copy("C", table("a", "A"), to=table("a", "X"))
        )
        return factory_of(lambda p: p.copy("C", table("a", "A"), to=table("a", name)), other)

    (change,) = adf.compare(version("B"), version("C")).changes
    assert change.affected_data == ("a.C in s/d",)


def test_sides_that_are_written_alike_are_not_resolved(monkeypatch):
    def version(prod):
        env = adf.Environments("dev", "prod")
        body = env.value("body", dev={"n": 0}, prod={"n": prod})
        return adf.load(factory_of(lambda p: call(p, "Call", body=body), environments=env))

    (change,) = adf.compare(version(1), version(True)).changes
    assert change.environments == ("prod",)
    old, new = version(1), version(1)
    monkeypatch.delattr(type(old), "resolve")
    found = adf.compare(old, new)
    assert (found.has_changes, found.environments) == (False, ("dev", "prod"))


def test_an_activity_that_a_setting_turns_off_equals_the_import_of_its_template(tmp_path):
    def version(dev):
        env = adf.Environments("dev", "prod")
        is_off = env.value("off", dev=dev, prod=not dev)
        return factory_of(lambda p: p.wait("Pause", 1, inactive=is_off), environments=env)

    built = adf.build(version(True), out=tmp_path / "build", targets=["arm"]).out
    adf.to_python(built / "arm", tmp_path / "python")
    assert not adf.compare(version(True), tmp_path / "python").has_changes
    assert [line for line in lines(version(False), tmp_path / "python") if "state" in line] == [
        '+ activity "Pause", state [only dev]: "Inactive"',
        '- activity "Pause", state [only prod]: "Inactive"',
    ]


def test_a_value_that_becomes_required_is_not_called_a_secret():
    def version(make):
        env = adf.Environments("dev", "prod")
        return adf.Factory("adf-test", adf.AzureSql("ls", make(env), "d"), environments=env)

    old = version(lambda env: env.value("host", dev="a", prod="a"))
    found = lines(old, version(lambda env: env.required("host", str)))
    assert found == ['~ server: "a" -> "<host>"', "+ release.parameters.host.required: true"]


def test_a_formula_shows_no_python_of_a_choice_between_expressions():
    def version(name):
        env = adf.Environments("dev", "prod")
        stamp = env.value("stamp", dev=adf.fn.utc_now(), prod="fixed")
        server = adf.fn.concat(stamp, env.required(name, str))
        return adf.Factory("adf-test", adf.AzureSql("ls", server, "d"), environments=env)

    edits = (e for change in adf.compare(version("a"), version("b")).changes for e in change.edits)
    (edit,) = (edit for edit in edits if edit.path == "server (its settings)")
    assert edit.old.startswith('"@concat({}, ')
    assert edit.new == edit.old.replace("{a}", "{b}") != edit.old
