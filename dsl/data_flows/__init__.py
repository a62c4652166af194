"""The DSL for mapping data flows: streams, and expressions over columns. Loaded on first use."""

from . import cf
from .columns import Column, FlowValue, col
from .definitions import data_flow, flowlet
from .dimensions import slowly_changing_dimension
from .flow import Flow
from .scripts import DataFlow, DataFlowScript
from .streams import Stream

__all__ = [
    "Column",
    "DataFlow",
    "DataFlowScript",
    "Flow",
    "FlowValue",
    "Stream",
    "cf",
    "col",
    "data_flow",
    "flowlet",
    "slowly_changing_dimension",
]
