"""`adf.existing` and `adf.include`: referring by name to resources defined outside the Python."""

from __future__ import annotations

import os
from typing import Any, TypeVar

from ..model.kinds import Kind
from . import types
from .call_sites import beside_caller, call_site
from .definitions import Definition
from .wire import to_wire

R_co = TypeVar("R_co", covariant=True)


class ByName(Definition[R_co]):
    """A resource of which only the name is known. Call it to pass arguments."""

    def __init__(self, kind: Kind, name: str, home: Include | None, type: str | None) -> None:
        self.kind = kind
        super().__init__(name, {"type": type} if type else {})
        self.home = home
        """The Studio folder that defines it. None where something else deploys it."""
        self.external_in = None

    def __call__(self, **arguments: object) -> R_co:
        return self._reference(to_wire(arguments))


class Existing:
    """Resources that are in the factory already, and that something else deploys."""

    def pipeline(self, name: str) -> ByName[types.PipelineReference]:
        return self._find(Kind.PIPELINE, name)

    def dataset(self, name: str, type: str | None = None) -> ByName[types.DatasetReference]:
        """Given its `type`, such as "AzureSqlTable", a copy can derive its source or sink."""
        return self._find(Kind.DATASET, name, type)

    def linked_service(self, name: str) -> ByName[types.LinkedServiceReference]:
        return self._find(Kind.LINKED_SERVICE, name)

    def data_flow(self, name: str) -> ByName[types.DataFlowReference]:
        return self._find(Kind.DATA_FLOW, name)

    def runtime(self, name: str) -> ByName[types.IntegrationRuntimeReference]:
        return self._find(Kind.INTEGRATION_RUNTIME, name)

    def credential(self, name: str) -> ByName[types.CredentialReference]:
        return self._find(Kind.CREDENTIAL, name)

    def trigger(self, name: str) -> ByName[types.TriggerReference]:
        return self._find(Kind.TRIGGER, name)

    def _find(self, kind: Kind, name: str, type: str | None = None) -> ByName[Any]:
        return ByName(kind, name, self if isinstance(self, Include) else None, type)


class Include(Existing):
    """A Studio git folder whose resources are built with the Python's."""

    def __init__(self, folder: str | os.PathLike[str], factory: str | None) -> None:
        self.call_site = call_site()
        self.folder = beside_caller(folder)
        self.factory = factory


def include(folder: str | os.PathLike[str], *, factory: str | None = None) -> Include:
    """A Studio git folder as a root. A relative path starts at the calling file's folder."""
    return Include(folder, factory)


existing = Existing()
