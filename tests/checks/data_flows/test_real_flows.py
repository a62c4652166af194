"""Public flows: each parses, imports, and is faulted only where it has a fault."""

import copy
import random
import re
from collections import Counter
from dataclasses import replace

import pytest

import adfgen as adf
from adfgen.model.data_flows import tree
from adfgen.model.data_flows.flow import ParsedFlow
from adfgen.model.data_flows.parser import parse_script
from adfgen.model.data_flows.printer import print_script
from support.flows import flow_diagnostics, real_flows, studio_folder
from support.places import needs_shared

pytestmark = [needs_shared, pytest.mark.slow]

# Each was read in its script.
TRUE_ERRORS = {
    # Its sink names a parameter that only its sibling flows declare.
    ("dcsazure_ADLS_to_ADLS_delimited_filter_test_utility_df.json", "unknown-parameter"),
}
WARNINGS = {
    # Two mapped by name, four named after a split, and four that drop a join's namesakes.
    "ambiguous-column": 10,
    "dangling-stream": 6,
    # Both read the minute as the month: 'yyyy-mm-dd'.
    "doubtful-format": 2,
    "missing-store": 2,
    "unfinished-expression": 2,
    "unlisted-step": 9,
}


@pytest.fixture(scope="module")
def flows():
    return {f"df{number}": flow for number, flow in enumerate(real_flows().values())}


def test_each_prints_back_to_the_same_tree_and_tokens(flows):
    assert len(flows) == 271
    for flow in map(ParsedFlow, flows.values()):
        printed = print_script(flow.script)
        assert parse_script(printed) == flow.script
        # Not by way of the parser: nothing but layout, quotes and comments has changed.
        texts = (re.sub(r"(?m)^/\*.*?\*/", "", flow.text), printed)
        before, after = (re.sub(r"""\\[ntr]|[\s'"{}\\]""", "", text) for text in texts)
        assert before == after


def test_only_true_faults_are_errors(flows, tmp_path):
    places = dict(zip(flows, real_flows(), strict=True))
    found = flow_diagnostics(studio_folder(tmp_path, flows))
    assert {(places[d.name].rpartition("/")[2], d.code) for d in found if d.is_error} == TRUE_ERRORS
    assert Counter(d.code for d in found if not d.is_error) == WARNINGS


def test_each_imports_as_python_with_its_steps_in_order(flows, tmp_path):
    files = adf.to_python(studio_folder(tmp_path / "in", flows), tmp_path / "out").files
    assert b"".join(files.values()).count(b"@adf.data_flow") == len(flows)
    rebuilt = [r for r in adf.load(tmp_path / "out").resources if r.kind == "dataflow"]
    for resource in rebuilt:
        ours, theirs = (
            ParsedFlow(side).script for side in (resource.properties, flows[resource.name])
        )
        assert [step.name for step in ours.steps] == [step.name for step in theirs.steps]
    assert len(rebuilt) == len(flows)
    errors = {d.code for d in flow_diagnostics(tmp_path / "out") if d.is_error}
    assert errors == {code for _, code in TRUE_ERRORS}


def nodes_of(script, kind, words=None):
    steps = (step for step in script.steps if words is None or step.word in words)
    return [n for step in steps for a in step.arguments for n in a.walk() if type(n) is kind]


def functions_of(script):
    names = "isNull toString toInteger iif not upper lower trim length byName sum max".split()
    return [node for node in nodes_of(script, tree.Call) if node.text in names]


def has_known_columns(script):
    text = print_script(script)
    is_declared = all(step.clause("output") for step in script.steps if step.word == "source")
    return is_declared and not re.search(r"\b(each|every|pivot|call|compose)\(", text)


def columns_of(script):
    """The names that read a column, by a rule of this test's own."""
    targets = {id(pair.children[0]) for pair in nodes_of(script, tree.Pair)}
    names = [node for node in nodes_of(script, tree.Name) if id(node) not in targets]
    return names if has_known_columns(script) else []


def steps_of(script, *words):
    return [step for step in script.steps if step.word in words]


def updating_sinks(script):
    flags = ("updateable", "upsertable", "deletable")
    sinks = [
        s
        for s in steps_of(script, "sink")
        if s.option("format") == tree.Text("delta") or s.option("store") == tree.Text("sqlserver")
    ]
    return [sink for sink in sinks if any(sink.option(f) == tree.Keyword("true") for f in flags)]


