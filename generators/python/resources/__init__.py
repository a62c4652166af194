"""For `import`: writing each kind of resource as one statement of Python."""
