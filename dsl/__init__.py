"""What users write. The package root exports the public names."""
