"""The guards: checks that refuse Python which would silently build the wrong factory.

Python runs when the factory is built, before settings and expressions have values. In a text,
each is only a marker. As pytest does for `assert`, adfgen rewrites a project's modules as they
load (`loading`, `rewriting`), so that each comparison, slice, call and truth test first shows its
real operands to a check (`operators`, `calls`, `texts`). Where that cannot settle it, the project
runs again with something changed, and must give the same steps (`replay`).
"""
