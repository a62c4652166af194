"""Compute environments: the services that run a pipeline's code."""
