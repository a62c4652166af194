"""Output bytes depend on the source alone."""

import os
import subprocess
import sys

import pytest

from support.places import ROOT
from support.projects import read_files

SCRIPT = """
import sys, pathlib, adfgen
examples, out = map(pathlib.Path, sys.argv[1:])
for source in (*examples.glob("*.py"), *examples.glob("*/factory.py")):
    folder = out / f"{source.parent.name}-{source.stem}"
    adfgen.build(source, out=folder)
    adfgen.to_python(folder / "arm", folder / "python")
    (folder / "graph").write_bytes(adfgen.graph(source).encode())
"""
SURROUNDINGS = [
    {"PYTHONHASHSEED": "1", "TZ": "UTC", "LC_ALL": "C.UTF-8"},
    {"PYTHONHASHSEED": "2", "TZ": "Pacific/Kiritimati", "LC_ALL": "POSIX", "PYTHONUTF8": "0"},
]


@pytest.mark.slow
def test_hash_seed_zone_locale_and_folder_change_nothing(tmp_path):
    outputs = []
    for folder, variables in zip((ROOT / "examples", tmp_path), SURROUNDINGS, strict=True):
        out = tmp_path / f"out é {len(outputs)}"
        command = [sys.executable, "-c", SCRIPT, ROOT / "examples", out]
        subprocess.run(command, cwd=folder, env=os.environ | variables, check=True)
        outputs.append(read_files(out))
    assert outputs[0] == outputs[1] != {}
