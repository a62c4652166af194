"""The three patterns. Each is built on the DSL that users write."""

from .generic_datasets import any_file, any_table
from .metadata_copy import LakeSink, Table, TableSink, metadata_copy
from .notebooks import Notebook

__all__ = ["LakeSink", "Notebook", "Table", "TableSink", "any_file", "any_table", "metadata_copy"]
