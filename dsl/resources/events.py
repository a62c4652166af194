"""Triggers that Event Grid fires."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from .. import types
from ..expressions import Value
from .triggers import Pipelines, Started, Trigger, runs_of

if TYPE_CHECKING:
    from ..types import keywords


class StorageEvent(Trigger):
    """A file arrives in a container of the storage account with this resource id.

    Pass `adf.trigger.folder_path` and `file_name` to the pipeline.
    """

    def __init__(
        self,
        name: str,
        pipelines: Pipelines,
        account: Value[str],
        container: Value[str],
        *,
        prefix: Value[str] = "",
        suffix: Value[str] | None = None,
        started: Started = False,
        **options: Unpack[keywords.BlobEventsTrigger],
    ) -> None:
        properties = types.BlobEventsTrigger.make(
            options,
            pipelines=runs_of(pipelines),
            scope=account,
            events=["Microsoft.Storage.BlobCreated"],
            blob_path_begins_with=f"/{container}/blobs/{prefix}",
            blob_path_ends_with=suffix,
            ignore_empty_blobs=True,
        )
        super().__init__(name, properties, started=started)


class CustomEvent(Trigger):
    """An event of one of these types reaches the Event Grid topic with this resource id.

    Pass `adf.trigger.event_data["key"]` to the pipeline.
    """

    def __init__(
        self,
        name: str,
        pipelines: Pipelines,
        topic: Value[str],
        events: Sequence[Value[str]],
        *,
        started: Started = False,
        **options: Unpack[keywords.CustomEventsTrigger],
    ) -> None:
        properties = types.CustomEventsTrigger.make(
            options,
            pipelines=runs_of(pipelines),
            scope=topic,
            events=[events] if isinstance(events, str) else events,
        )
        super().__init__(name, properties, started=started)
