"""Linked services, datasets, runtimes, credentials and triggers."""
