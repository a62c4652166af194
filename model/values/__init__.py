"""Working out values before a run: binding arguments, and evaluating what can be known.

`arguments` binds parameters, `knowledge` evaluates as far as it can, and `unknowns` marks the rest.
`following` does this through whole pipelines, and `origins` goes back from a read to its sources.
"""
