"""Compute environments: the services that run a pipeline's code."""

from .databricks import Databricks, JobCluster

__all__ = ["Databricks", "JobCluster"]
