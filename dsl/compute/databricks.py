"""Azure Databricks."""

from __future__ import annotations

from dataclasses import dataclass

from .. import types
from ..expressions import Value
from ..resources.linked_services import LinkedService
from ..typed_nodes import Raw


@dataclass(frozen=True, eq=False)
class JobCluster:
    """A cluster that is made for each activity run."""

    version: Value[str]
    node_type: Value[str]
    workers: Value[int] = 1


class Databricks(LinkedService):
    """A workspace, reached with the factory's managed identity."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        workspace_id: Value[str],
        cluster: JobCluster,
        raw: Raw = None,
    ) -> None:
        properties = types.AzureDatabricksLinkedService(
            domain=url,
            authentication="MSI",
            workspace_resource_id=workspace_id,
            new_cluster_version=cluster.version,
            new_cluster_node_type=cluster.node_type,
            new_cluster_num_of_worker=f"{cluster.workers}",
            raw=raw,
        )
        super().__init__(name, properties)
