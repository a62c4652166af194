"""Writing Terraform `lifecycle` blocks, which order deletions and refuse destructive changes.

A "fixed" argument cannot change in place. It is ignored, so Terraform neither replaces the resource
nor stops a trigger for it, and a postcondition fails if the source differs from the state.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...model.kinds import Kind
from ...model.nodes import as_object
from ...model.settings import Choice, Setting
from .hcl import Blocks, Hcl, print_value
from .members import ModuleMember

_SAME_TEXT = "lower({0}) == lower({1})"
_COMPARISONS = {
    "region": 'lower(replace({0}, " ", "")) == lower(replace({1}, " ", ""))',
    "start": "timecmp({0}, {1}) == 0, {0} == {1}",
}
# The properties of a tumbling window that cannot change, and what messages call them.
_WINDOW_PARTS = {"frequency": "frequency", "interval": "interval", "startTime": "start"}
_FIXED_PROPERTIES = {
    Kind.TRIGGER: {"type": "type"},
    Kind.INTEGRATION_RUNTIME: {"type": "type"},
    Kind.MANAGED_PRIVATE_ENDPOINT: {"privateLinkResourceId": "target", "groupId": "target"},
}

OTHER_FACTORY = Hcl("local.other_factory")


class Fixed(NamedTuple):
    """An argument that must keep the value that it was created with."""

    attribute: str
    wanted: object
    message: str
    comparison: str = _SAME_TEXT

    @property
    def postcondition(self) -> dict[str, object]:
        wanted = print_value(self.wanted, " " * 6)
        comparison = self.comparison.format(f"self.{self.attribute}", wanted)
        # An environment may lack the attribute.
        return {"condition": Hcl(f"try({comparison}, true)"), "error_message": self.message}


def order_and_guards(
    member: ModuleMember, needs: Iterable[str], fixed: Sequence[Fixed], *ignored: str
) -> dict[str, object]:
    """A resource's `depends_on`, and a `lifecycle` that protects `fixed` and delays deletion.

    Without `create_before_destroy`, a dataset would go before its pipeline stops using it. Only a
    private endpoint must go first, since its successor may have the same target.
    """
    needs = [*needs, "terraform_data.endpoints"] if member.is_endpoint else needs
    names = dict.fromkeys((*ignored, *(each.attribute.partition("[")[0] for each in fixed)))
    block: dict[str, object] = {
        "create_before_destroy": not member.is_endpoint,
        "ignore_changes": [Hcl(name) for name in names] or None,
        "postcondition": Blocks(each.postcondition for each in fixed),
    }
    return {"depends_on": list(map(Hcl, needs)) or None, "lifecycle": Blocks([block])}


def needs_new_name(member: ModuleMember, what: str) -> str:
    replay = " It then runs every window since its start." if what in _WINDOW_PARTS.values() else ""
    return (
        f"The {what} of {member.resource} cannot change in place. "
        f"Change it back, or give it a new name to replace it.{replay}"
    )


def fixed_until_renamed(member: ModuleMember, what: str, attribute: str, wanted: object) -> Fixed:
    return Fixed(
        attribute, wanted, needs_new_name(member, what), _COMPARISONS.get(what, _SAME_TEXT)
    )


def fixed_region(attribute: str, region: object) -> Fixed:
    message = "A factory cannot move to another region. Change it back, or use a new state."
    return Fixed(attribute, region, message, _COMPARISONS["region"])


def fixed_by_service(member: ModuleMember, properties_at: str, details_at: str) -> Iterator[Fixed]:
    """The properties that the service refuses to change, under the two given paths in HCL."""
    for key, what in _FIXED_PROPERTIES.get(member.kind, {}).items():
        if (wanted := member.properties.get(key)) is not None:
            yield fixed_until_renamed(member, what, f"{properties_at}.{key}", wanted)
    for key, what in _WINDOW_PARTS.items() if member.kind is Kind.TRIGGER else ():
        if (wanted := _member(member.properties.get("typeProperties"), key)) is not None:
            yield fixed_until_renamed(member, what, f"{details_at}.{key}", wanted)


def _member(node: object, key: str) -> object:
    """A member of an object, also of one that differs by environment."""
    if isinstance(node, Choice):
        return node.map(lambda option: _member(option, key))
    if isinstance(node, Setting):
        return Hcl(f"try({print_value(node)}.{key}, null)")
    return as_object(node).get(key)
