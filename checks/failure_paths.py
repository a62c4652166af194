"""Handlers that cannot run, that run too seldom, or that hide the failure."""

from ..model.outcomes import FAILED, SKIPPED, SUCCEEDED, Branch
from ..model.scan import Activity
from .subject import Subject, at

_ONLY_FAILED = frozenset((FAILED,))


def check(subject: Subject) -> None:
    text = subject.json
    if b'"Failed"' not in text and b'"Skipped"' not in text:
        return
    for first in {id(activity.branch): activity for activity in subject.activities}.values():
        branch = subject.branch_of(first)
        siblings = {a.name.lower(): a for a in subject.activities if a.branch is first.branch}
        if len(branch.order) == len(branch.nodes) <= subject.configuration.limits.activities:
            _check_handlers(subject, branch, siblings)
            _check_outcomes(subject, branch, siblings)


def _check_handlers(subject: Subject, branch: Branch, activities: dict[str, Activity]) -> None:
    # For each activity, the statuses that others must have had if it runs.
    implied: dict[str, dict[str, frozenset[str]]] = {}
    for name in branch.order:
        needs = implied[name] = {}
        inherited = False
        for edge in branch.edges[name]:
            behind = {} if SKIPPED in edge.statuses else implied[edge.upstream]
            inherited |= not all(behind.values())
            for other, statuses in (*behind.items(), edge):
                needs[other] = needs.get(other, statuses) & statuses
        conflict = next((other for other, statuses in needs.items() if not statuses), None)
        failed = [
            activities[e.upstream].name for e in branch.edges[name] if e.statuses == _ONLY_FAILED
        ]
        activity = activities[name]
        if conflict and not inherited:
            other = activities[conflict].name
            message = f'"{activity.name}" can never run: it needs two outcomes of "{other}" at once'
            subject.warn("unreachable-activity", message, at(activity, "dependsOn"), _ALL_MUST_HOLD)
        elif len(failed) > 1 and not conflict:
            message = f'"{activity.name}" runs only if all of these fail: {", ".join(failed)}'
            subject.warn("handler-needs-all", message, at(activity, "dependsOn"), _ALL_MUST_HOLD)


_ALL_MUST_HOLD = "the conditions on different activities must all hold; see p.try_()"


def _check_outcomes(subject: Subject, branch: Branch, activities: dict[str, Activity]) -> None:
    can_fail = {
        holder.name.lower()
        for activity in subject.activities
        if activity.type == "Fail"
        for holder in (activity, *activity.containers())
    }
    handlers = {
        edge.upstream: name
        for name in reversed(branch.order)
        for edge in branch.edges[name]
        if FAILED in edge.statuses and SUCCEEDED not in edge.statuses
    }
    for failing, handler in handlers.items():
        # With a Fail behind it, the author has decided when the run fails.
        if not activities[failing].is_active or can_fail & branch.downstream_of(failing):
            continue
        statuses: dict[str, str] = {}
        for name in branch.order:
            runs = name == failing or branch.may_run(name, statuses)
            statuses[name] = (FAILED if name == failing else SUCCEEDED) if runs else SKIPPED
        if statuses[handler] == SUCCEEDED and not branch.failures(statuses):
            message = f'if "{activities[failing].name}" fails, the run still reports success'
            note = "end the handler with a Fail activity, or use p.try_() and p.on_failure()"
            subject.warn("swallowed-failure", message, at(activities[handler], "dependsOn"), note)
