"""`adf.Databricks` and `adf.DeltaLake`, two linked services, and the job clusters of the first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias, Unpack

from .. import keywords, types
from ..call_sites import misuse
from ..expressions import Expr, Value
from ..not_text import NotText
from ..resources.linked_services import LinkedService, Password
from ..resources.sql import Database

AccessMode: TypeAlias = Literal["SINGLE_USER", "USER_ISOLATION"] | Expr[str]


@dataclass(frozen=True, eq=False)
class JobCluster(NotText):
    """A cluster that is made for each activity run. `workers=(2, 8)` scales between the two."""

    version: Value[str]
    node_type: Value[str]
    workers: Value[int] | tuple[Value[int], Value[int]] = 1
    _: KW_ONLY
    driver_type: Value[str] | None = None
    spark_conf: Mapping[str, Value[str]] | None = None
    environment: Mapping[str, Value[str]] | None = None
    init_scripts: Sequence[Value[str]] | None = None
    policy_id: Value[str] | None = None
    access_mode: AccessMode | None = None
    """Without one, the cluster may have no Unity Catalog."""

    def keywords(self) -> dict[str, object]:
        bounds = self.workers if isinstance(self.workers, tuple) else (self.workers,)
        return {
            "new_cluster_version": self.version,
            "new_cluster_node_type": self.node_type,
            "new_cluster_num_of_worker": ":".join(map(str, bounds)),
            "new_cluster_driver_node_type": self.driver_type,
            "new_cluster_spark_conf": self.spark_conf,
            "new_cluster_spark_env_vars": self.environment,
            "new_cluster_init_scripts": self.init_scripts,
            "policy_id": self.policy_id,
            "data_security_mode": self.access_mode,
        }


@dataclass(frozen=True, eq=False)
class PoolCluster(NotText):
    """A job cluster whose nodes come from an instance pool, which decides their type."""

    pool_id: Value[str]
    version: Value[str]
    workers: Value[int] = 1
    _: KW_ONLY
    access_mode: AccessMode | None = None

    def keywords(self) -> dict[str, object]:
        return {
            "instance_pool_id": self.pool_id,
            "new_cluster_version": self.version,
            "new_cluster_num_of_worker": f"{self.workers}",
            "data_security_mode": self.access_mode,
        }


class Databricks(LinkedService):
    """A workspace, and the cluster to use: a new one, or the id of one that exists.

    The factory signs in with its own identity, with `credential`, or else with `token`.
    Without a cluster it serves `p.databricks_job` only.
    """

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        workspace_id: Value[str] | None = None,
        token: Password | None = None,
        cluster: JobCluster | PoolCluster | Value[str] | None = None,
        **options: Unpack[keywords.AzureDatabricksLinkedService],
    ) -> None:
        compute: dict[str, object] = {"existing_cluster_id": cluster}
        if isinstance(cluster, JobCluster | PoolCluster):
            compute = cluster.keywords()
        uses_own_identity = token is None and options.get("credential") is None
        properties = types.AzureDatabricksLinkedService.make(
            options,
            domain=url,
            authentication="MSI" if uses_own_identity else None,
            **_sign_in(workspace_id, token),
            **compute,
        )
        super().__init__(name, properties)


class DeltaLake(Database):
    """Delta tables, through an interactive cluster. A table's schema is its database."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        cluster_id: Value[str],
        workspace_id: Value[str] | None = None,
        token: Password | None = None,
        **options: Unpack[keywords.AzureDatabricksDeltaLakeLinkedService],
    ) -> None:
        properties = types.AzureDatabricksDeltaLakeLinkedService.make(
            options, domain=url, cluster_id=cluster_id, **_sign_in(workspace_id, token)
        )
        super().__init__(name, properties)


def _sign_in(workspace_id: Value[str] | None, token: Password | None) -> dict[str, object]:
    if workspace_id is None and token is None:
        message = "Databricks needs workspace_id= to sign in with an identity, or else token="
        raise misuse("missing-property", message)
    return {"workspace_resource_id": workspace_id, "access_token": token}
