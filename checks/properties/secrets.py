"""The rule that reports secrets written in plain text. Its messages never quote the secret."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...model.blueprint import Blueprint
from ...model.diagnostics import Diagnostic
from ...model.secrets import WrittenSecret, secrets_of
from ...model.view import Place

SECRET_CODE = "plaintext-secret"
_MAX_COPIES = 10
_IF_WRONG = "if it is no secret, silence this code for the resource"


def of_factory(blueprint: Blueprint) -> Iterator[Diagnostic]:
    """An error for each plain-text secret, in all environments: the blueprint is not resolved."""
    found = secrets_of(blueprint).found
    copied: dict[str, dict[str, None]] = {}
    for copy in (secret for secret in found if secret.is_copy):
        for value in copy.values:
            copied.setdefault(value, {})[str(copy.resource)] = None
    for secret in (secret for secret in found if not secret.is_copy):
        copies = {place: None for value in sorted(secret.values) for place in copied.get(value, ())}
        also = [f"it also stands in: {', '.join(list(copies)[:_MAX_COPIES])}"] if copies else []
        message = f'"{secret.name}" holds a secret in plain text'
        or_else = ", or pass it at release with env.secret()" if secret.resource.is_python else ""
        notes = (*also, f"keep it in Key Vault{or_else}; then replace the secret", _IF_WRONG)
        diagnostic = secret.resource.diagnostic(SECRET_CODE, message, _place(secret), *notes)
        yield replace(diagnostic, environments=secret.environments)


def _place(secret: WrittenSecret) -> Place:
    activities = {id(activity.node): activity for activity in secret.resource.view.activities}
    container: Any = secret.resource.properties
    activity = None
    for key in secret.path[:-1]:
        container = container[key]
        activity = activities.get(id(container), activity)
    return Place(container, secret.path[-1], activity)
