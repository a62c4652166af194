"""Every generated class, with every keyword filled, beside Microsoft's ARM schema."""

import json
from functools import cache

import pytest

import adfgen as adf
from adfgen.model.catalogue import all_shapes, is_shape, shape
from support.places import SHARED, needs_shared

SAMPLES = {
    "string": "text",
    "integer": 1,
    "number": 1.5,
    "boolean": True,
    "datetime": "2027-01-01T00:00:00Z",
    "timespan": "01:00:00",
    "array": [],
    "object": {},
    "any": {},
}
FAMILIES = {
    "Activity": 40,
    "LinkedService": 121,
    "Dataset": 105,
    "Trigger": 7,
    "CopySource": 103,
    "CopySink": 46,
}
PYTHON_TYPES = {
    "string": str,
    "integer": int,
    "number": int | float,
    "boolean": bool,
    "array": list,
    "object": dict,
}
# The schema's own spelling, which Studio never writes.
SPELLINGS = {"dataflow": "dataFlow"}


def filled(found, depth=0):
    """Deeper down, only what is required."""
    found = next(iter(found.variants.values())) if found.is_abstract else found
    fields = (f for f in found.fields.values() if f.required or (depth < 2 and not f.studio_only))
    return getattr(adf.types, found.name)(**{f.keyword: sample(f, depth) for f in fields})


def sample(field, depth):
    if is_shape(field.type):
        value = filled(shape(field.type), depth + 1)
    else:
        value = field.choices[0] if field.choices else field.minimum or SAMPLES[field.type]
    for wrapper in reversed(field.wrappers):
        value = [value] if wrapper == "list" else {"key": value}
    return value


@cache
def definitions():
    file = SHARED / "schemas/arm/2018-06-01/Microsoft.DataFactory.json"
    return json.loads(file.read_bytes())["definitions"]


def unwrapped(schema):
    """Without the references, and without the choice of an ARM expression."""
    if "$ref" in schema:
        return unwrapped(definitions()[schema["$ref"].rpartition("/")[2]])
    is_wrapper = schema.get("oneOf", [{}])[-1].get("$ref", "").endswith("/expression")
    return unwrapped(schema["oneOf"][0]) if is_wrapper else schema


def disagreements(value, schema, path):
    """Stricter than JSON Schema, for which an unknown key would pass."""
    schema = unwrapped(schema)
    if not isinstance(value, PYTHON_TYPES.get(schema.get("type"), object)):
        yield f"{path} is no {schema['type']}"
    elif "enum" in schema and str(value).lower() not in [str(v).lower() for v in schema["enum"]]:
        yield f"{path} cannot be {value}"
    elif isinstance(value, list) and "items" in schema:
        yield from disagreements(value[0], schema["items"], path) if value else ()
    elif isinstance(value, dict) and (schema.get("properties") or "oneOf" in schema):
        yield from object_disagreements(value, schema, path)
    elif isinstance(value, dict) and isinstance(schema.get("additionalProperties"), dict):
        for key, child in value.items():
            yield from disagreements(child, schema["additionalProperties"], f"{path}.{key}")


def object_disagreements(value, schema, path):
    members, required = {}, set()
    while schema:
        members |= schema.get("properties", {})
        required |= set(schema.get("required", ()))
        branches = map(unwrapped, schema.get("oneOf", ()))
        schema = next((branch for branch in branches if is_tagged(value, branch)), None)
    value = {SPELLINGS.get(key, key): child for key, child in value.items()}
    yield from (f"{path} lacks {key}" for key in required - value.keys())
    for key, child in value.items():
        if key in members:
            yield from disagreements(child, members[key], f"{path}.{key}")
        else:
            yield f"{path} has no {key}"


def is_tagged(value, branch):
    members = branch.get("properties", {})
    tags = (key for key in ("type", "authenticationType", "authorizationType") if key in value)
    return any(members.get(key, {}).get("enum") == [value[key]] for key in tags)


@pytest.mark.parametrize(("family", "count"), FAMILIES.items())
def test_every_type_has_a_class(family, count):
    assert len(shape(family).variants) == count


@needs_shared
def test_every_class_agrees_with_the_schema():
    names = {s: s.family.name if s.tag_key else s.name for s in all_shapes() if not s.is_abstract}
    classes = {each: definitions()[name] for each, name in names.items() if name in definitions()}
    assert len(classes) > sum(FAMILIES.values())
    found = {
        problem
        for each, schema in classes.items()
        for problem in disagreements(filled(each), schema, each.name)
    }
    # The schema leaves out a trigger's state, which deployment scripts read.
    assert [problem for problem in found if not problem.endswith("has no runtimeState")] == []


@needs_shared
def test_the_comparison_notices_a_wrong_node():
    node = filled(shape("WaitActivity")) | {"typeProperties": {"waitTime": 1}, "state": "Off"}
    assert len(list(disagreements(node, definitions()["Activity"], "Wait"))) == 3


@pytest.mark.parametrize("tag", sorted(shape("Dataset").variants.keys() - {"CustomDataset"}))
def test_copy_finds_a_source_or_a_sink_for_every_dataset_type(tag):
    """A custom dataset has neither: only a Custom activity uses it."""
    body = filled(shape("Dataset").variants[tag], depth=2)
    if "location" in shape("Dataset").variants[tag].fields:
        body["typeProperties"] = {"location": {"type": "AzureBlobFSLocation"}}
    dataset = adf.dataset(body, name="ds")
    files = adf.any_file(adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net"))("raw")
    reads, writes = (files, dataset) if tag in ("Iceberg", "AzureSearchIndex") else (dataset, files)
    copying = adf.pipeline(name="pl")(lambda p: p.copy("Copy", reads, to=writes))
    settings = copying.properties["activities"][0]["typeProperties"]
    assert settings["source"]["type"] in shape("CopySource").variants
    assert settings["sink"]["type"] in shape("CopySink").variants
