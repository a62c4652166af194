"""`adf.document`: writing Markdown pages that describe a user's factory."""

import os
from pathlib import Path
from typing import Literal

from ..lineage.docs import Host, write_docs
from ..model.diagnostics import stop_on_errors
from ..model.secrets import hiding_secrets
from .collector import collector_paused
from .estimate import Pricing
from .load import Source, load
from .writing import Coverage, write_output
from .writing.factory_identity import FactoryIdentity
from .writing.manifest import Owner

_TARGET = "docs"


@collector_paused()
@hiding_secrets()
def document(
    source: Source = ".",
    out: str | os.PathLike[str] | None = None,
    *,
    env: str | None = None,
    host: Literal["github", "azure"] = "github",
    factory: str | None = None,
    replace: bool = False,
) -> dict[str, str]:
    """The Markdown of each page by its path, written to `out` if that is given.

    Pages of an earlier run that are no longer needed are removed, and no other file is touched.
    """
    blueprint = load(source, factory=factory)
    stop_on_errors(blueprint.duplicates())
    environments, pricing = blueprint.select(env), Pricing(blueprint)
    estimates = [pricing.month(environment, None) for environment in environments]
    pages = write_docs(blueprint, environments, Host(host), estimates)
    if out is not None:
        owner, identity = Owner(_TARGET), FactoryIdentity.from_blueprint(blueprint)
        files = {path: (owner, text.encode(errors="replace")) for path, text in pages.items()}
        write_output(Path(out), files, Coverage({_TARGET}, None), identity, replace)
    return pages
