"""Gives a `p.secret` step a managed-network runtime, if its Key Vault has a private endpoint."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from ...model.blueprint import Blueprint
from ...model.kinds import Kind
from ...model.nodes import JsonObject
from ...model.settings import choice_of, resolve
from .options import with_changes

_VAULT_IN_ID = re.compile(r"/vaults/([\w-]+)/?$", re.IGNORECASE)


class SecretRead(NamedTuple):
    """A step of `p.secret` that was given no `connect_via`."""

    pipeline: str
    step: str


def route_to_private_vaults(reads: list[SecretRead], blueprint: Blueprint) -> None:
    routes = {name: _routes_in(name, blueprint) for name in blueprint.environments}
    pipelines = {read.pipeline for read in reads} if any(routes.values()) else ()
    for position, resource in enumerate(blueprint.resources):
        if resource.kind is not Kind.PIPELINE or resource.name not in pipelines:
            continue

        def route(activity: JsonObject, pipeline: str = resource.name) -> JsonObject:
            if (pipeline, activity["name"]) not in reads:
                return {}
            runtimes = {
                environment: runtime
                for environment, found in routes.items()
                if (runtime := _runtime_of(resolve(activity["typeProperties"], environment), found))
            }
            chosen = runtimes and choice_of(runtimes, blueprint.environments)
            return {"typeProperties": {"connectVia": chosen}} if chosen else {}

        activities = with_changes(resource.properties["activities"], route)
        properties = {**resource.properties, "activities": activities}
        blueprint.resources[position] = replace(resource, properties=properties)


def _runtime_of(step: JsonObject, routes: dict[str, Any]) -> Any:
    """The runtime that a step already has, or else the one that reaches its vault."""
    reaching = (runtime for host, runtime in routes.items() if host in str(step["url"]).lower())
    return step.get("connectVia") or next(reaching, None)


def _routes_in(environment: str, blueprint: Blueprint) -> dict[str, Any]:
    """Map the URL prefix of each vault with a private endpoint to a runtime that reaches it."""
    vaults, runtimes = [], []
    for resource in (*blueprint.resources, *blueprint.externals):
        if resource.kind is Kind.MANAGED_PRIVATE_ENDPOINT and resource.is_in(environment):
            target = resolve(resource.properties.get("privateLinkResourceId"), environment)
            vaults += _VAULT_IN_ID.findall(str(target).lower())
        elif resource.kind is Kind.INTEGRATION_RUNTIME and resource.is_in(environment):
            if resolve(resource.properties.get("managedVirtualNetwork"), environment):
                runtimes.append(resource.name)
    reference = {"referenceName": min(runtimes, default=""), "type": "IntegrationRuntimeReference"}
    return {f"https://{vault}.": reference for vault in vaults if runtimes}
