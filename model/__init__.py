"""A factory as data. Readers make it; checks, generators, diff and the simulator read it."""
