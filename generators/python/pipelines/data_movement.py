"""For `import`: writing the arguments of Copy, Lookup, Get Metadata and Delete activities."""

from typing import Any, get_args

from ....dsl.pipelines.copy_settings import Role, fitting
from ....dsl.pipelines.data_movement import TYPE_CONVERSION, MetadataField
from ....dsl.pipelines.sql import SqlType
from ....model.catalogue import shape
from ....model.meaning import fields_by_name, normal_form, variant_of
from ....model.nodes import JsonObject, as_object
from ....model.view import Members
from ..helpers.calls import only
from ..syntax.building import call, python
from ..syntax.tree import Code, InexactError
from .step_calls import StepCall

# The helper's option for each member of a source, a sink or their store settings.
_QUERY = dict.fromkeys(("sqlReaderQuery", "oracleReaderQuery", "query"), "query")
_PROCEDURE = {"sqlReaderStoredProcedureName": "procedure", "storedProcedureParameters": "arguments"}
_FILE_OPTIONS = {"wildcardFileName": "wildcard", "recursive": "recursive"}
_INFERRED_SQL_TYPES = {"integer": "Int64", "float": "Double", "boolean": "Boolean"}
_INFERRED_SQL_TYPES |= {"string": "String", "any": "String"}


def has_studio_conversion(copy: Members) -> bool:
    """Whether a copy converts types as Studio's new ones do. By default the service does not."""
    translator = copy.within("translator")
    return all(translator.value(key) == value for key, value in TYPE_CONVERSION.items())


