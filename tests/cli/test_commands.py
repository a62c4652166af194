"""The program as a whole: its help and its exit statuses."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from pkgutil import iter_modules

import pytest

from adfgen.cli import commands
from adfgen.generators.targets import TARGETS
from support.places import ROOT
from support.projects import read_files, run_cli, write_files

COMMANDS = [module.name.rstrip("_") for module in iter_modules(commands.__path__)]
HELLO = (ROOT / "examples/hello.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_with_real_options(command):
    text = re.sub(r"\x1b\[[0-9;]*m", "", run_cli(command, "--help", env={"COLUMNS": "200"}).stdout)
    before, example, after = re.split(rf"Example: adfgen {command} (.*)", text)
    options = [word for word in shlex.split(example) if word.startswith("--")]
    assert options
    assert [option for option in options if option not in before + after] == []


@pytest.mark.parametrize(("names", "page"), [(COMMANDS, "command-line"), (TARGETS, "targets")])
def test_the_manual_has_a_row_for_each_command_and_target(names, page):
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\|[^|]*", text, re.MULTILINE))
    assert set(names) <= set(re.findall(r"`(\w+)", first_cells))


@pytest.mark.parametrize(
    ("typed", "offered"), [("bu", "build"), ("build --target te", "terraform")]
)
def test_the_shell_completes_commands_and_choices(typed, offered):
    words = {"COMP_WORDS": f"adfgen {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | words | {"_ADFGEN_COMPLETE": "complete_bash"}
    program = Path(sys.executable).with_name("adfgen")
    assert subprocess.check_output([program], env=environment, text=True).split() == [offered]


def test_a_failed_build_exits_with_1_and_keeps_the_last_output(tmp_path):
    source, out = write_files(tmp_path / "source", {"factory.py": HELLO}), tmp_path / "out"
    assert run_cli("build", source, "--out", out).exit_code == 0
    good = read_files(out)
    write_files(source, {"factory.py": HELLO.replace("Copy orders", "Copy/orders")})
    result = run_cli("build", source, "--out", out)
    assert (result.exit_code, read_files(out)) == (1, good)
    assert "error[invalid-name]" in result.stderr


@pytest.mark.parametrize("arguments", [["biuld"], ["build", "--target", "bicep"], ["diff", "a"]])
def test_wrong_usage_exits_with_2(arguments):
    assert run_cli(*arguments).exit_code == 2


def test_a_usual_build_does_not_import_pydantic(tmp_path):
    program = "import sys; from adfgen.cli.app import app; app(standalone_mode=False); "
    program += "print('pydantic' in sys.modules)"
    arguments = ["build", ROOT / "examples/hello.py", "--target", "json", "--out", tmp_path]
    output = subprocess.check_output([sys.executable, "-c", program, *arguments], text=True)
    assert output.split()[-1] == "False"


@pytest.mark.parametrize(
    ("command", "option"), [("check", "--format"), ("check", "--now"), ("build", "--target")]
)
def test_a_wrong_value_is_a_usage_error_that_names_its_option(command, option):
    result = run_cli(command, option, "nonsense")
    assert result.exit_code == 2
    assert option in result.stderr
