"""`adf.RawResource`: a resource written as Data Factory's own JSON."""

from collections.abc import Mapping
from typing import Any

from ...model.kinds import Kind
from ..call_sites import misuse
from ..definitions import Definition
from ..wire import to_wire


class RawResource(Definition[Any]):
    """A resource that fits no class, such as an unfinished one. `kind` is its Studio git folder."""

    def __init__(self, kind: str, name: str, properties: Mapping[str, object]) -> None:
        if kind not in list(Kind) or kind == Kind.FACTORY:
            raise misuse("unsupported-value", f'there is no kind of resource "{kind}"')
        self.kind = Kind(kind)
        super().__init__(name, to_wire(properties, evaluated=False))
