"""Read the models of `azure-mgmt-datafactory` from its source.

Constructed models of 10.0.0 carry a wrong `type`, so the source is the only place with the truth.
"""

import ast
from dataclasses import dataclass
from importlib import metadata
from itertools import pairwise
from pathlib import Path

SDK, VERSION = "azure-mgmt-datafactory", "10.0.0"


@dataclass
class SdkField:
    attribute: str
    name: str
    annotation: ast.expr
    description: str
    is_discriminator: bool
    is_read_only: bool


@dataclass
class SdkModel:
    base: str | None
    tag: str | None
    fields: list[SdkField]


@dataclass
class Sdk:
    models: dict[str, SdkModel]
    enums: dict[str, list[str]]


def read_sdk() -> Sdk:
    if metadata.version(SDK) != VERSION:
        raise SystemExit(f"The generator needs {SDK} {VERSION}.")
    return Sdk(
        models={node.name: _model(node) for node in _classes("_models.py")},
        enums={node.name: _enum_values(node) for node in _classes("_enums.py")},
    )


def _classes(file: str) -> list[ast.ClassDef]:
    path = metadata.distribution(SDK).locate_file(f"azure/mgmt/datafactory/models/{file}")
    module = ast.parse(Path(str(path)).read_bytes())
    return [node for node in module.body if isinstance(node, ast.ClassDef)]


def _enum_values(node: ast.ClassDef) -> list[str]:
    return [ast.literal_eval(line.value) for line in node.body if isinstance(line, ast.Assign)]


def _model(node: ast.ClassDef) -> SdkModel:
    base = ast.unparse(node.bases[0])
    return SdkModel(
        base=None if base == "_Model" else base,
        tag=ast.literal_eval(node.keywords[0].value) if node.keywords else None,
        fields=[
            _field(line, line.value, following)
            for line, following in pairwise([*node.body, ast.Pass()])
            if isinstance(line, ast.AnnAssign) and isinstance(line.value, ast.Call)
        ],
    )


def _field(line: ast.AnnAssign, call: ast.Call, following: ast.stmt) -> SdkField:
    attribute = ast.unparse(line.target)
    options = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    docstring = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
    return SdkField(
        attribute=attribute,
        name=options.get("name", attribute),
        annotation=line.annotation,
        description=" ".join(docstring.split()),
        is_discriminator=ast.unparse(call.func) == "rest_discriminator",
        is_read_only=options.get("visibility") == ["read"],
    )
