"""For `import`: the Python variables written so far, so that later code can refer to them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from ....dsl.definitions import FactoryContext
from ....dsl.pipelines.steps import Step
from ....model.blueprint import Blueprint
from ....model.kinds import Key
from ....model.resource import Resource
from ....model.settings import Choice
from ....model.view import Declaration
from ..factoring.outlines import CodeOutline
from ..syntax.building import PIPELINE, any_keywords, assign, method, python
from ..syntax.names import Names, identifier
from ..syntax.tree import Code, Global, Local
from .trial import Trial


@dataclass(eq=False)
class TopStatement:
    """A statement at the top level of a module, and the name that it defines."""

    name: str
    code: Code
    home: str = ""
    """The statement's module. A statement without one goes where it is used."""
    outline: CodeOutline | None = None
    """The outline of a function body that would make its resource."""
    afterwards: list[Code] = field(default_factory=list)
    rows: "list[TopStatement]" = field(default_factory=list)
    """For a function that makes resources, the statements that call it."""


class WrittenResource(NamedTuple):
    variable: Code
    resource: Resource
    parameters: dict[str, tuple[str, Declaration]]
    """The keyword that passes each of the resource's parameters."""
    service_class: type | None = None
    """For a linked service, the class that gives it methods such as `table` or `secret`."""


class ProjectScope:
    def __init__(self, blueprint: Blueprint, timeout: str | None, converts_types: bool) -> None:
        """`timeout` and `converts_types` are what the factory's `adf.Policy` gives each step."""
        self.blueprint, self.timeout, self.converts_types = blueprint, timeout, converts_types
        self.names = Names()
        self.factory_name = "adf-imported" if blueprint.name is None else blueprint.factory.name
        policy = {"timeout": timeout} if timeout else {}
        self.trial = Trial(FactoryContext(blueprint.environments, policy, {}, converts_types))
        self.statements: list[TopStatement] = []
        self.resources: dict[Key, WrittenResource] = {}
        self.settings: dict[str, Code] = {}
        self.global_parameters: dict[str, Code] = {}
        self.defaults: dict[Code, Code] = {}
        """The constant for each default of a parameter."""

    def define(self, variable: Code, value: Code, home: str, annotation: str = "") -> Code:
        self.trial.run((code := assign(variable, value, annotation)).source)
        self.statements.append(TopStatement(variable.text, code, home))
        return variable

    def default(self, parameter: str, owner: str, value: Code) -> Code:
        """A constant for a parameter's default: linters object to a list or call in a signature."""
        if value not in self.defaults:
            empty = {"[]": "no items", "{}": "no members"}.get(value.source)
            titles = [empty] if empty else [f"default {parameter}", f"{owner} {parameter}"]
            name = self.names.claim(*(identifier(title, "default").upper() for title in titles))
            self.defaults[value] = self.define(Global(name, annotation="Any"), value, "", "Any")
        return self.defaults[value]

    def setting_for(self, choice: Choice, owner: str) -> Code:
        """A new setting for a text that a template picks by the environment's name."""
        if (key := repr(choice)) not in self.settings:
            name = self.names.claim(identifier(f"{owner} choice", "setting"))
            texts = any_keywords({env: python(choice.resolve(env)) for env in choice.environments})
            value = method(Global("env"), "value", name, *texts)
            self.settings[key] = self.define(Global(name, type="string"), value, "settings")
        return self.settings[key]


class ResourceScope:
    def __init__(self, project: ProjectScope, owner: str = "", is_literal: bool = False) -> None:
        """`owner` is the resource's name."""
        self.project, self.owner = project, owner
        self.names = Names(outer=project.names)
        self.is_literal = is_literal
        """Whether to leave expressions in Data Factory's syntax."""
        self.parameters: dict[str, Code] = {}
        self.variables: dict[str, Code] = {}
        self.item: Code | None = None
        self.calls: dict[Code, str] = {}
        """The name of the activity that each call adds."""
        self.steps: dict[str, tuple[Code, type[Step]]] = {}

    def bind_step(self, activity: str, step_class: type[Step] = Step) -> Code:
        name = self.names.claim_words(activity, "step")
        self.steps[activity] = Local(name, annotation=f"adf.{step_class.__name__}"), step_class
        return self.steps[activity][0]

    def step(self, activity: str) -> tuple[Code, type[Step]]:
        """A step's variable and class. One that has no variable yet is `p.step(name)`."""
        return self.steps.get(activity) or (method(PIPELINE, "step", activity), Step)

    @contextmanager
    def looping(self, word: str, activity: str) -> Iterator[Code]:
        """A block within which `item()` has a new name."""
        name = self.names.claim(word, identifier(f"{activity} {word}", word))
        outer, self.item = self.item, Local(name, annotation="adf.Expr[Any]")
        try:
            yield self.item
        finally:
            self.item = outer
