"""Rules for a Copy activity's staging: when it is required, and which storage can serve for it."""

from ...model.service_types import NEED_STAGING, Staging
from ...model.view import Activity, Members
from ..stores import LinkedStore
from ..subject import PythonNote, Subject
from .sides import Side


def check(subject: Subject, copy: Activity, source: Side, sink: Side) -> None:
    properties = copy.type_properties
    is_staged = "enableStaging" in properties.data and properties.flag("enableStaging")
    if is_staged and "stagingSettings" not in properties:
        message = 'a staged copy needs "stagingSettings"'
        subject.error("missing-property", message, properties.place("enableStaging"))
    elif is_staged:
        _check_interim_store(subject, properties.within("stagingSettings"), source, sink)
    elif is_staged is False:
        for side, other in ((source, sink), (sink, source)):
            engine = side.store.abilities.staging
            if engine and (reason := _why_not_direct(engine, side, other.store, properties)):
                message = f"this copy with {engine.value} needs staging, since {reason}"
                note = PythonNote("pass staging=")
                subject.suspect("staging-required", message, copy.place(), note)


def _check_interim_store(subject: Subject, staging: Members, source: Side, sink: Side) -> None:
    interim = subject.store(staging.reference("linkedServiceName"))
    if not interim or not interim.service_type:
        return
    place = staging.place("linkedServiceName")
    if not interim.abilities.can_stage:
        message = f"a copy is staged in Blob or Data Lake storage, and {interim} is neither"
        subject.error("invalid-staging", message, place)
    elif _needs_sas(source) or _needs_sas(sink):
        if not _may_have_sas(interim):
            message = f"Snowflake cannot reach the staging in {interim}"
            note = "use a Blob linked service with a SAS, or give Snowflake a storage integration"
            subject.suspect("invalid-staging", message, place, note)
        elif not staging.text("path") and not staging.is_dynamic("path"):
            message = "staging with a SAS needs a path, since it cannot create a container"
            subject.suspect("invalid-staging", message, place, PythonNote("pass staging_path="))


def _why_not_direct(engine: Staging, side: Side, files: LinkedStore, copy: Members) -> str | None:
    if not files.service_type:
        return None
    if engine is Staging.SYNAPSE:
        loads_files = side.options.flag("allowPolyBase") or side.options.flag("allowCopyCommand")
        # Synapse also loads from the older types of dataset, and from the first Data Lake.
        if not loads_files or files.type.startswith(("AzureBlob", "AzureDataLakeStore")):
            return None
    in_azure = files.abilities.can_stage or files.service_type == "AzureDataLakeStore"
    if not files.format or engine not in files.format.loads_directly or not in_azure:
        return f"it cannot take {files.type} in {files.service_type} as it is"
    codecs = files.format.loads_directly[engine]
    codec = files.type_properties.fixed_text(files.format.codec_key)
    if codec and codecs and codec.lower() not in codecs:
        return f"the files' compression is none of: {', '.join(codecs)}"
    if _needs_sas(side) and not _may_have_sas(files):
        return f"{files.service} is no Blob storage with a SAS"
    option = _transforming_option(engine, copy)
    return f"it uses {option}" if option else None


def _transforming_option(engine: Staging, copy: Members) -> str | None:
    source = copy.within("source")
    files = source.within("storeSettings")
    options = {key: files.value(key) for key in NEED_STAGING[engine]}
    options["additionalColumns"] = source.value("additionalColumns")
    if engine is Staging.DELTA_LAKE:
        options["typeConversion"] = copy.within("translator").flag("typeConversion")
        options['"?" in a file name'] = "?" in (files.fixed_text("wildcardFileName") or "")
    used = (name for name, value in options.items() if value not in (None, False, "", []))
    return next(used, None)


def _needs_sas(side: Side) -> bool:
    """Whether the side is Snowflake without a storage integration, which needs a SAS for files."""
    command = side.options.within("exportSettings" if side.role == "source" else "importSettings")
    return side.store.abilities.staging is Staging.SNOWFLAKE and "storageIntegration" not in command


def _may_have_sas(store: LinkedStore) -> bool:
    properties = store.service.view.type_properties if store.service else Members({})
    has_sas = "sasUri" in properties or "sasToken" in properties
    return store.abilities.family == "Blob" and (has_sas or not properties)
