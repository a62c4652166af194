"""What users write to describe a factory. `public.py` lists the names that `adfgen` offers."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .types import keywords as keywords
else:
    keywords = None  # Only annotations name this module, and loading it would slow every build.
