"""Rules for a dataset: it must fit its linked service, its format and its store."""

import re

from ...model.connectors import connector, store
from ...model.service_types import service_type
from ...model.view import Members
from ..subject import Subject

_CONTAINER_KEYS = {"AzureBlobStorageLocation": "container", "AzureBlobFSLocation": "fileSystem"}


def check(subject: Subject) -> None:
    properties = subject.view.type_properties
    location = properties.within("location")
    _check_service(subject, location)
    if subject.view.type == "Excel":
        if "sheetName" not in properties and "sheetIndex" not in properties:
            message = 'an Excel dataset needs "sheetName" or "sheetIndex"'
            subject.suspect("missing-property", message, properties.place())
    if key := _CONTAINER_KEYS.get(location.type):
        # A folder may follow the container.
        name = (location.fixed_text(key) or "").strip("/").partition("/")[0]
        if re.search(r"[^a-z0-9$-]", name):
            message = f'"{name}" cannot name a container'
            rule = "it has only small letters, digits and hyphens"
            subject.warn("invalid-name", message, location.place(key), rule)


def _check_service(subject: Subject, location: Members) -> None:
    members = subject.view.members
    service = subject.store(members.reference("linkedServiceName"))
    found = store(location.type) or connector(members.type)
    if not service or not service.service_type or not found or not found.linked_services:
        return
    usual, given, family = found.linked_services[0], service.service_type, service.abilities.family
    if given not in found.linked_services and not (family and family == service_type(usual).family):
        message = f"this dataset needs a linked service of type {usual}, and {service} is {given}"
        subject.suspect("mismatched-connector", message, members.place("linkedServiceName"))
