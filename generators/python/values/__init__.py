"""For `import`: writing JSON, expressions and parameters as Python, and running that as a trial."""
