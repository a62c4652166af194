"""The small tree in which `import` holds the Python that it writes, before ruff formats it."""
