"""Sources, sinks, datasets and linked services must be of one connector."""

from ..model.catalogue import shape
from ..model.connectors import connector, store
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_list, as_object, as_text
from ..model.resource import Resource
from ..model.scan import Activity, Place
from .subject import Subject, a

# One driver serves them all, and factories in production mix them.
_SQL_SERVER = [
    f"{connector}{role}"
    for connector in ("AzureSql", "Sql", "SqlDW", "SqlMI", "SqlServer")
    for role in ("Source", "Sink")
]


def check(subject: Subject) -> None:
    if subject.resource.kind is Kind.DATASET:
        _check_dataset(subject)
    for activity in subject.activities:
        if activity.type == "Copy":
            for role, key in (("source", "inputs"), ("sink", "outputs")):
                for reference in as_list(activity.node.get(key))[:1]:
                    _check_role(subject, activity, role, subject.target(reference))
        elif activity.type == "Lookup":
            dataset = subject.target(activity.type_properties.get("dataset"))
            _check_role(subject, activity, "source", dataset)


def location_of(dataset: Resource) -> str:
    return as_text(as_object(dataset.type_properties.get("location")).get("type"))


def _check_dataset(subject: Subject) -> None:
    dataset = subject.resource
    service = subject.target(dataset.properties.get("linkedServiceName"))
    found = store(location_of(dataset)) or connector(dataset.type)
    if not service or not found or service.type not in shape("LinkedService").variants:
        return
    if found.linked_services and service.type not in found.linked_services:
        needed = found.linked_services[0]
        message = (
            f"this dataset needs a linked service of type {needed}, and {service} is {service.type}"
        )
        subject.error(
            "mismatched-connector", message, Place(dataset.properties, "linkedServiceName")
        )


def _check_role(subject: Subject, activity: Activity, role: str, dataset: Resource | None) -> None:
    found = connector(dataset.type) if dataset else None
    node = as_object(activity.type_properties.get(role))
    if not dataset or not found:
        return
    given, fitting = node.get("type"), found.sources if role == "source" else found.sinks
    if given not in fitting and not (given in _SQL_SERVER and {*fitting} & {*_SQL_SERVER}):
        if as_text(given) in shape(f"Copy{role.title()}").variants:
            note = f"it takes {a(fitting[0])}" if fitting else f"it cannot be a {role}"
            message = f"{a(str(given))} does not fit {dataset}, of type {dataset.type}"
            subject.error("mismatched-connector", message, Place(node, "type", activity), note)
    elif "storeSettings" in node:
        _check_store(subject, activity, role, as_object(node["storeSettings"]), dataset)


def _check_store(
    subject: Subject, activity: Activity, role: str, settings: JsonObject, dataset: Resource
) -> None:
    files, given = store(location_of(dataset)), as_text(settings.get("type"))
    fitting = files and (files.read_settings if role == "source" else files.write_settings)
    family = "StoreReadSettings" if role == "source" else "StoreWriteSettings"
    if files and given != fitting and given in shape(family).variants:
        message = f"{given} do not fit the location of {dataset}"
        note = f"it takes {fitting}" if fitting else "that store cannot be written to"
        place = Place(settings, "type", activity)
        subject.report(not fitting, "mismatched-connector", message, place, note)
