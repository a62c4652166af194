"""Comparing two factories for `diff` and `plan`: edits, risks and the release plan, all masked."""

from .comparing import compare_blueprints
from .results import Change, Comparison

__all__ = ["Change", "Comparison", "compare_blueprints"]