def misspell(attribute):
    def change(target, chance):
        word = getattr(target, attribute)
        at = chance.randrange(1, len(word) + 1) if word else 0
        setattr(target, attribute, f"{word[:at]}q{word[at:]}")

    return change


def assign(**changes):
    def change(target, _):
        for attribute, value in changes.items():
            setattr(target, attribute, value(target))

    return change


def without_keys(sink):
    return tuple(node for node in sink.arguments if node.text != "keys")


# What to pick in a script, what to do to it, and the code that must then be new.
MUTATIONS = [
    (lambda s: s.steps, misspell("word"), "unknown-transformation"),
    (lambda s: [i for step in s.steps for i in step.inputs], misspell("text"), "unknown-stream"),
    (lambda s: steps_of(s, "source", "sink"), misspell("name"), "unknown-stream"),
    (lambda s: nodes_of(s, tree.CacheCall), misspell("text"), "unknown-stream"),
    (lambda s: nodes_of(s, tree.Parameter), misspell("text"), "unknown-parameter"),
    (columns_of, misspell("text"), "unknown-column"),
    (
        lambda s: nodes_of(s, tree.StreamName) * has_known_columns(s),
        misspell("text"),
        "unknown-column",
    ),
    (functions_of, misspell("text"), "unknown-function"),
    (functions_of, assign(children=lambda _: ()), "wrong-arity"),
    (functions_of, assign(children=lambda call: call.children * 4), "wrong-arity"),
    (
        lambda s: [n for n in nodes_of(s, tree.Call, ("derive", "filter")) if n.text == "isNull"],
        assign(text=lambda _: "max"),
        "misplaced-function",
    ),
    (
        lambda s: (
            [n for n in nodes_of(s, tree.Name, ("join", "exists")) if n.children]
            * has_known_columns(s)
        ),
        assign(children=lambda _: ()),
        "ambiguous-column",
    ),
    (
        lambda s: [step for step in s.steps if step.word != "source"],
        assign(inputs=lambda step: (tree.StreamName(step.streams[0]),) * len(step.inputs)),
        "dependency-cycle",
    ),
    (
        lambda s: steps_of(s, "join", "exists"),
        assign(inputs=lambda j: j.inputs[:1]),
        "invalid-transformation",
    ),
    (
        lambda s: steps_of(s, "split"),
        assign(outputs=lambda t: (*t.outputs, "p", "q")),
        "invalid-transformation",
    ),
    (updating_sinks, assign(arguments=without_keys), "missing-keys"),
    (
        lambda s: [n for n in nodes_of(s, tree.Type) if n.text.isalpha()],
        misspell("text"),
        "unknown-type",
    ),
]


def with_script(flow, text):
    lists = {
        key: list(ParsedFlow(flow).entries(key)) for key in ("sources", "sinks", "transformations")
    }
    return flow | {"typeProperties": lists | {"script": text}}


def mutants_of(flow, chance):
    text = print_script(ParsedFlow(flow).script)
    # Strings and names in braces may hold any sign, so a sign is taken only from the end of a line.
    at = chance.choice([m.start() for m in re.finditer(r"(?m)\)(?= ?~>)|~>|,$", text)])
    yield with_script(flow, text[:at] + text[at + 1 :]), "flow-syntax"
    twice = ParsedFlow(flow).script
    twice = replace(twice, steps=(*twice.steps, chance.choice(twice.steps)))
    yield with_script(flow, print_script(twice)), "duplicate-name"
    for candidates, change, code in MUTATIONS:
        if candidates(ParsedFlow(flow).script) and chance.random() < 0.5:
            script = copy.deepcopy(ParsedFlow(flow).script)
            change(chance.choice(candidates(script)), chance)
            yield with_script(flow, print_script(script)), code


def test_planted_faults_are_found(flows, tmp_path):
    chance = random.Random(22)
    mutants = {
        f"{name}_{number}": mutant
        for name, flow in flows.items()
        for number, mutant in enumerate(mutants_of(flow, chance))
    }
    folder = studio_folder(tmp_path, flows | {name: flow for name, (flow, _) in mutants.items()})
    counts = Counter((d.name, d.code) for d in flow_diagnostics(folder))
    missed = [
        (name, code)
        for name, (_, code) in mutants.items()
        if counts[name, code] <= counts[name.partition("_")[0], code]
    ]
    print(f"found {len(mutants) - len(missed)} of {len(mutants)}; missed {missed}")
    assert len(mutants) > 1500
    assert len(missed) <= len(mutants) / 100
