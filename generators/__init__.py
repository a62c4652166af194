"""A blueprint in, files out. Nothing here reads or writes the disk."""
