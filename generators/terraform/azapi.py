"""Writing the `terraform` target's resources for the azapi provider, which sends JSON as it is."""

from hashlib import sha256

from ...model.kinds import SINGLETON_NAME, Kind
from ...model.settings import Choice, settings_in
from ...templates import render
from ..deployment import API_VERSION, as_path, id_segments
from ..targets import Provider
from .hcl import Blocks, Hcl, print_addresses, print_block, print_value, quote, when
from .life_cycle import OTHER_FACTORY, Fixed, fixed_by_service, fixed_region, order_and_guards
from .members import ModuleMember, count, under_factory
from .module import Module
from .names import FACTORY, GLOBAL_PARAMETERS
from .sensitive import has_secret, split

_RESOURCE = "azapi_resource"
_ACTION = "azapi_resource_action"
_LIVE_FACTORY = f"data.{_RESOURCE}.live_factory.output"
_EVENT_TRIGGERS = {"BlobEventsTrigger", "CustomEventsTrigger"}


class AzapiModule(Module):
    provider = Provider.AZAPI

    def add_resources(self) -> None:
        self.addresses = {member.label: [_address(member)] for member in self.members}
        for member in self.members:
            self.blocks[member.file] += self._blocks_of(member, self.needs(member))
            if self.adopt and not _is_network(member):
                self._look_up(member)
        body = self.deployment.factory_body
        stated = body and print_value(split(body["properties"])[0], "  ")
        self.blocks["factory.tf"].append(render("terraform/azapi_live_factory.tf", stated=stated))
        if watched := list(filter(_is_watched, self.members)):
            self.blocks["restarts.tf"].append(_restarts(watched))
        for label, kind in self.released.items():
            self.forgotten.add(f"{_RESOURCE}.{label}")
            if kind is Kind.TRIGGER:
                self.forgotten |= {f"{_ACTION}.{label}_stop", f"{_ACTION}.{label}_halt"}
        if len(self.deployment.blueprint.environments) > 1:
            self.deletable = [member for member in self.members if not _is_network(member)]

    def _blocks_of(self, member: ModuleMember, needs: list[str]) -> list[str]:
        if _is_network(member):
            self.forgotten.add(f"{_RESOURCE}.{member.label}")
            return [_network(member, needs)]
        if member.kind is not Kind.TRIGGER:
            return [_resource(member, needs)]
        if member.external_in:
            self.forgotten.add(f"{_ACTION}.{member.label}_stop")
        return _trigger(member, needs, self.adopt)

    def _look_up(self, member: ModuleMember) -> None:
        look_up = render("terraform/azapi_look_up.tf", member=member, type=_type(member))
        self.blocks["adoption.tf"].append(look_up)
        id = under_factory(f"{member.path}?api-version={API_VERSION}")
        self.import_when(member.label, id, member.conditions, f"data.{_address(member)}.exists")


def _restarts(watched: list[ModuleMember]) -> str:
    triggers = {}
    for m in watched:
        deployed, properties = Hcl(" && ".join(m.conditions) or "true"), Hcl(f"local.{m.label}")
        triggers[m.label] = {"deployed": deployed, "id": m.id, "properties": properties}
    return render("terraform/azapi_restarts.tf", triggers=print_value(triggers, "  "))


def _is_watched(member: ModuleMember) -> bool:
    """Whether restarts.tf reads the live trigger. Reading would put a secret into the state."""
    return member.kind is Kind.TRIGGER and not has_secret(member.body)


def _is_network(member: ModuleMember) -> bool:
    return member.kind is Kind.MANAGED_VIRTUAL_NETWORK


def _address(member: ModuleMember) -> str:
    return f"{_ACTION}.{member.label}_put" if _is_network(member) else f"{_RESOURCE}.{member.label}"


def _type(member: ModuleMember) -> str:
    return f"{member.type}@{API_VERSION}"


def _network(member: ModuleMember, needs: list[str]) -> str:
    """The managed network as a PUT action. A resource would need a DELETE, which the API lacks."""
    arguments = {
        "count": count(*member.conditions),
        "type": _type(member),
        "resource_id": member.id,
        "method": "PUT",
        "body": member.body,
        "depends_on": list(map(Hcl, needs)) or None,
    }
    return print_block(f'resource "{_ACTION}" "{member.label}_put"', arguments)


def _resource(member: ModuleMember, needs: list[str]) -> str:
    name, parent, fixed = _name_and_parent(member)
    fixed += fixed_by_service(member, "body.properties", "body.properties.typeProperties")
    arguments = {
        "count": count(*member.conditions),
        "type": _type(member),
        "parent_id": parent,
        "name": name,
        **_bodies(member),
        # A name's case means nothing to the service, but would make Terraform replace it.
        **order_and_guards(member, needs, fixed, "name"),
        **(_deletion_guard(member) if member.external_in else {}),
    }
    return print_block(f'resource "{_RESOURCE}" "{member.label}"', arguments)


