"""File stores."""

from __future__ import annotations

from .. import types
from ..definitions import Ref
from ..expressions import Value
from ..typed_nodes import Raw
from .linked_services import LinkedService


class DataLake(LinkedService):
    """Azure Data Lake Storage Gen2, reached with the factory's managed identity."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        runtime: Ref[types.IntegrationRuntimeReference] | None = None,
        raw: Raw = None,
    ) -> None:
        super().__init__(
            name, types.AzureBlobFSLinkedService(url=url, connect_via=runtime, raw=raw)
        )

    def parquet(
        self,
        container: Value[str],
        folder: Value[str] | None = None,
        file: Value[str] | None = None,
    ) -> types.ParquetDataset:
        location = types.AzureBlobFSLocation(
            file_system=container, folder_path=folder, file_name=file
        )
        return types.ParquetDataset(
            linked_service_name=self, location=location, compression_codec="snappy"
        )
