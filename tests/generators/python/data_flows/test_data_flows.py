"""Scripts as Python. `to_python` itself refuses what does not build back to the same tree."""

import random

import pytest

import adfgen as adf
from adfgen.api.import_proof import differences
from adfgen.generators.python.project.preparation import PreparedFactory
from adfgen.model.data_flows.flow import ParsedFlow
from adfgen.model.data_flows.operators import BINDING
from support.flows import EVERY_TRANSFORMATION, flow_properties, studio_folder

DATASET = {"referenceName": "ds", "type": "DatasetReference"}


def imported(tmp_path, flows):
    files = adf.to_python(studio_folder(tmp_path / "in", flows), tmp_path / "out").files
    return "\n".join(text.decode() for text in files.values())


def test_every_transformation_needs_no_code(tmp_path):
    code = imported(tmp_path, {"fl": flow_properties(EVERY_TRANSFORMATION, "Flowlet")})
    assert "@adf.flowlet" in code
    assert "cf.code" not in code
    assert 'rate_of.lookup(col.id)["rate"]' in code
    assert "large, small = " in code


def test_order_comments_and_open_brackets_are_kept(tmp_path):
    script = """source() ~> a
late filter(p || q && r /* why\nso */) ~> early
a derive(class = 1, {b c} = 2L, d = 3) ~> late
early sink() ~> out"""
    code = imported(tmp_path, {"df": script})
    assert '# why\n    # so\n    early = late.filter(cf.code("p || q && r"))' in code
    (flow,) = (r for r in adf.load(tmp_path / "out").resources if r.kind == "dataflow")
    assert [step.name for step in ParsedFlow(flow.properties).script.steps] == [
        "a",
        "early",
        "late",
        "out",
    ]


def test_a_name_declared_twice_and_a_key_without_a_name(tmp_path):
    script = """source() ~> a
a aggregate(groupBy(year(day)), n = count()) ~> b
b sink(input({} as string, {} as long)) ~> c"""
    code = imported(tmp_path, {"df": script})
    assert 'columns=[("", "string"), ("", "long")]' in code
    assert 'group_by(cf.code("year(day)"))' in code


def test_what_the_dsl_cannot_say_stays_a_script_as_written(tmp_path):
    script = "source() ~> z\nz brandNew(b: 1,  a: 2) /* new */ ~> y\ny sink() ~> x"
    broken = "source() ~> a\na sink(( ~> b"
    library = {"type": "UDFLibrary", "typeProperties": {"scriptLines": ["one() as long = 1"]}}
    code = imported(tmp_path, {"df": script, "df_broken": broken, "library": library})
    assert script in code
    assert broken in code


LEAVES = r"""a {b.c} {class} s@a $p 1 -2 3L 1.50 0.5 'x' 'it\'s' "{a}-{$p}" "{lower('\\')}" '\d'
    true() true null() [] #item :v `\d`""".split()


def random_expression(chance, depth):
    if depth == 0:
        return chance.choice(LEAVES)
    a, b = (random_expression(chance, chance.randrange(depth)) for _ in range(2))
    operator = chance.choice(list(BINDING))
    forms = [f"{a} {operator} {b}", f"({a}) {operator} ({b})", f"({a}) {operator} {b}"] * 2
    forms += [f"!({a})", f"-{a}", f"isNull({a})", f"!isNull({a})", f"in([{a}], {b})", f"max({a})"]
    forms += [f"({a})[{b}]", f"({a}).m", f"concat({a}, {b})", f"@(m = {a})", f"[{a} -> {b}]"]
    return chance.choice(forms)


def test_a_policy_that_no_row_reaches_is_imported_as_code(tmp_path):
    script = "source() ~> s\ns alterRow(upsertIf(true()), deleteIf(gone)) ~> t\nt sink() ~> u"
    code = imported(tmp_path, {"df": script})
    assert 'alter_row(cf.code("upsertIf(true())"), cf.code("deleteIf(gone)"))' in code


def test_random_expressions_come_back_the_same(tmp_path):
    chance = random.Random(22)

    def script():
        a, b, c, d = (random_expression(chance, 3) for _ in range(4))
        head = "parameters{ p as string }\nsource() ~> s"
        derive = f"s derive(x = {a}, {{y z}} = {b}) ~> t"
        return f"{head}\n{derive}\nt filter({c}) ~> u\nu sink(k: ({d})) ~> v"

    code = imported(tmp_path, {f"df{number}": script() for number in range(100)})
    assert code.count("@adf.data_flow") == 100


def rebuilt_flow(tmp_path):
    (flow,) = (r for r in adf.load(tmp_path / "out").resources if r.kind == "dataflow")
    return ParsedFlow(flow.properties)


@pytest.mark.parametrize("kind", ["MappingDataFlow", "Flowlet"])
@pytest.mark.parametrize("entry", [{}, {"description": "New"}, {"dataset": DATASET}])
def test_what_stays_a_script_keeps_its_lines_and_its_list(tmp_path, kind, entry):
    script = "source() ~> z\nz brandNew(b: 1,  a: 2) ~> y\ny filter(p) ~> x\nx sink() ~> w"
    flow = flow_properties(script, kind)
    listed = flow["typeProperties"]["transformations"]
    listed[0] |= entry
    imported(tmp_path, {"df": flow})
    rebuilt = rebuilt_flow(tmp_path)
    assert (rebuilt.text, rebuilt.entries("transformations")) == (script, listed)


@pytest.mark.parametrize(
    "damage",
    [lambda lists: lists["transformations"].clear(), lambda lists: lists["scriptLines"].reverse()],
)
def test_the_proof_notices_a_lost_or_a_moved_step(tmp_path, damage):
    script = "source() ~> z\nz filter(p) ~> y\ny sink() ~> x"
    damaged = flow_properties(script)
    damage(damaged["typeProperties"])
    source = adf.load(studio_folder(tmp_path / "in", {"df": script}))
    rebuilt = adf.load(studio_folder(tmp_path / "out", {"df": damaged}))
    messages = [found.message for _, found in differences(PreparedFactory(source), rebuilt)]
    assert messages == ['the Python would change data flow "df"']


def test_what_the_dsl_would_mend_is_imported_as_it_is(tmp_path):
    script = """parameters{ city as string }
source(format: 'query', query: ("SELECT '{$city}'")) ~> a
a select(mapColumn(p = x, q = x), skipDuplicateMapInputs: true) ~> b
b sink() ~> c"""
    code = imported(tmp_path, {"df": script})
    assert "query=cf.code(" in code
    assert "skip_duplicate_map_inputs=True" in code


def test_a_condition_on_a_thousand_columns(tmp_path):
    condition = " || ".join(f"isNull(c{number})" for number in range(1000))
    code = imported(tmp_path, {"df": f"source() ~> a\na filter({condition}) ~> b\nb sink() ~> c"})
    assert "@adf.data_flow" in code
