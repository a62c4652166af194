"""For `graph`, `docs` and `diff`: drawing a pipeline's activities, or what starts each pipeline."""

from collections.abc import Iterable, Mapping

from ..model.activity_types import BRANCH_NAMES
from ..model.kinds import Kind
from ..model.resource import Resource
from ..model.view import SUCCEEDED, Activity, Branch
from .mermaid import NodeShape, Picture, PictureNode


def calls_picture(callers: Iterable[Resource], focus: Resource | None = None) -> Picture:
    """Triggers and pipelines, with the pipelines that they start. With `focus`, only its calls."""
    picture = Picture()
    for caller in callers:
        for call in caller.view.references:
            if call.kind is Kind.PIPELINE and (not focus or focus.key in (caller.key, call.key)):
                for end in (caller, call):
                    shape = NodeShape.ROUND if end.kind is Kind.TRIGGER else NodeShape.BOX
                    style = "focus" if focus and end.key == focus.key else None
                    picture.nodes[end.key] = PictureNode((end.name,), shape, style)
                picture.connect(caller.key, call.key)
    return picture


def pipeline_picture(pipeline: Resource, marks: Mapping[str, str] | None = None) -> Picture:
    """Draw a pipeline. `marks` says, by name, which activities were added, changed or removed."""
    inner = (branch for activity in pipeline.view.activities for branch in activity.inner)
    picture = branches_picture([pipeline.view.branch, *inner])
    for name, mark in (marks or {}).items():
        picture.mark(name.lower(), name, mark)
    return picture


def branches_picture(branches: Iterable[Branch]) -> Picture:
    """Draw the branches. A container gets no frame, since Azure DevOps draws no arrow to one."""
    picture = Picture()
    for branch in branches:
        container = branch.container
        if container and branch.activities:
            picture.nodes.setdefault(container.key, _node(container))
        for activity in dict.fromkeys((*branch.order, *branch.activities)):
            picture.nodes[activity.key] = _node(activity)
            for other, statuses in branch.waits[activity]:
                condition = "" if statuses <= {SUCCEEDED} else " or ".join(sorted(statuses)).lower()
                # This tells the step after a container from the first one within it.
                text = condition or ("then" if other.inner else "")
                picture.connect(other.key, activity.key, text, is_dotted=bool(condition))
            if container and not branch.waits[activity]:
                picture.connect(container.key, activity.key, _title(branch), is_dotted=True)
    return picture


def _node(activity: Activity) -> PictureNode:
    shape = NodeShape.CALL if activity.type == "ExecutePipeline" else NodeShape.BOX
    shape = NodeShape.CHOICE if activity.inner else shape
    if activity.is_active:
        return PictureNode((activity.name, f"({activity.type})"), shape)
    return PictureNode((activity.name, "(inactive)"), shape, "unknown")


def _title(branch: Branch) -> str:
    usual = BRANCH_NAMES.get(branch.key, "each time")
    return usual if branch.case is None else f"case {branch.case}"
