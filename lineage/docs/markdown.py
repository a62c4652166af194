"""Builds a Markdown page for `adfgen docs`, escaping the factory's text and masking its secrets."""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import Any

from ...generators.mermaid import Picture
from ...model.json_text import dump_json
from ...model.secrets import current_mask

_LONGEST_VALUE = 200
_PLAIN = re.compile(r"(?:[A-Za-z][A-Za-z0-9]*+(?:[ _][A-Za-z0-9]++)*+)?")
_SYNTAX = re.compile(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)]")
# A backslash would not keep these from becoming HTML, a formula, a mention, or a link to an issue.
_AS_ENTITY = re.compile(r"[<>&$@#]|^:|:(?=//)")


class Host(StrEnum):
    GITHUB = "github"
    AZURE = "azure"


class Markup(str):
    """Markdown that is escaped already."""

    __slots__ = ()


def escaped(text: str) -> Markup:
    if isinstance(text, Markup):
        return text
    if _PLAIN.fullmatch(text):
        # This text is unchanged, so masking the finished page still finds any secret in it.
        return Markup(text)
    line = " ".join(current_mask().text(text).split())
    return Markup(_AS_ENTITY.sub(lambda m: f"&#{ord(m[0])};", _SYNTAX.sub(r"\\\g<0>", line)))


def joined(
    items: Iterable[Any],
    show: Callable[[Any], Markup] = escaped,
    most: int = 12,
    between: str = ", ",
) -> Markup:
    """The first few items, and how many more there are."""
    unique = list(dict.fromkeys(items))
    rest = [f"and {len(unique) - most:,} more"] if len(unique) > most else []
    return Markup(between.join([*dict.fromkeys(map(show, unique[:most])), *rest]))


def value_text(value: object) -> str:
    """A JSON value as short text. Secrets are masked first, as a cut one would be missed."""
    hidden = current_mask().value(value)
    text = hidden if isinstance(hidden, str) else dump_json(hidden, compact=True).decode()
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


class Page:
    def __init__(self, title: str, host: Host) -> None:
        self._is_wiki = host is Host.AZURE
        self._blocks = [f"# {escaped(title)}"]

    def heading(self, text: str, level: int = 2) -> None:
        self._blocks.append(f"{'#' * level} {escaped(text)}")

    def say(self, *pieces: str) -> None:
        if text := " ".join(filter(None, map(escaped, pieces))):
            self._blocks.append(text)

    def table(self, head: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
        """Add a table, without its empty columns. With no rows, add nothing."""
        body = list(dict.fromkeys(tuple(map(escaped, row)) for row in rows))
        used = [index for index in range(len(head)) if any(row[index] for row in body)]
        if used:
            if title:
                self.heading(title)
            lines: list[Sequence[str]] = [[*map(escaped, head)], ["---"] * len(head), *body]
            self._blocks.append(
                "\n".join(f"| {' | '.join(line[i] for i in used)} |" for line in lines)
            )

    def code(self, language: str, lines: Iterable[str]) -> None:
        text = "\n".join(lines)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        self._blocks += [f"{fence}{language}\n{text}\n{fence}"] if text else []

    def draw(self, picture: Picture) -> None:
        """Add a picture as Mermaid. A part without arrows is left out: the tables say as much."""
        opening, closing = ("::: mermaid", ":::") if self._is_wiki else ("```mermaid", "```")
        self._blocks += [f"{opening}\n{part}{closing}" for part in picture.parts() if part.arrows]

    def __str__(self) -> str:
        return "\n\n".join(self._blocks) + "\n"
