"""Literal secrets: where they stand, and values with them masked."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

from .expressions import is_expression
from .json_text import dump_json
from .nodes import as_object
from .settings import MASK

# Most resources hold none of these, which is quick to see.
_HINTS = b"pass pwd secret key token sig= code= authoriz bearer dapi secure credential ://".split()
_NAMES = (
    r"password|passwd|pwd|passphrase|secret|(?:account|access|api|function|functions|private|"
    r"principal|subscription|master|license|consumer|storage|secret)[-_]?key|privatekeycontent|"
    r"(?:access|refresh|sas|session|security|api|auth|bearer|developer)[-_]?token|"
    r"serviceprincipalcredential|"
    # Spark's settings end in the storage account that they are for.
    r"fs\.azure\.(?:account\.key|account\.oauth2\.client\.secret|sas\.fixed\.token)[\w.-]*"
)
# Each pattern's last group is the secret.
_WITHIN_TEXT = (
    rf"""(?:{_NAMES})["']?\s*(?:=|:(?=\s*["']))\s*(?:N?'([^']+)'|"([^"]+)")""",
    rf"""(?:(?<=;)|^)\s*\w*(?:{_NAMES})\s*=\s*(?:\{{([^{{}}]+)\}}|([^;&\s"']+))""",
    rf"""(?:{_NAMES})=([^;&\s"',()]+)(?![^;&\s"',])""",
    r"[?&;]sig=([\w%+/=-]{16,})",
    r"[?&]code=([\w%+/=-]{30,})",
    r"://[^/\s:@]+:([^/\s@]+)@(?!\{)",
    r"\b(?:bearer|basic) ((?=[a-z]*[^a-z\s])[\w.~+/=-]{16,})",
    r"\b(dapi[0-9a-f]{32})",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----\s*([^-]+)",
)
# What stands in a secret's place: masks, tokens that a release replaces, and SQL's variables.
_PLACEHOLDER = (
    r"[*x.\s-]*|<.*|\[.*\]|\{\{.*\}\}|#\{.*\}#?|\$[({].*|__\w+__|%\w+%|@\w+|\?|null|none|true|false"
    # In SQL, a column of another table.
    rf"|(?:bearer|basic)\s*|\w+\.\w*(?:{_NAMES})"
)


class Secret(NamedTuple):
    container: Any
    key: str | int
    name: str
    """The property, parameter or header that holds it."""
    spans: list[tuple[int, int]]
    """Where it stands within the text."""


def find_secrets(value: object, dumped: bytes | None = None) -> Iterator[Secret]:
    """Each string of a JSON value that is or holds a secret. `dumped` saves printing it again."""
    text = (dumped or dump_json(value, compact=True)).lower()
    if any(hint in text for hint in _HINTS):
        yield from _find(value, "", secure=False)


def masked(value: Any) -> Any:
    """A JSON value without its secrets. It is the same object where it has none."""
    holder = [value]
    found = {(id(s.container), s.key): s.spans for s in find_secrets(holder)}

    def copy(container: Any, key: str | int) -> Any:
        node = container[key]
        if key == "encryptedCredential":
            return MASK
        if isinstance(node, dict):
            return {name: copy(node, name) for name in node}
        if isinstance(node, list):
            return [copy(node, index) for index in range(len(node))]
        return _mask(node, found[id(container), key]) if (id(container), key) in found else node

    has_credential = "encryptedCredential" in as_object(as_object(value).get("typeProperties"))
    return copy(holder, 0) if found or has_credential else value


def secret_texts(value: object) -> set[str]:
    """The secrets themselves, so that they can be masked wherever else they turn up."""
    found = {s.container[s.key][start:end] for s in find_secrets(value) for start, end in s.spans}
    credential = as_object(as_object(value).get("typeProperties")).get("encryptedCredential")
    return found | {credential} if credential and isinstance(credential, str) else found


def without(secrets: Collection[str], value: Any) -> Any:
    """A JSON value with each of these texts masked."""
    if not secrets:
        return value
    if isinstance(value, dict):
        return {key: without(secrets, child) for key, child in value.items()}
    if isinstance(value, list):
        return [without(secrets, child) for child in value]
    for secret in sorted(secrets, key=len, reverse=True) if isinstance(value, str) else ():
        value = value.replace(secret, MASK)
    return value


def masked_text(text: str) -> str:
    return _mask(text, _spans_within(text))


def _find(container: object, name: str, secure: bool) -> Iterator[Secret]:
    """`name` and `secure` tell of the member that a wrapper such as `{"value": ...}` stands for."""
    if isinstance(container, dict):
        declared = str(container.get("type")).lower()
        if declared == "azurekeyvaultsecret":
            return
        secure = secure or declared == "securestring"
        if isinstance(variable := container.get("variableName"), str):
            name, secure = variable, _is_secret_name(variable)
        members: Any = container.items()
    else:
        members = enumerate(container) if isinstance(container, list) else ()
    for key, value in members:
        is_content = key in ("value", "defaultValue", "content")
        own_name = name if is_content or isinstance(key, int) else key
        is_secure = secure if is_content else _is_secret_name(str(key))
        if not isinstance(value, str):
            yield from _find(value, own_name, is_secure)
        elif key != "encryptedCredential" and (spans := _spans(value, own_name, is_secure)):
            yield Secret(container, key, own_name, spans)


def _spans(text: str, name: str, secure: bool) -> list[tuple[int, int]]:
    # Studio marks a connection string as secure, whether or not it holds a secret.
    is_composite = name.lower() in ("connectionstring", "sasuri", "connection_string")
    if secure and not is_composite and not is_expression(text):
        # A parameter such as "PasswordSecret" holds the name of a secret in Key Vault.
        is_name = name.lower().endswith("secret") and re.fullmatch(r"[A-Za-z-]+[0-9]{0,2}", text)
        return [] if is_name or _is_placeholder(text) else [(0, len(text))]
    if secure and text.startswith("@@"):
        return [(0, len(text))]
    return _spans_within(text) if len(text) > 4 else []


def _spans_within(text: str) -> list[tuple[int, int]]:
    spans = []
    for match in _within_text().finditer(text):
        group = match.lastindex or 0
        found = match[group]
        # In an expression, a quote after "password=" ends the text and begins the code.
        is_code = is_expression(text) and ("@{" in found or found.lstrip().startswith(","))
        if not is_code and not _is_placeholder(found):
            spans.append(match.span(group))
    return spans


def _mask(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in reversed(spans):
        text = text[:start] + MASK + text[end:]
    return text


@cache
def _is_secret_name(name: str) -> bool:
    return re.search(rf"(?:{_NAMES}|^authorization|^token)\Z", name, re.IGNORECASE) is not None


def _is_placeholder(text: str) -> bool:
    return re.fullmatch(_PLACEHOLDER, text, re.IGNORECASE | re.DOTALL) is not None


@cache
def _within_text() -> re.Pattern[str]:
    return re.compile("|".join(_WITHIN_TEXT), re.IGNORECASE)
