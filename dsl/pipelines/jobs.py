"""`Pipeline`'s methods that run a data flow, or a job on Batch, Machine Learning or Synapse."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Unpack

from .. import keywords, types
from ..call_sites import misuse
from ..expressions import Value, as_expr
from ..references import Ref, as_reference
from ..wire import to_wire
from .job_arguments import job_text, named_texts
from .ordering import Ordering
from .steps import Step

_NOTEBOOK_TYPES = {"integer": "int", "float": "float", "boolean": "bool"}


class Jobs(Ordering):
    def data_flow(
        self,
        name: str,
        flow: Ref[types.DataFlowReference],
        *,
        datasets: Mapping[str, Mapping[str, object]] | None = None,
        runtime: Ref[types.IntegrationRuntimeReference] | None = None,
        **options: Unpack[keywords.ExecuteDataFlowActivity],
    ) -> Step:
        """Run a data flow. `datasets` gives a source or sink its dataset's call, or arguments."""
        reference = as_reference(flow).copy()
        if datasets:
            reference["datasetParameters"] = {
                stream: given.get("parameters", {})
                if isinstance(given, types.DatasetReference)
                else to_wire(given)
                for stream, given in datasets.items()
            }
        kind = types.ExecuteDataFlowActivity
        return self._add(kind, name, options, data_flow=reference, integration_runtime=runtime)

    def batch(
        self,
        name: str,
        pool: Ref[types.LinkedServiceReference],
        command: Value[str],
        *,
        storage: Ref[types.LinkedServiceReference] | None = None,
        folder: Value[str] | None = None,
        **options: Unpack[keywords.CustomActivity],
    ) -> Step:
        """Run a command on Azure Batch, beside a copy of `folder` from `storage`."""
        return self._add(
            types.CustomActivity,
            name,
            options,
            linked_service_name=pool,
            command=command,
            resource_linked_service=storage,
            folder_path=folder,
        )

    def ml_pipeline(
        self,
        name: str,
        workspace: Ref[types.LinkedServiceReference],
        *,
        id: Value[str] | None = None,
        endpoint: Value[str] | None = None,
        parameters: Mapping[str, object] | None = None,
        **options: Unpack[keywords.AzureMLExecutePipelineActivity],
    ) -> Step:
        """Run a published Azure Machine Learning pipeline, by its id or that of its endpoint."""
        if (id is None) == (endpoint is None):
            raise misuse("unsupported-value", "p.ml_pipeline() takes either id= or endpoint=")
        return self._add(
            types.AzureMLExecutePipelineActivity,
            name,
            options,
            linked_service_name=workspace,
            ml_pipeline_id=id,
            ml_pipeline_endpoint_id=endpoint,
            ml_pipeline_parameters=named_texts(parameters),
        )

    def synapse_notebook(
        self,
        name: str,
        workspace: Ref[types.LinkedServiceReference] | None,
        notebook: Value[str],
        *,
        pool: Value[str] | None = None,
        parameters: Mapping[str, object] | None = None,
        **options: Unpack[keywords.SynapseNotebookActivity],
    ) -> Step:
        """Run a Synapse notebook. Within a Synapse workspace, `workspace` is None."""
        typed = {key: _notebook_parameter(value) for key, value in (parameters or {}).items()}
        return self._add(
            types.SynapseNotebookActivity,
            name,
            options,
            linked_service_name=workspace,
            notebook=types.SynapseNotebookReference.make({}, reference_name=notebook),
            spark_pool=_pool(pool),
            parameters=typed or None,
        )

    def synapse_spark_job(
        self,
        name: str,
        workspace: Ref[types.LinkedServiceReference] | None,
        job: Value[str],
        *,
        pool: Value[str] | None = None,
        **options: Unpack[keywords.SynapseSparkJobDefinitionActivity],
    ) -> Step:
        """Run a Synapse Spark job definition. Within a Synapse workspace, `workspace` is None."""
        return self._add(
            types.SynapseSparkJobDefinitionActivity,
            name,
            options,
            linked_service_name=workspace,
            spark_job=types.SynapseSparkJobReference.make({}, reference_name=job),
            target_big_data_pool=_pool(pool),
        )


def _pool(name: Value[str] | None) -> types.BigDataPoolParametrizationReference | None:
    kind = types.BigDataPoolParametrizationReference
    return None if name is None else kind.make({}, reference_name=name)


def _notebook_parameter(value: object) -> types.NotebookParameter:
    if isinstance(value, types.NotebookParameter):
        return value
    kind = _NOTEBOOK_TYPES.get(as_expr(value).type)
    wire = value if kind else job_text(value)
    return types.NotebookParameter.make({}, value=wire, type=kind or "string")
