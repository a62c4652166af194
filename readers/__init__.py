"""A source in, a blueprint out."""
