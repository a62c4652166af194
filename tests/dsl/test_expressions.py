"""Python's operators and f-strings mean in a run what they mean in Python."""

import json
import operator
import random
from urllib.parse import quote

import pytest

import adfgen as adf
from adfgen import fn
from support.factories import activities_of, simulate
from support.hostile import hostile_text

OPERATORS = "add sub mul eq ne lt le gt ge".split()


def returned(make, **arguments):
    def body(p, text: str = "", left: int = 0, right: int = 0):
        p.return_("Return", make(text, left, right))

    return simulate(body, arguments=arguments).returned


@pytest.mark.parametrize("seed", range(10))
def test_operators_agree_with_python(seed):
    def results(_, left, right):
        pairs = {"": (left, right), "_literal": (left, 3), "_reflected": (3, right)}
        return {
            f"{o}{n}": getattr(operator, o)(*pair) for o in OPERATORS for n, pair in pairs.items()
        }

    rng = random.Random(seed)
    left, right = rng.randint(-4, 4), rng.randint(-4, 4)
    assert returned(results, left=left, right=right) == results("", left, right)


@pytest.mark.parametrize("seed", range(40))
def test_text_around_a_value_stays_text(seed):
    rng = random.Random(seed)
    before, value, after = (hostile_text(rng) for _ in range(3))

    def results(text, *_):
        return {"joined": fn.concat(adf.literal(before), text, adf.literal(after))}

    assert returned(results, text=value) == {"joined": before + value + after}


def test_a_body_stays_json_whatever_the_value_holds():
    def body(p, text: str):
        p.web("Send", "https://example.com", body={"text": f"<{text}>", "list": [text, 1]})

    sent = simulate(body, arguments={"text": '"}, \\'})["Send"].input["body"]
    assert (json.loads(sent) if isinstance(sent, str) else sent) == {
        "text": '<"}, \\>',
        "list": ['"}, \\', 1],
    }


@pytest.mark.parametrize(
    ("code", "message_of"),
    [
        ("not-known-at-build", lambda text: "yes" if text == "a" else "no"),
        ("not-known-at-build", lambda text: [*text]),
        ("format-spec", lambda text: f"{text:>10}"),
        ("damaged-placeholder", lambda text: f"a{text}".upper()),
        ("damaged-placeholder", lambda text: f"{text}"[:-1]),
        ("damaged-placeholder", lambda text: f"lake{text}"[:5]),
        ("damaged-placeholder", lambda text: f"{text}lake"[-5:]),
        ("damaged-placeholder", lambda text: f"WHERE name = {text!r}"),
        ("damaged-placeholder", lambda text: f"{[text]}"),
        ("damaged-placeholder", lambda text: quote(f"{text}")),
        ("unsupported-value", lambda _: "\ud83d"),
        ("ambiguous-text", lambda _: "@pipeline().RunId"),
    ],
)
def test_what_python_would_silently_get_wrong_is_refused_at_the_users_line(code, message_of):
    def body(p, text: str):
        p.fail("Stop", message_of(text))

    with pytest.raises(adf.AdfgenError) as raised:
        activities_of(body)
    (found,) = raised.value.diagnostics
    assert (found.code, found.location.file.endswith("test_expressions.py")) == (code, True)


def test_a_nested_object_is_one_flat_expression():
    def results(text, *_):
        return {"nested": fn.string({"a": {"b": [[text], {"c": text}], "d": []}})}

    assert json.loads(returned(results, text="]\t[")["nested"]) == {
        "a": {"b": [["]\t["], {"c": "]\t["}], "d": []}
    }
    assert results(adf.system.run_id)["nested"].source.count("json(") == 1


def test_a_value_survives_json_dumps():
    assert returned(lambda text, *_: {"a": json.dumps([f"{text}"])}, text="x") == {"a": '["x"]'}


def test_a_data_flow_gets_text_as_text():
    script = "parameters{\n\tregion as string\n}\nsource() ~> rows\nrows sink() ~> result"
    flow = adf.DataFlowScript("df", script, sources={"rows": None}, sinks={"result": None})

    def body(p, region: str):
        p.data_flow("Given", flow(region=region))
        p.data_flow("Fixed", flow(region="it's \\"))

    run = simulate(body, arguments={"region": "it's \\"})
    passed = [run[name].input["dataflow"]["parameters"]["region"] for name in ("Given", "Fixed")]
    assert passed == [r"'it\'s \\'"] * 2
