"""For the `terraform` target: writes each setting's `variable` block, and its tfvars values."""

from dataclasses import replace
from functools import cached_property

from ...model.kinds import Kind
from ...model.settings import Choice, Setting, settings_in
from ..deployment import ParameterizedFactory
from .hcl import Blocks, Hcl, print_attributes, print_block, print_value, quote
from .members import ModuleMember, in_environments
from .names import variable_name

# Terraform's own list and map types would convert mixed members to one type.
_TYPES = {"string": "string", "integer": "number", "number": "number", "boolean": "bool"}
_VALIDATIONS = {
    "integer": ("floor({0}) == {0}", "Give a whole number."),
    "object": ("can(keys({0}))", "Give an object."),
    "array": ("can(concat({0}, []))", "Give a list."),
}
# For a secret that it lacks, GitHub passes empty text, and Azure Pipelines "$(NAME)".
_UNSET_SECRET = r"^(\$\([\w.-]+\))?$"


class Variables:
    def __init__(self, deployment: ParameterizedFactory, members: list[ModuleMember]) -> None:
        self._deployment = deployment
        self._readers = [m for m in members if m.kind is Kind.FACTORY or m.resource.view.deferred]
        states = (m.properties.get("runtimeState") for m in members if m.kind is Kind.TRIGGER)
        self._trigger_states = {state.name for state in states if isinstance(state, Setting)}
        own, read = deployment.environment, {s.name: s for s in deployment.settings}
        is_taken = read.get(own.name, own).values != own.values
        self.selector = replace(own, name=f"adfgen_{own.name}") if is_taken else own
        """The setting that names the environment. It is renamed if the user has one of its name."""
        self._is_selector_read = read.pop(self.selector.name, None) is not None
        # The state records its environment, so that is a variable even where nothing reads it.
        first = [self.selector] if self._is_selector_read or len(own.values) > 1 else []
        self.settings = {variable_name(setting): setting for setting in (*first, *read.values())}

    def tfvars(self, environment: str) -> dict[str, str]:
        """By variable, the HCL of each value in an environment's tfvars file."""
        factory = self._deployment.factory_body and self._deployment.blueprint.name_in(environment)
        given = {
            n: print_value(s.values[environment]) for n, s in self.settings.items() if s.values
        }
        return {"factory_name": quote(factory)} | given if factory else given

    def arguments_of_a_call(self) -> str:
        """The arguments of the README's `module` block: from the tfvars file, or else variables."""
        given = self.tfvars(self._deployment.blueprint.environments[-1])
        owns_factory = self._deployment.factory_body is not None
        own = ["resource_group_id", "factory_name"] if owns_factory else ["factory_id"]
        values = {name: f"var.{name}" for name in (*own, *self.settings)}
        return print_attributes(values | {name: f"local.values.{name}" for name in given}, "  ")

    def declare(self, setting: Setting) -> str:
        variable, default = print_value(setting), self._deployment.default_of(setting)
        description = setting.description or f"The setting {setting.name} of the factory's source."
        condition, message = _VALIDATIONS.get(setting.type, ("", ""))
        condition, is_nullable = condition.format(variable), False
        if setting is self.selector:
            # A mistyped environment is in no resource's list, so would delete all that have one.
            names = ", ".join(map(quote, setting.values))
            condition = f"{variable} == null ? true : contains([{names}], {variable})"
            description, message = "The environment of this state.", f"Give one of {names}."
            if is_nullable := not self._is_selector_read:
                default = Hcl("null")
        elif setting.name in self._trigger_states:
            # Any other text would stop the trigger.
            condition = f'contains(["Started", "Stopped"], {variable})'
            message = 'Give "Started" or "Stopped".'
        elif setting.secret and setting.type == "string":
            condition = f"!can(regex({quote(_UNSET_SECRET)}, {variable}))"
            message = "Give the secret: it is missing or empty."
            if unread_in := [
                name for name, read in self._read_in.items() if setting.name not in read
            ]:
                condition += f" || {in_environments(unread_in, self._deployment)}"
                default = ""
        validation: dict[str, object] = {"condition": Hcl(condition), "error_message": message}
        arguments = {
            "description": description,
            "type": Hcl(_TYPES.get(setting.type, "any")),
            "default": default,
            "sensitive": setting.secret or None,
            # An ephemeral value is kept neither in a saved plan nor in the state.
            "ephemeral": setting.secret or None,
            "nullable": is_nullable,
            "validation": Blocks([validation] if condition else []),
        }
        return print_block(f'variable "{variable_name(setting)}"', arguments)

    @cached_property
    def _read_in(self) -> dict[str, set[str]]:
        """For each environment, the names of the settings that its resources read."""
        return {
            environment: _names_read(
                [member.body for member in self._readers if member.resource.is_in(environment)],
                environment,
            )
            for environment in self.selector.values
        }


def _names_read(node: object, environment: str) -> set[str]:
    if isinstance(node, Choice):
        node = [option for names, option in node.options if environment in names]
    if isinstance(node, dict | list):
        children = node.values() if isinstance(node, dict) else node
        return set().union(*(_names_read(c, environment) for c in children if type(c) is not str))
    return {setting.name for setting in settings_in(node)}
