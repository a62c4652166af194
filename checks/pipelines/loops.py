"""Rules for loops: parallel iterations that share a variable, and an Until that cannot end."""

from ...model.expressions.parser import parse
from ...model.expressions.reads import Read, plain_reads, reads_in
from ...model.expressions.tree import Call, walk
from ...model.view import Activity
from ..subject import Subject

_CHANGING = frozenset(("utcnow", "getpasttime", "getfuturetime", "rand", "guid"))


def check(subject: Subject) -> None:
    for setter in subject.of_type("SetVariable"):
        loop = setter.parent and next((c for c in setter.containers() if c.is_parallel_loop), None)
        if loop and setter.variable:
            message = f'the iterations of "{loop.name}" run at once, and overwrite this variable'
            note = "make the loop sequential, append to an array, or use a child pipeline"
            subject.warn("variable-race", message, setter.place(), note)
    for until in subject.of_type("Until"):
        condition = until.type_properties.expression("expression")
        if condition and not _may_change(subject, until, condition):
            message = f'nothing changes the condition of "{until.name}" while the loop runs'
            note = "so it runs once, or else until its timeout"
            subject.warn("constant-condition", message, until.place("expression"), note)


def _may_change(subject: Subject, loop: Activity, condition: str) -> bool:
    # A condition of constants alone is a way to run the body once, or to time out on purpose.
    if not (reads := reads_in(condition)):
        return True
    # Plain reads are not parsed: they call no function, and may be nested too deep for the parser.
    nodes = () if plain_reads(condition) else walk(parse(condition))
    called = {node.name.lower() for node in nodes if isinstance(node, Call)}
    return bool(called & _CHANGING) or any(_is_changed(subject, loop, read) for read in reads)


def _is_changed(subject: Subject, loop: Activity, read: Read) -> bool:
    if read.accessor not in ("activity", "variables"):
        return False
    if read.name is None:
        return True
    name = read.name.lower()
    if read.accessor == "activity":
        return any(each.key == name and loop in each.containers() for each in subject.activities)
    # A setter that runs in parallel with the loop can change the variable too.
    apart = {*loop.siblings.all_upstream(loop), *loop.siblings.all_downstream(loop)}
    setters = (other for other in subject.activities if (other.variable or "").lower() == name)
    return any(apart.isdisjoint((setter, *setter.containers())) for setter in setters)
