"""Datasets: a function's parameters become the dataset's."""

from __future__ import annotations

from collections.abc import Callable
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
    kind = Kind.DATASET


@overload
def dataset(function: Callable[P, Dataset], /) -> DatasetDefinition[P]: ...
@overload
def dataset(
    *, name: str | None = None, folder: str | None = None, description: str | None = None
) -> Callable[[Callable[P, Dataset]], DatasetDefinition[P]]: ...
def dataset(
    function: Callable[..., Dataset] | None = None,
    /,
    *,
    name: str | None = None,
    folder: str | None = None,
    description: str | None = None,
) -> Any:
    """Make a dataset from a function that returns one. Its name is the function's by default."""

    def define(function: Callable[P, Dataset]) -> DatasetDefinition[P]:
        signature = Signature(function, "dataset()")
        body = signature.run()
        if not isinstance(body, Dataset):
            message = f"{function.__name__}() must return a dataset, such as sql.table(...)"
            raise misuse("unsupported-value", message)
        extras: JsonObject = {"description": description, "folder": folder and {"name": folder}}
        extras = to_wire({key: value for key, value in extras.items() if value}, evaluated=False)
        if signature.specifications:
            extras["parameters"] = signature.specifications
        return DatasetDefinition(name or function.__name__, merged(body, extras), signature)

    return define(function) if function else define
