"""Faults in activities and their order, as Studio saves them, beside the nearest right JSON."""

import pytest

from support.studio_json import (
    checked,
    files,
    ref,
    step,
    store_settings,
)


def on_folder(kind, **settings):
    return {"dataset/in": files(), **step(kind, dataset=ref("in", "Dataset"), **settings)}


OLD = "2027-01-01T00:00:00Z"


CASES = [
    ("missing-property", on_folder("GetMetadata"), on_folder("GetMetadata", fieldList=["exists"])),
    (
        "missing-property",
        on_folder("Delete", **store_settings(modifiedDatetimeEnd=OLD)),
        on_folder("Delete", **store_settings(modifiedDatetimeEnd=OLD, wildcardFileName="*")),
    ),
    (
        "unsupported-option",
        on_folder("Delete", **store_settings(wildcardFolderPath="20*")),
        on_folder("Delete", **store_settings(wildcardFileName="20*")),
    ),
]


@pytest.mark.parametrize(("code", "wrong", "right"), CASES)
def test_wrong_and_right(code, wrong, right, tmp_path):
    assert [d.code for d in checked(tmp_path / "wrong", wrong)] == [code]
    assert checked(tmp_path / "right", right) == []


@pytest.mark.parametrize("members", [1, 200])
def test_a_loop_that_cannot_end_is_found_however_deep_its_condition_reads(members, tmp_path):
    condition = {"type": "Expression", "value": "@pipeline().parameters.job" + ".done" * members}
    pause = {"name": "Pause", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 1}}
    loop = step("Until", expression=condition, activities=[pause])
    assert "constant-condition" in [d.code for d in checked(tmp_path, loop)]
