"""Small factories made in a test."""

import adfgen as adf


def factory_of(function, *roots, **options):
    """A factory whose one pipeline, "pl", is this function."""
    return adf.Factory("adf-test", adf.pipeline(name="pl")(function), *roots, **options)


def activities_of(function):
    """The top-level activities of a pipeline function, by name."""
    return {node["name"]: node for node in adf.pipeline(function).properties["activities"]}


def simulate(function, *roots, **options):
    return adf.simulate(factory_of(function, *roots), "pl", **options)


def call(p, name, **options):
    """A step that reaches outside, for a mock to decide."""
    return p.web(name, "https://example.com", **options)


def codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]
