"""Lineage, for `graph`, `docs` and `diff`: where each table comes from, and what is made of it.

Each pipeline is followed with the arguments that reach it. What only a run can know stays unknown.
"""

from .assets import Asset, Store
from .graph import Direction, Lineage
from .movements import ColumnLink, Movement

__all__ = ["Asset", "ColumnLink", "Direction", "Lineage", "Movement", "Store"]
