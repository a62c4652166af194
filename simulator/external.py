"""For `run`: gives a Copy, Lookup or other outside call its mock's result, with retries."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

import orjson

from ..model.diagnostics import fault
from ..model.evaluation import EvaluationError
from ..model.nodes import JsonObject, as_object
from .mocks import Answer, Failure, Mocks
from .runs import ActivityRun

_LOOKUP_ROWS, _DELTA_LOOKUP_ROWS, _LOOKUP_BYTES = 5000, 1000, 4 * 2**20


def call(run: ActivityRun, policy: JsonObject, mocks: Mocks, key: str | None) -> Failure | None:
    """Answer an activity from its mock, with retries. Return the last failure, if all fail."""
    retries = whole_number(policy.get("retry") or 0, "retry")
    seconds = whole_number(policy.get("retryIntervalInSeconds") or 0, "retryIntervalInSeconds")
    while True:
        run.attempts += 1
        answer = mocks.answer(key, run.input) if key else None
        outcome = answer if isinstance(answer, Failure) or answer is None else _output(run, answer)
        if not isinstance(outcome, Failure):
            run.output = outcome
            return None
        if run.attempts > retries:
            return outcome
        run.end += timedelta(seconds=seconds or 30)


def whole_number(value: object, what: str) -> int:
    if not str(value).isdecimal() or len(str(value)) > 9:
        raise EvaluationError(f"{what} must be a whole number")
    return int(str(value))


def _output(run: ActivityRun, answer: Answer) -> JsonObject | Failure:
    is_rows = isinstance(answer, Sequence) and run.type in ("Lookup", "Script")
    if not is_rows and not isinstance(answer, Mapping):
        message = f'the mock of "{run.name}" must give a dict, adf.Failure or None'
        raise fault("invalid-mock", message, None, "only a Lookup or a Script takes a list of rows")
    try:
        # Dates and the like become text, as they do on their way through the service.
        value: Any = orjson.loads(orjson.dumps(answer, default=_plain))
    except TypeError as error:
        raise fault("invalid-mock", f'the mock of "{run.name}" is not JSON: {error}') from None
    if run.type == "Lookup" and (is_rows or isinstance(value.get("value"), list)):
        return _looked_up(run, value if is_rows else value["value"])
    if is_rows:
        results = [{"rowCount": len(value), "rows": value}]
        return {"resultSetCount": 1, "recordsAffected": 0, "resultSets": results}
    return dict(value)


def _plain(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else float(value)


def _looked_up(run: ActivityRun, rows: list[Any]) -> JsonObject | Failure:
    if str(run.input.get("firstRowOnly", True)).lower() == "true":
        output: JsonObject = {"firstRow": rows[0]} if rows else {}
    else:
        is_delta = (
            as_object(run.input.get("source")).get("type") == "AzureDatabricksDeltaLakeSource"
        )
        kept = rows[: _DELTA_LOOKUP_ROWS if is_delta else _LOOKUP_ROWS]
        output = {"count": len(kept), "value": kept}
    if len(orjson.dumps(output)) > _LOOKUP_BYTES:
        return Failure("the result of the lookup is larger than 4 MB", "LookupTooLarge")
    return output
