"""`check --format`: diagnostics as JSON, as SARIF, and as annotations for a CI service."""

from collections.abc import Iterator, Sequence
from typing import Literal
from urllib.parse import quote

from ..model.diagnostics import Diagnostic
from ..model.json_text import dump_json
from ..model.nodes import JsonObject


def as_json(diagnostics: Sequence[Diagnostic]) -> Iterator[str]:
    yield dump_json({"diagnostics": [d.to_json() for d in diagnostics]}).decode()


def as_sarif(diagnostics: Sequence[Diagnostic]) -> Iterator[str]:
    rules = [{"id": code} for code in sorted({diagnostic.code for diagnostic in diagnostics})]
    run = {
        "tool": {"driver": {"name": "adfgen", "rules": rules}},
        "results": [_sarif_result(diagnostic) for diagnostic in diagnostics],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    yield dump_json({"$schema": schema, "version": "2.1.0", "runs": [run]}).decode()


def for_github(diagnostics: Sequence[Diagnostic]) -> Iterator[str]:
    """Workflow commands. Escaping keeps a user's text from ending one, or starting another."""
    in_message = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
    in_property = in_message | str.maketrans({":": "%3A", ",": "%2C"})
    for found in diagnostics:
        properties = _place(found, "file", "line") | {"title": found.code}
        listed = ",".join(f"{k}={value.translate(in_property)}" for k, value in properties.items())
        yield f"::{found.severity} {listed}::{_text(found).translate(in_message)}\n"


def for_azure_pipelines(diagnostics: Sequence[Diagnostic]) -> Iterator[str]:
    in_message = str.maketrans({"%": "%AZP25", "\r": "%0D", "\n": "%0A"})
    in_property = in_message | str.maketrans({";": "%3B", "]": "%5D"})
    for found in diagnostics:
        place = _place(found, "sourcepath", "linenumber")
        properties = {"type": found.severity, **place, "code": found.code}
        listed = "".join(f"{k}={value.translate(in_property)};" for k, value in properties.items())
        yield f"##vso[task.logissue {listed}]{_text(found).translate(in_message)}\n"


CheckFormat = Literal["text", "json", "github", "azure", "sarif"]
PRINTERS = {"json": as_json, "github": for_github, "azure": for_azure_pipelines, "sarif": as_sarif}


def _place(diagnostic: Diagnostic, file_key: str, line_key: str) -> dict[str, str]:
    location = diagnostic.location
    found = {file_key: location.file, line_key: location.line} if location else {}
    return {key: str(value) for key, value in found.items() if value}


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
