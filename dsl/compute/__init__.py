"""Helpers for the linked services that run a pipeline's code, such as Databricks."""
