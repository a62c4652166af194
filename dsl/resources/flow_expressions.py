"""`adf.flow_expr`, which marks an argument that a pipeline passes to a data flow as code."""

from dataclasses import dataclass

from ..expressions import Value


@dataclass(frozen=True, eq=False)
class FlowExpression:
    text: Value[str]


def flow_expr(text: Value[str]) -> FlowExpression:
    """An argument that is code in the data flow's language: `adf.flow_expr("currentDate()")`."""
    return FlowExpression(text)
