"""For `import`: writing JSON as calls of the DSL's helpers, such as `p.web` and `adf.AzureSql`."""
