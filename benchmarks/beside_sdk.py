"""`adfgen build` with every check, beside the Azure SDK writing the same factory with none.

Usage: python benchmarks/beside_sdk.py [reference|PIPELINES ...]
"""

import sys

from measure import ADFGEN, SHARED, median_costs


def compare(size: str) -> str:
    is_reference = size == "reference"
    name = "reference" if is_reference else "scale"
    ours = [ADFGEN, "build", SHARED / f"examples/{name}.py", "--target", "json"]
    ours += ["--env", "dev"] if is_reference else []
    theirs = [sys.executable, SHARED / f"bench/sdk_{name}.py", "dev" if is_reference else size, "."]
    adfgen, sdk = median_costs([ours, theirs], runs=7, variables={"SIZE": size})
    factory = "the reference" if is_reference else f"{int(size):,} pipelines"
    return f"| {factory} | {adfgen} | {sdk} | {sdk.seconds / adfgen.seconds:.1f} |"


if __name__ == "__main__":
    print("| Factory | adfgen | Azure SDK | Times faster |\n|---|---|---|---|")
    for size in sys.argv[1:] or ["reference", "240", "2400"]:
        print(compare(size), flush=True)
