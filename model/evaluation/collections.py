"""Evaluating the expression functions on arrays and objects, such as `first` and `union`."""

from typing import Any

from .context import implements
from .values import from_units, identity, print_text, to_units

_MAX_RANGE = 100_000

implements("createArray")(lambda *items: list(items))
implements("array")(lambda value: value if isinstance(value, list) else [value])
implements("empty")(lambda collection: not collection)
implements("length")(lambda items: len(to_units(items) if isinstance(items, str) else items))
implements("join")(lambda items, separator: separator.join(map(print_text, items)))
implements("first")(lambda items: _only(_part(items, slice(1))))
implements("last")(lambda items: _only(_part(items, slice(-1, None))))
implements("take")(lambda items, count: _part(items, slice(_count(count))))
implements("skip")(lambda items, count: _part(items, slice(_count(count), None)))


def _part(items: Any, part: slice) -> Any:
    return from_units(to_units(items)[part]) if isinstance(items, str) else items[part]


def _only(part: Any) -> Any:
    return part if isinstance(part, str) else next(iter(part), None)


def _count(count: int) -> int:
    if not 0 <= count < 2**31:
        raise ValueError(f"the count {count} is out of range")
    return count


@implements("contains")
def _contains(collection: Any, value: Any) -> bool:
    if isinstance(collection, list):
        return identity(value) in map(identity, collection)
    if not isinstance(value, str):
        raise ValueError("only text can be looked for in a text or among keys")
    if isinstance(collection, dict):
        return value.lower() in map(str.lower, collection)
    return value in collection


def _of_one_type(collections: tuple[Any, ...]) -> None:
    if len({isinstance(collection, list) for collection in collections}) > 1:
        raise ValueError("arrays and objects cannot be mixed")


@implements("union")
def _union(*collections: Any) -> Any:
    _of_one_type(collections)
    if isinstance(collections[0], dict):
        return {key: value for members in collections for key, value in members.items()}
    return list({identity(item): item for items in collections for item in items}.values())


@implements("intersection")
def _intersection(first: Any, *others: Any) -> Any:
    _of_one_type((first, *others))
    if isinstance(first, dict):
        return {
            key: value
            for key, value in first.items()
            if all(key in other and identity(other[key]) == identity(value) for other in others)
        }
    common = set.intersection(*({*map(identity, other)} for other in others))
    return list({identity(item): item for item in first if identity(item) in common}.values())


@implements("range")
def _range(start: int, count: int) -> list[int]:
    if not (0 <= count <= _MAX_RANGE and start >= -(2**31) and start + count < 2**31):
        raise ValueError("it gives at most 100,000 integers, each within 32 bits")
    return list(range(start, start + count))
