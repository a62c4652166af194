"""Warns where a storage trigger's folderPath, which has the container, is used as a folder."""

from collections.abc import Iterator

from ...model.expressions.reads import whole_read
from ...model.kinds import Kind
from ...model.nodes import unwrapped
from ...model.resource import Resource
from ...model.view import Place
from ..stores import BoundDataset, LinkedStore
from ..subject import Subject


def check(subject: Subject) -> None:
    for call in subject.view.references:
        for name, value in call.arguments.items():
            pipeline = subject.target(call)
            if not pipeline or _path_read(value)[-1:] != ("folderpath",):
                continue
            for store in _using_as_folder(subject, pipeline, name, {pipeline}):
                message = f"the event's folder starts with the container, which {store} names too"
                note = "pass it as the container, or take the container off the folder"
                subject.warn("invalid-path", message, Place(call.arguments, name), note)


def _using_as_folder(
    subject: Subject, pipeline: Resource, parameter: str, seen: set[Resource]
) -> Iterator[LinkedStore]:
    own = ("parameters", parameter.lower())
    for reference in pipeline.view.references:
        if reference.kind is Kind.DATASET:
            store = subject.store(reference)
            dataset = store and BoundDataset(store, reference)
            if dataset and dataset.container and _path_read(dataset.part("folderPath")) == own:
                yield dataset.store
        elif reference.kind is Kind.PIPELINE and (child := subject.target(reference)):
            for name, value in reference.arguments.items():
                if _path_read(value) == own and child not in seen:
                    yield from _using_as_folder(subject, child, name, seen | {child})


def _path_read(value: object) -> tuple[str, ...]:
    text = unwrapped(value)
    read = whole_read(text) if isinstance(text, str) else None
    return tuple(str(name).lower() for name in read.path) if read else ()
