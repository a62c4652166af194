"""Turns a blueprint into a Python project's files for `import`, or one resource for `pull`."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace

from ....model.blueprint import Blueprint
from ....model.json_text import dump_json
from ....model.kinds import Key, Kind
from ....model.resource import Resource
from ..factoring.repeats import factor
from ..resources.raw_properties import RawProperty
from ..resources.writer import ResourceWriter
from ..syntax.building import call, method
from ..syntax.names import snake_case
from ..syntax.tree import Code, Global, Prose, Statements
from ..values.scope import ProjectScope, TopStatement, WrittenResource
from .layout import SHARED_MODULES, Layout, homes_by_folder
from .long_statements import parts_of
from .settings import SETTINGS, define_settings, factory_statement, usual_policy
from .text_files import extract_files, from_module

TOLERATED = "# In Python this is an error. Mend it, and then stop ignoring it."
_EXISTING, _WORKSPACE = "existing", "workspace"
# For each kind: its module, what the names start with, and its function in `adf.existing`.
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


class PythonProject:
    """A blueprint written as Python. `on_resource` gets the count of resources written so far.

    A resource in `unfactored` shares no code with others, and stays just as its trial ran it.
    """

    def __init__(
        self, blueprint: Blueprint, on_resource: Callable[[int], None], unfactored: Container[Key]
    ) -> None:
        self._scope = scope = ProjectScope(blueprint, *usual_policy(blueprint))
        _define_givens(scope)
        self.raw: list[RawProperty] = []
        self._written: dict[Key, TopStatement] = {}
        homes: dict[Resource, str] = {}
        for kind, (home, *_) in _HOMES.items():
            homes |= homes_by_folder(home, blueprint.of_kind(kind))
        for resource in blueprint.graph.in_deployment_order(blueprint.resources):
            is_careful = resource.key in unfactored
            writer = ResourceWriter(resource, _claim(resource, scope), scope, is_careful)
            statement, raw = writer.write()
            self._written[resource.key] = replace(statement, home=homes[resource])
            self.raw += raw
            on_resource(len(self._written))
        # The trials' objects form cycles, which stay in memory while garbage collection is paused.
        scope.trial.namespace.clear()
        factored = [statement for key, statement in self._written.items() if key not in unfactored]
        shared = factor(factored, scope.names)
        self._texts = extract_files([*factored, *shared])
        self._functions = [statement for statement in shared if statement.rows]
        self.folded = {function.name: len(function.rows) for function in self._functions}
        """How many resources each function makes."""
        statements = [*scope.statements, *self._written.values(), *shared]
        statements += [part for s in statements for part in parts_of(s, scope.names)]
        self._layout = Layout(statements)

    def files(self) -> dict[str, str]:
        """The text of each file, not yet formatted."""
        layout, blueprint = self._layout, self._scope.blueprint
        files = {layout.path(package): "" for package in layout.packages} | self._texts
        for name, statements in layout.modules.items():
            path = layout.path(name)
            codes = [code for s in statements for code in (s.code, *s.afterwards)]
            files[path] = layout.text([from_module(code, path) for code in codes], name)
        modules = [name for name in layout.modules if not name.startswith(SHARED_MODULES)]
        modules.sort(key=lambda name: (not name.startswith(SETTINGS), name))
        roots = [*map(Code, modules)]
        if blueprint.carried:
            # Notebooks and the like stay JSON, in a folder that the factory includes.
            roots.append(call("adf.include", _WORKSPACE))
            for path, document in blueprint.resolve(blueprint.environments[0]).carried.items():
                files[f"{_WORKSPACE}/{path}"] = dump_json(document).decode()
        imports = "".join(f"import {name}\n" for name in modules)
        files["factory.py"] = imports + layout.text([factory_statement(self._scope, roots)])
        return files

    def ignore(self, codes: Mapping[Key, Sequence[str]]) -> None:
        """Add `.ignoring(...)` for these diagnostic codes to the code of these resources.

        A shared function gets the codes that all its rows have, so that a user can copy a row.
        """
        left = {self._written[key]: found for key, found in codes.items() if key in self._written}
        for function in self._functions:
            first, *others = (left.get(row, ()) for row in function.rows)
            if common := [code for code in first if all(code in found for found in others)]:
                *start, result = function.code.children
                function.code = function.code.with_children([*start, _ignoring(result, common)])
            for row in function.rows:
                if own := [code for code in left.pop(row, ()) if code not in common]:
                    row.code = _ignoring(row.code, own)
        for statement, found in left.items():
            name = Global(statement.name)
            statement.afterwards += (Prose(TOLERATED), method(name, "ignoring", *found))


def _ignoring(statement: Code, codes: Sequence[str]) -> Code:
    """An assignment or a `return`, with `.ignoring` after its value."""
    *target, value = statement.children
    changed = statement.with_children([*target, method(value, "ignoring", *codes)])
    return Statements("", Prose(TOLERATED), changed)


def write_resource(blueprint: Blueprint, resource: Resource) -> str:
    """The statement of one resource, which names what it refers to as the whole project would."""
    others = [other for other in blueprint.graph.all_dependencies([resource]) if other != resource]
    scope = ProjectScope(replace(blueprint, resources=[*others, resource]), None, False)
    _define_givens(scope)
    for other in (*blueprint.graph.in_deployment_order(others), resource):
        last, _ = ResourceWriter(other, _claim(other, scope), scope, is_careful=True).write()
    constants: dict[Code, Code] = {name: value for value, name in scope.defaults.items()}
    return last.code.rewrite(constants.get).source


def _define_givens(scope: ProjectScope) -> None:
    """Define what resources build on: the settings, and what something else deploys."""
    scope.names.taken |= {SETTINGS, _EXISTING, *(module for module, *_ in _HOMES.values())}
    define_settings(scope)
    for external in scope.blueprint.externals:
        *_, function = _HOMES[external.kind]
        created = call(f"adf.existing.{function}", external.name)
        variable = scope.define(Global(_claim(external, scope)), created, _EXISTING)
        scope.resources[external.key] = WrittenResource(variable, external, {})


def _claim(resource: Resource, scope: ProjectScope) -> str:
    (_, prefix, _), words = _HOMES[resource.kind], snake_case(resource.name) or "unnamed"
    name = "_".join([prefix, *([word for word in words.split("_") if word != prefix] or ["main"])])
    folder = snake_case(resource.view.folder.rpartition("/")[2])
    return scope.names.claim(name, *([f"{name}_in_{folder}"] if folder else []))
