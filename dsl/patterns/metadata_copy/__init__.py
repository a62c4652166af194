"""Copying every table that a control table lists."""

from .pipelines import metadata_copy
from .sinks import LakeSink, TableSink
from .tables import Table

__all__ = ["LakeSink", "Table", "TableSink", "metadata_copy"]