class DataMovementCall(StepCall):
    """Each method `take_x` finds the arguments of `p.x`."""

    def take_copy(self) -> None:
        reads, writes = only(self.need("inputs")), only(self.need("outputs"))
        self.give("source", self.values.node(reads, "DatasetReference"))
        self.keywords["to"] = self.values.node(writes, "DatasetReference")
        self._take_source_or_sink("source", reads, _QUERY)
        self._take_source_or_sink("sink", writes, {"preCopyScript": "pre_copy"})
        self._translator()
        staging = self.properties.within("stagingSettings")
        if {*staging} - {"path"} == {"linkedServiceName"} and self.properties.flag("enableStaging"):
            del self.members["enable_staging"], self.members["staging_settings"]
            store = staging.value("linkedServiceName")
            self.keywords["staging"] = self.values.node(store, "LinkedServiceReference")
            self._short_options(staging.data, {"path": "staging_path"})

    def take_lookup(self) -> None:
        self.pass_on("dataset")
        first_only = self.members.pop("first_row_only", True)
        if not isinstance(first_only, bool):
            raise InexactError
        self.keywords["first_row"] = first_only or None
        self._take_source_or_sink("source", self.properties.value("dataset"), _QUERY | _PROCEDURE)

    def take_delete(self) -> None:
        store = self.properties.within("storeSettings")
        if "recursive" in store and "recursive" not in self.properties:
            self.members["store_settings"] = self._short_options(store.data, _FILE_OPTIONS)
            self._drop_derived_settings()
        self.pass_on("dataset")

    def take_metadata(self) -> None:
        self._drop_derived_settings()
        self.pass_on("dataset")
        fields = self.properties.values("fieldList")
        if fields and all(field in get_args(MetadataField) for field in fields):
            for field in self.need("field_list"):
                self.give("field", field)

    def sql_arguments(self, parameters: Any) -> Code:
        if not all(isinstance(n, dict) for n in (parameters, *as_object(parameters).values())):
            raise InexactError
        return python({name: self._sql_argument(node) for name, node in parameters.items()})

    def _sql_argument(self, parameter: JsonObject) -> Code:
        value, kind = self.values.code(parameter.get("value")), parameter.get("type")
        if kind not in get_args(SqlType) or parameter.keys() - {"value", "type"}:
            null = None if "value" in parameter else {"value": None}
            return self.values.node(parameter, "StoredProcedureParameter", null)
        is_inferred = _INFERRED_SQL_TYPES.get(value.type) == kind
        return value if is_inferred else call("adf.sql_value", value, kind)

    def _derived(self, role: Role, reference: object) -> JsonObject:
        """The source or sink that the helper makes by itself."""
        target = self.values.target(reference)
        plainest = fitting(role, target.resource.view.data) if target else None
        return as_object(normal_form(plainest, shape(f"Copy{role.title()}")))

    def _drop_derived_settings(self) -> None:
        derived = self._derived("source", self.members.get("dataset"))
        for kind in ("store", "format"):
            if self.members.get(f"{kind}_settings") == derived.get(f"{kind}Settings"):
                self.members.pop(f"{kind}_settings", None)

    def _short_options(self, node: JsonObject, options: dict[str, str]) -> JsonObject:
        """Pass these members of the node as keywords of the step, and give what is left."""
        for key, option in options.items():
            if key in node and option == "arguments":
                self.keywords[option] = self.sql_arguments(node[key])
            elif key in node:
                wanted = "boolean" if option == "recursive" else "string"
                self.keywords[option] = self.values.typed(node[key], wanted)
        return {key: value for key, value in node.items() if key not in options}

    def _take_source_or_sink(self, role: Role, reference: object, short: dict[str, str]) -> None:
        """A source or a sink: its short options, and a typed node only for what is left."""
        side, derived = Members(as_object(self.need(role))), self._derived(role, reference)
        family = f"Copy{role.title()}"
        known = fields_by_name(variant_of(side.data, shape(family)), nested=False)
        node = self._short_options(side.data, {k: v for k, v in short.items() if k in known})
        if side.value("tableOption") == "autoCreate" and "tableOption" in known:
            self.keywords["create_table"] = bool(node.pop("tableOption"))
        keys = side.within("upsertSettings").value("keys")
        is_plain = side.value("upsertSettings") == {"useTempDB": True, "keys": keys}
        if side.value("writeBehavior") == "upsert" and is_plain:
            self.keywords["upsert"] = self.values.typed(keys, "array")
            del node["writeBehavior"], node["upsertSettings"]
        store, usual = side.within("storeSettings"), Members(derived).within("storeSettings")
        if role == "source" and store and store.type == usual.type:
            folder = {"wildcardFolderPath": "wildcard_folder"} if self.shape.tag == "Copy" else {}
            node["storeSettings"] = self._short_options(store.data, _FILE_OPTIONS | folder)
        if node != derived:
            if all(node.get(key) == derived.get(key) for key in ("type", "storeSettings")):
                node.pop("storeSettings", None)
            self.keywords[role] = self.values.node(node, family)

    def _translator(self) -> None:
        translator = self.properties.within("translator")
        converts = has_studio_conversion(self.properties)
        if translator.type == "TabularTranslator":
            said = TYPE_CONVERSION.keys() - {"type"} if converts else ()
            rest = {key: value for key, value in translator.data.items() if key not in said}
            if isinstance(rest.get("mappings"), list):
                self.keywords["mappings"] = [*map(self._mapping, rest.pop("mappings"))]
            self.members["translator"] = rest
            if len(rest) == 1 and (converts or "mappings" in self.keywords):
                del self.members["translator"]
        is_binary = self.properties.within("source").type == "BinarySource"
        may_convert = "translator" not in self.members and not is_binary
        by_default = self.values.scope.project.converts_types and may_convert
        self.keywords["type_conversion"] = None if converts == by_default else converts

    def _mapping(self, entry: object) -> Code:
        sides = [dict(Members(as_object(entry)).within(role).data) for role in ("source", "sink")]
        pairs = [[side.pop(key, None) for side in sides] for key in ("type", "physicalType")]
        has_types = all(isinstance(n, str | None) and n != "" for pair in pairs for n in pair)
        columns = [self.values.code(s["name"] or s if list(s) == ["name"] else s) for s in sides]
        has_columns = all(c.type in ("string", "object") and not c.is_expr for c in columns)
        if not (all(sides) and len(as_object(entry)) == 2 and has_types and has_columns):
            return self.values.code(entry)
        kind, physical = (a if a == z else (a, z) for a, z in pairs)
        return call("adf.mapped", *dict.fromkeys(columns), type=kind, physical=physical)
