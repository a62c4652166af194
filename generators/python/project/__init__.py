"""For `import`: putting the whole project together: its settings, secrets, modules and files."""
