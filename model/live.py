"""`LiveBlueprint`, a factory read from Azure, and a test for its release record's pipelines."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .blueprint import Blueprint
from .kinds import Key, Kind
from .resource import Resource

RECORD_PREFIX = "adfgen_"
"""Pipelines named so hold the record of releases, and are no resources of the factory."""
RECORD_VARIABLE = "adfgen"


def is_record(resource: Resource) -> bool:
    """Whether a pipeline holds the release record. Studio copies such pipelines into git too."""
    is_named = resource.kind is Kind.PIPELINE and resource.key[1].startswith(RECORD_PREFIX)
    return is_named and RECORD_VARIABLE in resource.view.members.within("variables")


@dataclass(eq=False)
class LiveBlueprint(Blueprint):
    """A factory as read from Azure. Its secrets are hidden, so compare it by `diff.live`."""

    etags: Mapping[Key, str] = field(default_factory=dict)
    running_captures: frozenset[Key] = frozenset()
    """The change data captures that run. A trigger says so in its own properties."""
    exists: bool = True
    """False for a factory that the release is about to create."""
