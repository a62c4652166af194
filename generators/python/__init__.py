"""The DSL as a target.

Each resource is first prepared, then written in its tidiest form. Every form is run and compared
with the resource, and where it is not exact, a more literal one takes its place.
"""

from .preparation import prepare
from .project import write_project

__all__ = ["prepare", "write_project"]
