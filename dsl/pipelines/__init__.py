"""`@adf.pipeline`, and the methods of `p` that add activities, by kind of activity."""
