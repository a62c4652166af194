"""Linked services and datasets, each first with its helper and then with its generated class."""

from collections.abc import Iterator
from typing import NamedTuple

from ...dsl.resources.storage import CONTAINER_KEYWORDS
from ...model.catalogue import shape
from ...model.connectors import FILE_FORMATS, location_type, table_type
from ...model.meaning import variant_of
from ...model.nodes import JsonObject, as_object, as_text
from .syntax import call_with, string
from .values import Values, fields_of


class Call(NamedTuple):
    """A helper's call. `implied` keywords may go without saying, or may need to be set to None."""

    function: str
    positional: list[str]
    keywords: dict[str, str]
    implied: tuple[str, ...] = ()

    def __str__(self) -> str:
        return call_with(self.function, self.positional, self.keywords)


_SQL = ("server database", "user=user_name", "encrypt trust_server_certificate authentication_type")
# By type: the class, its positional keywords, its renamed ones, and those that it sets by itself.
_SERVICE_HELPERS = {
    "AzureKeyVault": ("KeyVault", "base_url", "", ""),
    "AzureSqlDatabase": ("AzureSql", *_SQL),
    "AzureSqlMI": ("SqlManagedInstance", *_SQL),
    "AzureSqlDW": ("SynapseSql", *_SQL),
    "SqlServer": ("SqlServer", *_SQL),
    "AzureBlobFS": ("DataLake", "url", "", ""),
    "AzureBlobStorage": ("Blob", "service_endpoint", "", "account_kind"),
    "AmazonS3": (
        "S3",
        "",
        "key_id=access_key_id secret_key=secret_access_key",
        "authentication_type",
    ),
    "FileServer": ("FileShare", "host", "user=user_id", ""),
    "HttpServer": (
        "Http",
        "url",
        "user=user_name",
        "enable_server_certificate_validation authentication_type",
    ),
    "RestService": (
        "Rest",
        "url",
        "user=user_name audience=aad_resource_id",
        "enable_server_certificate_validation authentication_type",
    ),
    "AzureDatabricks": (
        "Databricks",
        "domain",
        "workspace_id=workspace_resource_id token=access_token cluster=existing_cluster_id",
        "authentication",
    ),
    "AzureFunction": (
        "FunctionApp",
        "function_app_url",
        "key=function_key audience=resource_id",
        "authentication",
    ),
}
_FORMAT_HELPERS = {
    "DelimitedText": (
        "csv",
        "delimiter=column_delimiter header=first_row_as_header",
        "delimiter header quote_char escape_char",
    ),
    "Parquet": ("parquet", "", "compression_codec"),
    "Excel": ("excel", "sheet=sheet_name header=first_row_as_header", "header sheet_index"),
}


def service_calls(name: str, node: JsonObject, values: Values) -> Iterator[Call]:
    service_type = as_text(node.get("type"))
    if service_type in _SERVICE_HELPERS:
        helper, positional, renamed, implied = _SERVICE_HELPERS[service_type]
        keywords = values.keywords(node, variant_of(node, shape("LinkedService")))
        keywords = _renamed(
            keywords, renamed if helper == "KeyVault" else f"{renamed} runtime=connect_via"
        )
        given = (
            [keywords.pop(keyword) for keyword in positional.split()]
            if keywords.keys() >= {*positional.split()}
            else []
        )
        yield Call(f"adf.{helper}", [string(name), *given], keywords, tuple(implied.split()))
    holder = (
        "FileStore"
        if location_type(service_type)
        else "Database"
        if table_type(service_type)
        else "LinkedService"
    )
    yield Call(f"adf.{holder}", [string(name), values.node(node, shape("LinkedService"))], {})


def dataset_calls(node: JsonObject, values: Values) -> Iterator[Call | str]:
    found, reference = variant_of(node, shape("Dataset")), as_object(node.get("linkedServiceName"))
    service, target = values.service(reference), values.binding(reference)
    service_type = as_text(target.properties.get("type")) if target else ""
    if service and not found.is_abstract:
        keywords = values.keywords(node, found)
        del keywords["linked_service_name"]
        location = as_object(as_object(node.get("typeProperties")).get("location"))
        if found.tag in FILE_FORMATS - {"Iceberg"} and location.get("type", ...) == location_type(
            service_type
        ):
            del keywords["location"]
            method, renamed, implied = _FORMAT_HELPERS.get(
                str(found.tag), (str(found.tag).lower(), "", "")
            )
            path = _path(location, values)
            yield Call(
                f"{service}.{method}",
                [],
                path | _renamed(keywords, renamed),
                tuple(implied.split()),
            )
        elif (
            found.tag == table_type(service_type)
            and not location_type(service_type)
            and "dataset_schema" in found.fields
        ):
            keywords = _renamed(keywords, "columns=dataset_schema")
            if (
                keywords.keys() <= {"schema", "table", "columns", "raw"}
                and keywords.get("columns", "[")[0] == "["
            ):
                both = (
                    [keywords.pop(key) for key in ("schema", "table")]
                    if keywords.keys() >= {"schema", "table"}
                    else []
                )
                yield Call(f"{service}.table", both, keywords)
    yield values.node(node, shape("Dataset"))


def _path(location: JsonObject, values: Values) -> dict[str, str]:
    members, _ = fields_of(location, variant_of(location, shape("DatasetLocation")))
    names = dict.fromkeys(CONTAINER_KEYWORDS, "container") | {
        "folder_path": "folder",
        "file_name": "file",
        "relative_url": "file",
    }
    return {
        name: values.typed(members[key], "string") for key, name in names.items() if key in members
    }


def _renamed(keywords: dict[str, str], pairs: str) -> dict[str, str]:
    names = {old: new for new, old in (pair.split("=") for pair in pairs.split())}
    return {names.get(keyword, keyword): code for keyword, code in keywords.items()}
