"""`p.copy`, `p.lookup` and the other activities that read, write or inspect a dataset."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, Unpack, overload

from ...model.kinds import Kind, key_of
from ...model.nodes import JsonObject, Node, as_object
from .. import keywords, types
from ..call_sites import misuse
from ..definitions import FactoryContext
from ..expressions import Value
from ..references import Ref, ReferringNode, as_reference, definition_of
from ..resources.datasets import DatasetDefinition
from ..settings import Varying
from ..typed_nodes import merged
from ..variation import with_each_value
from ..wire import to_wire
from .copy_settings import Role, derive, fitting, without_options
from .mappings import mapped
from .ordering import Ordering
from .paging import Paging
from .sql import procedure_parameters
from .steps import CopyStep, FirstRowStep, LookupStep, MetadataStep, Step

DatasetRef: TypeAlias = "Ref[types.DatasetReference]"
MetadataField: TypeAlias = Literal[
    "childItems",
    "columnCount",
    "contentMD5",
    "created",
    "exists",
    "itemName",
    "itemType",
    "lastModified",
    "size",
    "structure",
]


TYPE_CONVERSION: JsonObject = {
    "type": "TabularTranslator",
    "typeConversion": True,
    "typeConversionSettings": {"allowDataTruncation": True, "treatBooleanAsNumber": False},
}


class DataMovement(Ordering):
    def copy(
        self,
        name: str,
        dataset: DatasetRef,
        *,
        to: DatasetRef,
        query: Value[str] | None = None,
        partition_by: Value[str] | None = None,
        wildcard: Value[str] | None = None,
        wildcard_folder: Value[str] | None = None,
        recursive: Value[bool] | None = None,
        mappings: Mapping[str, str] | Sequence[Mapping[str, object]] | None = None,
        type_conversion: bool | None = None,
        paging: Paging | None = None,
        pre_copy: Value[str] | None = None,
        create_table: bool = False,
        upsert: Value[Sequence[str]] | None = None,
        staging: Ref[types.LinkedServiceReference] | None = None,
        staging_path: Value[str] | None = None,
        source: types.CopySource | None = None,
        sink: types.CopySink | None = None,
        **options: Unpack[keywords.CopyActivity],
    ) -> CopyStep:
        """Copy a dataset to another. Their types decide the source and the sink.

        `mappings` goes from source column to sink column, or lists `adf.mapped(...)`. `upsert`
        lists the key columns, and `partition_by` names a column whose range is read in parallel.
        `type_conversion` converts between column types as Studio's copies do, cutting what is
        too long.
        """
        reads, writes = _dataset(dataset), _dataset(to)
        reading = {
            "query": query,
            "partition_by": partition_by,
            "wildcard": wildcard,
            "wildcard_folder": wildcard_folder,
            "recursive": recursive,
            "paging": paging and paging.rules_for(reads),
        }
        creation = "autoCreate" if create_table else None
        writing = {"pre_copy": pre_copy, "create_table": creation, "upsert": upsert}
        if type_conversion is None and "translator" not in options:
            self._undecided_copies.add(name)
        if mappings:
            if isinstance(mappings, Mapping):
                mappings = [mapped(*pair) for pair in mappings.items()]
            translator = types.TabularTranslator.make({}, mappings=mappings)
            translator.update(as_object(options.get("translator")) | translator)
            options["translator"] = translator
        if type_conversion:
            members = TYPE_CONVERSION | as_object(options.get("translator"))
            options["translator"] = types.TabularTranslator.of(members, ())
        if staging is not None:
            store = types.StagingSettings.make({}, linked_service_name=staging, path=staging_path)
            options = {"enable_staging": True, "staging_settings": store, **options}
        self._add(
            types.CopyActivity,
            name,
            options,
            source=self._source_or_sink(name, "source", reads, source, reading),
            sink=self._source_or_sink(name, "sink", writes, sink, writing),
            inputs=[reads],
            outputs=[writes],
        )
        return CopyStep(name)

    @overload
    def lookup(
        self,
        name: str,
        dataset: DatasetRef,
        *,
        first_row: Literal[False] = False,
        query: Value[str] | None = None,
        procedure: Value[str] | None = None,
        arguments: Mapping[str, object] | None = None,
        wildcard: Value[str] | None = None,
        recursive: Value[bool] | None = None,
        source: types.CopySource | None = None,
        **options: Unpack[keywords.LookupActivity],
    ) -> LookupStep: ...
    @overload
    def lookup(
        self,
        name: str,
        dataset: DatasetRef,
        *,
        first_row: Literal[True],
        query: Value[str] | None = None,
        procedure: Value[str] | None = None,
        arguments: Mapping[str, object] | None = None,
        wildcard: Value[str] | None = None,
        recursive: Value[bool] | None = None,
        source: types.CopySource | None = None,
        **options: Unpack[keywords.LookupActivity],
    ) -> FirstRowStep: ...
    def lookup(
        self,
        name: str,
        dataset: DatasetRef,
        *,
        first_row: bool = False,
        query: Value[str] | None = None,
        procedure: Value[str] | None = None,
        arguments: Mapping[str, object] | None = None,
        wildcard: Value[str] | None = None,
        recursive: Value[bool] | None = None,
        source: types.CopySource | None = None,
        **options: Unpack[keywords.LookupActivity],
    ) -> LookupStep | FirstRowStep:
        """Read a dataset, a query or a procedure. The service cuts the result at 5,000 rows."""
        reference = _dataset(dataset)
        kind = types.LookupActivity
        short = {
            "query": query,
            "procedure": procedure,
            "arguments": procedure_parameters(arguments),
            "wildcard": wildcard,
            "recursive": recursive,
        }
        reading = self._source_or_sink(name, "source", reference, source, short)
        self._add(kind, name, options, source=reading, dataset=reference, first_row_only=first_row)
        return FirstRowStep(name) if self._last["firstRowOnly"] is True else LookupStep(name)

    def metadata(
        self,
        name: str,
        dataset: DatasetRef,
        *fields: MetadataField,
        **options: Unpack[keywords.GetMetadataActivity],
    ) -> MetadataStep:
        """Ask about a file, folder or table: `p.metadata("List", folder, "childItems")`."""
        reference = _dataset(dataset)
        self._add(types.GetMetadataActivity, name, options, dataset=reference, field_list=fields)
        self._fit_store(reference, ("storeSettings", "formatSettings"), {})
        return MetadataStep(name)

    def delete(
        self,
        name: str,
        dataset: DatasetRef,
        *,
        wildcard: Value[str] | None = None,
        recursive: Value[bool] | None = None,
        **options: Unpack[keywords.DeleteActivity],
    ) -> Step:
        """Delete a file, or the files in a folder. Sub-folders stay unless `recursive`."""
        reference = _dataset(dataset)
        self._add(types.DeleteActivity, name, options, dataset=reference)
        if "store_settings" not in options:
            recursive = with_each_value(lambda own: False if own is None else own, recursive)
        short = {"wildcard": wildcard, "recursive": recursive}
        self._fit_store(reference, ("storeSettings",), short)
        return Step(name)

    def validation(
        self, name: str, dataset: DatasetRef, **options: Unpack[keywords.ValidationActivity]
    ) -> Step:
        """Wait until a file, folder or table exists, or fail after `timeout`."""
        return self._add(types.ValidationActivity, name, options, dataset=dataset)

    def _source_or_sink(
        self,
        step: str,
        role: Role,
        reference: JsonObject,
        given: JsonObject | None,
        short: JsonObject,
    ) -> Node:
        """The source or the sink of a step. For a Studio folder's dataset it is filled in later."""
        dataset = definition_of(reference)
        if given is None and type(dataset) is DatasetDefinition:
            for option in short.values():
                if option is not None:
                    break
            else:
                if plainest := without_options(role, dataset):
                    return plainest
        name = reference["referenceName"]
        if not getattr(dataset, "home", None):
            return derive(role, name, dataset.properties if dataset else {}, given, short)
        activities = self._block.activities

        def fill(dataset: JsonObject) -> None:
            properties = next(a for a in activities if a["name"] == step)["typeProperties"]
            properties[role] = merged(derive(role, name, dataset, given, short), properties[role])

        self._with_dataset(reference, fill)
        return ReferringNode.of({}, ())

    def _fit_store(self, reference: JsonObject, keys: tuple[str, ...], short: JsonObject) -> None:
        """Give the last activity the settings named in `keys`, as its dataset's store needs."""
        properties = self._last

        def fill(dataset: JsonObject) -> None:
            node = fitting("source", dataset)
            if "storeSettings" in node:
                node |= {key: properties[key] for key in keys if key in properties}
                node = derive("source", reference["referenceName"], dataset, node, short)
                properties.update({key: node[key] for key in keys if key in node})
            elif short.get("wildcard") is not None:
                raise misuse("unknown-property", 'only a dataset of files takes "wildcard"')
            elif short.get("recursive") is not None:
                properties["recursive"] = to_wire(short["recursive"])

        self._with_dataset(reference, fill)

    def _with_dataset(self, reference: JsonObject, use: Callable[[JsonObject], None]) -> None:
        """Call `use` with a dataset's properties: now, or once its Studio folder has been read."""
        definition = definition_of(reference)
        if not getattr(definition, "home", None):
            use(definition.properties if definition else {})
            return

        def complete(factory: FactoryContext) -> None:
            # The checks report a dataset that the folder lacks.
            if dataset := factory.included.get(key_of(Kind.DATASET, reference["referenceName"])):
                use(dataset.properties)

        self._completions.append(complete)


def _dataset(value: DatasetRef) -> Any:
    if type(value) is types.DatasetReference:
        return value
    reference = as_reference(value)
    if not isinstance(reference, dict) or reference.get("type") != "DatasetReference":
        note = "wrap it in a function with @adf.dataset, or use adf.any_table() or adf.any_file()"
        if isinstance(value, Varying):
            note = "to vary it, define two of one name, each with .only_in()"
        raise misuse("unsupported-value", "an activity needs a dataset that has a name", note)
    return reference
