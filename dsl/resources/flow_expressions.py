"""`adf.flow_expr`: data flow code as an argument. It is here so `data_flows/` need not load."""

from dataclasses import dataclass

from ..expressions import Value


@dataclass(frozen=True, eq=False)
class FlowExpression:
    text: Value[str]


def flow_expr(text: Value[str]) -> FlowExpression:
    """An argument that is code in the data flow's language: `adf.flow_expr("currentDate()")`."""
    return FlowExpression(text)
