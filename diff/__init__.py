"""Comparing two factories for `diff` and `plan`: their edits, the risks and the release plan."""

from .comparing import compare_blueprints
from .results import Change, Comparison

__all__ = ["Change", "Comparison", "compare_blueprints"]
