"""The REST calls by which `deploy` writes. They check for others' edits, and wait for Azure."""

from collections.abc import Sequence
from typing import Any

from ..diff.live import SET_BY_SERVICE, envelope_after, is_deployed
from ..model.diagnostics import AdfgenError, fault
from ..model.json_text import fingerprint
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_object, member
from ..model.resource import Resource
from .connection import ServiceError, StaleEtagError
from .reading import as_resource
from .service import Service

_SUBSCRIPTION_MINUTES, _PROVISIONING_MINUTES = 10, 30


def put(
    service: Service, new: Resource, planned: Resource | None = None, etag: str | None = None
) -> None:
    """Write a resource, unless someone has edited it since the plan read it as `planned`."""
    body = {"properties": new.properties}
    if planned and not etag:
        etag = _etag_if_unedited(service, new, planned)
    try:
        answer = service.put(new.kind, new.name, body, etag)
    except StaleEtagError:
        if not planned:
            raise
        answer = service.put(new.kind, new.name, body, _etag_if_unedited(service, new, planned))
    if new.kind is Kind.MANAGED_PRIVATE_ENDPOINT:
        _await_provisioning(service, new.kind, new.name, answer)


def put_factory(service: Service, wanted: Resource) -> None:
    """Write the factory, resending the properties that the source omits, as a PUT wipes them."""
    name, added = service.address.name, SET_BY_SERVICE[Kind.FACTORY]
    stated = {k: v for k, v in wanted.properties.items() if v is not None}
    stated.pop("globalParameters", None)

    def send() -> Any:
        current = service.find(Kind.FACTORY, name)
        properties = as_object(current.get("properties")) | stated
        own = {key: value for key, value in properties.items() if key not in added}
        body = envelope_after(wanted.envelope, current) | {"properties": own}
        return service.put(Kind.FACTORY, name, body, current.get("eTag"))

    try:
        answer = send()
    except StaleEtagError:
        answer = send()
    _await_provisioning(service, Kind.FACTORY, name, answer)


def change_globals(
    service: Service, names: Sequence[str], planned: JsonObject, wanted: JsonObject
) -> None:
    """Set or delete these global parameters. All share one resource, so it is read anew first."""
    current = service.global_parameters() or planned
    for name in names:
        found = fingerprint(member(current, name))
        if found not in (fingerprint(member(side, name)) for side in (planned, wanted)):
            raise _conflict(f'global parameter "{name}"')
    affected = {name.lower() for name in names}
    parameters = {name: value for name, value in current.items() if name.lower() not in affected}
    parameters |= {name: wanted[name] for name in names if name in wanted}
    body = {"properties": parameters}
    service.send("write the global parameters", "PUT", service.globals_url, body)


def delete(service: Service, kind: Kind, name: str) -> None:
    service.send(f'delete {kind.label} "{name}"', "DELETE", service.url_of(kind, name))
    if kind is Kind.MANAGED_PRIVATE_ENDPOINT:
        awaited = f'"{name}" to go'
        service.waiter.until(lambda: not service.find(kind, name), _PROVISIONING_MINUTES, awaited)


def set_subscription(service: Service, trigger: str, is_enabled: bool) -> None:
    action = "subscribeToEvents" if is_enabled else "unsubscribeFromEvents"
    goal, what = "Enabled" if is_enabled else "Disabled", f'{action} trigger "{trigger}"'
    answer = service.act(Kind.TRIGGER, trigger, action)

    def has_arrived() -> bool:
        # Only the operation's own address says why it has failed.
        operation = service.find_at(what, answer["location"]) if answer.get("location") else {}
        if (failure := as_object(operation.get("error"))).get("message"):
            raise ServiceError(what, 400, str(failure.get("code", "")), str(failure["message"]))
        state = service.act(Kind.TRIGGER, trigger, "getEventSubscriptionStatus")
        return state.get("status") == goal

    if answer.get("status") != goal:
        awaited = f'the event subscription of "{trigger}" to be {goal.lower()}'
        service.waiter.until(has_arrived, _SUBSCRIPTION_MINUTES, awaited)


def _etag_if_unedited(service: Service, new: Resource, planned: Resource) -> str | None:
    document = service.find(new.kind, new.name)
    current = as_resource(service, new.kind, document) if document else None
    if not current or not any(is_deployed(known, current) for known in (planned, new)):
        raise _conflict(str(new))
    return document.get("etag")


def _await_provisioning(service: Service, kind: Kind, name: str, answer: object) -> None:
    outcome = _outcome(answer) or service.waiter.until(
        lambda: _outcome(service.find(kind, name)), _PROVISIONING_MINUTES, f'"{name}" to be ready'
    )
    if outcome != "Succeeded":
        raise fault("service-error", f'Azure failed to provision {kind.label} "{name}"')


def _outcome(document: object) -> str | None:
    state = as_object(as_object(document).get("properties")).get("provisioningState")
    return str(state) if state in ("Succeeded", "Failed", "Canceled") else None


def _conflict(what: str) -> AdfgenError:
    note = "it was not overwritten; plan again to see the edit"
    return fault("edit-conflict", f"someone changed {what} since the plan was made", None, note)
