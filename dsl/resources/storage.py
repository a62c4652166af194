"""Helpers for the linked services of file stores, and for the datasets of their files."""

from __future__ import annotations

from typing import Any, TypeAlias, Unpack

from ...model.catalogue import Shape, shape
from ...model.connectors import location_type
from .. import keywords, types
from ..call_sites import misuse
from ..expressions import Value
from ..markers import plain_text
from .linked_services import LinkedService, Password

Part: TypeAlias = Value[str] | None

_CONTAINER_KEYWORDS = ("file_system", "container", "bucket_name")


class FileStore(LinkedService):
    """A file store of any type. Each format's method gives a file, or without `file` a folder."""

    @property
    def has_containers(self) -> bool:
        return self._container_keyword is not None

    def parquet(
        self,
        container: Part = None,
        folder: Part = None,
        file: Part = None,
        **options: Unpack[keywords.ParquetDataset],
    ) -> types.ParquetDataset:
        return types.ParquetDataset.make(
            options, **self._at(container, folder, file), compression_codec="snappy"
        )

    def csv(
        self,
        container: Part = None,
        folder: Part = None,
        file: Part = None,
        *,
        delimiter: Value[str] = ",",
        header: Value[bool] = True,
        **options: Unpack[keywords.DelimitedTextDataset],
    ) -> types.DelimitedTextDataset:
        """Delimited text. A quote within a value is doubled, as RFC 4180 has it."""
        return types.DelimitedTextDataset.make(
            options,
            **self._at(container, folder, file),
            column_delimiter=delimiter,
            first_row_as_header=header,
            quote_char='"',
            escape_char='"',
        )

    def json(
        self,
        container: Part = None,
        folder: Part = None,
        file: Part = None,
        **options: Unpack[keywords.JsonDataset],
    ) -> types.JsonDataset:
        return types.JsonDataset.make(options, **self._at(container, folder, file))

    def avro(
        self,
        container: Part = None,
        folder: Part = None,
        file: Part = None,
        **options: Unpack[keywords.AvroDataset],
    ) -> types.AvroDataset:
        return types.AvroDataset.make(options, **self._at(container, folder, file))

    def orc(
        self,
        container: Part = None,
        folder: Part = None,
        file: Part = None,
        **options: Unpack[keywords.OrcDataset],
    ) -> types.OrcDataset:
        return types.OrcDataset.make(options, **self._at(container, folder, file))

    def excel(
        self,
        container: Part = None,
        folder: Part = None,
        file: Part = None,
        *,
        sheet: Value[str] | None = None,
        header: Value[bool] = True,
        **options: Unpack[keywords.ExcelDataset],
    ) -> types.ExcelDataset:
        """A sheet by its name, or else the first."""
        return types.ExcelDataset.make(
            options,
            **self._at(container, folder, file),
            sheet_name=sheet,
            sheet_index=0 if sheet is None else None,
            first_row_as_header=header,
        )

    def xml(
        self,
        container: Part = None,
        folder: Part = None,
        file: Part = None,
        **options: Unpack[keywords.XmlDataset],
    ) -> types.XmlDataset:
        return types.XmlDataset.make(options, **self._at(container, folder, file))

    def binary(
        self,
        container: Part = None,
        folder: Part = None,
        file: Part = None,
        **options: Unpack[keywords.BinaryDataset],
    ) -> types.BinaryDataset:
        return types.BinaryDataset.make(options, **self._at(container, folder, file))

    @property
    def _location(self) -> Shape:
        tag = location_type(self.properties["type"])
        if tag is None:
            message = f"a linked service of type {self.properties['type']} holds no files"
            raise misuse("mismatched-connector", message)
        return shape("DatasetLocation").variants[tag]

    @property
    def _container_keyword(self) -> str | None:
        return next((word for word in _CONTAINER_KEYWORDS if word in self._location.fields), None)

    def _at(self, container: Part, folder: Part, file: Part) -> dict[str, Any]:
        found, path = self._location, {"folder_path": folder, "file_name": file}
        if keyword := self._container_keyword:
            path = {keyword: container, **path}
        elif container is not None:
            message = f'"{self.name}" has no containers; write folder= and file='
            raise misuse("unknown-property", message)
        if "relative_url" in found.fields:
            parts = [f"{plain_text(part)}" for part in (folder, file) if part is not None]
            path = {"relative_url": file if folder is None else "/".join(parts)}
        location = getattr(types, found.name).make(path)
        return {"linked_service_name": self, "location": location}


class DataLake(FileStore):
    """Azure Data Lake Storage Gen2. By default the factory signs in with its managed identity."""

    def __init__(
        self, name: str, url: Value[str], **options: Unpack[keywords.AzureBlobFSLinkedService]
    ) -> None:
        self.url = url
        super().__init__(name, types.AzureBlobFSLinkedService.make(options, url=url))


class Blob(FileStore):
    """Azure Blob Storage: by `url` and identity, or by `connection_string` or `sas_uri`."""

    def __init__(
        self,
        name: str,
        url: Value[str] | None = None,
        **options: Unpack[keywords.AzureBlobStorageLinkedService],
    ) -> None:
        properties = types.AzureBlobStorageLinkedService.make(
            options, service_endpoint=url, account_kind=None if url is None else "StorageV2"
        )
        super().__init__(name, properties)


class S3(FileStore):
    """Amazon S3. A bucket is a container."""

    def __init__(
        self,
        name: str,
        *,
        key_id: Value[str],
        secret_key: Password,
        **options: Unpack[keywords.AmazonS3LinkedService],
    ) -> None:
        properties = types.AmazonS3LinkedService.make(
            options,
            authentication_type="AccessKey",
            access_key_id=key_id,
            secret_access_key=secret_key,
        )
        super().__init__(name, properties)


class Sftp(FileStore):
    """Signs in with `private_key`, `password` or both, to a host that shows this fingerprint."""

    def __init__(
        self,
        name: str,
        host: Value[str],
        *,
        user: Value[str],
        fingerprint: Value[str],
        password: Password | None = None,
        private_key: Password | None = None,
        **options: Unpack[keywords.SftpServerLinkedService],
    ) -> None:
        with_key = "SshPublicKey" if password is None else "MultiFactor"
        properties = types.SftpServerLinkedService.make(
            options,
            host=host,
            port=22,
            skip_host_key_validation=False,
            host_key_fingerprint=fingerprint,
            authentication_type="Basic" if private_key is None else with_key,
            user_name=user,
            password=password,
            private_key_content=private_key,
        )
        super().__init__(name, properties)


class FileShare(FileStore):
    """A network share or a folder, by its path as the runtime sees it."""

    def __init__(
        self,
        name: str,
        path: Value[str],
        *,
        user: Value[str],
        password: Password,
        **options: Unpack[keywords.FileServerLinkedService],
    ) -> None:
        properties = types.FileServerLinkedService.make(
            options, host=path, user_id=user, password=password
        )
        super().__init__(name, properties)
