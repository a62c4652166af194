"""Lets rules look up a dataset's linked service and runtime, and the path that arguments give."""

from collections.abc import Callable

from ..model.catalogue import shape
from ..model.expressions.reads import whole_read
from ..model.file_formats import FORMATS
from ..model.kinds import Kind
from ..model.resource import Resource
from ..model.service_types import service_type
from ..model.values.arguments import bind
from ..model.view import Reference

_CONTAINER_KEYS = ("container", "fileSystem", "bucketName")


class LinkedStore:
    def __init__(
        self, start: Resource, follow: Callable[[Reference | None], Resource | None]
    ) -> None:
        view = start.view
        self.dataset = dataset = start if start.kind is Kind.DATASET else None
        """The dataset. None where the reference is to the linked service itself."""
        self.service = follow(view.members.reference("linkedServiceName")) if dataset else start
        service = self.service.view if self.service else None
        runtime = follow(service.members.reference("connectVia")) if service else None
        self.self_hosted = runtime if runtime and runtime.view.type == "SelfHosted" else None
        """The service's runtime, if that is self-hosted."""
        self.type = view.type if dataset else ""
        self.format = FORMATS.get(self.type)
        self.type_properties = view.type_properties
        self.parameters = view.parameters
        self.location = self.type_properties.within("location")
        self.location_type = self.location.type
        connector = service.type if service else ""
        self.service_type = connector if connector in shape("LinkedService").variants else ""
        """The linked service's type. Empty where it is not known."""
        self.abilities = service_type(self.service_type)
        described = shape("Dataset").variants.get(self.type)
        # A dataset that is known only by name and type lacks nothing.
        fields = described.fields if described and "linkedServiceName" in view.data else {}
        self.is_table = "table" in fields
        self.lacks_format = "format" in fields and "format" not in self.type_properties
        """Whether it is an older type of file dataset, such as AzureBlob, that holds mere bytes."""
        values = (*self.location.data.values(), *(d.default for d in self.parameters))
        self.has_wildcard = bool(self.format) and "*" in str(values)
        """Whether the dataset's location, or a parameter's default, has a wildcard."""

    def __str__(self) -> str:
        return str(self.dataset or self.service)


class BoundDataset:
    """A dataset's settings with one reference's arguments put in for its parameters.

    A value that is still an expression belongs to the pipeline. None means absent.
    """

    def __init__(self, store: LinkedStore, reference: Reference) -> None:
        self.store = store
        self.reference = reference

    def type_property(self, key: str) -> object:
        return self._with_argument(self.store.type_properties.value(key))

    def part(self, key: str) -> object:
        """A property of a file's location."""
        return self._with_argument(self.store.location.value(key))

    @property
    def container(self) -> object:
        return next(filter(None, map(self.part, _CONTAINER_KEYS)), None)

    def parameter_in(self, key: str) -> str | None:
        """The parameter that a property of a file's location comes from."""
        read = whole_read(self.store.location.text(key))
        return read.path[0] if read and read.accessor == "dataset" and read.path else None

    def _with_argument(self, value: object) -> object:
        read = whole_read(value) if isinstance(value, str) else None
        if not read or read.accessor != "dataset" or len(read.path) != 1 or read.path[0] is None:
            return value
        declared = self.store.parameters.get(read.path[0])
        return declared and bind([declared], self.reference.arguments)[declared.name]
