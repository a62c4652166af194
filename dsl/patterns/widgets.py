"""Finds the widgets (parameters) and exit keys in a notebook's code, for `adf.Notebook`."""

import ast
import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from ...model.diagnostics import Location, fault
from ...model.nodes import as_list, as_object
from ...model.text_files import read_text

_DECLARING = ("widgets.text", "widgets.dropdown", "widgets.combobox", "widgets.multiselect")
_READING = ("widgets.get", "getArgument")
_CELL_BREAK = re.compile(r"^# COMMAND -+\s*$", re.MULTILINE)
_SHELL_OR_MAGIC = re.compile(r"^(\s*)[%!].*$", re.MULTILINE)


@dataclass
class Widgets:
    read: set[str] = field(default_factory=set)
    with_default: set[str] = field(default_factory=set)
    is_complete: bool = True
    """False if the notebook may read more widgets: by a computed name, or in code not parsed."""
    results: list[set[str]] = field(default_factory=list)
    """The keys of each literal object that it exits with."""


def read_widgets(file: Path) -> Widgets:
    found = Widgets()
    for cell in _cells(file):
        language = re.match(r"(?:#.*\n|\s)*?(?:# MAGIC )?%(\w+)", cell)
        if language and language[1] in ("run", "sql", "scala", "r"):
            found.is_complete = False
        if language and language[1] in ("md", "run", "sql", "scala", "r", "sh"):
            continue
        try:
            tree = ast.parse(_SHELL_OR_MAGIC.sub(r"\1pass", cell))
        except (SyntaxError, ValueError, RecursionError):
            found.is_complete = False
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.Call):
                _note(node, found)
    return found


def _cells(file: Path) -> list[str]:
    text = read_text(file).replace("\r\n", "\n")
    if file.suffix.lower() != ".ipynb":
        return _CELL_BREAK.split(text)
    try:
        cells = map(as_object, as_list(as_object(json.loads(text)).get("cells")))
    except (ValueError, RecursionError) as error:
        location = Location.of(file, getattr(error, "lineno", None))
        raise fault("invalid-json", "this notebook is not valid JSON", location) from None
    sources = (cell.get("source") for cell in cells if cell.get("cell_type") == "code")
    return [s if isinstance(s, str) else "".join(map(str, as_list(s))) for s in sources]


def _note(call: ast.Call, found: Widgets) -> None:
    function = ast.unparse(call.func)
    first = next(iter([*call.args, *(keyword.value for keyword in call.keywords)]), None)
    name = first.value if isinstance(first, ast.Constant) and isinstance(first.value, str) else None
    if function.endswith("notebook.exit") and isinstance(first, ast.Call) and first.args:
        keys = first.args[0].keys if isinstance(first.args[0], ast.Dict) else [None]
        if all(isinstance(key, ast.Constant) for key in keys):
            found.results.append({str(ast.literal_eval(key)) for key in keys if key})
    elif function.endswith((*_DECLARING, *_READING, "widgets.getAll")) and name is None:
        found.is_complete = False
    elif name and function.endswith(_READING):
        found.read.add(name)
    gives_default = function.endswith("getArgument") and call.args[1:]
    if name and (function.endswith(_DECLARING) or gives_default):
        found.with_default.add(name)
