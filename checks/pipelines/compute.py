"""Rules for an activity's linked service, for retired activities, and for Databricks notebooks."""

from ...model.view import Activity, is_dynamic
from ..subject import Subject, a

_CLUSTER_KEYS = ("existingClusterId", "instancePoolId", "newClusterVersion", "encryptedCredential")
_ON_A_CLUSTER = ("DatabricksNotebook", "DatabricksSparkJar", "DatabricksSparkPython")


def check(subject: Subject) -> None:
    for activity in subject.activities:
        if activity.description.services is not None:
            _check_service(subject, activity, activity.description.services)
        if successor := activity.description.successor:
            message = f"the {activity.type} activity is retired"
            subject.warn("retired", message, activity.place(), f"use {successor}")


def _check_service(subject: Subject, activity: Activity, wanted: tuple[str, ...]) -> None:
    members = activity.members
    if "linkedServiceName" not in members:
        message = f'{a(activity.type)} needs "linkedServiceName"'
        subject.error("missing-property", message, members.place())
    store = subject.store(members.reference("linkedServiceName"))
    if not store or not store.service or not store.service_type:
        return
    if wanted and store.service_type not in wanted:
        message = f"{a(activity.type)} cannot run on {store}, of type {store.service_type}"
        place = members.place("linkedServiceName")
        subject.suspect("mismatched-connector", message, place, f"it needs {a(wanted[0])}")
    elif activity.type == "Script" and store.service_type == "SnowflakeV2":
        scripts = activity.type_properties.each("scripts")
        has_parameters = any(script.values("parameters") for script in scripts)
        if has_parameters and store.service.view.members.text("version") in ("", "1.0"):
            message = f"version 1.0 of the Snowflake connector, in {store}, binds no parameters"
            note = 'set the linked service\'s "version" to "1.1"'
            subject.warn("unsupported-option", message, activity.place("scripts"), note)
    elif activity.type in _ON_A_CLUSTER:
        properties = store.service.view.type_properties
        if properties and properties.data.keys().isdisjoint(_CLUSTER_KEYS):
            message = f"{store} names no cluster to run this on"
            subject.suspect("missing-property", message, members.place("linkedServiceName"))


def check_notebooks(subject: Subject) -> None:
    """Check notebooks' paths and parameters. Kept apart, so only this reruns per environment."""
    for notebook in subject.of_type("DatabricksNotebook"):
        properties = notebook.type_properties
        parameters = properties.within("baseParameters")
        for name, value in parameters.data.items():
            if value is None:
                message = f'the notebook parameter "{name}" is null, and must be text'
                subject.suspect("wrong-type", message, parameters.place(name))
        path = properties.text("notebookPath")
        if path and not path.startswith("/") and not is_dynamic(path):
            message = 'a notebook\'s path starts with "/"'
            subject.warn("invalid-path", message, properties.place("notebookPath"))
