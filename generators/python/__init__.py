"""The importer, which writes a blueprint as a Python project for `adfgen import`.

Each resource is written in its tidiest form, as a tree of code (`syntax`). That code is run, and if
it does not build the same resource, a more literal form takes its place (`resources`). Repeated
code then moves into functions and constants (`factoring`), and all goes into modules (`project`).
"""
