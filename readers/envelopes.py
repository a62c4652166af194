"""Correcting the letter case of a JSON file's outer keys, such as `name` and `properties`.

Azure ignores their case. Callers pass an `Outline`, a nested dict of the expected keys, in which
"*" stands for names that the user chose. `model/view/` corrects the keys within `properties`.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

from ..model.diagnostics import fault
from ..model.nodes import JsonPath, spelling_in
from .json_files import JsonOrigin

Outline: TypeAlias = "Mapping[str, Outline]"


def keys(names: str) -> dict[str, Outline]:
    return {name: {} for name in names.split()}


GLOBAL_PARAMETERS: Outline = {"*": keys("type value")}
FACTORY_PROPERTIES: Outline = {"globalParameters": GLOBAL_PARAMETERS}
RESOURCE = keys("name type properties location tags id etag") | {
    "identity": keys("type principalId tenantId userAssignedIdentities")
}


def in_usual_case(value: Any, outline: Outline, origin: JsonOrigin, path: JsonPath = ()) -> Any:
    if outline and isinstance(value, list):
        return [in_usual_case(item, outline, origin, (*path, n)) for n, item in enumerate(value)]
    if not outline or not isinstance(value, dict):
        return value
    members = {}
    for written, child in value.items():
        key = written if written in outline else spelling_in(outline, written) or written
        if key in members:
            message = f'the key "{key}" stands twice in one object, since keys ignore case'
            raise fault("duplicate-key", message, origin.locate((*path, written)))
        inner = outline.get(key) or outline.get("*")
        members[key] = in_usual_case(child, inner, origin, (*path, written)) if inner else child
    return members
