"""Rules that report a linked service's bad secret name, runtime, cluster or retired version."""

import re
from datetime import date, timedelta

from ...model.service_types import service_type
from ..subject import Subject

_HDINSIGHT_STORAGE = (
    ("hcatalogLinkedServiceName", "an HCatalog store", ("AzureSqlDatabase",)),
    ("additionalLinkedServiceNames", "extra storage", ("AzureBlobStorage", "AzureStorage")),
)
_ENDED_HDINSIGHT = ("3.6", "4.0", "5.0")
# The last supported day of each long-term Databricks runtime. Any other, unless newer, has ended.
_DATABRICKS_SUPPORT = {
    (14, 3): date(2027, 2, 1),
    (15, 4): date(2027, 8, 19),
    (16, 4): date(2028, 5, 9),
    (17, 3): date(2028, 10, 22),
}


def check(subject: Subject) -> None:
    view = subject.view
    for secret in map(view.type_properties.within, view.type_properties):
        name = secret.fixed_text("secretName") if secret.type == "AzureKeyVaultSecret" else None
        if name and re.search(r"[^A-Za-z0-9/-]", name):
            message = "the name of a secret in Key Vault has only letters, digits and hyphens"
            subject.warn("invalid-name", message, secret.place("secretName"))
    if view.type in ("HDInsight", "HDInsightOnDemand"):
        _check_hdinsight(subject)
    reference, place = view.members.reference("connectVia"), view.members.place("connectVia")
    runtime = subject.target(reference)
    if view.type == "HDInsightOnDemand" and runtime and runtime.type == "SelfHosted":
        subject.suspect("hdinsight-rule", "an on-demand cluster needs an Azure runtime", place)
    is_in_azure = reference is None or (runtime and runtime.type == "Managed")
    if is_in_azure and service_type(view.type).needs_self_hosted:
        message = f"the {view.type} connector runs only on a self-hosted runtime"
        subject.suspect("unsupported-runtime", message, place)
    _check_support(subject)


def _check_hdinsight(subject: Subject) -> None:
    properties = subject.view.type_properties
    for key, what, types in _HDINSIGHT_STORAGE:
        services = [subject.target(reference) for reference in properties.references(key)]
        if services and subject.view.type != "HDInsightOnDemand":
            message = f"only an on-demand cluster takes {what}"
            subject.suspect("hdinsight-rule", message, properties.place(key))
        elif any(service.type not in ("", *types) for service in services if service):
            message = f"{what} must be a linked service of type {types[0]}"
            subject.suspect("hdinsight-rule", message, properties.place(key))
    time_to_live = properties.duration("timeToLive")
    if time_to_live and time_to_live < timedelta(minutes=5):
        message = "the time to live must be 0, or at least 5 minutes"
        subject.suspect("hdinsight-rule", message, properties.place("timeToLive"))


def _check_support(subject: Subject) -> None:
    view = subject.view
    kind, properties, found = view.type, view.type_properties, service_type(view.type)
    is_first_driver = properties.text("driverVersion").lower() in ("", "v1")
    if found.successor:
        what, fix = f"the {kind} connector", f"use {found.successor}"
    elif found.needs_version_2 and view.members.text("version")[:1] in ("", "1"):
        what, fix = f"version 1.0 of the {kind} connector", 'set "version" to "2.0"'
    elif kind in ("MySql", "MariaDB") and is_first_driver:
        what, fix = f"the first {kind} driver", 'set "driverVersion" to "v2"'
    elif kind == "HDInsightOnDemand" and properties.text("version") in _ENDED_HDINSIGHT:
        what, fix = f"HDInsight {properties.text('version')}", "use 5.1"
    elif version := _ended_databricks_runtime(subject, properties.text("newClusterVersion")):
        what, fix = f"Databricks Runtime {version}", "its support has ended; use the newest LTS"
    else:
        return
    subject.warn("retired", f"{what} is retired", view.members.place("type"), fix)


def _ended_databricks_runtime(subject: Subject, text: str) -> str | None:
    found = re.match(r"(\d{1,3})\.(\d{1,3})\.x", text)
    if not found or (version := (int(found[1]), int(found[2]))) > max(_DATABRICKS_SUPPORT):
        return None
    end, now = _DATABRICKS_SUPPORT.get(version), subject.configuration.now
    return found[0] if not end or (now and end < now.date()) else None
