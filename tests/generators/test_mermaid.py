"""Pictures of pipelines."""

import adfgen as adf
from adfgen.generators.mermaid import STYLES
from adfgen.generators.pipeline_picture import pipeline_picture
from support.places import ROOT
from support.projects import run_cli


def test_a_pipeline_shows_its_containers_and_conditions():
    text = run_cli(
        "graph", ROOT / "examples/control_flow.py", "--pipeline", "pl_all_regions"
    ).stdout
    assert 'n1{{"Each region<br>#40;ForEach#41;"}}' in text
    assert 'n7[["Export region<br>#40;ExecutePipeline#41;"]]' in text
    assert 'n1 -.->|"each time"| n7' in text
    assert 'n1 -->|"then"| n2' in text
    assert 'n2 -.->|"failed or skipped"| n3' in text


def test_a_preview_marks_changed_and_removed_activities():
    def body(p):
        p.wait("Pause", 1)

    pipeline = adf.load(adf.Factory("adf-x", adf.pipeline(body))).resources[0]
    picture = pipeline_picture(pipeline, {"PAUSE": "change", "Gone": "remove"})
    assert str(picture).splitlines()[1:] == [
        '  n0["Pause<br>#40;Wait#41;"]',
        '  n1["Gone"]',
        f"  style n0 {STYLES['change']}",
        f"  style n1 {STYLES['remove']}",
    ]
