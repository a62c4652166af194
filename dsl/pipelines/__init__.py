"""Pipelines and their activities."""
