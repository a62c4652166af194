"""`adf.flow_expr`, with which a pipeline passes a data flow some code in place of a value."""

from dataclasses import dataclass

from ..expressions import Value


@dataclass(frozen=True, eq=False)
class FlowExpression:
    text: Value[str]


def flow_expr(text: Value[str]) -> FlowExpression:
    """An argument that is code in the data flow's language: `adf.flow_expr("currentDate()")`."""
    return FlowExpression(text)
