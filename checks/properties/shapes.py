"""Rules for JSON that does not fit the catalogue: unknown or missing properties, wrong types."""

from ...model.declared_types import type_of
from ...model.diagnostics import misspelling_of, suggest
from ...model.kinds import Kind
from ...model.nodes import member
from ...model.view import Place, oddities
from ..expressions.unevaluated import check_text
from ..subject import Subject, a
from .values import check_scalar, warn_of_wrapper

# Valid types that the API does not list: Synapse's, and libraries of data flow functions.
_OUTSIDE_THE_API = (
    "SqlPoolStoredProcedure SqlPoolTable SqlPoolSource SqlPoolSink UDFLibrary".split()
)
_ALWAYS_NEEDED = ("name", "referenceName", "linkedServiceName")


def check(subject: Subject) -> None:
    for oddity in subject.view.oddities:
        match oddity:
            case oddities.DoubtfulValue(place, field):
                check_scalar(subject, place, field)
            case oddities.UnevaluatedText(place):
                check_text(subject, place)
            case oddities.OddWrapper(place):
                warn_of_wrapper(subject, place)
            case oddities.UnknownProperty():
                _unknown_property(subject, oddity)
            case oddities.MissingProperty():
                _missing_property(subject, oddity)
            case oddities.UnknownType():
                _unknown_type(subject, oddity)
            case oddities.WrongStructure(place, name, wanted, is_evaluated):
                message = f'"{name}" takes {a(wanted)} here, not {a(type_of(place.value))}'
                # The API fixes the type of a field that takes no expression, so it refuses this.
                subject.suspect("wrong-type", message, place, is_certain=not is_evaluated)


def _unknown_property(subject: Subject, oddity: oddities.UnknownProperty) -> None:
    """Report a property that the catalogue lacks. The service and Studio both ignore it."""
    place, layout = oddity
    key, inner = str(place.key), layout.slots.get("typeProperties")
    absent = [name for name in layout.slots if member(place.container, name) is None]
    message = f'{a(layout.shape.name)} has no property "{key}"'
    if twin := member(layout.slots, key):
        message = f'"{key}" and "{twin.name}" are one key, since keys ignore case'
        subject.suspect("duplicate-key", message, place)
    elif meant := misspelling_of(key, absent):
        subject.suspect("unknown-property", message, place, f'did you mean "{meant}"?')
    elif inner and inner.nested and key in inner.nested.slots:
        subject.warn("unknown-property", message, place, 'move it into "typeProperties"')
    elif place.value not in (None, "", [], {}):
        # Studio writes much that the API does not list, and nobody can take it out there.
        if (notes := suggest(key, absent)) or subject.is_python:
            passed = "it may be newer than adfgen, and is passed through"
            subject.warn("unknown-property", message, place, *notes or [passed])


def _missing_property(subject: Subject, oddity: oddities.MissingProperty) -> None:
    place, layout, name = oddity
    node, owner = place.container, layout.shape
    # Studio keeps a secret, and often the whole connection, in the encrypted credential.
    if node.get("encryptedCredential"):
        return
    # In Python, the misspelt key is an error already.
    if subject.is_python and any(misspelling_of(key, [name]) for key in node.keys() - layout.slots):
        return
    # Studio publishes drafts, such as a stopped trigger without a pipeline.
    is_running = subject.resource.kind is Kind.TRIGGER and subject.view.is_started
    is_certain = is_running or owner.family.name == "Activity" or name in _ALWAYS_NEEDED
    message = f'{a(owner.name)} needs "{name}"'
    subject.suspect("missing-property", message, place, is_certain=is_certain)


def _unknown_type(subject: Subject, oddity: oddities.UnknownType) -> None:
    (node, _, activity), expected = oddity
    key = expected.tag_key or ""
    tag = member(node, key)
    if not isinstance(tag, str):
        slip = next((other for other in node if misspelling_of(other, [key])), None)
        is_certain = node is subject.resource.properties or expected.name == "Activity"
        message, place = f'{a(expected.name)} needs "{key}", as text', Place(node, slip, activity)
        subject.suspect("missing-property", message, place, is_certain=is_certain)
    elif tag not in _OUTSIDE_THE_API:
        meant = misspelling_of(tag, expected.variants)
        is_version = bool(meant) and tag.rstrip("V0123456789") == str(meant).rstrip("V0123456789")
        message, place = f'"{tag}" is no known type of {expected.name}', Place(node, key, activity)
        if (meant and not is_version) or expected.name.endswith("Reference"):
            subject.suspect("unknown-type", message, place, *suggest(tag, expected.variants))
        else:
            subject.warn("unknown-type", message, place, "it may be newer than adfgen")
