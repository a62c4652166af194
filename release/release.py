"""`Release`: comparing a source with a live factory, and working out what `deploy` will do."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ..diff.live import in_terms_of, is_deployed
from ..diff.operations import Plan, Stage, Verb
from ..diff.pairing import differing_pairs
from ..diff.planning import plan_for, undeletable
from ..diff.triggers import cannot_start, does_the_same_job, is_started, pipelines_of, same_events
from ..generators.deployment import sets_globals
from ..model.blueprint import Blueprint
from ..model.kinds import Key, Kind
from ..model.resource import Resource
from ..model.secrets import remember_secrets_of
from .builds import ReleaseSource, ScriptToRun
from .hidden_values import has_hidden_text
from .ownership import Ownership
from .reading import read_factory
from .selection import ReleaseOptions, ReleaseSelection, by_label, matches
from .service import Service
from .values import ReleaseValues


class Release:
    def __init__(self, origin: ReleaseSource, service: Service, options: ReleaseOptions) -> None:
        self.service, self.options, self.stage = service, options, options.stage
        self.gaps, self._all_scripts = origin.gaps, origin.scripts
        source, environment = origin.blueprint, origin.environment
        self.live, self.record = read_factory(service, source.owns_factory and not options.only)
        live = self.live
        remember_secrets_of(source, live)
        self.values = ReleaseValues(source, environment, live, service)
        factory, *resources = self.values.masked()
        # Private endpoints' URLs hold a network's name: the live one's, or else the source's.
        for network in (r for r in resources if r.kind is Kind.MANAGED_VIRTUAL_NETWORK):
            service.network = next(live.of_kind(network.kind), network).name
        self.unstartable = [r for r in resources if r.kind is Kind.TRIGGER and cannot_start(r)]
        self.source = Blueprint(
            source.name_in(environment),
            replace(factory, name=live.factory.name),
            [_stopped(r) if r in self.unstartable else r for r in resources],
            (environment,),
            externals=[resource for resource in source.externals if resource.is_in(environment)],
            owns_factory=source.owns_factory,
            declares_globals=sets_globals(source),
        )
        """The whole source, with a mask for each secret."""
        self.ownership = Ownership(self.record, self.source, origin, options.overwrite)
        self.selection = ReleaseSelection(self.source, live, options, origin.configuration.external)
        self.taken, self.found = self.selection.taken, by_label(live)
        """By label, the resources and global parameters to release, and those of the factory."""
        self.wanted = self.selection.wanted(self.ownership.may_delete)
        released = (live.factory.key, *self.wanted.index)
        with_secrets = {key for key in released if self.values.secrets_of(key)}
        self.present = in_terms_of(self.wanted, live, with_secrets)
        """The live factory in the source's spelling, to compare with `wanted`."""
        self._pairs = differing_pairs(self.present, self.wanted)
        self.vault_versions = {} if self.stage else self.values.vault_versions(with_secrets)
        named = self.values.holders_of(options.rotate, with_secrets)
        self.rotated = dict.fromkeys(named, "--rotate names its secret")
        """The resources that are written because of their secrets, each with the reason."""
        if self.stage is not Stage.AFTER:
            self.rotated |= self._with_changed_secrets()

    @cached_property
    def plan(self) -> Plan:
        return plan_for(self.present, self.wanted, self._pairs, self.rotated)

    @cached_property
    def unreadable(self) -> list[Resource]:
        """Resources that seem unchanged, but in which the service hides text of the source."""
        written = self.plan.keys_of(Verb.PUT)
        return [
            resource
            for resource in self.wanted.resources
            if resource.key not in written and has_hidden_text(resource, self.live)
            if not self.ownership.other_owner(resource)
        ]

    @cached_property
    def plan_to_run(self) -> Plan:
        """The plan's part for this stage. Without a stage, it also writes what is `unreadable`."""
        if self.stage or not self.unreadable:
            return self.plan.part_for(self.stage) if self.stage else self.plan
        rewritten = {*self.rotated, *(resource.key for resource in self.unreadable)}
        return plan_for(self.present, self.wanted, self._pairs, rewritten)

    @cached_property
    def scripts(self) -> list[ScriptToRun]:
        """The control scripts of the released copies. An older build names only their database."""
        is_whole, find = not (self.options.only or self.options.exclude), self.wanted.find
        return [
            script
            for script in self._all_scripts
            if self.options.sql and self.stage is not Stage.AFTER
            if is_whole
            or any(find(Kind.PIPELINE, copy.name) for copy in script.copies)
            or (not script.copies and find(Kind.LINKED_SERVICE, script.linked_service))
        ]

    @cached_property
    def left_behind(self) -> list[Resource]:
        """What the source lacks and nobody else claims, but this release does not delete."""
        live, source = self.live, self.source
        theirs = [r for r in live.resources if self.is_external(r) or self.ownership.other_owner(r)]
        spared = undeletable(live, replace(source, externals=[*source.externals, *theirs]))
        settled = {*source.index, *spared, *self.plan.keys_of(Verb.DELETE)}
        return [resource for resource in live.resources if resource.key not in settled]

    @cached_property
    def other_globals(self) -> list[Resource]:
        """The live global parameters that stay, although the source's own list lacks them."""
        own = by_label(self.source)
        items = by_label(self.wanted).items() if self.source.declares_globals else ()
        return [item for label, item in items if label not in own]

    def is_external(self, found: Resource) -> bool:
        """Whether the source or the configuration says that others deploy this resource."""
        # A source that is only a part of a factory counts all that it refers to as external.
        is_declared = "*" not in self.gaps and bool(self.source.find_anywhere(*found.key))
        return is_declared or matches(self.selection.external, found)

    def is_to_run_again(self, found: Resource) -> bool:
        """Whether an earlier release stopped this trigger or capture, and did not start it."""
        entry = self.record.entry_of(found)
        runs = is_started(found) or found.key in self.live.running_captures
        return bool(entry and entry.restart_if) and not runs

    def successors_of(self, old: Resource) -> Iterator[Resource]:
        """The triggers that this release starts, and that seem to be `old` under a new name."""
        owner, started = self.ownership, self.plan.keys_of(Verb.START)
        dropped = pipelines_of(old).keys() - self.source.index
        gone = list(filter(None, map(self.live.index.get, dropped)))
        for new in self.wanted.of_kind(Kind.TRIGGER):
            if new.key not in started or is_started(self.live.index.get(new.key)):
                continue
            # If its pipeline was renamed too, the signs are the same events or an equal pipeline.
            runs = filter(None, map(self.wanted.index.get, pipelines_of(new)))
            signs = same_events(old, new), any(is_deployed(a, b) for a in runs for b in gone)
            is_alike = any(signs) if owner.is_ours(self.record.entry_of(old)) else all(signs)
            if does_the_same_job(old, new) or (gone and is_alike and old.type == new.type):
                yield new

    @cached_property
    def bodies(self) -> dict[Key, Resource]:
        """The resources to write, with their secrets. No other resource's secret is needed."""
        plan = self.plan_to_run
        keys = [operation.key for operation in plan.operations if operation.verb is Verb.PUT]
        if plan.subjects_of(Verb.SET_GLOBALS):
            keys.append(self.live.factory.key)
        return self.values.complete(keys)

    def _with_changed_secrets(self) -> Iterator[tuple[Key, str]]:
        for label in filter(self.found.__contains__, self.taken):
            item, entry = self.taken[label], self.record.entries.get(label)
            key = self.live.factory.key if item.kind is Kind.FACTORY else item.key
            places, versions = self.values.secret_places(item), self.vault_versions.get(key)
            own = entry if self.ownership.is_ours(entry) else None
            if places and not self.stage and self.values.is_supplied_anew(key, self.found[label]):
                yield key, "its secret is supplied, and the factory does not show the same"
            elif own and own.secrets != places:
                yield key, "the source gives it other secrets than the last release did"
            elif places and versions and (not entry or (own and own.vault_versions != versions)):
                yield key, "its secret in Key Vault is not known to be the one released"


def _stopped(trigger: Resource) -> Resource:
    return replace(trigger, properties=trigger.properties | {"runtimeState": "Stopped"})
