"""For the secret search: lists JSON's strings and long numbers, each with its name's suspicion.

This reads the JSON as written, since a secret is masked or made a parameter at its path. Like the
service, it ignores the case of keys and types, and whether an expression is wrapped in an object.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import orjson

from ..nodes import JsonObject, JsonPath, as_text, member, unwrapped
from ..settings import DeployTimeValue
from .suspicion import (
    PER_RUN,
    Suspicion,
    may_name_column,
    suspicion_of,
    suspicion_of_header,
    suspicion_of_member,
    suspicion_of_number,
)

# The members of a wrapper, a declaration or a pair that hold the value itself.
_CONTENT = frozenset(("value", "defaultvalue", "content"))
_BRANCHES = ("activities", "ifTrueActivities", "ifFalseActivities", "cases")
_PAIR_NAMES = ("variablename", "name", "key", "header")
# Studio marks these as secure, whether or not there is a secret among their parts.
_COMPOSITE = ("connectionstring", "connection_string", "sasuri", "url", "uri", "endpoint")
# A smaller number is a flag, a length or a count of days, whatever it is called.
_SMALLEST_NUMBER = 1000


class Leaf(NamedTuple):
    path: JsonPath
    value: str | DeployTimeValue
    """A number stands as its digits."""
    name: str
    suspicion: Suspicion
    names_secret: bool = False
    """Whether the value is the name of a secret in Key Vault."""

    @property
    def is_encrypted(self) -> bool:
        """Whether it is an `encryptedCredential`: no fault, as only its factory can read it."""
        return self.name.lower() == "encryptedcredential"


class LeafFinder:
    """Collects the leaves of JSON, skipping each part for which `is_promising` is false."""

    def __init__(
        self, is_promising: Callable[[bytes], object] | None, environments: tuple[str, ...] = ()
    ) -> None:
        self._is_promising = is_promising
        self._environments = environments
        self._found: list[Leaf] = []

    def within(
        self, node: Any, path: JsonPath = (), name: str = "", suspicion: Suspicion = Suspicion.NONE
    ) -> list[Leaf]:
        """The leaves in `node`. `name` and `suspicion` are those of the member that holds it."""
        self._found = []
        self._visit(node, path, name, suspicion)
        return self._found

    def _visit(self, node: Any, path: JsonPath, name: str, suspicion: Suspicion) -> None:
        if not suspicion and not self._is_worth_entering(node, name):
            return
        if isinstance(node, dict):
            self._members(node, path, name, suspicion)
        elif isinstance(node, list):
            self._items(node, path, name, suspicion)
        elif isinstance(node, (str, DeployTimeValue)):
            self._found.append(Leaf(path, node, name, suspicion))
        elif isinstance(node, (int, float)) and abs(node) >= _SMALLEST_NUMBER:
            self._found.append(Leaf(path, str(node), name, suspicion_of_number(name, suspicion)))

    def _is_worth_entering(self, node: object, name: str) -> bool:
        """Whether a node may hold a leaf of interest. Searching its bytes beats walking it."""
        # Any header may hold a secret, whatever it is called.
        if not self._is_promising or name.lower().endswith("headers"):
            return True
        # These make up most of their parent, whose bytes just matched, so another search is wasted.
        if name == "typeProperties" or (name in _BRANCHES and isinstance(node, list)):
            return True
        try:
            json = orjson.dumps(node, self._in_every_environment, orjson.OPT_PASSTHROUGH_DATACLASS)
        except orjson.JSONEncodeError:
            return True
        return bool(self._is_promising(json))

    def _in_every_environment(self, deferred: DeployTimeValue) -> object:
        names = {"secret" if s.secure else s.name: None for s in deferred.settings()}
        return [names, *map(deferred.resolve, self._environments)]

    def _items(self, items: list[Any], path: JsonPath, name: str, suspicion: Suspicion) -> None:
        words, weaker = list(map(unwrapped, items)), min(suspicion, Suspicion.POSSIBLE)
        for index, (item, before) in enumerate(zip(items, (None, *words), strict=False)):
            if isinstance(before, str) and _is_option_for(before, words[index]):
                self._visit(item, (*path, index), before.lstrip("-"), _of_option(before, words))
            else:
                self._visit(item, (*path, index), name, weaker)

    def _members(self, node: JsonObject, path: JsonPath, name: str, suspicion: Suspicion) -> None:
        keys = {key.lower(): key for key in node}
        tag = str(node[keys["type"]]).lower() if "type" in keys else ""
        if tag == "azurekeyvaultsecret":
            key = keys.get("secretname", "")
            names = leaves_of(node.get(key), (*path, key))
            self._found += (leaf._replace(names_secret=True) for leaf in names)
            return
        label = None
        if not _CONTENT.isdisjoint(keys):
            label = next((keys[k] for k in _PAIR_NAMES if k in keys and _text(node, k)), None)
            if label:
                name = _text(node, label)
                suspicion = suspicion_of(name)
            if tag == "securestring" and not name.lower().endswith(_COMPOSITE):
                suspicion = Suspicion.CERTAIN
        are_headers = not label and name.lower().endswith("headers")
        for key, value in node.items():
            lower, place = key.lower(), (*path, key)
            if not value or (lower == "type" and isinstance(value, str)):
                continue
            if lower in _CONTENT:
                is_secure_number = tag == "securestring" and type(value) is int
                self._visit(str(value) if is_secure_number else value, place, name, suspicion)
            elif are_headers:
                self._visit(value, place, key, suspicion_of_header(key, unwrapped(value)))
            elif lower.endswith("value") and (named := _name_beside(node, key)):
                at_most = Suspicion.POSSIBLE if may_name_column(named) else Suspicion.CERTAIN
                own = max(min(suspicion_of(named), at_most), suspicion_of(key))
                self._visit(value, place, named, own)
            else:
                own = suspicion_of_member(key, name, suspicion)
                is_name = own and (key == label or _text(node, key).lower() == lower)
                self._visit(value, place, key, Suspicion.NONE if is_name else own)


def leaves_of(
    node: Any, path: JsonPath = (), name: str = "", suspicion: Suspicion = Suspicion.NONE
) -> list[Leaf]:
    return LeafFinder(None).within(node, path, name, suspicion)


def _is_option_for(word: str, following: object) -> bool:
    """Whether `word` is a command-line option, and `following` is its value."""
    is_option = word.startswith("-") and "=" not in word and " " not in word
    return is_option and not repr(following).startswith("'--")


def _of_option(option: str, command: list[Any]) -> Suspicion:
    """The suspicion of an option's value. "-p" is likely a password only beside a user."""
    if option.lower() != "-p":
        return suspicion_of(option)
    users = (str(word) for flag, word in pairwise(command) if flag in ("-u", "-U"))
    has_user = any(not re.search(PER_RUN, user) for user in users)
    return Suspicion.PROBABLE if has_user else Suspicion.POSSIBLE


def _name_beside(node: JsonObject, key: str) -> str:
    """For a key such as "ParameterValue", the text of "ParameterName" or "ParameterKey"."""
    stem = key[: -len("value")]
    return _text(node, f"{stem}Name") or _text(node, f"{stem}Key")


def _text(node: JsonObject, key: str) -> str:
    return as_text(unwrapped(member(node, key)))
