"""The source and sink that a copy takes from its datasets alone."""

import adfgen as adf
from adfgen.dsl.pipelines.copy_settings import fitting, without_options
from adfgen.model.catalogue import shape
from adfgen.model.nodes import FixedNode


def test_only_a_side_that_lacks_nothing_is_passed_over_by_the_view():
    fixed, lacking = set(), set()
    for tag in shape("Dataset").variants:
        if side := fitting("source", {"type": tag}):
            fields = shape("CopySource").variants[side["type"]].fields.values()
            if any((field.required or field.needed) and field.name not in side for field in fields):
                lacking.add(tag)
            dataset = adf.RawResource("dataset", "ds", {"type": tag})
            if type(without_options("source", dataset)) is FixedNode:
                fixed.add(tag)
    assert {"AzureSqlTable", "Parquet"} <= fixed
    assert lacking
    assert not fixed & lacking


def test_a_source_that_needs_a_query_is_reported_for_each_step():
    service = adf.existing.linked_service("ls_kusto")
    kusto = adf.types.AzureDataExplorerTableDataset(linked_service_name=service, table="Logs")
    logs = adf.dataset(kusto, name="ds_logs")

    @adf.pipeline
    def pl_read(p: adf.Pipeline) -> None:
        p.lookup("First", logs)
        p.lookup("Second", logs)

    found = adf.check(adf.Factory("adf-demo", pl_read))
    assert [each.code for each in found] == ["missing-property"] * 2
