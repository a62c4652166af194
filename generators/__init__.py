"""Turning a blueprint into files for `build` and `import`, and into pictures, all in memory."""
