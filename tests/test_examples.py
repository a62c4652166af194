"""Every example builds without a warning, and its output is what it was.

After a change that is meant, run `pytest tests/test_examples.py --snapshot-update`.
`test_same_payload.py` shows that the output is right.
"""

import pytest

import adfgen as adf
from adfgen.generators.targets import DEFAULT_TARGETS
from support.places import ROOT, example_sources

EXAMPLES = example_sources()


def as_tree(files):
    tree = {}
    for path, content in files.items():
        *folders, name = path.split("/")
        folder = tree
        for part in folders:
            folder = folder.setdefault(part, {})
        folder[name] = content
    return tree


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_builds_strictly_to_its_snapshot(name, snapshot, tmp_path):
    tree = as_tree(adf.build(EXAMPLES[name], out=tmp_path, strict=True).files)
    assert tree.keys() >= set(DEFAULT_TARGETS)
    snapshot.snapshot_dir = ROOT / "tests/snapshots"
    snapshot.assert_match_dir(tree, name)


def test_every_snapshot_has_its_example():
    snapshots = {folder.name for folder in (ROOT / "tests/snapshots").iterdir()}
    assert snapshots == {*EXAMPLES, "reference"}
