from support.places import ROOT
from support.projects import run_cli


def test_lineage_follows_the_data():
    lines = run_cli("graph", ROOT / "examples/hello.py").stdout.splitlines()
    ids = {line.split('"')[1]: line.split('"')[0].strip(" ([{") for line in lines if '"' in line}
    for start, end in [
        ("tr_nightly", "pl_orders"),
        ("ds_orders", "pl_orders"),
        ("pl_orders", "ds_orders_file"),
    ]:
        assert f"  {ids[start]} --> {ids[end]}" in lines


def test_a_pipeline_shows_its_containers_and_conditions():
    text = run_cli(
        "graph", ROOT / "examples/control_flow.py", "--pipeline", "pl_all_regions"
    ).stdout
    assert 'subgraph a1["ForEach#58; Each region"]' in text
    assert "-. failed or skipped .->" in text
    assert text.count("subgraph") == text.split().count("end")