def _name_and_parent(member: ModuleMember) -> tuple[object, Hcl, list[Fixed]]:
    """A member's name and parent, and the fixed arguments that refuse another factory's state."""
    if member.label == FACTORY:
        name, group = Hcl("var.factory_name"), Hcl("var.resource_group_id")
        fixed = [Fixed("name", name, OTHER_FACTORY), Fixed("parent_id", group, OTHER_FACTORY)]
        return name, group, [*fixed, fixed_region("body.location", member.body["location"])]
    parent = under_factory(as_path(id_segments(member.resource)[:-2]))
    own_name = SINGLETON_NAME if member.label == GLOBAL_PARAMETERS else member.resource.name
    return own_name, parent, [Fixed("parent_id", parent, OTHER_FACTORY)]


def _bodies(member: ModuleMember) -> dict[str, object]:
    """The `body` and `sensitive_body` arguments, and a revision that changes when they do.

    Without the revision, the provider drops an edit that only removes keys from the live resource.
    It hashes the HCL and any object or array variables, but no secret: a plan prints the hash.
    """
    has_settings = member.kind is Kind.FACTORY or member.resource.view.deferred
    plain, sensitive = split(member.body) if has_settings else (member.body, {})
    texts = {"body": print_value(plain, "  ")}
    if sensitive:
        texts["sensitive_body"] = print_value(sensitive, "  ")
    revision = sha256("".join(texts.values()).encode()).hexdigest()[:12]
    settings = settings_in(plain) if has_settings else ()
    if structured := {print_value(s): None for s in settings if s.type in ("object", "array")}:
        revision += f"${{sha1(jsonencode([{', '.join(structured)}]))}}"
    exports = {"revision": Hcl(f"\"'{revision}'\"")}
    if member.label == FACTORY:
        live = {"tags": Hcl(f"try({_LIVE_FACTORY}.tags, {{}})")}
        body = live | plain | {"properties": Hcl("local.factory_properties")}
        texts["body"] = print_value(body, "  ")
        exports["principal_id"] = Hcl('"identity.principalId"')
    elif _is_watched(member):
        texts["body"] = f"{{ properties = local.{member.label} }}"
    return {
        **{name: Hcl(text) for name, text in texts.items()},
        # Validation refuses runtimeState, and any property that is newer than the provider.
        "schema_validation_enabled": False,
        "response_export_values": exports,
    }


def _deletion_guard(member: ModuleMember) -> dict[str, object]:
    """Arguments that stop Terraform destroying an external resource, if ownership.tf does not.

    Only an environment that deploys the resource gets the mark, so only there may it be destroyed.
    A lock is the one argument that holds any text and is sent nowhere.
    """
    mark = f"{member.label} is external in {', '.join(member.external_in)}"
    refusal = "echo This is external here. Run terraform state rm on the address above && exit 1"
    command = f'try(self.locks[0], "") == {quote(mark)} ? "exit 0" : {quote(refusal)}'
    provisioner: dict[str, object] = {"when": Hcl("destroy"), "command": Hcl(command)}
    return {"locks": [mark], 'provisioner "local-exec"': Blocks([provisioner])}


def _trigger(member: ModuleMember, needs: list[str], adopt: bool) -> list[str]:
    # Where the state may have no `stop` action to destroy, a running trigger is stopped once.
    pauses = adopt or bool(member.external_in)
    pause = [f"{_ACTION}.{member.label}_pause"] if pauses else []
    starts = member.start_conditions
    declared = member.resource.view.type or member.properties.get("type")
    types = [each for _, each in declared.options] if isinstance(declared, Choice) else [declared]
    actions = render(
        "terraform/azapi_trigger.tf",
        member=member,
        type=quote(_type(member)),
        count=count(*member.conditions),
        start_count=None if starts is None else when(member.conditions + starts, "1", "0"),
        needs=print_addresses(needs),
        subscribes=all(str(each) in _EVENT_TRIGGERS for each in types),
        pauses=pauses,
        is_watched=_is_watched(member),
    )
    if not _is_watched(member):
        return [_resource(member, needs + pause), actions]
    stops = [f"{_ACTION}.stop_for_edit", f"{_ACTION}.stop_for_retry"]
    properties = print_block("locals", {member.label: member.properties})
    return [properties, _resource(member, needs + pause + stops), actions]
