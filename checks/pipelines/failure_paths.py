"""Rules that warn of activities that can never run, and of handlers that miss or hide failures."""

from ...model.view import FAILED, SKIPPED, SUCCEEDED, Activity, Branch
from ..subject import PythonNote, Subject

_ONLY_FAILED = frozenset((FAILED,))
_ONLY_SUCCEEDED = frozenset((SUCCEEDED,))
_ALL_MUST_HOLD = "the conditions on different activities must all hold"
_SEE_TRY = PythonNote("p.try_() and p.on_failure() write such handlers for you")


def check(subject: Subject) -> None:
    branches = {fail.siblings: None for fail in subject.of_type("Fail")}
    for activity in subject.activities:
        for edge in activity.edges:
            if edge.statuses != _ONLY_SUCCEEDED:
                branches[activity.siblings] = None
    can_fail = _holders_of_fails(subject) if branches else set()
    for branch in branches:
        if len(branch.order) == len(branch.activities) <= subject.configuration.limits.activities:
            _check_conditions(subject, branch)
            _check_outcomes(subject, branch, can_fail)


def _check_conditions(subject: Subject, branch: Branch) -> None:
    # For each activity, the statuses that others must have had if it runs.
    implied: dict[Activity, dict[Activity, frozenset[str]]] = {}
    for activity in branch.order:
        needs = implied[activity] = {}
        waits, inherited = branch.waits[activity], False
        for upstream, allowed in waits:
            behind = {} if SKIPPED in allowed else implied[upstream]
            inherited |= not all(behind.values())
            further = behind | {upstream: allowed & _possible(branch, upstream)}
            for other in needs.keys() & further.keys():
                further[other] &= needs[other]
            needs |= further
        conflict = None if all(needs.values()) else next(o for o in needs if not needs[o])
        failed = [other.name for other, allowed in waits if allowed == _ONLY_FAILED]
        if conflict and not inherited:
            code, why = "unreachable-activity", _why_never(branch, activity, conflict)
            message = f'"{activity.name}" can never run: {why}'
        elif len(failed) > 1 and not conflict:
            code = "handler-needs-all"
            message = f'"{activity.name}" runs only if all of these fail: {", ".join(failed)}'
        else:
            continue
        subject.warn(code, message, activity.place("dependsOn"), _ALL_MUST_HOLD, _SEE_TRY)


def _possible(branch: Branch, activity: Activity) -> frozenset[str]:
    statuses = {FAILED} if activity.type == "Fail" and not activity.is_off else {SUCCEEDED, FAILED}
    may_be_skipped = branch.upstream[activity] or activity.is_off
    return frozenset({*statuses, SKIPPED} if may_be_skipped else statuses)


def _why_never(branch: Branch, activity: Activity, other: Activity) -> str:
    allowed = dict(branch.waits[activity]).get(other)
    if allowed is None or allowed & _possible(branch, other):
        return f'it needs two outcomes of "{other.name}" at once'
    if SUCCEEDED in allowed:
        return f'it waits for "{other.name}" to succeed, which a Fail never does'
    return f'it waits for "{other.name}" to be skipped, which always runs'


def _holders_of_fails(subject: Subject) -> set[Activity]:
    """Each Fail, each handler that waits for a pipeline with a Fail in it, and their containers."""
    fails = list(subject.of_type("Fail"))
    for call in subject.of_type("ExecutePipeline"):
        if any(edge.statuses != _ONLY_SUCCEEDED for edge in call.edges) and call.waits_for_child:
            child = subject.target(call.type_properties.reference("pipeline"))
            if child and any(step.type == "Fail" for step in child.view.activities):
                fails.append(call)
    return {holder for fail in fails for holder in (fail, *fail.containers())}


def _check_outcomes(subject: Subject, branch: Branch, can_fail: set[Activity]) -> None:
    handlers = {
        upstream: activity
        for activity in reversed(branch.order)
        for upstream, allowed in branch.waits[activity]
        if FAILED in allowed and SUCCEEDED not in allowed
    }
    for failing, handler in handlers.items():
        # Where a Fail activity follows, the author has decided when the run fails.
        later = (s.siblings.all_downstream(s) for s in (failing, *failing.containers()))
        if not failing.is_active or (can_fail and not all(map(can_fail.isdisjoint, later))):
            continue
        statuses: dict[Activity, str] = {}
        for activity in branch.order:
            runs = branch.may_run(activity, statuses)
            statuses[activity] = FAILED if activity is failing else SUCCEEDED if runs else SKIPPED
        if statuses[handler] == SUCCEEDED and not branch.failures(statuses):
            message = f'if "{failing.name}" fails, the run still reports success'
            note = "end the handler with a Fail activity"
            subject.warn("swallowed-failure", message, handler.place("dependsOn"), note, _SEE_TRY)
