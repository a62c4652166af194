"""Rules for Get Metadata and Delete activities: unsupported fields, and deletes that go too far."""

from ...model.diagnostics import suggest
from ...model.expressions.reads import whole_read
from ...model.view import Activity, Members, is_dynamic
from ..stores import BoundDataset
from ..subject import Subject

_OF_CONTENT = ("structure", "columnCount")


def check(subject: Subject) -> None:
    for activity in (*subject.of_type("GetMetadata"), *subject.of_type("Delete")):
        reference = activity.type_properties.reference("dataset")
        store = subject.store(reference)
        if reference and store and store.dataset and store.service_type:
            judge = _check_delete if activity.type == "Delete" else _check_metadata
            judge(subject, activity, BoundDataset(store, reference))


def _check_metadata(subject: Subject, activity: Activity, dataset: BoundDataset) -> None:
    store = dataset.store
    offered, known = store.abilities.metadata, activity.description.output.members
    if offered is None:
        message = f"Get Metadata cannot read {store}, which is in {store.service_type}"
        subject.suspect("unsupported-format", message, dataset.reference.place)
        return
    if activity.type_properties.value("fieldList") in (None, []):
        message = 'Get Metadata needs "fieldList", with at least one field'
        subject.suspect("missing-property", message, activity.type_properties.place("fieldList"))
    place, spellings = activity.place("fieldList"), {name.lower(): name for name in known}
    for written in activity.type_properties.values("fieldList"):
        field = spellings.get(str(written).lower())
        if field is None and not is_dynamic(written):
            message = f'Get Metadata has no field "{written}"'
            subject.suspect("unknown-value", message, place, *suggest(str(written), known))
        elif field and field not in offered:
            message = f'Get Metadata gives no "{field}" for {store.service_type}'
            subject.warn("unsupported-format", message, place)
        elif field in _OF_CONTENT and store.format and not store.format.has_structure:
            message = f'Get Metadata gives no "{field}" for {store.type} files'
            subject.suspect("unsupported-format", message, place)
        elif field == "childItems" and _names_one_file(dataset.part("fileName")):
            message = f'only a folder has "childItems", and {store} names a file'
            subject.warn("unsupported-format", message, place)


def _names_one_file(name: object) -> bool:
    return isinstance(name, str) and "." in name and "*" not in name and not is_dynamic(name)


def _check_delete(subject: Subject, activity: Activity, dataset: BoundDataset) -> None:
    store, place, properties = dataset.store, dataset.reference.place, activity.type_properties
    if not store.location and store.type.endswith("Table"):
        message = f"Delete removes only files, and {store} is a table"
        subject.suspect("unsupported-format", message, place, "use a Script instead")
        return
    files = properties.within("storeSettings")
    _check_selection(subject, files, dataset)
    is_narrowed = any(key.startswith(("wildcardFolder", "prefix", "fileList")) for key in files)
    is_recursive = files.flag("recursive") or properties.flag("recursive")
    parts = ("folderPath", "fileName")
    if is_recursive and not is_narrowed and any(map(dataset.parameter_in, parts)):
        if all(_may_be_empty(subject, activity, dataset.part(part)) for part in parts):
            message = f'if its path is empty, "{activity.name}" deletes the whole container'
            note = "start the path with a fixed folder, or test it with empty() first"
            subject.warn("unbounded-delete", message, place, note)


def _check_selection(subject: Subject, files: Members, dataset: BoundDataset) -> None:
    if files.text("wildcardFolderPath"):
        message = "Delete takes a wildcard only for files, not for folders"
        subject.warn("unsupported-option", message, files.place("wildcardFolderPath"))
    names = [files.value(key) for key in ("wildcardFileName", "prefix", "fileListPath")]
    if all(name in (None, "") for name in (*names, dataset.part("fileName"))):
        for key in ("modifiedDatetimeStart", "modifiedDatetimeEnd"):
            if files.value(key) not in (None, ""):
                message = 'to delete files by their time, Delete needs a "wildcardFileName"'
                subject.suspect("missing-property", message, files.place(key), 'use "*" for all')
                return


def _may_be_empty(subject: Subject, activity: Activity, value: object) -> bool:
    """Whether a part of a path is empty, or an unguarded parameter that a run can leave so."""
    if not isinstance(value, str) or not is_dynamic(value):
        return value is None or not str(value).strip("/ ")
    read = whole_read(value)
    if not read or read.accessor != "pipeline" or len(read.path) != 2 or not read.path[1]:
        return False
    declared = subject.view.parameters.get(read.path[1])
    tests = (step.type_properties.text("expression") for step in subject.of_type("IfCondition"))
    is_guarded = any(read.path[1].lower() in test.lower() for test in tests)
    return declared is not None and not declared.default and not is_guarded
