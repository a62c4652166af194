"""The checks that stop `plan` or `deploy` where a release would fail halfway or do harm."""

from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from ..diff.operations import Stage, Verb
from ..diff.planning import BUILT_IN_RUNTIME_KEY
from ..diff.triggers import is_started, listens_to_events
from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic, Severity, warning
from ..model.kinds import Key, Kind
from ..model.live import RECORD_PREFIX
from ..model.nodes import JsonObject, as_list, as_object
from ..model.resource import Resource
from ..model.settings import MASK
from .connection import ServiceError
from .hidden_values import secure_texts
from .release import Release

_SUBSCRIBING = "Microsoft.EventGrid/EventSubscriptions/Write"


def undeployable(source: Blueprint) -> Iterator[Diagnostic]:
    """The faults of a source that stop a release even with `--no-check`."""
    yield from source.duplicates()
    for pipeline in source.of_kind(Kind.PIPELINE):
        if pipeline.name.lower().startswith(RECORD_PREFIX):
            message = f'names that start with "{RECORD_PREFIX}" are kept for the record of releases'
            yield pipeline.diagnostic("invalid-name", message)
    if source.carried:
        note = "build it with --target synapse"
        yield Diagnostic(
            "workspace-artifacts", "a Data Factory cannot hold a Synapse workspace", notes=(note,)
        )
    if source.owns_factory and "location" not in source.factory.envelope:
        message = "to deploy the factory itself, adfgen needs its location"
        yield source.factory.diagnostic("missing-property", message)


def before_writing(release: Release) -> Iterator[Diagnostic]:
    """The faults that stop `deploy`, and that `plan` does not look for."""
    if release.stage is not Stage.AFTER:
        yield from _busy_runtimes(release)
    elif release.plan.labels_of(Verb.DELETE, Verb.DELETE_GLOBALS):
        note = "nothing is deleted until the deployment has written them"
        yield from (replace(d, severity=Severity.ERROR, notes=(note,)) for d in unfinished(release))


def unfinished(release: Release) -> Iterator[Diagnostic]:
    """In `--stage after`, a warning for what the ARM or Terraform deployment has not written."""
    if release.stage is Stage.AFTER and (names := release.plan.subjects_of(Verb.PUT)):
        message = f"these still differ from the source: {', '.join(names)}"
        yield warning("release-incomplete", message)


def obstacles(release: Release) -> Iterator[Diagnostic]:
    """Errors for another environment's factory, and for what the service would refuse."""
    owner = release.ownership
    if owner.other_environment and "*" not in owner.overwrite:
        message = (
            f'this is the factory of "{owner.other_environment}", and not "{owner.environment}"'
        )
        note = "check its address; if the environment has a new name, pass --overwrite '*' once"
        yield Diagnostic("wrong-environment", message, notes=(note,))
    live, wanted, operations = release.live, release.wanted, release.plan.operations
    deleted = release.plan.keys_of(Verb.DELETE)
    for operation in operations:
        if operation.verb is Verb.PUT and operation.key in wanted.index:
            yield from _obstacles_to_writing(wanted.index[operation.key], release, deleted)
        elif operation.verb is Verb.DELETE:
            users = live.graph.dependants(live.index[operation.key])
            for user in (u for u in users if u.key not in wanted.index and u.key not in deleted):
                message = f"{operation.subject} must be recreated, but {user} depends on it"
                yield user.diagnostic(
                    "release-blocked", message, None, "release or delete that too"
                )


def _obstacles_to_writing(
    resource: Resource, release: Release, deleted: set[Key]
) -> Iterator[Diagnostic]:
    live, wanted = release.live, release.wanted
    before = live.index.get(resource.key)
    # In a URL, these would lead to another resource.
    if "/" in resource.name or not resource.name.strip("."):
        yield resource.diagnostic("invalid-name", f'"{resource.name}" cannot name a resource')
    for reference in resource.view.references:
        is_there = reference.key in wanted.index or reference.key in live.index
        if not is_there and reference.key != BUILT_IN_RUNTIME_KEY:
            missing = f'{reference.kind.label} "{reference.name}"'
            message = f"neither the source nor the factory has the {missing}"
            yield resource.diagnostic("unknown-reference", message, reference.place)
    if resource.kind is Kind.INTEGRATION_RUNTIME and before and before.type != resource.type:
        message = f"{resource} is {before.type} in the factory, and a runtime keeps its type"
        yield resource.diagnostic("release-blocked", message, None, "give the new one another name")
    if resource.kind is Kind.MANAGED_PRIVATE_ENDPOINT and not before:
        target = resource.view.endpoint_target
        for other in live.of_kind(resource.kind):
            if other.view.endpoint_target == target and other.key not in deleted:
                message = f"{other} leads to the same target, and there can be only one"
                note = "keep its name, or pass --delete"
                yield resource.diagnostic("release-blocked", message, None, note)


def masks_to_write(release: Release) -> Iterator[Diagnostic]:
    for resource in release.bodies.values():
        if MASK in secure_texts(resource.properties):
            message = (
                f"{resource} holds {MASK} in place of a secret, and would overwrite the real one"
            )
            note = "use env.secret(), or a Key Vault secret"
            yield resource.diagnostic("missing-value", message, None, note)


def _busy_runtimes(release: Release) -> Iterator[Diagnostic]:
    """Refuse to change a running SSIS runtime: a stop ends its packages, and a start is slow."""
    for operation in release.plan.operations:
        runtime = release.live.index.get(operation.key)
        if runtime and "ssisProperties" in runtime.view.type_properties:
            status = release.service.act(runtime.kind, runtime.name, "getStatus")
            state = as_object(status.get("properties")).get("state")
            if state not in ("Stopped", "Initial"):
                message = f"{runtime} is {state}, and can change only while it is stopped"
                yield runtime.diagnostic("release-blocked", message, None, "stop it first")


def unsubscribable_triggers(release: Release) -> Iterator[Diagnostic]:
    """Refuse triggers that cannot be subscribed: Data Factory Contributor can only unsubscribe."""
    for key in sorted(release.plan.keys_of(Verb.SUBSCRIBE)):
        new, old = release.wanted.index[key], release.live.index.get(key)
        scope = new.view.type_properties.text("scope")
        try:
            roles = release.service.permissions_on(scope)
            is_allowed = any(_covers(r, "actions") and not _covers(r, "notActions") for r in roles)
        except ServiceError:
            is_allowed = not (old and is_started(old) and listens_to_events(old))
            is_allowed = is_allowed or _may_resubscribe(new.name, release)
        if not is_allowed:
            message = f"{new} could not be started: the identity lacks {_SUBSCRIBING} on {scope}"
            note = "give it the role EventGrid EventSubscription Contributor there"
            yield new.diagnostic("release-blocked", message, None, note)


def _covers(role: JsonObject, key: str) -> bool:
    return any(fnmatchcase(_SUBSCRIBING.lower(), each.lower()) for each in as_list(role.get(key)))


def _may_resubscribe(name: str, release: Release) -> bool:
    """Test the permission by subscribing a running trigger, which changes nothing."""
    try:
        release.service.act(Kind.TRIGGER, name, "subscribeToEvents")
    except ServiceError as error:
        return error.status != 403
    return True
