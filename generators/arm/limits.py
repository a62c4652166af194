"""Checking a built template against ARM's limits: whether to split it, and what is too large."""

from collections.abc import Iterator

from ...model.diagnostics import Diagnostic
from ...model.json_text import dump_json
from .language import expression
from .template import ArmTemplate

MAX_TEMPLATE_BYTES = 4 * 2**20
_MAX_RESOURCE_BYTES = 2**20
_MAX_RESOURCES = 800
_MAX_PARAMETERS = 256
_MAX_VARIABLES = 256
_MAX_EXPRESSION = 24_576
# The master of linked templates adds two parameters of its own.
_MASTER_PARAMETERS = 2


def needs_splitting(template: ArmTemplate, size: int) -> bool:
    count = len(template.entries) + len(template.factory_entries)
    return count > _MAX_RESOURCES or size > MAX_TEMPLATE_BYTES


def past_limits(template: ArmTemplate, size: int) -> Iterator[Diagnostic]:
    """Errors for the sizes that splitting into linked templates cannot help."""
    limit = _MAX_PARAMETERS - _MASTER_PARAMETERS * needs_splitting(template, size)
    if len(template.parameters) > limit:
        yield template.blueprint.factory.diagnostic(
            "template-limit",
            f"the template has {len(template.parameters)} parameters, and ARM allows {limit}",
            None,
            "in a Studio folder, keep fewer with arm-template-parameters-definition.json",
            "in Python, build values from env.name; or use --target terraform, which has no limit",
        )
    if (count := len(template.variables)) > _MAX_VARIABLES:
        yield template.blueprint.factory.diagnostic(
            "template-limit",
            f"the template has {count} variables, and ARM allows {_MAX_VARIABLES}",
            None,
            "each structure that differs by environment takes one; let single values differ",
        )
    for resource, entry in template.entries.items():
        if size > _MAX_RESOURCE_BYTES < len(dump_json(entry, compact=True)):
            note = "split it into child pipelines, or move long queries and schemas out of it"
            message = f"{resource} is larger than the 1 MB that ARM allows a resource"
            yield resource.diagnostic("template-limit", message, None, note)
        for place in resource.view.deferred:
            if len(expression(place.value)) > _MAX_EXPRESSION:
                message = f"text with a setting in it can be at most {_MAX_EXPRESSION:,} characters"
                note = "pass the setting as a parameter or a global parameter instead"
                yield resource.diagnostic("template-limit", message, place, note)
