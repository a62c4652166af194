"""Faults in datasets and triggers, as Studio saves them, beside the nearest right JSON."""

import pytest

from support.studio_json import (
    TABLE,
    checked,
    copy,
    files,
    ref,
    service,
    step,
)


def schedule(frequency, every=1, **parts):
    recurrence = {"frequency": frequency, "interval": every, "startTime": "2027-01-01T00:00:00Z"}
    trigger = service("ScheduleTrigger", recurrence={**recurrence, "schedule": parts})
    runs = [{"pipelineReference": ref("p", "Pipeline"), "parameters": {"list": []}}]
    started = {**trigger, "runtimeState": "Started", "pipelines": runs}
    return {"trigger/t": started, **step("Wait", waitTimeInSeconds=1)}


def on_monday(occurrence):
    return schedule("Month", monthlyOccurrences=[{"day": "Monday", "occurrence": occurrence}])


CASES = [
    (
        "missing-property",
        copy(files("Excel"), TABLE),
        copy(files("Excel", sheetIndex=0), TABLE),
    ),
    ("invalid-trigger", schedule("Minute", minutes=[5]), schedule("Day", minutes=[5])),
    (
        "invalid-trigger",
        schedule("Month", monthDays=[4], weekDays=[]),
        schedule("Month", monthDays=[4]),
    ),
    ("out-of-range", schedule("Day", every=0), schedule("Day", every=1)),
    ("out-of-range", schedule("Day", every=1001), schedule("Day", every=1000)),
    ("out-of-range", schedule("Day", hours=[0, 24]), schedule("Day", hours=[0, 23])),
    ("out-of-range", schedule("Day", minutes=["60"]), schedule("Day", minutes=["59"])),
    ("out-of-range", schedule("Month", monthDays=[-32]), schedule("Month", monthDays=[-31])),
    ("invalid-trigger", schedule("Month", monthDays=[0]), schedule("Month", monthDays=[1])),
    ("out-of-range", on_monday(6), on_monday(-5)),
    ("invalid-trigger", on_monday(0), on_monday(5)),
]


@pytest.mark.parametrize(("code", "wrong", "right"), CASES)
def test_wrong_and_right(code, wrong, right, tmp_path):
    assert [d.code for d in checked(tmp_path / "wrong", wrong)] == [code]
    assert checked(tmp_path / "right", right) == []


def test_a_started_trigger_whose_schedule_the_service_refuses_is_an_error(tmp_path):
    (found,) = checked(tmp_path, schedule("Month", weekDays=["Monday"]))
    assert found.is_error
