"""Reading a source on disk into a blueprint, and reading the project's other files."""
