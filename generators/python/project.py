"""Modules that follow Studio's folders, and that never import each other in a cycle."""

import ast
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from ...model.blueprint import Blueprint
from ...model.json_text import dump_json
from ...model.kinds import ARTIFACT_FOLDERS, Kind
from ...model.nodes import as_object, as_text
from ...model.resource import Resource
from ..file_names import file_stem
from .resources import ResourceWriter, Written
from .scope import Binding, ProjectScope
from .settings import factory_statement, settings_module
from .shared_values import share_values
from .step_options import usual_timeout
from .syntax import IMPORTS, Names, call, identifier, snake_case, string
from .trial import Trial

# Each kind's module, the prefix of its names, and its method of `adf.existing`.
_HOMES = {
    Kind.PIPELINE: ("pipelines", "pl", "pipeline"),
    Kind.DATASET: ("datasets", "ds", "dataset"),
    Kind.DATA_FLOW: ("data_flows", "df", "data_flow"),
    Kind.TRIGGER: ("triggers", "tr", "trigger"),
    Kind.LINKED_SERVICE: ("connections", "ls", "linked_service"),
    Kind.INTEGRATION_RUNTIME: ("connections", "ir", "runtime"),
    Kind.CREDENTIAL: ("connections", "credential", "credential"),
    Kind.MANAGED_VIRTUAL_NETWORK: ("connections", "network", ""),
    Kind.MANAGED_PRIVATE_ENDPOINT: ("connections", "pe", ""),
    Kind.CHANGE_DATA_CAPTURE: ("change_data_capture", "cdc", ""),
}
_SETTINGS, _SHARED, _WORKSPACE = "settings", "shared_values", "workspace"


@dataclass
class _Module:
    statements: list[str] = field(default_factory=list)
    uses: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    """The project's modules that it imports."""


def write_project(blueprint: Blueprint, on_resource: Callable[[int], None]) -> dict[str, str]:
    """Unformatted files for a prepared blueprint. `on_resource` hears how many are done."""
    scope, trial, layout = ProjectScope(blueprint), Trial(blueprint.environments), _Layout()
    for name in (_SETTINGS, *{home for home, *_ in _HOMES.values()}):
        scope.names.claim(name)
    for name, statement in settings_module(scope):
        trial.run(statement)
        layout.place(_SETTINGS, name, statement)
    for external in blueprint.externals:
        home, _, method = _HOMES[external.kind]
        name = _claim(external, scope)
        trial.run(statement := f"{name} = {call(f'adf.existing.{method}', string(external.name))}")
        layout.place(home, name, statement)
        scope.resources[external.key] = Binding(name, external.name, None, {})
    scope.timeout = usual_timeout(blueprint.of_kind(Kind.PIPELINE))
    trial.default_policy = {"timeout": scope.timeout} if scope.timeout else {}
    written: dict[Resource, Written] = {}
    for resource in blueprint.graph.in_deployment_order(blueprint.resources):
        written[resource] = ResourceWriter(resource, _claim(resource, scope), scope, trial).write()
        scope.resources[resource.key] = written[resource].binding
        on_resource(len(written))
    constants, codes = share_values([entry.code for entry in written.values()], scope.names)
    for name, statement in constants:
        layout.place(_SHARED, name, statement)
    homes, scripts = _homes(blueprint.resources), {}
    for (resource, (_, binding, script)), code in zip(written.items(), codes, strict=True):
        module = layout.place(homes[resource], binding.identifier, code)
        if script:
            scripts["/".join([*module.split(".")[:-1], f"{binding.identifier}.dfs"])] = script
    return layout.files(scope) | scripts | _artifact_files(blueprint)


def _claim(resource: Resource, scope: ProjectScope) -> str:
    prefix, words = _HOMES[resource.kind][1], snake_case(resource.name, "unnamed").split("_")
    return scope.names.claim(
        "_".join([prefix, *(word for word in words if word != prefix)])
        if words != [prefix]
        else f"{prefix}_main"
    )


