"""Warns of text that looks like an expression, but has a missing or misplaced "@"."""

import re

from ...model.expressions.functions import FUNCTIONS
from ...model.expressions.parser import try_parse
from ...model.expressions.reads import ACCESSORS, unchain
from ...model.expressions.tree import Call
from ...model.view import Place
from ..subject import Subject

_READ = r"(?:pipeline\(\)\??\.|item\(\)|activity\('|variables\('|dataset\(\)\.|utcnow\()"
READ_WITHIN_TEXT = rf"(?i)@\{{?\s*{_READ}"


def check_text(subject: Subject, place: Place) -> None:
    text: str = place.value
    if text[0].isspace() and _is_code(text.lstrip().removeprefix("@")):
        message = 'white space before the "@" makes this plain text'
        subject.warn("unevaluated-expression", message, place, "remove the white space")
    elif _is_code(text):
        message = 'this expression lacks its "@", so it is plain text'
        subject.warn("unevaluated-expression", message, place, 'start it with "@"')
    elif re.search(READ_WITHIN_TEXT, text):
        message = 'an "@" within text starts no expression'
        subject.warn("unevaluated-expression", message, place, 'write "@{...}" around it')


def _is_code(source: str) -> bool:
    tree = try_parse(f"@{source}")
    root = tree and unchain(tree)[0]
    return isinstance(root, Call) and root.name.lower() in FUNCTIONS.keys() | ACCESSORS.keys()
