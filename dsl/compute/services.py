"""Helpers such as `adf.Batch` and `adf.HDInsight`, which define linked services that run code."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal, Unpack

from .. import keywords, types
from ..expressions import Value
from ..resources.linked_services import LinkedService, Password, Service


class Batch(LinkedService):
    """A pool, for `p.batch`. `storage` takes each task's files and logs."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        account: Value[str],
        pool: Value[str],
        storage: Service,
        **options: Unpack[keywords.AzureBatchLinkedService],
    ) -> None:
        properties = types.AzureBatchLinkedService.make(
            options,
            batch_uri=url,
            account_name=account,
            pool_name=pool,
            linked_service_name=storage,
        )
        super().__init__(name, properties)


class MachineLearning(LinkedService):
    """A workspace, for `p.ml_pipeline`."""

    def __init__(
        self,
        name: str,
        workspace: Value[str],
        *,
        subscription: Value[str],
        resource_group: Value[str],
        **options: Unpack[keywords.AzureMLServiceLinkedService],
    ) -> None:
        properties = types.AzureMLServiceLinkedService.make(
            options,
            subscription_id=subscription,
            resource_group_name=resource_group,
            ml_workspace_name=workspace,
            authentication="MSI" if options.get("service_principal_id") is None else None,
        )
        super().__init__(name, properties)


class FunctionApp(LinkedService):
    """An app, for `p.azure_function`. With `audience`, the factory's identity signs in to it."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        key: Password | None = None,
        audience: Value[str] | None = None,
        **options: Unpack[keywords.AzureFunctionLinkedService],
    ) -> None:
        identity = "MSI" if options.get("credential") is None else "UserAssignedManagedIdentity"
        properties = types.AzureFunctionLinkedService.make(
            options,
            function_app_url=url,
            function_key=key,
            authentication="Anonymous" if audience is None else identity,
            resource_id=audience,
        )
        super().__init__(name, properties)


class SynapseWorkspace(LinkedService):
    """A workspace by its development endpoint, for `p.synapse_notebook` and `synapse_spark_job`."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        workspace_id: Value[str] | None = None,
        **options: Unpack[keywords.AzureSynapseArtifactsLinkedService],
    ) -> None:
        properties = types.AzureSynapseArtifactsLinkedService.make(
            options, endpoint=url, authentication="MSI", workspace_resource_id=workspace_id
        )
        super().__init__(name, properties)


class HDInsight(LinkedService):
    """A cluster of your own. `storage` is its Blob or Data Lake account."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        storage: Service,
        user: Value[str],
        password: Password,
        **options: Unpack[keywords.HDInsightLinkedService],
    ) -> None:
        properties = types.HDInsightLinkedService.make(
            options, cluster_uri=url, user_name=user, password=password, linked_service_name=storage
        )
        super().__init__(name, properties)


class HDInsightOnDemand(LinkedService):
    """A cluster that is made when needed, and deleted once idle for `time_to_live`.

    The service principal `client_id` makes it, or else a managed identity. `hcatalog` is the Azure
    SQL database of its metastore.
    """

    def __init__(
        self,
        name: str,
        *,
        storage: Service,
        subscription: Value[str],
        resource_group: Value[str],
        tenant: Value[str],
        client_id: Value[str] | None = None,
        client_secret: Password | None = None,
        cluster_type: Literal["hadoop", "spark"] = "hadoop",
        size: Value[int] = 4,
        time_to_live: Value[timedelta] = timedelta(minutes=15),
        extra_storage: Sequence[Service] | None = None,
        hcatalog: Service | None = None,
        **options: Unpack[keywords.HDInsightOnDemandLinkedService],
    ) -> None:
        assigned = "System" if options.get("credential") is None else "User"
        properties = types.HDInsightOnDemandLinkedService.make(
            options,
            cluster_type=cluster_type,
            version="5.1",
            cluster_size=size,
            time_to_live=time_to_live,
            host_subscription_id=subscription,
            cluster_resource_group=resource_group,
            tenant=tenant,
            cluster_resource_group_auth_type=(
                f"{assigned}AssignedManagedIdentity" if client_id is None else None
            ),
            service_principal_id=client_id,
            service_principal_key=client_secret,
            linked_service_name=storage,
            additional_linked_service_names=extra_storage,
            hcatalog_linked_service_name=hcatalog,
        )
        super().__init__(name, properties)
