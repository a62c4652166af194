"""Checking a metadata-driven copy's `source`, one or many, and pointing its dataset at each."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from ....model.nodes import Node
from ....model.settings import DeployTimeValue
from ... import types
from ...call_sites import misuse
from ...expressions import Value
from ...public import Database, DatasetDefinition, FileStore, LinkedService, Pipeline
from .dialects import SQL_SERVER, dialect_of
from .endpoints import arguments_of, stored_address

Source: TypeAlias = Database | FileStore | Mapping[str, Database] | Mapping[str, FileStore]


class Sources:
    def __init__(self, source: Source) -> None:
        self.are_many = isinstance(source, Mapping)
        self.by_name: dict[str, LinkedService] = (
            dict(source) if isinstance(source, Mapping) else {"": source}
        )
        services = list(self.by_name.values())
        if not services or not all(isinstance(s, Database | FileStore) for s in services):
            message = "a copy's source is a database or a file store, or a dict of them by name"
            raise misuse("mismatched-connector", message)
        self.first = services[0]
        self.has_feeds = isinstance(self.first, FileStore)
        self.dialect = SQL_SERVER if self.has_feeds else dialect_of(self.first)
        if self.are_many:
            self._check_many()

    @property
    def service(self) -> Any:
        """The linked service that the copy's generic source dataset is made from."""
        return self.first.original if self.are_many else self.first

    def addresses(self) -> list[dict[str, str]]:
        return [{"name": name, "address": stored_address(s)} for name, s in self.by_name.items()]

    def at(
        self, p: Pipeline, dataset: DatasetDefinition[...], name: Value[str], **own: object
    ) -> types.DatasetReference:
        """The dataset for the source `name`. All sources' arguments go into a pipeline variable."""
        if not self.are_many:
            return dataset(**own)
        calls = Node({key: arguments_of(service) for key, service in self.by_name.items()})
        calls.origin = None
        connection = p.variable("connections", list, [calls])[0][name]
        return dataset.passing(own | {key: connection[key] for key in arguments_of(self.first)})

    def _check_many(self) -> None:
        names = list(self.by_name)
        is_plain = all(
            isinstance(n, str) and re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", n, re.A) for n in names
        )
        if not is_plain or len({name.lower() for name in names}) < len(names):
            message = "a source's name has at most 64 letters, digits, _ and -, and stands once"
            raise misuse("invalid-name", message)
        for name, service in self.by_name.items():
            if service.original is service or service.original is not self.first.original:
                raise misuse(
                    "mismatched-connector",
                    f'the source "{name}" is no call of the linked service that all must share',
                    "a pipeline cannot choose a linked service while it runs, only its arguments",
                    'write one with @adf.linked_service, and pass {"north": erp("north"), ...}',
                )
            for key, value in arguments_of(service).items():
                if not isinstance(value, str | int | DeployTimeValue):
                    message = f'the source "{name}" needs a plain value or a setting for "{key}"'
                    raise misuse("unsupported-value", message)
