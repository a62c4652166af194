"""Linked services, datasets, runtimes and triggers."""

from .datasets import Dataset, DatasetDefinition, dataset
from .key_vault import KeyVault
from .linked_services import LinkedService
from .runtimes import AzureRuntime, IntegrationRuntime
from .sql import AzureSql
from .storage import DataLake
from .triggers import Daily, Trigger

__all__ = [
    "AzureRuntime",
    "AzureSql",
    "Daily",
    "DataLake",
    "Dataset",
    "DatasetDefinition",
    "IntegrationRuntime",
    "KeyVault",
    "LinkedService",
    "Trigger",
    "dataset",
]
