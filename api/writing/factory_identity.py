"""Recognising which factory an output folder holds, so that a build of another is refused."""

from collections.abc import Collection
from typing import NamedTuple

from ...model.blueprint import Blueprint
from ...model.kinds import Kind


class FactoryIdentity(NamedTuple):
    names: Collection[str] = ()
    """The factory's names in its environments."""
    pipelines: Collection[str] = ()
    """The pipelines tell one factory from another where the source gives it no name."""

    @classmethod
    def from_blueprint(cls, blueprint: Blueprint) -> "FactoryIdentity":
        names = filter(None, map(blueprint.name_in, blueprint.environments))
        pipelines = [pipeline.name for pipeline in blueprint.of_kind(Kind.PIPELINE)]
        return cls(sorted(set(names)), pipelines)

    def is_same_as(self, earlier: "FactoryIdentity") -> bool:
        """Whether this is the factory that a manifest recorded, as far as anything tells."""
        before = {name.lower() for name in earlier.names or earlier.pipelines}
        now = self.names if earlier.names else self.pipelines
        return not before or any(name.lower() in before for name in now)

    def __str__(self) -> str:
        if self.names:
            return f'the factory "{min(self.names)}"'
        return f'a factory with the pipeline "{min(self.pipelines)}"'
