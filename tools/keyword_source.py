"""Print `dsl/types/keywords.py`: what each helper passes on to its generated class.

A helper asks for one by annotating its `**options` as `Unpack[keywords.Name]`.
"""

import ast
import re
from collections.abc import Iterable
from pathlib import Path

from class_source import HEADER, annotation_of
from shapes import Entry, all_fields, ancestry

_UNPACK = re.compile(r"Unpack\[keywords\.(\w+)\]")
_OPTIONS_BY_POLICY = {
    None: "StepOptions",
    "ExecutePipelineActivityPolicy": "SecureInputOptions",
    "SecureInputOutputPolicy": "SecureOptions",
    "ActivityPolicy": "RunOptions",
}


def keyword_module(shapes: dict[str, Entry], helpers: Iterable[Path]) -> str:
    options = ", ".join(_OPTIONS_BY_POLICY.values())
    imports = "from typing import TypedDict\nfrom .. import types\n"
    imports += f"from ..pipelines.options import {options}\n"
    imports += "from ..resources.linked_services import ServiceOptions"
    classes = (_class(name, taken, shapes) for name, taken in sorted(_taken(helpers).items()))
    return (
        '"""What helpers pass on to the generated classes. Only type checkers load this."""\n'
        + HEADER.replace("from ..typed_nodes import TypedNode", imports)
        + "".join(classes)
    )


def _taken(helpers: Iterable[Path]) -> dict[str, set[str]]:
    """For each shape, the names that its helpers use for parameters of their own."""
    taken: dict[str, set[str]] = {}
    for node in (node for file in helpers for node in ast.walk(ast.parse(file.read_bytes()))):
        is_helper = isinstance(node, ast.arguments) and node.kwarg
        if is_helper and (match := _UNPACK.search(ast.unparse(node.kwarg))):
            taken.setdefault(match[1], set()).update(a.arg for a in node.args + node.kwonlyargs)
    return taken


def _class(name: str, taken: set[str], shapes: dict[str, Entry]) -> str:
    fields = all_fields(name, shapes)
    family, lines = ancestry(name, shapes)[0], ["raw: Raw"]
    base = "ServiceOptions" if family == "LinkedService" else "TypedDict"
    if family == "Activity":
        base, lines = _OPTIONS_BY_POLICY[fields.get("policy", {}).get("type")], []
        fields = {key: field for key, field in fields.items() if _is_setting_of_activity(field)}
    for keyword, field in fields.items():
        if keyword not in taken:
            annotation = re.sub(
                r'(?<!["\w.])\w+',
                lambda word: f"types.{word[0]}" if word[0] in shapes else word[0],
                annotation_of(field),
            )
            lines.append(f"{keyword}: {annotation}{'' if annotation == 'object' else ' | None'}")
    body = "".join(f"    {line}\n" for line in lines or ["pass"])
    return f"\n\nclass {name}({base}, total=False):\n{body}"


def _is_setting_of_activity(field: Entry) -> bool:
    """The rest come from the helper's own parameters, its `with` block or the step's options."""
    is_body = field["type"] in ("Activity", "SwitchCase")
    return field.get("nested", False) and not field.get("required") and not is_body
