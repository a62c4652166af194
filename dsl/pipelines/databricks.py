"""`Pipeline`'s methods that run a notebook, a jar, a Python file or a job on Azure Databricks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeAlias, Unpack

from ...model.nodes import JsonObject
from .. import keywords, types
from ..expressions import Value
from ..markers import with_markers_as
from ..references import Ref
from .job_arguments import job_text, named_texts, texts
from .ordering import Ordering
from .steps import NotebookStep, Step

Libraries: TypeAlias = Sequence[str | Mapping[str, object]]
"""Each a path to a .whl, .jar or .egg, a PyPI requirement, Maven coordinates, or its JSON."""


class DatabricksActivities(Ordering):
    def notebook(
        self,
        name: str,
        workspace: Ref[types.LinkedServiceReference],
        path: Value[str],
        parameters: Mapping[str, object] | None = None,
        *,
        libraries: Libraries = (),
        **options: Unpack[keywords.DatabricksNotebookActivity],
    ) -> NotebookStep:
        """Run a notebook. Its widgets get each parameter as text, objects and arrays as JSON."""
        self._add(
            types.DatabricksNotebookActivity,
            name,
            options,
            linked_service_name=workspace,
            notebook_path=path,
            base_parameters=named_texts(parameters),
            libraries=_libraries(libraries),
        )
        return NotebookStep(name)

    def databricks_jar(
        self,
        name: str,
        workspace: Ref[types.LinkedServiceReference],
        main_class: Value[str],
        *,
        arguments: Sequence[object] = (),
        libraries: Libraries = (),
        **options: Unpack[keywords.DatabricksSparkJarActivity],
    ) -> Step:
        """Run a class from a jar, which `libraries` lists."""
        return self._add(
            types.DatabricksSparkJarActivity,
            name,
            options,
            linked_service_name=workspace,
            main_class_name=main_class,
            parameters=texts(arguments),
            libraries=_libraries(libraries),
        )

    def databricks_python(
        self,
        name: str,
        workspace: Ref[types.LinkedServiceReference],
        file: Value[str],
        *,
        arguments: Sequence[object] = (),
        libraries: Libraries = (),
        **options: Unpack[keywords.DatabricksSparkPythonActivity],
    ) -> Step:
        return self._add(
            types.DatabricksSparkPythonActivity,
            name,
            options,
            linked_service_name=workspace,
            python_file=file,
            parameters=texts(arguments),
            libraries=_libraries(libraries),
        )

    def databricks_job(
        self,
        name: str,
        workspace: Ref[types.LinkedServiceReference],
        job: Value[str] | Value[int],
        *,
        parameters: Mapping[str, object] | None = None,
        **options: Unpack[keywords.DatabricksJobActivity],
    ) -> Step:
        """Run a job that the workspace defines, by its id."""
        return self._add(
            types.DatabricksJobActivity,
            name,
            options,
            linked_service_name=workspace,
            job_id=job_text(job),
            job_parameters=named_texts(parameters),
        )


def _libraries(libraries: Libraries) -> list[Mapping[str, object]] | None:
    return [_library(item) if isinstance(item, str) else item for item in libraries] or None


def _library(text: str) -> JsonObject:
    shape = with_markers_as("x", text)
    extension = shape.rpartition(".")[2]
    if extension in ("whl", "jar", "egg"):
        return {extension: text}
    if shape.count(":") >= 2 and "/" not in shape:
        return {"maven": {"coordinates": text}}
    return {"pypi": {"package": text}}
