"""What a step offers to read is what the description of its activity says that it gives."""

import inspect

import pytest

import adfgen as adf
from adfgen.model.activity_types import ACTIVITY_TYPES
from adfgen.model.expressions.parser import parse
from adfgen.model.expressions.tree import Access


def step_classes():
    for description in ACTIVITY_TYPES.values():
        if description.helper:
            returned = inspect.signature(
                getattr(adf.Pipeline, description.helper)
            ).return_annotation
            for name in str(getattr(returned, "__name__", returned)).split(" | "):
                if name.endswith("Step") and name != "Step":
                    yield pytest.param(getattr(adf, name), description.output, id=name)


def type_at(tree, output):
    """The described type at `activity(...).output...`."""
    assert isinstance(tree, Access)
    if tree.name == "output":
        return output
    owner = type_at(tree.target, output)
    if tree.name is None:
        return owner.item
    return owner.member(tree.name)


@pytest.mark.parametrize(("kind", "output"), list(step_classes()))
def test_each_output_of_a_step_is_described(kind, output):
    reads = [getattr(kind("A"), name) for name in vars(kind) if not name.startswith("_")]
    assert reads
    for read in reads:
        assert type_at(parse(f"@{read.source}"), output).name == read.type, read
