"""The metadata-driven copy: pipelines that copy each table or feed in a control database's list."""

from .definition import metadata_copy
from .sinks import LakeSink, TableSink
from .tables import Feed, Table

__all__ = ["Feed", "LakeSink", "Table", "TableSink", "metadata_copy"]
