"""A metadata-driven copy's pipeline for a feed: it copies the new files, and archives them."""

from __future__ import annotations

from typing import Any

from ....model.catalogue import shape
from ....model.connectors import location_type, store
from ....model.copies import CHECKED_FILES
from ... import fn, types
from ...call_sites import misuse
from ...expressions import Expr, Value
from ...public import FileStore, Pipeline
from .control import PREFIX, TableLoad, refuse_rerun, unprefixed
from .copy_setup import CopySetup
from .landings import LakeLanding, padded

# A Lookup silently returns no more rows than this. Further files wait for the next run.
_FILES_IN_LOAD = 5000
# A file that changed in the last minute may still be on its way.
_SETTLING_MINUTES = 1
# In these a folder vanishes with its last file. Elsewhere a missing one is a mistake.
_WITHOUT_FOLDERS = ("AzureBlobStorage", "AmazonS3", "AmazonS3Compatible", "GoogleCloudStorage")


def copy_feeds(p: Pipeline, setup: CopySetup, run_id: Value[str], page: Value[int]) -> None:
    """Add the steps that copy each feed of one page, each in a child pipeline."""

    def one_feed(p: Pipeline, run_id: Value[str], page: Value[int], load_id: Value[int]) -> None:
        """Copy the new files of one feed."""
        row = setup.list_work(p, run_id=run_id, page=page, load_id=load_id).first_row
        refuse_rerun(p, row)
        with p.try_("Load"):
            _copy_feed(p, setup, TableLoad.of(row))
        with p.on_failure() as error:
            setup.record_failure(p, TableLoad.of(row), error)

    feed = setup.child("feed", one_feed)
    work = setup.list_work(p, run_id=run_id, page=page)
    with p.for_each("Each feed", work.rows, batch_count=setup.concurrency) as row:
        shown = {"feed": row["source_table"]}
        p.execute("Copy feed", feed(run_id, page, row["load_id"]), user_properties=shown)


def _copy_feed(p: Pipeline, setup: CopySetup, load: TableLoad) -> None:
    files, load_id = setup.sources.first, load.load_id
    assert isinstance(files, FileStore)
    reading = _read_settings(files)

    def in_source(path: Value[str], file: Value[str] = "") -> types.DatasetReference:
        place: dict[str, object] = {"folder": path, "file": file}
        if files.has_containers:
            steps = fn.split(path, "/")
            place |= {"container": steps[0], "folder": fn.join(fn.skip(steps, 1), "/")}
        return setup.sources.at(p, setup.source_dataset, load.source_name, **place)

    def note_stamp(asking: str, noting: str, row: Expr[Any]) -> None:
        file = in_source(load.file_folder, _name(row))
        # With "exists", a file that has left fails nothing.
        found = p.metadata(asking, file, "exists", "size", "lastModified", retries=2).output
        stamp = f"{PREFIX}{found.get('size')} {found.get('lastModified')}"
        name = fn.string(row["file_name"])
        setup.call(p, noting, "stamp_file", load_id=load_id, file_name=name, stamp=stamp)

    # No listing shows that a file was replaced by one with an old time.
    due = setup.read(p, "To check", "list_to_check", load_id=load_id, most=CHECKED_FILES)
    with p.for_each("Each file to check", due.rows, sequential=True) as row:
        note_stamp("Look at landed file", "Compare stamp", row)

    end = p.variable("started_at", str)
    p.set_variable("Note the time", end, fn.utc_now())
    settled = {"modifiedDatetimeEnd": fn.add_minutes(end, -_SETTLING_MINUTES)}
    since = fn.if_(load.watermark == PREFIX, "1900-01-01T00:00:00Z", unprefixed(load.watermark))
    fields: list[Any] = ["childItems"]
    fields += ["exists"] if files.properties["type"] in _WITHOUT_FOLDERS else []
    listings = {}
    for key, name, bounds in (
        ("listing", "List files", settled),
        ("modified", "List changed files", settled | {"modifiedDatetimeStart": since}),
    ):
        found = p.metadata(
            name, in_source(load.file_folder), *fields, store_settings=reading(raw=bounds)
        )
        listings[key] = fn.string(found.output.get("childItems", []))
    taken = setup.read(
        p, "New files", "take_files", load_id=load_id, most=_FILES_IN_LOAD, **listings
    )

    landing = LakeLanding(setup, load)
    path = f"{landing.folder}/{padded(load.load_number)}"
    with p.for_each("Each file", taken.rows, sequential=True) as row:
        # Before the copy, so that a file that changes meanwhile lands again.
        note_stamp("Look at file", "Keep stamp", row)
        landed = landing.sink.at(setup.sink_dataset, path, _name(row))
        p.copy(
            "Copy file", in_source(load.file_folder, _name(row)), to=landed, **setup.copy_options
        )
    watermark = f"{PREFIX}{settled['modifiedDatetimeEnd']}"
    setup.advance(p, load, landing.sink.url(path), taken.count, watermark)

    landed_files = setup.read(
        p, "To archive", "list_to_archive", load_id=load_id, most=_FILES_IN_LOAD
    )
    # Each load has a folder of its own, so no archived file is written over.
    stamp = f"{fn.format_date_time(end, 'yyyyMMdd-HHmmss')}-{load_id}"
    # A file that has changed since it was listed stays, and the next run lands it again.
    moving = reading(delete_files_after_completion=True, recursive=False, raw=settled)
    with p.for_each("Each landed file", landed_files.rows, sequential=True) as row:
        p.copy(
            "Archive file",
            in_source(load.file_folder, _name(row)),
            to=in_source(f"{load.archive_folder}/{stamp}", _name(row)),
            source=types.BinarySource(store_settings=moving),
        )
        setup.call(
            p, "Archived", "forget_file", load_id=load_id, file_name=fn.string(row["file_name"])
        )


def _name(row: Expr[Any]) -> Expr[str]:
    """A row's file name, without the "/" that is put first so that no name is read as a time."""
    return fn.string(row["file_name"]).replace("/", "")


def _read_settings(files: FileStore) -> Any:
    found = store(location_type(files.properties["type"]) or "")
    settings = shape("StoreReadSettings").variants.get(found.read_settings) if found else None
    if not settings or "modified_datetime_end" not in settings.fields:
        message = f"{files.properties['type']} cannot tell when a file changed, so it has no feeds"
        raise misuse("mismatched-connector", message)
    return getattr(types, settings.name)
