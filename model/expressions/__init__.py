"""Data Factory's expression language: its tree, parser, printer and functions."""
