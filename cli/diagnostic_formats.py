"""Diagnostics as programs read them."""

from collections.abc import Callable, Sequence
from urllib.parse import quote

from ..model.diagnostics import Diagnostic
from ..model.json_text import dump_json
from ..model.nodes import JsonObject


def as_json(diagnostics: Sequence[Diagnostic]) -> str:
    return dump_json({"diagnostics": [d.to_json() for d in diagnostics]}).decode()


def as_sarif(diagnostics: Sequence[Diagnostic]) -> str:
    rules = [{"id": code} for code in sorted({diagnostic.code for diagnostic in diagnostics})]
    run = {
        "tool": {"driver": {"name": "adfgen", "rules": rules}},
        "results": [_sarif_result(diagnostic) for diagnostic in diagnostics],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dump_json({"$schema": schema, "version": "2.1.0", "runs": [run]}).decode()


def for_github(diagnostics: Sequence[Diagnostic]) -> str:
    """Workflow commands. Escaping keeps a user's text from ending one, or starting another."""
    message = {"%": "%25", "\r": "%0D", "\n": "%0A"}
    escape = _escaper(message)
    escape_property = _escaper(message | {":": "%3A", ",": "%2C"})
    lines = []
    for diagnostic in diagnostics:
        properties = _place(diagnostic, "file", "line") | {"title": diagnostic.code}
        listed = ",".join(f"{key}={escape_property(value)}" for key, value in properties.items())
        lines.append(f"::{diagnostic.severity} {listed}::{escape(_text(diagnostic))}\n")
    return "".join(lines)


def for_azure_pipelines(diagnostics: Sequence[Diagnostic]) -> str:
    message = {"%": "%AZP25", "\r": "%0D", "\n": "%0A"}
    escape = _escaper(message)
    escape_property = _escaper(message | {";": "%3B", "]": "%5D"})
    lines = []
    for diagnostic in diagnostics:
        place = _place(diagnostic, "sourcepath", "linenumber")
        properties = {"type": diagnostic.severity, **place, "code": diagnostic.code}
        listed = "".join(f"{key}={escape_property(value)};" for key, value in properties.items())
        lines.append(f"##vso[task.logissue {listed}]{escape(_text(diagnostic))}\n")
    return "".join(lines)


def _escaper(replacements: dict[str, str]) -> Callable[[object], str]:
    table = str.maketrans(replacements)
    return lambda value: str(value).translate(table)


def _place(diagnostic: Diagnostic, file_key: str, line_key: str) -> JsonObject:
    location = diagnostic.location
    found = {file_key: location.file, line_key: location.line} if location else {}
    return {key: value for key, value in found.items() if value}


def _text(diagnostic: Diagnostic) -> str:
    return "\n".join([diagnostic.message, *diagnostic.all_notes])


def _sarif_result(diagnostic: Diagnostic) -> JsonObject:
    result: JsonObject = {
        "ruleId": diagnostic.code,
        "level": diagnostic.severity.value,
        "message": {"text": _text(diagnostic)},
    }
    if location := diagnostic.location:
        region = {"region": {"startLine": location.line}} if location.line else {}
        artifact = {"artifactLocation": {"uri": quote(location.file)}}
        result["locations"] = [{"physicalLocation": artifact | region}]
    return result
