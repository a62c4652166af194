"""Rules that report duplicate private endpoints, and flows or Web calls on the wrong runtime."""

import re

from ...model.kinds import BUILT_IN_RUNTIME, Kind, key_of
from ...model.view import Use
from ..subject import PythonNote, Subject


def check_data_flows(subject: Subject) -> None:
    for activity in subject.of_type("ExecuteDataFlow"):
        properties = activity.type_properties
        runtime = subject.target(properties.reference("integrationRuntime"))
        if runtime and runtime.view.type == "SelfHosted":
            message = f"a data flow cannot run on {runtime}, which is self-hosted"
            subject.error("unsupported-runtime", message, properties.place("integrationRuntime"))
        flow = subject.target(properties.reference("dataflow"))
        streams = [r for r in flow.view.references if r.use is not Use.NEEDS] if flow else []
        for store in filter(None, map(subject.store, streams)):
            # A data flow reads SAP's changes through the self-hosted runtime and staging.
            if (runtime := store.self_hosted) and store.service_type != "SapOdp":
                message = f"{flow} cannot reach {store} through {runtime}, which is self-hosted"
                note = "copy the data to a cloud store first"
                subject.error("unsupported-runtime", message, properties.place("dataflow"), note)


def check_endpoint(subject: Subject) -> None:
    if subject.resource.view.members.is_dynamic("privateLinkResourceId"):
        return
    target = subject.resource.view.endpoint_target
    endpoints = subject.all_of(Kind.MANAGED_PRIVATE_ENDPOINT)
    first = next((other for other in endpoints if other.view.endpoint_target == target), None)
    if all(target) and first and first.key != subject.resource.key:
        message = f"{first} already leads to this target, and the service refuses a second"
        note = "keep one endpoint: all linked services share it"
        subject.warn("duplicate-endpoint", message, None, note)


def check_requests(subject: Subject) -> None:
    """Warn of a Web call that bypasses a vault's private endpoint: it needs its own runtime."""
    for activity in subject.of_type("WebActivity"):
        vault = re.match(r"(?i)https://([\w-]+)\.vault\.", activity.type_properties.text("url"))
        if not vault or "connectVia" in activity.type_properties:
            continue
        default = subject.find(key_of(Kind.INTEGRATION_RUNTIME, BUILT_IN_RUNTIME))
        if default and "managedVirtualNetwork" in default.view.members:
            continue
        for endpoint in subject.all_of(Kind.MANAGED_PRIVATE_ENDPOINT):
            if endpoint.view.endpoint_target[0].endswith(f"/vaults/{vault[1].lower()}"):
                message = f'"{activity.name}" calls the vault from outside, not through {endpoint}'
                note = 'set its "connectVia" to a runtime in the managed network'
                keyword = PythonNote("pass connect_via=")
                subject.warn("unsupported-runtime", message, activity.place("url"), note, keyword)
