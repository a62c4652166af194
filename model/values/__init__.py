"""What a value comes to before a run: its arguments bound, its expressions worked out.

`arguments` binds parameters, `knowledge` evaluates as far as it can, and `unknowns` marks the rest.
`following` does this through whole pipelines, and `origins` goes back from a read to its sources.
"""
