"""`adf.any_table` and `adf.any_file`: one parameterized dataset for every table, or every file."""

from __future__ import annotations

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    ParamSpec,
    Protocol,
    TypeAlias,
    TypeVar,
    Unpack,
    get_args,
    overload,
)

from ..call_sites import misuse
from ..public import (
    Database,
    Dataset,
    DatasetDefinition,
    FileStore,
    LinkedServiceFunction,
    dataset,
)

if TYPE_CHECKING:
    from ..expressions import Value
    from ..types import DatasetReference, keywords

P = ParamSpec("P")
S_co = TypeVar("S_co", covariant=True)

Format: TypeAlias = Literal["avro", "binary", "csv", "excel", "json", "orc", "parquet", "xml"]

_OPTIONS: dict[str, dict[str, object]] = {
    "csv": {"delimiter": ",", "header": True},
    "excel": {"sheet": Parameter.empty, "header": True},
}


class _Service(Protocol[P, S_co]):
    """A linked service, with or without parameters."""

    def _bound(self, *args: P.args, **kwargs: P.kwargs) -> S_co: ...


# These tell a type checker what each generic dataset takes, before its linked service's arguments.
if TYPE_CHECKING:

    class AnyTable(DatasetDefinition[P]):
        def __call__(  # type: ignore[override]
            self, schema: Value[str] = "", table: Value[str] = "", *args: P.args, **kwargs: P.kwargs
        ) -> DatasetReference: ...

    class AnyFile(DatasetDefinition[P]):
        def __call__(  # type: ignore[override]
            self,
            container: Value[str] = "",
            folder: Value[str] = "",
            file: Value[str] = "",
            *args: P.args,
            **kwargs: P.kwargs,
        ) -> DatasetReference: ...

    class AnyCsv(DatasetDefinition[P]):
        def __call__(  # type: ignore[override]
            self,
            container: Value[str] = "",
            folder: Value[str] = "",
            file: Value[str] = "",
            delimiter: Value[str] = ",",
            header: Value[bool] = True,
            *args: P.args,
            **kwargs: P.kwargs,
        ) -> DatasetReference: ...

    class AnyExcel(DatasetDefinition[P]):
        def __call__(  # type: ignore[override]
            self,
            container: Value[str] = "",
            folder: Value[str] = "",
            file: Value[str] = "",
            sheet: Value[str] = "",
            header: Value[bool] = True,
            *args: P.args,
            **kwargs: P.kwargs,
        ) -> DatasetReference: ...


def any_table(database: _Service[P, Database], *, name: str | None = None) -> AnyTable[P]:
    """A dataset for any table. Call it with a schema and a table, or with neither for a query.

    The parameters of a parameterized database follow as keywords.
    """
    names = ("schema", "table") if _service(database).has_schemas else ("table",)
    own = dict.fromkeys(names, "")
    found: AnyTable[P] = _generic(database, name, "table", own, lambda s, given: s.table(**given))
    return found


@overload
def any_file(
    store: _Service[P, FileStore],
    format: Literal["parquet"] = "parquet",
    *,
    name: str | None = None,
    **options: Unpack[keywords.ParquetDataset],
) -> AnyFile[P]: ...
@overload
def any_file(
    store: _Service[P, FileStore],
    format: Literal["csv"],
    *,
    name: str | None = None,
    delimiter: Value[str] = ",",
    header: Value[bool] = True,
    **options: Unpack[keywords.DelimitedTextDataset],
) -> AnyCsv[P]: ...
@overload
def any_file(
    store: _Service[P, FileStore],
    format: Literal["excel"],
    *,
    name: str | None = None,
    sheet: Value[str] = ...,
    header: Value[bool] = True,
    **options: Unpack[keywords.ExcelDataset],
) -> AnyExcel[P]: ...
@overload
def any_file(
    store: _Service[P, FileStore],
    format: Literal["avro", "binary", "json", "orc", "xml"],
    *,
    name: str | None = None,
    **options: object,
) -> AnyFile[P]: ...
def any_file(
    store: _Service[..., FileStore],
    format: Format = "parquet",
    *,
    name: str | None = None,
    **options: object,
) -> Any:
    """A dataset for any file: call it with a container, folder and file. No file means the folder.

    Delimited text also takes `delimiter` and `header`, and Excel `sheet` and `header`. `options`
    change those defaults, or fix any other option of the format.
    """
    if format not in get_args(Format):
        raise misuse("unsupported-value", f'there is no file format "{format}"')
    container = {"container": Parameter.empty} if _service(store).has_containers else {}
    own = container | {"folder": "", "file": ""} | _OPTIONS.get(format, {})
    fixed = {key: value for key, value in options.items() if key not in own}
    own |= {key: value for key, value in options.items() if key in own}
    return _generic(store, name, format, own, lambda s, given: getattr(s, format)(**given, **fixed))


def _service(service: Any) -> Any:
    return service.service if isinstance(service, LinkedServiceFunction) else service


def _generic(
    service: Any,
    name: str | None,
    suffix: str,
    defaults: dict[str, Any],
    make: Callable[[Any, dict[str, Any]], Dataset],
) -> Any:
    is_function = isinstance(service, LinkedServiceFunction)
    passed_on = service.signature.parameters() if is_function else []
    for clash in (parameter.name for parameter in passed_on if parameter.name in defaults):
        message = f"the linked service's parameter \"{clash}\" is one of the dataset's own too"
        raise misuse("duplicate-name", message, "rename it")
    own = []
    for index, (key, default) in enumerate(defaults.items()):
        kind = Parameter.POSITIONAL_OR_KEYWORD if index < 3 else Parameter.KEYWORD_ONLY
        annotation = bool if isinstance(default, bool) else str
        own.append(Parameter(key, kind, default=default, annotation=annotation))
    signature = Signature(own + passed_on, __validate_parameters__=False)

    def body(*positional: object, **keywords: object) -> Dataset:
        given = dict(zip(defaults, positional, strict=False)) | keywords
        connection = {parameter.name: given.pop(parameter.name) for parameter in passed_on}
        return make(service._bound(**connection), given)

    body.__signature__ = signature  # type: ignore[attr-defined]
    return dataset(name=name or f"ds_{service.name.removeprefix('ls_')}_{suffix}")(body)
