"""Reading one JSON file, as people save it or damage it."""

import json
import random

import pytest

import adfgen as adf
from adfgen import AdfgenError
from adfgen.model import text_files
from adfgen.readers import json_positions
from adfgen.readers.json_files import MAX_NESTING, read_json_object
from support.projects import write_files

CLEAN = '{\n\t"name": "café",\n\t"list": [\n\t\t1,\n\t\t{"deep": true}\n\t]\n}'


def read(tmp_path, content):
    file = tmp_path / "file.json"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_json_object(file)


def refusal(tmp_path, content):
    with pytest.raises(AdfgenError) as caught:
        read(tmp_path, content)
    (diagnostic,) = caught.value.diagnostics
    assert diagnostic.location.file.endswith("file.json")
    return diagnostic


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_saved_forms_read_the_same(tmp_path, encoding, newline):
    value, origin = read(tmp_path, CLEAN.replace("\n", newline).encode(encoding))
    assert value == {"name": "café", "list": [1, {"deep": True}]}
    assert origin.locate(("list", 1, "deep")).line == 5


def test_a_missing_place_gives_the_nearest_line(tmp_path):
    _, origin = read(tmp_path, CLEAN)
    assert origin.locate(("list", 7)).line == 3
    assert origin.locate(("name", "further")).line == 2


@pytest.mark.parametrize(
    ("content", "code", "line", "words"),
    [
        ("", "invalid-json", 1, "empty"),
        ('{\n"a": 1,\n"b": }', "invalid-json", 3, "column 6"),
        ('{"a": [1,]}', "invalid-json", 1, "comma"),
        ('{\n"a": 1,\n\n}', "invalid-json", 2, "comma"),
        ('{\n// why\n"a": 1}', "invalid-json", 2, "comments"),
        ('{\n<<<<<<< HEAD\n"a": 1\n=======\n"a": 2\n>>>>>>> b\n}', "merge-conflict", 2, "conflict"),
        ('{"a": [{\n"b": 1,\n"b": 2}]}', "duplicate-key", 3, '"b"'),
        ('{"b": 1,\n"b" : "\\u003a"}', "duplicate-key", 2, '"b"'),
        ("\n[1]", "invalid-json", 2, "object"),
        ("null", "invalid-json", 1, "object"),
        ('{\n"a": NaN}', "invalid-json", 2, "finite"),
        ('{"NaN": "1e999",\n"a": 1e999}', "invalid-json", 2, "finite"),
        ('{\n"a": ' + "9" * 5000 + "}", "invalid-json", 2, "long"),
        ('{"ok": "\\ud83d\\ude00",\n"a": "\\ud83d"}', "invalid-json", 2, "surrogate"),
        ('{\n"a": "caf\xe9"}'.encode("cp1252"), "unreadable-file", 2, "UTF-8"),
    ],
    ids=range(15),
)
def test_a_broken_file_names_the_line_and_the_cause(tmp_path, content, code, line, words):
    diagnostic = refusal(tmp_path, content)
    assert (diagnostic.code, diagnostic.location.line) == (code, line)
    assert words in diagnostic.message


@pytest.mark.parametrize("number", [2**64 - 1, 2**64, -(2**63) - 1, 10**40, "-0", "0.1", "1E2"])
def test_a_number_is_read_exactly(tmp_path, number):
    text = f'{{"a": {number}}}'
    assert repr(read(tmp_path, text)[0]) == repr(json.loads(text))


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


def test_nesting_has_a_limit(tmp_path):
    assert read(tmp_path, nested(MAX_NESTING))[0] == json.loads(nested(MAX_NESTING))
    assert refusal(tmp_path, nested(MAX_NESTING + 1)).code == "input-too-large"
    assert refusal(tmp_path, nested(200_000)).code == "input-too-large"


def test_size_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_FILE_BYTES", 10)
    assert refusal(tmp_path, CLEAN).code == "input-too-large"


def test_a_folder_is_unreadable(tmp_path):
    with pytest.raises(AdfgenError, match="unreadable-file"):
        read_json_object(tmp_path)


def test_damaged_text_is_read_as_json_reads_it_or_refused(tmp_path):
    rng = random.Random(1)
    outcomes = set()
    for _ in range(1500):
        at = rng.randrange(len(CLEAN))
        text = (
            CLEAN[:at]
            + rng.choice(['"', "\\", "{", "]", ",", ":", "1", "", "\0"])
            + CLEAN[at + 1 :]
        )
        try:
            value, origin = read(tmp_path, text)
        except AdfgenError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert value == json.loads(text)
            assert all(origin.locate((key, 1)).line <= 7 for key in value)
    assert outcomes == {"read", "refused"}


def test_no_line_is_looked_for_until_it_is_read(tmp_path, monkeypatch):
    wait = {"name": "Pause", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 1}}
    properties = {"activities": [wait], "parameters": {name: {"type": "int"} for name in "abc"}}
    write_files(tmp_path, {"pipeline/pl.json": {"name": "pl", "properties": properties}})
    asked = []
    monkeypatch.setattr(json_positions, "line_of", lambda _, path: asked.append(path) or 7)
    found = [d for d in adf.check(tmp_path) if d.code == "unused-parameter"]
    assert (len(found), asked) == (3, [])
    assert (found[1].location.line, asked) == (7, [("properties", "parameters", "b")])


def test_a_template_may_have_comments_as_in_arm_and_keeps_its_lines(tmp_path):
    text = """{ // by hand
      "$schema": "https://example.com/deploymentParameters.json#", /* "a": 1,
      */ "b": "/* kept */"
    }"""
    document, origin = read_json_object(write_files(tmp_path, {"a.json": text}) / "a.json")
    assert document == {
        "$schema": "https://example.com/deploymentParameters.json#",
        "b": "/* kept */",
    }
    assert origin.locate(("b",)).line == 3


def test_a_file_too_deep_for_any_parser_is_refused_also_behind_a_repeated_key(tmp_path):
    assert refusal(tmp_path, nested(300)).code == "input-too-large"
    assert refusal(tmp_path, f'{{"a": {nested(1020)}, "a": 1}}').is_error
