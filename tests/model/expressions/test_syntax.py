"""The parser and the printer."""

import random

import pytest

from adfgen.model.expressions.parser import MAX_DEPTH, ExpressionSyntaxError, parse
from adfgen.model.expressions.printer import escape, print_wire
from adfgen.model.expressions.tree import Access, Call, Interpolation, Literal
from support.hostile import hostile_text

ITEM = Call("item", ())


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("plain", Literal("plain")),
        ("@", Literal("@")),
        ("a@b", Literal("a@b")),
        ("@@home @{1}", Literal("@home @{1}")),
        ("a@@{b}", Literal("a@{b}")),
        ("@'it''s'", Literal("it's")),
        ("@-1.5e1", Literal(-15.0)),
        ("@item()\n", ITEM),
        (
            "@item()?.a['b c'][0]",
            Access(Access(Access(ITEM, Literal("a"), True), Literal("b c")), Literal(0)),
        ),
        ("@f( null , TRUE )", Call("f", (Literal(None), Literal(True)))),
        ("a/@{item()}.csv", Interpolation(("a/", ITEM, ".csv"))),
        ("@{'}'}@x", Interpolation((Literal("}"), "@x"))),
    ],
)
def test_text_gives_its_tree(text, tree):
    assert parse(text) == tree


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ('@concat("a")', 9, "single quotes"),
        ("@concat('a", 9, "closing quote"),
        ("@concat(@item())", 9, "only at the start"),
        ("@concat(1,)", 11, "expected a function"),
        ("@item().a-b", 10, "brackets"),
        ("@item() x", 9, "the end of the expression"),
        ("x @{item()", 11, '"}"'),
        ("@9223372036854775808", 2, "64 bits"),
    ],
)
def test_an_error_names_its_column(text, column, words):
    with pytest.raises(ExpressionSyntaxError, match=rf"\(column {column}\)") as caught:
        parse(text)
    assert words in caught.value.reason


@pytest.mark.parametrize("shape", ["@{calls}1{ends}", "@item(){accesses}"])
def test_nesting_has_a_limit(shape):
    def nested(depth):
        return shape.format(calls="f(" * depth, ends=")" * depth, accesses=".a" * depth)

    assert print_wire(parse(nested(MAX_DEPTH))) == nested(MAX_DEPTH)
    with pytest.raises(ExpressionSyntaxError, match="nested"):
        parse(nested(100_000))


def random_tree(rng, depth=3):
    if not depth or rng.random() < 0.3:
        return Literal(rng.choice([hostile_text(rng), rng.randint(-9, 9), 1e-7, 2.5, True, None]))
    call = Call("f", tuple(random_tree(rng, depth - 1) for _ in range(rng.randrange(3))))
    return rng.choice([call, Access(call, random_tree(rng, depth - 1), rng.random() < 0.5)])


def test_a_printed_tree_parses_to_itself():
    rng = random.Random(3)
    for _ in range(2000):
        tree = random_tree(rng)
        assert parse(print_wire(tree)) == tree


def test_escaped_text_stays_text():
    rng = random.Random(4)
    for _ in range(2000):
        text = hostile_text(rng)
        assert parse(escape(text)) == Literal(text)


def test_any_text_parses_stably_or_is_refused_at_a_place_within_it():
    rng = random.Random(5)
    pieces = [*"@@{}()[].,?'\" -+1e\n", "f(", "@{", "null", "item()", "é", "1.5"]
    for _ in range(20_000):
        text = "@" + "".join(rng.choices(pieces, k=rng.randrange(8)))
        try:
            printed = print_wire(parse(text))
        except ExpressionSyntaxError as error:
            position = error.position
        else:
            position = 0
            assert print_wire(parse(printed)) == printed, text
        assert 0 <= position <= len(text)


def test_plain_reads_are_those_that_the_parser_finds():
    from adfgen.model.expressions import reads

    rng = random.Random(5)
    code = ["item()", "pipeline()", "activity('a b')", "variables('v')", "activity('it''s')"]
    tails = ["", ".a", ".a.b_1", ".é", "?.a", "[0]", ".a-b", " ", ".1"]
    around = ["", "x", "@", "}", "@@", "'"]
    plain = 0
    for _ in range(3000):
        parts = [rng.choice(code) + rng.choice(tails) for _ in range(rng.randint(1, 2))]
        inner = "".join(f"{rng.choice(around)}@{{{part}}}" for part in parts)
        text = rng.choice([f"@{parts[0]}", inner + rng.choice(around)])
        if found := reads.plain_reads(text):
            plain, parsed = plain + 1, []
            reads._collect(parse(text), parsed)
            assert found == tuple(parsed), text
    assert plain > 300
