"""An ARM template as a source: Studio's exports, adfgen's own, and linked ones."""

from .template import find_template, read_template

__all__ = ["find_template", "read_template"]
