"""`PipelineRun` and `ActivityRun`: the results that `adf.simulate` returns and `run` prints."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ..model.diagnostics import suggest
from ..model.evaluation import Evaluation
from ..model.nodes import JsonObject
from ..model.view import SKIPPED, SUCCEEDED


@dataclass(eq=False, repr=False, slots=True)
class ActivityRun:
    name: str
    type: str
    pipeline: str
    start: datetime
    end: datetime
    status: str = SKIPPED
    """Succeeded, Failed, Skipped or Inactive."""
    input: JsonObject = field(default_factory=dict)
    """The activity's properties, evaluated. Datasets and linked services are expanded."""
    output: Any = None
    """The activity's output. None where it failed, or where nothing mocks it."""
    error: JsonObject | None = None
    attempts: int = 0
    hides_input: bool = False
    hides_output: bool = False
    children: "list[ActivityRun]" = field(default_factory=list)
    """What ran within it: in each pass of a loop, in a branch, or in a child pipeline."""
    iteration: int = 0
    """Which pass of its loop it belongs to."""
    is_reused: bool = False
    """Whether a rerun kept the earlier run's result, and did not run it again."""
    earlier: "ActivityRun | None" = None
    """In a rerun, what the activity did before."""
    evaluations: list[Evaluation] = field(default_factory=list)
    """For an activity that `explain` names, how each of its expressions was evaluated."""

    @property
    def source(self) -> JsonObject:
        """The dataset that it reads, evaluated: `copy.source["table"]`."""
        dataset: JsonObject = self.input.get("dataset") or self.input["inputs"][0]
        return dataset

    @property
    def sink(self) -> JsonObject:
        """The dataset that a copy writes, evaluated: `copy.sink["location"]["fileName"]`."""
        dataset: JsonObject = self.input["outputs"][0]
        return dataset

    def __repr__(self) -> str:
        return f'<{self.type} "{self.name}": {self.status}>'


@dataclass(eq=False, repr=False)
class PipelineRun:
    pipeline: str
    run_id: str
    parameters: JsonObject
    variables: JsonObject
    """The values at the end of the run."""
    start: datetime
    end: datetime
    group_id: str = ""
    """The id that a run shares with its children and its reruns."""
    status: str = SUCCEEDED
    error: str | None = None
    returned: JsonObject | None = None
    activities: list[ActivityRun] = field(default_factory=list)
    """The activities at the top level, in the order in which they ran."""
    earlier: "PipelineRun | None" = None
    """For a rerun, the run that it repeats."""
    secrets: set[str] = field(default_factory=set)
    """The factory's secrets and the values of secure parameters, masked when it is printed."""

    @property
    def succeeded(self) -> bool:
        return self.status == SUCCEEDED

    def walk(self) -> Iterator[tuple[int, ActivityRun]]:
        """Every activity run with its depth, those of child pipelines included."""
        stack = [(0, run) for run in reversed(self.activities)]
        while stack:
            depth, run = stack.pop()
            yield depth, run
            stack += [(depth + 1, child) for child in reversed(run.children)]

    def all(self, name_or_type: str) -> list[ActivityRun]:
        """Each run of the activities with this name or type, at any depth."""
        return [run for _, run in self.walk() if name_or_type in (run.name, run.type)]

    def __getitem__(self, name: str) -> ActivityRun:
        """The one run of an activity."""
        found = [run for _, run in self.walk() if run.name == name]
        if len(found) != 1:
            hints = ["use .all()"] if found else suggest(name, {r.name for _, r in self.walk()})
            raise LookupError("; ".join([f'"{name}" ran {len(found)} times', *hints]))
        return found[0]

    def __repr__(self) -> str:
        return f'<run of "{self.pipeline}": {self.status}{f": {self.error}" if self.error else ""}>'
