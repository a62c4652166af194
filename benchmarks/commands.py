"""Every command and target, on a small input and on one ten times as large.

Usage: python benchmarks/commands.py
"""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from inputs import write_input
from measure import ADFGEN, SHARED, Command, Cost, median_costs

LARGEST = SHARED / "corpus/cosmo-asset/source"
SIZES = {"scale": 2400, "dense": 120, "chain": 2000, "tables": 12_000}


def commands_on(source: Path) -> dict[str, Command]:
    # The corpus has faults of its own, which must not cut a build short.
    flags = ["--no-check"] if source == LARGEST else []
    builds = {
        f"build {target}": [ADFGEN, "build", source, "--target", target, *flags]
        for target in ("json", "arm", "terraform")
    }
    check = "import sys, adfgen; adfgen.check(sys.argv[1])"
    return builds | {
        "adf.check()": [sys.executable, "-c", check, source],
        "diff": [ADFGEN, "diff", source, source],
        "graph": [ADFGEN, "graph", source],
        "import": [ADFGEN, "import", source, "--out", "project"],
    }


def costs(commands: dict[str, Command], size: int = 0) -> dict[str, Cost]:
    measured = median_costs(list(commands.values()), runs=1, variables={"SIZE": str(size)})
    return dict(zip(commands, measured, strict=True))


def scaling(folder: Path) -> Iterator[str]:
    for name, size in SIZES.items():
        source = SHARED / "examples/scale.py" if name == "scale" else write_input(name, folder)
        commands = commands_on(source)
        if name in ("dense", "chain"):
            commands["run"] = [ADFGEN, "run", "pl_main", source]
        small, large = costs(commands, size // 10), costs(commands, size)
        for command, cost in large.items():
            growth = max(a / b for a, b in zip(cost, small[command], strict=True))
            yield f"| {name}, {size:,} | {command} | {cost} | {growth:.1f} |"


def on_the_largest_factory(folder: Path) -> Iterator[str]:
    edited = Path(shutil.copytree(LARGEST, folder / "edited"))
    file = min((edited / "pipeline").glob("*.json"))
    document = json.loads(file.read_text(encoding="utf-8-sig"))
    document["properties"]["concurrency"] = 7
    file.write_text(json.dumps(document))
    both = "import sys, adfgen; [adfgen.check(side) for side in sys.argv[1:]]"
    commands = commands_on(LARGEST) | {
        "diff": [ADFGEN, "diff", LARGEST, edited],
        "adf.check() of both sides": [sys.executable, "-c", both, LARGEST, edited],
    }
    for command, cost in costs(commands).items():
        yield f"| cosmo-asset | {command} | {cost} | |"


if __name__ == "__main__":
    print("| Input | Command | Cost | Growth |\n|---|---|---|---|")
    with TemporaryDirectory() as temporary:
        for rows in (on_the_largest_factory, scaling):
            for row in rows(Path(temporary)):
                print(row, flush=True)
    (cost,) = costs({"init": [ADFGEN, "init", "project", "--ci", "github"]}).values()
    print(f"| | init | {cost} | |")
