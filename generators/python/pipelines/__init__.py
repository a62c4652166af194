"""For `import`: writing pipelines and their activities as Python."""
