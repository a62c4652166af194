"""Pipelines and their activities."""

from .builder import Pipeline, PipelineDefinition, pipeline
from .mappings import mapped
from .options import Policy
from .sql import sql_value
from .steps import Step
from .variables import Variable

__all__ = [
    "Pipeline",
    "PipelineDefinition",
    "Policy",
    "Step",
    "Variable",
    "mapped",
    "pipeline",
    "sql_value",
]
