"""Microsoft's engines and Terraform, as `../shared/tools/setup.sh` installs them.

`ADFGEN_TOOLS` names their folder. Each takes seconds to start, so give it many cases at once.
"""

import json
import os
import subprocess
from pathlib import Path

from support.places import SHARED, skip_unless

TOOLS = Path(os.environ.get("ADFGEN_TOOLS", "unset"))

needs_real_tools = skip_unless(
    SHARED.is_dir() and (TOOLS / "bin").is_dir(), "ADFGEN_TOOLS, made by ../shared/tools/setup.sh"
)


def evaluate_templates(pairs):
    """For each (template, values file): {"resources": [...]} or {"error": "..."}."""
    arguments = [f"{template},{values}" for template, values in pairs]
    return _json_lines(_run([TOOLS / "bin/arm-eval", *arguments], attempts=3))


def evaluate_expressions(cases):
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    return _json_lines(_run([TOOLS / "bin/expression-eval"], attempts=3, input=lines))


def in_sandbox(script, *, cwd, state):
    """Run a bash script that has `terraform` and `tofu`, and a fake Azure on loopback."""
    command = [SHARED / "tools/sandbox.sh", TOOLS, state, "bash", "-euo", "pipefail", "-c", script]
    return _run(command, cwd=cwd)


def _run(command, attempts=1, **options):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    # On ARM machines the engines run in an emulator, which crashes now and then.
    if attempts > 1 and "qemu: uncaught target signal" in result.stderr:
        return _run(command, attempts - 1, **options)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout


def _json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]
