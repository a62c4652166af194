"""`adf.Notebook` and `adf.DatabricksJob`: running Databricks code with parameters and a result."""

from __future__ import annotations

import inspect
import keyword
import os
import re
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Unpack, cast

from ...model.diagnostics import Diagnostic, suggest, warning
from ...model.nodes import PythonOrigin
from ...templates import render
from .. import keywords, types
from ..call_sites import beside_caller, call_site, misuse
from ..definitions import SideFile
from ..expressions import Expr, Value, as_expr
from ..public import Pipeline, Step
from ..records import Record
from ..references import Ref
from ..signatures import read_annotation

P = ParamSpec("P")
# Type checkers take a default, which Python's own TypeVar does only from 3.13 on.
if TYPE_CHECKING:
    from typing_extensions import TypeVar

    R_co = TypeVar("R_co", covariant=True, bound=Record | Expr[Any], default=Expr[Any])
else:
    R_co = typing.TypeVar("R_co", covariant=True)

_EMPTY = {"string": "", "integer": 0, "float": 0.0, "boolean": False, "array": [], "object": {}}


class Notebook(Generic[R_co]):
    """A notebook with its parameters. Run it in a pipeline, or give it to `metadata_copy`.

    `result` declares the fields of the JSON object that it exits with. `source` is its .py or
    .ipynb file, whose widgets are compared with what is passed. With `starter`, the build writes
    a notebook to begin from, once.
    """

    def __init__(
        self,
        workspace: Ref[types.LinkedServiceReference],
        path: Value[str],
        parameters: Mapping[str, object] | None = None,
        *,
        result: type[R_co] | None = None,
        source: str | os.PathLike[str] | None = None,
        starter: bool = False,
        **options: Unpack[keywords.DatabricksNotebookActivity],
    ) -> None:
        self._workspace = workspace
        self._path = path
        self._parameters = dict(parameters or {})
        self._result = cast("type[Record] | None", result)
        self._source = None if source is None else beside_caller(source)
        self._starter = starter
        self._options = options
        self._origin = PythonOrigin(call_site())

    def run(self, p: Pipeline, name: str, /, **parameters: object) -> R_co:
        """Add the activity, with further parameters, and give its result."""
        passed = self._parameters | parameters
        step = p.notebook(name, self._workspace, self._path, parameters=passed, **self._options)
        p.attach(*self._disagreements(passed))
        if self._starter:
            stem = re.sub(r"\W+", "_", name, flags=re.ASCII).lower()
            p.attach(SideFile(f"notebooks/{stem}.py", self._starter_text(passed), is_starter=True))
        return cast(R_co, self._result.of(step.run_output) if self._result else step.run_output)

    def taking(self, signature: Callable[P, object]) -> TypedNotebook[P, R_co]:
        """Decorate a function whose parameters are what `run` takes. Its body is never run."""
        return TypedNotebook(self, signature)

    def _disagreements(self, passed: Mapping[str, object]) -> Iterator[Diagnostic]:
        if self._source is None:
            return

        from .widgets import read_widgets

        widgets, file = read_widgets(self._source), self._source.name
        at = self._origin.locate()
        for name in sorted(widgets.read - widgets.with_default - passed.keys()):
            message = f'{file} reads the widget "{name}", which is not passed and has no default'
            yield Diagnostic("notebook-mismatch", message, location=at, notes=suggest(name, passed))
        known = widgets.read | widgets.with_default
        for name in sorted(passed.keys() - known) if widgets.is_complete else ():
            message = f'"{name}" is passed, and {file} has no such widget'
            yield warning("notebook-mismatch", message, at, *suggest(name, known))
        for key, _ in self._result.fields().values() if self._result else ():
            for keys in (keys for keys in widgets.results if key not in keys):
                message, notes = f'{file} can exit without "{key}"', suggest(key, keys)
                yield Diagnostic("notebook-mismatch", message, location=at, notes=notes)

    def _starter_text(self, passed: Mapping[str, object]) -> str:
        widgets = []
        for index, (name, value) in enumerate(passed.items()):
            is_usable = name.isidentifier() and name not in (*keyword.kwlist, "json", "dbutils")
            variable = name if is_usable else f"parameter_{index}"
            widgets.append((name, variable, as_expr(value).type not in ("string", "any")))
        fields = self._result.fields().values() if self._result else ()
        result = {key: _EMPTY.get(read_annotation(hint)[0]) for key, hint in fields}
        return render("notebooks/starter.py", widgets=widgets, result=result, repr=repr)


class TypedNotebook(Generic[P, R_co]):
    """A notebook whose arguments a type checker knows."""

    def __init__(self, notebook: Notebook[R_co], signature: Callable[P, object]) -> None:
        self._notebook = notebook
        self._signature = inspect.signature(signature)

    def run(self, p: Pipeline, name: str, /, *args: P.args, **kwargs: P.kwargs) -> R_co:
        try:
            bound = self._signature.bind(*args, **kwargs)
        except TypeError as error:
            raise misuse("unknown-argument", f"the notebook's arguments: {error}") from None
        bound.apply_defaults()
        return self._notebook.run(p, name, **bound.arguments)


class DatabricksJob:
    """A job that the workspace defines, with its parameters. It brings its own compute.

    For a serverless job, give it an `adf.Databricks` without a cluster.
    """

    def __init__(
        self,
        workspace: Ref[types.LinkedServiceReference],
        job: Value[str] | Value[int],
        parameters: Mapping[str, object] | None = None,
        **options: Unpack[keywords.DatabricksJobActivity],
    ) -> None:
        self._workspace = workspace
        self._job = job
        self._parameters = dict(parameters or {})
        self._options = options

    def run(self, p: Pipeline, name: str, /, **parameters: object) -> Step:
        """Add the activity, with further parameters."""
        passed = self._parameters | parameters
        return p.databricks_job(
            name, self._workspace, self._job, parameters=passed, **self._options
        )
