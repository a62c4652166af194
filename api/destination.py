"""Chooses and connects to a command's live factory, and keeps its address in deploy's journal."""

from pathlib import Path

from azure.core.credentials import TokenProvider

from ..checks.configuration import ReleaseConfiguration
from ..model.blueprint import Blueprint
from ..model.diagnostics import fault
from ..model.json_text import dump_json
from ..model.text_files import write_file
from ..readers.configuration import read_configuration
from ..readers.json_files import read_json_object
from ..readers.validation import validate
from ..release.address import FactoryAddress
from ..release.service import Service, service_at
from .load import Source, is_live, load

_UNNAMED = "-"
_JOURNAL = {
    "required": ["factory", "cloud"],
    "properties": {"factory": {"type": "string"}, "cloud": {"type": "string"}},
}


def release_configuration(source: Blueprint) -> ReleaseConfiguration:
    """The `[release]` configuration of the source's folder, or else of the working directory."""
    return read_configuration(source.folder or Path.cwd()).release


def connect(
    source: Blueprint, env: str | None, to: str | None, credential: TokenProvider | None
) -> tuple[str, Service]:
    configuration = release_configuration(source)
    environment = choose_environment(source, env, to)
    if not (text := to or configuration.factories.get(environment)):
        message = f'there is no address for the factory of "{environment}"'
        entry = f'release.factories.{environment} = "azure://SUBSCRIPTION/GROUP/NAME"'
        raise fault("no-factory", message, None, f"pass --to, or set {entry} in adfgen.toml")
    address = FactoryAddress.parse(text, source.name_in(environment))
    return environment, Service(address, configuration.cloud, credential)


def service_for(
    source: Source,
    env: str | None,
    to: str | None,
    factory: str | None,
    credential: TokenProvider | None,
) -> Service:
    """The API client, for a command that needs only the live factory.

    Given the factory's whole address, this does not read the source.
    """
    if is_live(source):
        to = to or str(source)
    if to and not env and FactoryAddress.parse(to, _UNNAMED).name != _UNNAMED:
        return service_at(to, credential)
    return connect(load(source, factory=factory), env, to, credential)[1]


def choose_environment(source: Blueprint, env: str | None, to: str | None) -> str:
    """The environment to release. A wrong guess would put dev's values into production."""
    owners = _environments_of(FactoryAddress.parse(to, _UNNAMED), source) if to else []
    candidates = source.select(env) if env or len(owners) != 1 else owners
    if len(candidates) > 1:
        note = f"pass --env with one of: {', '.join(candidates)}"
        raise fault("unknown-environment", "the source has several environments", None, note)
    if owners and candidates[0] not in owners:
        message = f'{to} is the factory of "{owners[0]}", and not of "{candidates[0]}"'
        raise fault("wrong-environment", message)
    return candidates[0]


def _environments_of(address: FactoryAddress, source: Blueprint) -> list[str]:
    """The environments whose factory has this address, or else this name."""
    if address.name == _UNNAMED:
        return []
    configured, known = release_configuration(source).factories, {}
    for env in source.environments:
        name, text = source.name_in(env) or _UNNAMED, configured.get(env)
        known[env] = FactoryAddress.parse(text, name) if text else FactoryAddress("", "", name)
    exact = [env for env in known if str(known[env]).lower() == str(address).lower()]
    return exact or [env for env in known if known[env].name.lower() == address.name.lower()]


def write_journal(file: Path, service: Service) -> None:
    """Write the factory's address to `file`, so that `recover` knows where the release went."""
    if file.exists():
        read_journal(file)  # another kind of file is not overwritten
    journal = {"factory": str(service.address), "cloud": service.cloud}
    write_file(file, dump_json(journal), "invalid-journal")


def read_journal(file: Path) -> tuple[FactoryAddress, str]:
    document, origin = read_json_object(file)
    validate(document, _JOURNAL, "invalid-journal", origin.locate)
    return FactoryAddress.parse(document["factory"]), document["cloud"]
