"""Two blueprints in, what changed out."""
