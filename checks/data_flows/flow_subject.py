"""`FlowSubject`, which each data flow rule is given: the parsed script, and methods to report."""

from functools import cached_property
from typing import TypeAlias

from ...model.data_flows.flow import LIBRARY, ParsedFlow, step_entries
from ...model.data_flows.following import Streams
from ...model.data_flows.functions import FlowFunction
from ...model.data_flows.parser import TooDeepError
from ...model.data_flows.tree import FlowNode, FlowStep, LibraryFunction, Script
from ...model.kinds import Kind
from ...model.view import Place
from ...model.view.spelling import wire_of
from ..subject import Reporter, Subject

_Part: TypeAlias = FlowStep | LibraryFunction | FlowNode


class FlowSubject(Reporter[_Part]):
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.is_python = subject.is_python
        self.parsed = ParsedFlow(subject.view.data)
        self.script = self.parsed.script or Script()
        self.steps = self.script.steps
        self.entries = step_entries(subject.resource)
        self.streams = Streams(self.script)

    def check_syntax(self) -> bool:
        """Report a script that does not parse, and say whether there is a script to check."""
        if error := self.parsed.syntax_error:
            code = "limit-exceeded" if isinstance(error, TooDeepError) else "flow-syntax"
            self.error(code, str(error), FlowNode(at=error.at))
        return self.parsed.script is not None

    @cached_property
    def library(self) -> dict[str, FlowFunction]:
        """The functions of the factory's libraries, by lower-case name."""
        libraries = (flow for flow in self.subject.all_of(Kind.DATA_FLOW) if flow.type == LIBRARY)
        return {
            f.name.lower(): FlowFunction(f.name, "library", ("any",) * len(f.takes), len(f.takes))
            for library in libraries
            for f in (ParsedFlow(library.view.data).script or Script()).functions
        }

    def report(self, is_error: bool, code: str, message: str, part: _Part, *notes: str) -> None:
        """Report at the part's line of the script, with a note that names its step or function."""
        container, key, line = self.parsed.locate(part.at)
        where = f"at line {line} of the script"
        owners = self.steps or self.script.functions
        if begun := [each.name for each in owners if each.at <= part.at]:
            where = f'in "{begun[-1]}", {where}'
        self.subject.report(is_error, code, message, Place(wire_of(container), key), where, *notes)
