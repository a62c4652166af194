"""Pipelines and their activities."""

from .builder import Pipeline, PipelineDefinition, pipeline
from .steps import Step

__all__ = ["Pipeline", "PipelineDefinition", "Step", "pipeline"]
