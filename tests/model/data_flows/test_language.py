"""The parser, the printer and the normal form."""

import random
import re

import pytest

from adfgen.model.data_flows import tree
from adfgen.model.data_flows.lexer import line_of, tokens_of
from adfgen.model.data_flows.normal import normal_node, normal_script
from adfgen.model.data_flows.parser import (
    MAX_DEPTH,
    ScriptSyntaxError,
    TooDeepError,
    parse_argument,
    parse_library,
    parse_script,
)
from adfgen.model.data_flows.printer import print_node, print_script
from adfgen.model.data_flows.transformations import TRANSFORMATIONS
from adfgen.model.data_flows.tree import Call, Group, Name, Number, Operation, StreamName, Text
from support.flows import EVERY_TRANSFORMATION

A, B, C = Name("a"), Name("b"), Name("c")


def test_every_transformation_prints_back_byte_for_byte():
    script = parse_script(EVERY_TRANSFORMATION)
    assert {step.word for step in script.steps} == set(TRANSFORMATIONS)
    assert len(TRANSFORMATIONS) == 27
    assert print_script(script) == EVERY_TRANSFORMATION


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + b * c", Operation("+", (A, Operation("*", (B, C))))),
        ("a - b - c", Operation("-", (A, B, C))),
        ("a - b + c", Operation("+", (Operation("-", (A, B)), C))),
        ("a == b && c", Operation("&&", (Operation("==", (A, B)), C))),
        ("(a)", Group("", (A,))),
        ("!a.b", tree.Prefix("!", (tree.Member("b", (A,)),))),
        ('{Owner\'s "id", /* x */}', Name('Owner\'s "id", /* x */')),
        ("{true}", Name("true")),
        ("größe", Name("größe")),
        ("s@big@{a.b}", Name("a.b", (StreamName("s@big"),))),
        (r"'it\'s \\ {a} /* ~> \n'", Text("it's \\ {a} /* ~> \n")),
        (r'"a \{b} \"c\""', Text('a {b} "c"')),
        ('"x{f("}")}"', tree.Template("", (Text("x"), Group("", (Call("f", (Text("}"),)),))))),
        (r"'\d+'", tree.Verbatim(r"'\d+'")),
        ('"[0-9]{2,3}"', tree.Verbatim('"[0-9]{2,3}"')),
        ("f (1.5f, .5, 0xff, 1e3)", Call("f", tuple(map(Number, ("1.5f", ".5", "0xff", "1e3"))))),
        ("a /* b */ + // c\n b", Operation("+", (A, B))),
        ("key:($x)", tree.Option("key", (Group("", (tree.Parameter("x"),)),))),
    ],
)
def test_trees(text, expected):
    assert parse_argument(text) == expected
    assert parse_argument(print_node(expected)) == expected


def test_a_library():
    text = "twice(integer) as integer = /* doubles */ i1 * 2,\n"
    text += "firstOf(string[], long) as string = i1[1]"
    library = parse_library(text)
    assert [(f.name, len(f.takes)) for f in library.functions] == [("twice", 1), ("firstOf", 2)]
    assert print_script(library) == text.replace("/* doubles */ ", "")


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        ("source() ~> a\n/* x\n*/ a filter(b > ) ~> c", 'expected a value, and found ")"', 3),
        ("source() ~> a\na filter(b == 'x) ~> c\n", "this ' is never closed", 2),
        ("source(\n) > a", 'expected "~>", and found ">"', 2),
        ("source(a: 1\n'hunter2') ~> a", 'expected "," or ")", and found a text', 2),
        ("source(a: true,) ~> a", 'expected a value, and found ")"', 1),
        ("source() ~> a\na sink() ~>", "expected the name of the step, and found the end", 2),
    ],
)
def test_a_syntax_error_says_what_and_where(text, message, line):
    with pytest.raises(ScriptSyntaxError, match=re.escape(message)) as raised:
        parse_script(text)
    assert line_of(text, raised.value.at) == line


@pytest.mark.parametrize(
    "nested",
    [
        lambda n: "(" * n + "a" + ")" * n,
        lambda n: "f(" * n + "a" + ")" * n,
        lambda n: "!" * n + "a",
        lambda n: "a" + ".b" * n,
        lambda n: "a" + "[a" * n + "]" * n,
        lambda n: "a" + " + 1 - 1" * (n // 2),
        lambda n: "a = " * n + "a",
        lambda n: "a as " + "(a as " * n + "long" + ")" * n,
        lambda n: '"{' + "(" * n + "a" + ")" * n + '}"',
    ],
)
def test_nesting_has_a_limit_and_all_within_it_works(nested):
    script = parse_script(f"a filter({nested(MAX_DEPTH - 6)}) ~> b")
    assert parse_script(print_script(script)) == script
    assert normal_script(script).steps[0].name == "b"
    with pytest.raises(TooDeepError):
        parse_script(f"a filter({nested(5000)}) ~> b")


def test_a_long_run_of_one_operator_is_not_nesting():
    assert len(parse_argument(" + ".join("a" * 5000)).children) == 5000


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("(a == 1) && ((b))", "a == 1 && b", True),
        ("(a + b) + c", "a + b + c", True),
        ("a + (b * c)", "a + b * c", True),
        ('ISNULL("x")', "isNull('x')", True),
        ("a - (b - c)", "a - b - c", False),
        ("(a + b) * c", "a + b * c", False),
        ("a || (b && c)", "a || b && c", False),
        ("!(a == b)", "!a == b", False),
        ("key: ('x')", "key: 'x'", False),
        ("1", "1L", False),
        ("a", "A", False),
    ],
)
def test_normal_form(one, other, is_same):
    assert (normal_node(parse_argument(one)) == normal_node(parse_argument(other))) is is_same


def test_fuzzed_scripts_are_refused_or_print_back():
    chance, parsed = random.Random(22), 0
    steps = re.findall(r"(?s).*?~> [^\n]*", EVERY_TRANSFORMATION)
    pool = [*tokens_of(EVERY_TRANSFORMATION)[0], *"'\"`{}\\#$@?:.\n\0é²", "/*", "*/", "1.", "as"]
    for _ in range(4000):
        tokens = tokens_of(chance.choice(steps))[0]
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(len(tokens))
            tokens[at : at + chance.randint(0, 1)] = chance.choices(pool, k=chance.randint(0, 2))
        text = chance.choice([" ", " ", ""]).join(tokens)
        try:
            script = parse_script(text)
        except ScriptSyntaxError:
            continue
        parsed += 1
        assert parse_script(print_script(script)) == script, text
        normal = normal_script(script)
        assert normal_script(parse_script(print_script(normal))) == normal, text
    assert parsed > 300
