"""The Python API: one module for each function that the root exports."""
