"""Terraform's labels and variable names, made from the names of resources and settings.

A label is part of an address in users' state, so it depends on kind and name alone, and its form
must never change: a new address for a live resource makes Terraform delete it.
"""

import re
from hashlib import sha256

from ...model.kinds import Kind
from ...model.settings import Setting

_NOT_IN_IDENTIFIER = re.compile(r"[^A-Za-z0-9_-]")
_RESERVED_VARIABLES = frozenset(
    "count depends_on for_each lifecycle locals providers source version "
    "factory_id factory_name resource_group_id skip_import imported_by_caller".split()
)

FACTORY = "factory"
GLOBAL_PARAMETERS = "global_parameters"


def label_of(kind: Kind, name: str) -> str:
    """A resource's label in Terraform. It is in lower case, since Data Factory ignores case."""
    return _identifier(f"{kind.name}_{name}".lower())


def variable_name(setting: Setting) -> str:
    name = _identifier(setting.name)
    return f"{name}_{_digest(name)}" if name in _RESERVED_VARIABLES else name


def _identifier(text: str) -> str:
    """The text as an HCL identifier. If it had to change, a digest keeps "a b" and "a.b" apart."""
    identifier = _NOT_IN_IDENTIFIER.sub("_", text)
    if identifier[0] in "0123456789-":
        identifier = f"_{identifier}"
    return text if identifier == text else f"{identifier}_{_digest(text)}"


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]
