"""Drawing a factory."""

from ..generators.mermaid import lineage, pipeline_picture
from ..model.kinds import Kind
from .load import Source, load


def graph(
    source: Source = ".",
    *,
    pipeline: str | None = None,
    env: str | None = None,
    factory: str | None = None,
) -> str:
    """Mermaid for the factory's lineage, or for one pipeline's activities."""
    blueprint = load(source, factory=factory)
    blueprint = blueprint.resolve(env) if env else blueprint
    if pipeline is None:
        return lineage(blueprint)
    return pipeline_picture(blueprint.require(Kind.PIPELINE, pipeline))
