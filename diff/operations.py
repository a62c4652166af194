"""Defines the release plan that `plan` shows and `deploy` runs: phases, groups and operations."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from ..model.kinds import Key, Kind, key_of
from ..model.nodes import JsonObject


class Verb(StrEnum):
    STOP = "stop"
    UNSUBSCRIBE = "unsubscribe"
    PUT = "put"
    DELETE = "delete"
    SUBSCRIBE = "subscribe"
    START = "start"
    SET_GLOBALS = "set-globals"
    DELETE_GLOBALS = "delete-globals"


_ON_GLOBALS = (Verb.SET_GLOBALS, Verb.DELETE_GLOBALS)


class Phase(StrEnum):
    """The parts of a release, in order. Values are their titles."""

    FACTORY = "Write the factory"
    GLOBALS = "Set global parameters"
    WRITE = "Write"
    TRIGGERS = "Write triggers"
    RECREATE = "Recreate, with --recreate"
    STOP = "Stop"
    START = "Start"
    DELETE = "Delete, with --delete"
    DELETE_GLOBALS = "Delete global parameters, with --delete"


class Stage(StrEnum):
    """A part of a release around an ARM or Terraform deployment, which does the writing."""

    BEFORE = "before"
    AFTER = "after"


class PlanOperation(NamedTuple):
    verb: Verb
    kind: Kind
    name: str
    """The resource's name, or the names of global parameters joined by commas."""

    @property
    def key(self) -> Key:
        return key_of(self.kind, self.name)

    @property
    def subject(self) -> str:
        return self.name if self.verb in _ON_GLOBALS else f"{self.kind}/{self.name}"

    def to_json(self) -> JsonObject:
        return {"action": self.verb.value, "kind": self.kind.value, "name": self.name}

    def __str__(self) -> str:
        return f"{self.verb} {self.subject}"


class OperationGroup(NamedTuple):
    """Operations that run one straight after the other, such as a trigger's stop, put and start."""

    phase: Phase
    operations: tuple[PlanOperation, ...]
    after: frozenset[Key] = frozenset()
    """The resources whose groups it waits for. The others of its phase may run beside it."""

    @property
    def subjects(self) -> list[str]:
        """The resources that the group works on, each with its verbs if it has several."""
        verbs: dict[str, list[str]] = {}
        for operation in self.operations:
            verbs.setdefault(operation.subject, []).append(operation.verb)
        return [f"{name} ({', '.join(own)})" if own[1:] else name for name, own in verbs.items()]


@dataclass(frozen=True)
class Plan:
    groups: tuple[OperationGroup, ...] = ()
    environments: tuple[str, ...] = ()
    """The environments that the plan holds for, when it does not hold for all."""

    @property
    def operations(self) -> list[PlanOperation]:
        """The operations, in an order in which they could run one at a time."""
        return [operation for group in self.groups for operation in group.operations]

    def keys_of(self, verb: Verb) -> set[Key]:
        return {operation.key for operation in self.operations if operation.verb is verb}

    def subjects_of(self, verb: Verb) -> list[str]:
        return [operation.subject for operation in self.operations if operation.verb is verb]

    def labels_of(self, *verbs: Verb) -> set[str]:
        """Each resource or global parameter that these verbs concern, as "kind/name"."""
        labels: set[str] = set()
        for verb, kind, names in self.operations:
            if verb in verbs and verb in _ON_GLOBALS:
                labels.update(f"globalParameter/{name}" for name in names.split(", "))
            elif verb in verbs:
                labels.add(f"{kind}/{names}")
        return {label.lower() for label in labels}

    def steps(self) -> list[tuple[str, tuple[str, ...]]]:
        """Each phase's title, with what it works on."""
        return [
            (phase.value, tuple(subject for group in groups for subject in group.subjects))
            for phase, groups in groupby(self.groups, lambda group: group.phase)
        ]

    def part_for(self, stage: Stage) -> "Plan":
        """The operations to run before an ARM or Terraform deployment, or those to run after it."""
        if stage is Stage.AFTER:
            phases = (Phase.STOP, Phase.START, Phase.DELETE, Phase.DELETE_GLOBALS)
            return Plan(tuple(group for group in self.groups if group.phase in phases))
        groups, verbs = [], (Verb.STOP, Verb.UNSUBSCRIBE, Verb.DELETE)
        for phase, operations, _ in self.groups:
            clearing = tuple(operation for operation in operations if operation.verb in verbs)
            if clearing and phase is not Phase.DELETE:
                shown_as = Phase.RECREATE if phase is Phase.RECREATE else Phase.STOP
                groups.append(OperationGroup(shown_as, clearing))
        return Plan(tuple(groups))

    def to_json(self) -> JsonObject:
        operations = [operation.to_json() for operation in self.operations]
        return {"environments": self.environments, "operations": operations}
