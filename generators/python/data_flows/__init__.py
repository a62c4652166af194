"""For `import`: writing a data flow as a Python function with `@adf.data_flow`."""
