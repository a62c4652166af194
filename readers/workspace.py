"""Reading a Synapse git folder's notebooks, SQL scripts and the like, as carried documents."""

from collections.abc import Mapping

from ..model.diagnostics import AdfgenError, Diagnostic
from ..model.nodes import JsonObject, as_object, as_text
from ..model.text_files import FilePath, location_of
from ..model.workspace import ARTIFACT_FOLDERS, path_of
from .folders import by_name, json_files_in, parent_of
from .json_files import read_each

_COLLECTIONS = {folder.lower(): collection for collection, folder in ARTIFACT_FOLDERS.items()}


def is_workspace(folder: FilePath) -> bool:
    return not _COLLECTIONS.keys().isdisjoint(by_name(folder))


def read_artifacts(at_top: Mapping[str, FilePath]) -> dict[str, JsonObject]:
    """The artifacts by path. Other JSON is skipped: "notebook" may be a Databricks folder."""
    folders = [at_top[name] for name in _COLLECTIONS if name in at_top and at_top[name].is_dir()]
    documents, errors = read_each(file for folder in folders for file in json_files_in(folder))
    artifacts = {}
    for document, (file, *_) in documents:
        if "properties" not in as_object(document):
            continue
        collection = _COLLECTIONS[parent_of(file).name.lower()]
        name = as_text(document.pop("name", None)) or file.stem
        path, properties = path_of(collection, name), as_object(document.pop("properties"))
        if path in artifacts:
            message = f'"{collection}/{name}" is defined twice'
            errors.append(Diagnostic("duplicate-name", message, location=location_of(file)))
        artifacts[path] = {"name": name, "properties": properties, **document}
    if errors and (artifacts or "factory" not in at_top):
        raise AdfgenError(*errors)
    return artifacts
