"""`adf.DataFlow` and `adf.DataFlowScript`: data flows that are given as JSON or as a script."""

from __future__ import annotations

import linecache
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Unpack

from ...model.blueprint import DEFAULT_ENVIRONMENT
from ...model.data_flows.flow import ParsedFlow
from ...model.data_flows.tree import Script
from ...model.diagnostics import Location
from ...model.kinds import Kind
from ...model.nodes import CallSite, JsonPath, PythonOrigin
from ...model.resource import Resource
from ...model.settings import resolve, settings_in
from ...model.text_files import read_text
from .. import keywords, types
from ..call_sites import beside_caller
from ..definitions import Definition, FactoryContext
from ..wire import to_wire
from .pipeline_arguments import as_code
from .stores import Store, store_entry


class ScriptOrigin(PythonOrigin):
    """Knows where each line of a flow's script came from."""

    def __init__(self, site: CallSite | None, of_line: Callable[[int], Location | None]) -> None:
        super().__init__(site)
        self._of_line = of_line

    def locate(self, path: JsonPath = ()) -> Location | None:
        is_line = path[:-1] == ("typeProperties", "scriptLines")
        return (self._of_line(int(path[-1])) if is_line else None) or super().locate(path)


class DataFlow(Definition["types.DataFlowReference"]):
    """A data flow of any type. Call it with the parameters that its script declares."""

    kind = Kind.DATA_FLOW

    def __init__(self, name: str, properties: types.DataFlow) -> None:
        super().__init__(name, properties)

    @property
    def script(self) -> Script | None:
        """The parsed script. Its settings have any one environment's values."""
        environments = (name for setting in settings_in(self.properties) for name in setting.values)
        return ParsedFlow(resolve(self.properties, next(environments, DEFAULT_ENVIRONMENT))).script

    def __call__(self, /, **arguments: object) -> types.DataFlowReference:
        script = self.script
        declared = {p.text.lower(): p.children[0].text for p in script.parameters} if script else {}
        code = {
            name: as_code(v, declared.get(name.lower(), "any")) for name, v in arguments.items()
        }
        return self._reference(to_wire(code))

    def to_resource(self, factory: FactoryContext) -> Resource:
        return replace(
            super().to_resource(factory), origin=ScriptOrigin(self.call_site, self._locate)
        )

    def _locate(self, line: int) -> Location | None:
        """Where a line of the script, counted from 0, was written."""
        return None


class DataFlowScript(DataFlow):
    """A mapping data flow from its script: the text, or the `Path` of a file beside the code.

    Each source and sink of the script gets a dataset, a linked service if it is inline, or None.
    """

    _may_differ = ("properties", "_file", "_lines", "_first_line")

    def __init__(
        self,
        name: str,
        script: str | os.PathLike[str],
        *,
        sources: Mapping[str, Store],
        sinks: Mapping[str, Store],
        **options: Unpack[keywords.MappingDataFlow],
    ) -> None:
        self._file = None if isinstance(script, str) else beside_caller(script)
        text = "\n".join(read_text(self._file).splitlines()) if self._file else str(script)
        self._lines = text.strip("\n").split("\n")
        self._first_line = 1 + len(text) - len(text.lstrip("\n"))
        properties = types.MappingDataFlow.make(
            options,
            sources=[types.DataFlowSource.make(store_entry(s), name=n) for n, s in sources.items()],
            sinks=[types.DataFlowSink.make(store_entry(s), name=n) for n, s in sinks.items()],
            transformations=[],
            script_lines=self._lines,
        )
        super().__init__(name, properties)
        steps = parsed.steps if (parsed := self.script) else ()
        lists, order = properties["typeProperties"], {s.name: n for n, s in enumerate(steps)}
        # Studio always lists sources and sinks in the script's order.
        for key in ("sources", "sinks"):
            lists[key].sort(key=lambda entry: order.get(entry["name"], 0))
        if "transformations" not in options:
            inner = (step for step in steps if step.word not in ("source", "sink"))
            lists["transformations"] += [{"name": step.name} for step in inner]

    def _locate(self, line: int) -> Location | None:
        """The file's line. In Python, the one nearest to the call that holds the same text."""
        if self._file:
            return Location.of(self._file, self._first_line + line)
        call = PythonOrigin(self.call_site).locate()
        if not (self.call_site and call and call.line and line < len(self._lines)):
            return None
        code = linecache.getlines(self.call_site[0].co_filename)
        wanted, near = self._lines[line].strip(), call.line
        found = [number for number, text in enumerate(code, 1) if wanted in text]
        return replace(call, line=min(found, key=lambda number: abs(number - near), default=near))
