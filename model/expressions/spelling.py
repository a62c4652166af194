"""One spelling for all the texts that parse the same."""

from functools import lru_cache

from .functions import FUNCTIONS
from .parser import parse
from .printer import print_wire
from .reads import ACCESSORS
from .tree import Access, Call, Expression, Interpolation, Literal

_ACCESSOR_NAMES = {name: name for name in ACCESSORS} | {
    "linkedservice": "linkedService",
    "triggerbody": "triggerBody",
    "triggeroutputs": "triggerOutputs",
}


@lru_cache(maxsize=2**15)
def respell(text: str) -> str:
    """Without needless white space, with each function's own case, and with dots where possible."""
    return print_wire(normalized(parse(text)))


def normalized(tree: Expression) -> Expression:
    match tree:
        case Call(name, arguments):
            function = FUNCTIONS.get(name.lower())
            name = function.name if function else _ACCESSOR_NAMES.get(name.lower(), name)
            return Call(name, tuple(map(normalized, arguments)))
        case Access(target, key, optional):
            return Access(normalized(target), normalized(key), optional)
        case Interpolation(parts):
            return Interpolation(tuple(p if isinstance(p, str) else normalized(p) for p in parts))
        case Literal():
            return tree
    return normalized(tree.meaning)
