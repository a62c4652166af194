"""Rules that report a reference's unknown, missing or mistyped arguments, and mistyped defaults."""

import re
from collections.abc import Collection
from weakref import WeakKeyDictionary

from ...model.declared_types import type_of
from ...model.diagnostics import suggest
from ...model.expressions.reads import reads_in
from ...model.kinds import Kind
from ...model.nodes import JsonObject, unwrapped
from ...model.resource import Resource
from ...model.values.arguments import unbound
from ...model.view import Declaration, Declarations, Place, Reference, is_dynamic
from ..properties.values import fits
from ..subject import Subject, a

_READ_PARAMETERS = ("pipeline", "dataset", "linkedservice")
# An expression that has one of these is ready for a value that is absent.
_TESTS_FOR_NULL = r"(?i)\b(?:empty|coalesce)\s*\(|\bnull\b|\?[.\[]"

# Caches `_parameters_read` while a resource lives: a pipeline may have hundreds of callers.
_read: WeakKeyDictionary[Resource, tuple[set[str], set[str]]] = WeakKeyDictionary()


def check_defaults(subject: Subject) -> None:
    for declaration in (*subject.view.parameters, *subject.view.variables):
        # The service takes any default for text or an object, and Studio writes all sorts.
        if declaration.has_default and declaration.type not in ("string", "object"):
            _check_value(subject, declaration.default_place, declaration, is_default=True)


def check_arguments(
    subject: Subject,
    given: JsonObject,
    reference: Reference,
    target: Resource,
    declared: Declarations,
    excused: Collection[str] = (),
) -> None:
    if given.get("type") == "Expression":
        return
    activity = reference.activity
    for name, value in given.items():
        # An expression or a secret has no value to judge.
        is_computed = isinstance(value, dict) and value.get("type")
        if is_computed and name in declared.names:
            continue
        declaration = declared.get(name)
        if declaration is None:
            # Studio keeps an argument whose parameter is gone, and publishes it.
            message, notes = f'{target} has no parameter "{name}"', suggest(name, declared.names)
            subject.suspect("unknown-argument", message, Place(given, name, activity), *notes)
        elif not is_computed and (declaration.type != "string" or not isinstance(value, str)):
            _check_value(subject, Place(given, name, activity), declaration)
    if given.keys() != declared.names and (missing := unbound(declared, (*given, *excused))):
        _report_missing(subject, reference, target, missing)


def _report_missing(
    subject: Subject, reference: Reference, target: Resource, missing: list[str]
) -> None:
    if target not in _read:
        _read[target] = _parameters_read(target)
    read, tested = _read[target]
    lacking = read.intersection(map(str.lower, missing))
    if target.kind is Kind.PIPELINE:
        # A pipeline starts without an argument and reads it as null, which many factories rely on.
        is_error = getattr(reference.node, "is_call", False)
        if not is_error and lacking <= tested:
            return
    else:
        is_error = subject.is_python or (bool(lacking) and reference.activity is not None)
    names = ", ".join(f'"{name}"' for name in missing)
    message = f"{target} needs an argument for {names}"
    notes = [] if is_error else ["without one it is null; if that is meant, give it a default"]
    subject.report(is_error, "missing-argument", message, reference.call.place(), *notes)


def _parameters_read(target: Resource) -> tuple[set[str], set[str]]:
    """The parameters that the target reads, and those that it tests for null, in lower case."""
    read: set[str] = set()
    tested: set[str] = set()
    for text in {place.value for place in target.view.expressions}:
        paths = (found.path for found in reads_in(text) if found.accessor in _READ_PARAMETERS)
        names = {str(name).lower() for path in paths for name in path[:2]}
        read |= names
        if names and re.search(_TESTS_FOR_NULL, text):
            tested |= names
    return read, tested


def _check_value(
    subject: Subject, place: Place, declaration: Declaration, is_default: bool = False
) -> None:
    """Check a fixed value. `expressions/results.py` checks what an expression gives."""
    wanted, value = declaration.type, unwrapped(place.value)
    if wanted is None or value in (None, "") or is_dynamic(value):
        return
    # A trigger's text is read as JSON. That of Execute Pipeline stays text.
    stays_text = place.activity is not None and place.activity.type == "ExecutePipeline"
    if not fits(value, "number" if wanted == "float" else wanted):
        found = "other text" if isinstance(value, str) else a(type_of(value))
        verb = "its default is" if is_default else "is given"
        message = f'"{declaration.name}" is declared as {a(wanted)}, and {verb} {found}'
        # The service turns an array or object into text where text is declared, so that only warns.
        report = subject.warn if wanted in ("string", "object") else subject.suspect
        report("wrong-argument-type", message, place)
    elif wanted == "array" and isinstance(value, str) and stays_text:
        message = f'"{declaration.name}" takes an array, and this is text that only looks like one'
        subject.warn("wrong-argument-type", message, place, "wrap it in json()")
