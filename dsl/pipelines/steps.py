"""`Step`, which adding an activity returns: its outcomes to wait for, and its typed outputs."""

from collections.abc import Sequence
from typing import Any, Generic, NoReturn, TypeAlias, TypeVar

from ...model.diagnostics import AdfgenError
from ...model.expressions.printer import print_literal
from ...model.nodes import JsonObject
from ..call_sites import misuse
from ..expressions import Expr, ValueType
from ..guards import runs
from ..markers import fixed_text
from ..scopes import PipelineScope, running_pipeline

T = TypeVar("T")
Row: TypeAlias = dict[str, Any]

_ON_SUCCESS = ("Succeeded",)
_WAITING = "to wait for several steps, list them: after=[a, b]"


class Dependency:
    """An activity and the statuses to wait for. `step.failed | step.skipped` waits for either."""

    def __init__(
        self,
        activity: str,
        conditions: tuple[str, ...] = _ON_SUCCESS,
        uses: tuple[PipelineScope, ...] = (),
    ) -> None:
        self.activity = activity
        self.conditions = conditions
        self.uses = uses

    def __or__(self, other: "Dependency") -> "Dependency":
        if other.activity != self.activity:
            message = "Data Factory cannot wait for one activity or another"
            raise misuse("unsupported-value", message, "use p.try_() and p.on_failure()")
        conditions = tuple(dict.fromkeys(self.conditions + other.conditions))
        return Dependency(self.activity, conditions, self.uses)

    def __and__(self, other: NoReturn) -> NoReturn:
        raise misuse("unsupported-value", "outcomes are not joined with &", _WAITING)

    def __bool__(self) -> bool:
        if runs.current.permitted is not self:
            raise untestable("an outcome")
        return True

    def __eq__(self, other: object) -> bool:
        if isinstance(other, bool):
            raise untestable("an outcome")
        return isinstance(other, Dependency) and self.to_wire() == other.to_wire()

    def __hash__(self) -> int:
        return hash(self.activity)

    def __repr__(self) -> str:
        return f'<adfgen outcome {" or ".join(self.conditions)} of "{self.activity}">'

    def to_wire(self) -> JsonObject:
        return {"activity": self.activity, "dependencyConditions": list(self.conditions)}


class StepOutput(Generic[T]):
    """An attribute of a step: the `Expr[T]` that reads this path from the activity's run."""

    def __init__(self, path: str, type: ValueType = "any") -> None:
        self._path, self._type = path, type

    def __get__(self, step: "Step | None", owner: object = None) -> Expr[T]:
        if step is None:
            return self  # type: ignore[return-value]
        return Expr(f"activity({print_literal(step.name)}).{self._path}", self._type, step._uses)


class Step:
    """An activity in its pipeline: something to wait for, and to read from."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._uses = running_pipeline.get()

    @property
    def succeeded(self) -> Dependency:
        return Dependency(self.name, _ON_SUCCESS, self._uses)

    @property
    def failed(self) -> Dependency:
        return Dependency(self.name, ("Failed",), self._uses)

    @property
    def skipped(self) -> Dependency:
        return Dependency(self.name, ("Skipped",), self._uses)

    @property
    def completed(self) -> Dependency:
        """Succeeded or failed, but not skipped."""
        return Dependency(self.name, ("Completed",), self._uses)

    output = StepOutput[Any]("output")
    status = StepOutput[str]("Status", "string")
    error = StepOutput[dict[str, Any]]("error", "object")
    """The step's `errorCode`, `message`, `failureType` and `target`."""
    error_message = StepOutput[str]("error.message", "string")

    def __getitem__(self, name: str) -> Expr[Any]:
        """Any other member of the run, such as "Duration"."""
        return self._run[name]

    def get(self, name: str) -> Expr[Any]:
        """A member of the activity's run, such as "error", or null if it lacks that member."""
        return self._run.get(name)

    @property
    def _run(self) -> Expr[Any]:
        return Expr(f"activity({print_literal(self.name)})", "any", self._uses)

    def __iter__(self) -> NoReturn:
        message = "Python cannot loop over a step"
        raise misuse("not-known-at-build", message, "give its .rows or .output to p.for_each()")

    def __repr__(self) -> str:
        return f'<adfgen step "{self.name}">'


def untestable(what: str) -> AdfgenError:
    return misuse(
        "not-known-at-build",
        f"Python cannot test {what}, because nothing has run yet",
        "to run a step on an outcome, write after=step.failed, or step.failed | step.skipped",
        _WAITING,
    )


class LookupStep(Step):
    rows = StepOutput[list[Row]]("output.value", "array")
    count = StepOutput[int]("output.count", "integer")
    first_row = StepOutput[Row]("output.value[0]", "object")


class FirstRowStep(Step):
    first_row = StepOutput[Row]("output.firstRow", "object")


class CopyStep(Step):
    rows_read = StepOutput[int]("output.rowsRead", "integer")
    rows_copied = StepOutput[int]("output.rowsCopied", "integer")
    files_written = StepOutput[int]("output.filesWritten", "integer")


class MetadataStep(Step):
    """Each output is there only if the activity asked for its field."""

    child_items = StepOutput[list[Row]]("output.childItems", "array")
    """The `name` and `type` of each file and folder."""
    exists = StepOutput[bool]("output.exists", "boolean")
    last_modified = StepOutput[str]("output.lastModified", "string")
    size = StepOutput[int]("output.size", "integer")


class FilterStep(Step):
    items = StepOutput[list[Any]]("output.value", "array")


class ScriptStep(Step):
    rows = StepOutput[list[Row]]("output.resultSets[0].rows", "array")
    """The rows of the first result set."""
    first_row = StepOutput[Row]("output.resultSets[0].rows[0]", "object")
    records_affected = StepOutput[int]("output.recordsAffected", "integer")


class ChildStep(Step):
    returned = StepOutput[dict[str, Any]]("output.pipelineReturnValue", "object")
    """What the child passed to `p.return_`."""
    run_id = StepOutput[str]("output.pipelineRunId", "string")


class NotebookStep(Step):
    run_output = StepOutput[Any]("output.runOutput")
    """What the notebook passed to `dbutils.notebook.exit`."""


Upstream: TypeAlias = Step | Dependency | str
After: TypeAlias = Upstream | Sequence[Upstream]


def dependencies_of(after: After, within: tuple[PipelineScope, ...] = ()) -> list[Dependency]:
    """Turn `after=` into one dependency for each activity. Two conditions on one mean either."""
    found: dict[str, Dependency] = {}
    for item in after if isinstance(after, list | tuple) else [after]:
        if isinstance(item, Step):
            item = item.succeeded
        elif isinstance(item, str):
            item = Dependency(fixed_text(item, "a name"))
        elif not isinstance(item, Dependency):
            raise misuse("unsupported-value", "after= takes steps, their conditions or their names")
        if within and item.uses and item.uses != within:
            message = f'"{item.activity}" is a step of the pipeline "{item.uses[0].name}"'
            raise misuse("out-of-scope", message, "a step can wait only for those of its own")
        found[item.activity] = found.get(item.activity, item) | item
    return list(found.values())
