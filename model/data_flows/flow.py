"""Reading a data flow's JSON: finding and parsing its script, and finding each step's entry."""

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from itertools import accumulate, repeat
from typing import Any

from ..nodes import JsonObject, as_list, as_object, as_text
from ..resource import Resource
from ..view import Members
from .lexer import line_of
from .parser import ScriptSyntaxError, parse_library, parse_script
from .tree import FlowStep

LIBRARY = "UDFLibrary"
SCRIPTED_TYPES = ("MappingDataFlow", "Flowlet", LIBRARY)
"""Power Query shares the folder, but not the language."""
LISTS = ("sources", "transformations", "sinks")


def list_of(step: FlowStep) -> str:
    """Which of `LISTS` holds a step's entry. A flowlet may act as a source or a sink."""
    if step.word == "compose":
        return "sources" if not step.inputs else "transformations" if step.outputs else "sinks"
    return f"{step.word}s" if step.word in ("source", "sink") else "transformations"


def step_entries(flow: Resource) -> defaultdict[str, Members]:
    """Each step's entry in a flow's JSON, by name. A step that has none gets an empty one."""
    # Sources and sinks come last, so they win over a leftover transformation of the same name.
    lists = map(flow.view.type_properties.each, ("transformations", "sources", "sinks"))
    entries = (entry for listed in lists for entry in listed)
    return defaultdict(lambda: Members({}), {entry.text("name"): entry for entry in entries})


class ParsedFlow:
    def __init__(self, properties: JsonObject) -> None:
        self.type = as_text(properties.get("type"))
        self.type_properties = as_object(properties.get("typeProperties"))
        self.pieces = self._pieces()
        texts = [container[key] for container, key in self.pieces]
        is_text = self.type in SCRIPTED_TYPES and all(map(isinstance, texts, repeat(str)))
        self.text = "\n".join(texts) if is_text else None
        """The script. None for Power Query, and for a script that still holds a setting."""
        self.syntax_error: ScriptSyntaxError | None = None
        parse = parse_library if self.type == LIBRARY else parse_script
        try:
            self.script = None if self.text is None else parse(self.text)
            """The script's tree. None without a text, or with a syntax error."""
        except ScriptSyntaxError as error:
            self.script, self.syntax_error = None, error

    def entries(self, *lists: str) -> list[JsonObject]:
        """What the JSON says of each step: its name, description and store."""
        listed = (as_list(self.type_properties.get(key)) for key in lists or LISTS)
        return [entry for entries in listed for entry in entries if isinstance(entry, dict)]

    def _pieces(self) -> list[tuple[Any, str | int]]:
        """The container and key of each piece of the script. Old flows have one in each entry."""
        if self.type_properties.get("script"):
            return [(self.type_properties, "script")]
        if lines := as_list(self.type_properties.get("scriptLines")):
            return list(zip(repeat(lines), range(len(lines))))
        return [(entry, "script") for entry in self.entries() if entry.get("script")]

    def locate(self, token: int) -> tuple[Any, str | int, int]:
        """The container and key of the piece that holds a token, and the line of the script."""
        line = line_of(self.text or "", token)
        return *self.pieces[bisect_left(self._last_lines, line)], line

    @cached_property
    def _last_lines(self) -> list[int]:
        return [*accumulate(container[key].count("\n") + 1 for container, key in self.pieces)]
