"""Linked services."""

from __future__ import annotations

from ...model.kinds import Kind
from .. import types
from ..definitions import Definition


class LinkedService(Definition["types.LinkedServiceReference"]):
    """A linked service of any type: `LinkedService("ls_jira", types.JiraLinkedService(...))`."""

    kind = Kind.LINKED_SERVICE

    def __init__(self, name: str, properties: types.LinkedService) -> None:
        super().__init__(name, properties)
