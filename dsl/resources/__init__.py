"""Helpers that define linked services, datasets, runtimes, credentials and triggers."""
