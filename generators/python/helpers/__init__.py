"""For `import`: writing JSON as calls of DSL helpers, such as `Pipeline.web` or `adf.AzureSql`."""
