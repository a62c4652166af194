"""The kinds of resource, such as pipeline, and their names in folders, ids and references."""

from enum import StrEnum
from functools import cached_property, lru_cache
from typing import TypeAlias


class Kind(StrEnum):
    """A kind of resource. Values are Studio's folder names, in the order of its ARM export."""

    PIPELINE = "pipeline"
    DATASET = "dataset"
    LINKED_SERVICE = "linkedService"
    TRIGGER = "trigger"
    INTEGRATION_RUNTIME = "integrationRuntime"
    DATA_FLOW = "dataflow"
    CREDENTIAL = "credential"
    CHANGE_DATA_CAPTURE = "adfcdc"
    MANAGED_VIRTUAL_NETWORK = "managedVirtualNetwork"
    MANAGED_PRIVATE_ENDPOINT = "managedPrivateEndpoint"
    FACTORY = "factory"

    @cached_property
    def label(self) -> str:
        """The kind in a sentence: "linked service"."""
        return self.name.lower().replace("_", " ")

    @cached_property
    def collection(self) -> str:
        """The kind in a resource id: "linkedServices"."""
        return "factories" if self is Kind.FACTORY else f"{self.value}s"

    @cached_property
    def shape_name(self) -> str:
        """The catalogue's name for the properties of this kind: "LinkedService"."""
        return self.name.title().replace("_", "")

    @cached_property
    def reference_type(self) -> str:
        """The `type` of a reference to this kind: "LinkedServiceReference"."""
        return f"{self.shape_name}Reference"


# Identifies a resource. Names ignore case, and resources of two kinds may share a name.
Key: TypeAlias = tuple[Kind, str]


@lru_cache(maxsize=2**14)
def key_of(kind: Kind, name: str) -> Key:
    """The key that identifies a resource. Cached, so that its many references share one."""
    return kind, name.lower()


REFERENCE_KINDS = {
    kind.reference_type: kind
    for kind in Kind
    if kind not in (Kind.CHANGE_DATA_CAPTURE, Kind.MANAGED_PRIVATE_ENDPOINT, Kind.FACTORY)
}

# Every factory has this runtime without declaring it.
BUILT_IN_RUNTIME = "AutoResolveIntegrationRuntime"

# A factory has at most one managed network, and one resource for its global parameters.
SINGLETON_NAME = "default"
