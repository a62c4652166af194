"""Facts that `build` saves for `deploy`: the project's name, external resources and "gaps".

A gap is a sign that the source is incomplete, such as a skipped file. `--delete` spares the live
resources that it may cover. Every build imports this module, so keep its imports few.
"""

import re
from pathlib import Path

from ..checks.configuration import ReleaseConfiguration
from ..model.blueprint import Blueprint
from ..model.nodes import JsonObject
from ..readers.folders import ENTRY_FILE


def notes_for(source: Blueprint, configuration: ReleaseConfiguration) -> JsonObject:
    notes = {"project": configuration.project, "external": list(configuration.external)}
    return {key: value for key, value in (notes | {"gaps": gaps_in(source)}).items() if value}


def gaps_in(source: Blueprint) -> dict[str, str]:
    """For each pattern of names, why the source may lack such resources by accident."""
    gaps = {}
    for found in source.diagnostics:
        if found.code == "stray-file" and found.location:
            file = Path(found.location.file)
            # A readable file can only be the resource of its name. Another could be any resource.
            is_known = re.search(r"left out: it (is|holds) |\" is at ", found.message)
            gaps[file.stem if is_known else "*"] = f"{file.name} was left out of the source"
    folder, file_name = source.folder, source.source_file.name if source.source_file else ""
    if folder is None:
        return gaps
    if source.factory.is_python:
        # A file beside or below the project's entry file may hold just a few of its pipelines.
        is_part = bool(file_name) and any(
            (f / ENTRY_FILE).is_file() for f in (folder, folder.parent)
        )
    elif source.is_template:
        is_linked_part = re.fullmatch(r"(?i)ArmTemplate_\d+\.json", file_name)
        is_part = bool(is_linked_part) or (folder / "manifest.json").is_file()
    else:
        from ..readers.studio import is_studio_folder

        is_part = bool(file_name) or not is_studio_folder(folder)
    return gaps | ({"*": "the source is only a part of a factory"} if is_part else {})