def _homes(resources: list[Resource]) -> dict[Resource, str]:
    """A kind whose resources lie in several folders becomes a package."""
    folders = {r: as_text(as_object(r.properties.get("folder")).get("name")) for r in resources}
    kinds = {resource.kind for resource, folder in folders.items() if folder}
    several = {kind for kind in kinds if len({f for r, f in folders.items() if r.kind is kind}) > 1}
    leaves = Counter(_module_name(folder.rpartition("/")[2]) for folder in set(folders.values()))

    def module(folder: str) -> str:
        leaf = _module_name(folder.rpartition("/")[2])
        return leaf if leaves[leaf] == 1 else _module_name(folder)

    return {
        r: _HOMES[r.kind][0] + (f".{module(folder)}" if r.kind in several else "")
        for r, folder in folders.items()
    }


def _module_name(folder: str) -> str:
    name = identifier(folder or "main", "folder")
    is_usable = (
        Names().is_free(name)
        and file_stem(name) == name
        and not name.startswith(("test_", "conftest"))
    )
    return name if is_usable else f"folder_{name}"


class _Layout:
    def __init__(self) -> None:
        self._modules: dict[str, _Module] = {}
        self._homes: dict[str, str] = {}

    def place(self, wanted: str, name: str, code: str) -> str:
        """Where its module would close a cycle, it goes into a further one beside it."""
        uses = _names_in(code)
        needed = {self._homes[used] for used in uses if used in self._homes}
        candidates = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
        home = next(c for c in candidates if c not in self._imported_by(needed - {c}))
        module = self._modules.setdefault(home, _Module())
        module.statements.append(code)
        module.uses |= uses
        module.imports |= needed - {home}
        self._homes[name] = home
        return home

    def files(self, scope: ProjectScope) -> dict[str, str]:
        packages = {name.partition(".")[0] for name in self._modules if "." in name}
        files = {f"{package}/__init__.py": "" for package in packages}
        for name, module in self._modules.items():
            path = f"{name}/__init__" if name in packages else name.replace(".", "/")
            files[f"{path}.py"] = self._text(module.uses, name, [], module.statements)
        roots = sorted(self._modules.keys() - {_SHARED}, key=lambda name: (name != _SETTINGS, name))
        imports = [f"import {name}" for name in roots]
        roots += [call("adf.include", string(_WORKSPACE))] * bool(
            scope.blueprint.workspace_artifacts
        )
        statement = factory_statement(scope, roots)
        return files | {"factory.py": self._text(_names_in(statement), "", imports, [statement])}

    def _text(self, uses: set[str], own: str, imports: list[str], statements: list[str]) -> str:
        lines = [IMPORTS[name] for name in sorted(uses) if name in IMPORTS] + imports
        lines += [
            f"from {self._homes[n]} import {n}"
            for n in sorted(uses)
            if self._homes.get(n, own) != own
        ]
        return "\n".join([*lines, "", *statements, ""])

    def _imported_by(self, modules: set[str]) -> set[str]:
        found = set(modules)
        queue = list(modules)
        for name in queue:
            fresh = self._modules[name].imports - found
            found |= fresh
            queue += fresh
        return found


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _artifact_files(blueprint: Blueprint) -> dict[str, str]:
    """Notebooks and the like stay JSON, in a folder that the factory includes."""
    folders = {collection.lower(): folder for collection, folder in ARTIFACT_FOLDERS.items()}
    files = {}
    for artifact in blueprint.resolve(blueprint.environments[0]).workspace_artifacts:
        folder = folders.get(artifact.collection.lower(), "other")
        document = {"name": artifact.name, "properties": artifact.properties} | artifact.envelope
        files[f"{_WORKSPACE}/{folder}/{file_stem(artifact.name)}.json"] = dump_json(
            document
        ).decode()
    return files
