"""Running a pipeline offline."""
