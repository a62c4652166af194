"""Finding the parts of a secret that is joined from settings, so that each can be masked.

A generated template holds the parts separately, so masking the whole secret would miss them.
"""

import re
from collections.abc import Iterator

from ..settings import CaseChange, DeployTimeValue, JoinedText, Replacement, Setting
from .suspicion import could_be_password

# Anything shorter is more likely an environment's name.
_SHORTEST = 6


def pieces_of(deferred: DeployTimeValue, environment: str, secrets: set[str]) -> set[str]:
    """The parts to mask. `secrets` are the secrets within the value in this environment."""
    if not secrets:
        return set()
    is_whole = str(deferred.resolve(environment)) in secrets
    values = (str(setting.values.get(environment, "")) for setting in deferred.settings())
    between = "|".join(map(re.escape, filter(None, values))) or r"\Z"
    pieces = {piece for secret in secrets for piece in re.split(between, secret)}
    for text in _ingredients(deferred, environment):
        is_within = any(text.lower() in secret.lower() for secret in secrets)
        if is_within or (is_whole and could_be_password(text)):
            pieces.add(text)
    return {piece for piece in pieces if len(piece) >= _SHORTEST and piece != environment}


def _ingredients(value: object, environment: str) -> Iterator[str]:
    """The texts from which a value is joined in one environment."""
    if isinstance(value, Setting):
        value = value.values.get(environment)
    if isinstance(value, str):
        yield value
    elif isinstance(value, JoinedText):
        for part in value.parts:
            yield from _ingredients(part, environment)
    elif isinstance(value, CaseChange | Replacement):
        yield from _ingredients(value.text, environment)
