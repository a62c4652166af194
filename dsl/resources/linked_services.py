"""`adf.LinkedService`, the connector helpers' base, and `@adf.linked_service` to add parameters."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any, Generic, ParamSpec, Protocol, Self, TypeAlias, TypedDict, TypeVar, overload

from ...model.kinds import Kind
from ...model.nodes import JsonObject
from ...model.resource import Resource
from .. import types
from ..call_sites import misuse
from ..definitions import Definition, FactoryContext
from ..references import Ref
from ..secrets import Secret
from ..signatures import Signature
from ..typed_nodes import merged

P = ParamSpec("P")
S_co = TypeVar("S_co", bound="LinkedService", covariant=True)
S = TypeVar("S", bound="LinkedService")

Password: TypeAlias = "types.SecretBase | Secret"
"""`vault.secret(...)` or `env.secret(...)`."""
Service: TypeAlias = "Ref[types.LinkedServiceReference]"


class ServiceOptions(TypedDict, total=False):
    """What the helper of every linked service takes, besides the keywords of its class."""

    runtime: Ref[types.IntegrationRuntimeReference] | None


class _AnyLinkedService(Definition["types.LinkedServiceReference"]):
    kind = Kind.LINKED_SERVICE
    _encrypted_by: str | None = None

    def encrypted_by(self, factory: str, credential: str) -> Self:
        """Keep an `encryptedCredential` for the json target of the one factory that can read it.

        Everywhere else, the release supplies the secret that it stands for.
        """
        self._require_whole("encrypted_by")
        changes = {"typeProperties": {"encryptedCredential": credential}}
        self.properties, self._encrypted_by = merged(self.properties, changes), factory
        return self

    def to_resource(self, factory: FactoryContext) -> Resource:
        resource = super().to_resource(factory)
        resource.encrypted_by = self._encrypted_by
        return resource


class LinkedService(_AnyLinkedService):
    """A linked service of any type: `LinkedService("ls_jira", types.JiraLinkedService(...))`."""

    def __init__(self, name: str, properties: types.LinkedService) -> None:
        super().__init__(name, properties)
        self._call: tuple[LinkedServiceFunction[..., Any], JsonObject] | None = None

    def _bound(self) -> Self:
        """Lets `any_table` and `any_file` take this as they take a `LinkedServiceFunction`."""
        return self

    @property
    def original(self) -> Definition[types.LinkedServiceReference]:
        return self._call[0] if self._call else self

    def reference(self) -> types.LinkedServiceReference:
        return self.original._reference(self._call[1] if self._call else {})


class LinkedServiceFunction(_AnyLinkedService, Generic[P, S_co]):
    """A linked service with parameters. Calling it gives the same service with arguments."""

    def __init__(self, function: Callable[P, Any], name: str | None) -> None:
        self.signature = Signature(function, "linkedService()")
        body = self.signature.run()
        if isinstance(body, types.LinkedService):
            body = LinkedService(function.__name__, body)
        if not isinstance(body, LinkedService):
            message = f"{function.__name__}() must return a linked service, such as adf.AzureSql()"
            raise misuse("unsupported-value", message)
        super().__init__(name or body.name, merged(body.properties, self.signature.declarations()))
        self.environments, self.external_in = body.environments, body.external_in
        self.ignored, self._encrypted_by = body.ignored, body._encrypted_by
        self.service: S_co = body  # type: ignore[assignment]
        """What the function returned."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> S_co:
        bound = copy(self.service)
        bound.name, bound._call = self.name, (self, self.signature.bind(args, kwargs))
        return bound

    _bound = __call__


class _Decorator(Protocol):
    @overload
    def __call__(self, function: Callable[P, S], /) -> LinkedServiceFunction[P, S]: ...
    @overload
    def __call__(
        self, function: Callable[P, types.LinkedService], /
    ) -> LinkedServiceFunction[P, LinkedService]: ...


@overload
def linked_service(function: Callable[P, S], /) -> LinkedServiceFunction[P, S]: ...
@overload
def linked_service(
    function: Callable[P, types.LinkedService], /
) -> LinkedServiceFunction[P, LinkedService]: ...
@overload
def linked_service(*, name: str) -> _Decorator: ...
def linked_service(function: Any = None, /, *, name: str | None = None) -> Any:
    """Give a linked service parameters. The function returns a helper, or a node of `adf.types`.

    A helper brings its own name. A node gets the function's.
    """
    return LinkedServiceFunction(function, name) if function else partial(linked_service, name=name)
