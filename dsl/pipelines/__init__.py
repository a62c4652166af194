"""`@adf.pipeline`, and the methods that add activities to `p`, a pipeline function's argument."""
