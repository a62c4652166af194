"""Twelve mistakes, each made in the reference factory, fail the build at the user's own line."""

import pytest

from support.places import SHARED, needs_shared
from support.projects import run_cli

COPY = 'p.copy("CopyTable", source, to=ds_parquet(layer, file))'
LOWER = "fn.to_lower(layer)"
LOOKUP = 'p.lookup("GetTables", ds_sql("etl", "control")'
SAVE = '    p.set_variable("SaveResult"'
MISTAKES = {
    "unknown-parameter": (COPY, COPY.replace("layer", 'adf.expr("@pipeline().parameters.layr")')),
    "missing-argument": (COPY, COPY.replace("layer, file", "layer")),
    "not-upstream": ("transform.run_output))", "transform.run_output), after=tables)"),
    "illegal-nesting": (COPY, f'with p.for_each("Inner", row["parts"]): {COPY}'),
    "dependency-cycle": (LOOKUP, f'{LOOKUP}, after="Transform"'),
    "duplicate-name": ('"CopyTable"', '"gettables"'),
    "unknown-function": (COPY, COPY.replace("layer", "adf.expr(\"@toLowr('A')\")")),
    "wrong-arity": (COPY, COPY.replace("layer", "adf.expr(\"@toLower('A', 'B')\")")),
    "unknown-property": (COPY, COPY[:-1] + ', raw={"typeProperties": {"paralelCopies": 2}})'),
    "limit-exceeded": (SAVE, f'    for n in range(117): p.wait(f"Wait {{n}}", 1)\n{SAVE}'),
    "plaintext-secret": ("password=password", 'password="hunter2-Xy"'),
    "out-of-scope": (LOOKUP, LOOKUP.replace('"control"', 'adf.expr("@item().name")')),
}


@needs_shared
@pytest.mark.parametrize("code", MISTAKES)
def test_mistake_fails_the_build_at_its_line(code, tmp_path):
    right, wrong = MISTAKES[code]
    source = (SHARED / "examples/reference.py").read_text()
    line = source[: source.index(right)].count("\n") + 1
    (tmp_path / "factory.py").write_text(source.replace(right, wrong))
    result = run_cli("build", tmp_path, "--out", tmp_path / "build")
    report = result.stderr.partition(f"error[{code}]")[2].splitlines()
    assert report, result.stderr
    assert report[1].endswith(f"factory.py:{line}")
    assert result.exit_code == 1
    assert "hunter2" not in result.stderr
    assert not (tmp_path / "build").exists()
