"""`adf.dataset`: defines a named dataset, or a parameterized one when it decorates a function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, overload

from ...model.kinds import Kind
from ...model.nodes import JsonObject
from ..call_sites import misuse
from ..signatures import Parameterized, Signature
from ..typed_nodes import merged
from ..types import Dataset as Dataset
from ..types import DatasetReference
from ..wire import to_wire

P = ParamSpec("P")


class DatasetDefinition(Parameterized[P, DatasetReference]):
    """A dataset with a name. Call it with arguments, for an activity to read or write."""

    kind = Kind.DATASET


@overload
def dataset(function: Callable[P, Dataset], /) -> DatasetDefinition[P]: ...
@overload
def dataset(
    body: Dataset,
    /,
    *,
    name: str,
    folder: str | None = None,
    description: str | None = None,
    annotations: Sequence[object] = (),
) -> DatasetDefinition[[]]: ...
@overload
def dataset(
    *,
    name: str | None = None,
    folder: str | None = None,
    description: str | None = None,
    annotations: Sequence[object] = (),
) -> Callable[[Callable[P, Dataset]], DatasetDefinition[P]]: ...
def dataset(
    source: Callable[..., Dataset] | Dataset | None = None,
    /,
    *,
    name: str | None = None,
    folder: str | None = None,
    description: str | None = None,
    annotations: Sequence[object] = (),
) -> Any:
    """Name a dataset, or decorate a function that returns one. `folder` is its place in Studio."""
    extras: JsonObject = {}
    if description or folder or annotations:
        given = {
            "description": description,
            "folder": folder and {"name": folder},
            "annotations": annotations,
        }
        extras = to_wire({key: value for key, value in given.items() if value}, evaluated=False)

    def define(function: Callable[P, Dataset]) -> DatasetDefinition[P]:
        signature = Signature(function, "dataset()")
        body = signature.run()
        if not isinstance(body, Dataset):
            message = f"{function.__name__}() must return a dataset, such as sql.table(...)"
            raise misuse("unsupported-value", message)
        properties = merged(body, signature.declarations() | extras)
        return DatasetDefinition(name or function.__name__, properties, signature)

    if not isinstance(source, Dataset):
        return define(source) if source else define
    if not name:
        raise misuse("invalid-name", "a dataset without a function needs name=")
    return define(lambda: source)
