"""Telling offline which columns a data flow's `each(match(...))` takes, and their new names."""

from .tree import Array, Bound, Call, FlowNode, Group, Keyword, Name, Operation, Pair, Prefix, Text

_OPERATORS = {"==": "equals", "!=": "notequals", "&&": "and", "||": "or", "!": "not"}


def matches(condition: FlowNode, column: str) -> bool | None:
    """Whether a pattern takes a column. None where only the run can tell."""
    word, operands = condition.text.lower(), condition.children
    if type(condition) is Group and len(operands) == 1:
        return matches(operands[0], column)
    if type(condition) not in (Call, Keyword, Operation, Prefix):
        return None
    word = _OPERATORS.get(word, word)
    if word in ("true", "false"):
        return word == "true"
    if word in ("and", "or", "not"):
        results = {matches(operand, column) for operand in operands}
        if word == "not":
            return None if None in results else False in results
        decisive = word == "or"
        return decisive if decisive in results else None if None in results else not decisive
    return _compared(word, *operands, column=column) if len(operands) == 2 else None


def may_map_twice(mapping: FlowNode | None) -> bool:
    """Whether `mapColumn(...)` may name an input twice, which `skipDuplicateMapInputs` forbids."""
    items = mapping.children if mapping else ()
    values = [item.children[1] if type(item) is Pair else item for item in items]
    names = [value.text if type(value) is Name else value for value in values]
    patterns = [item for item in items if type(item) is Call]
    if len(set(names)) < len(names) or len(patterns) > 1:
        return True
    match patterns:
        case [Call(_, (Call("match", (test,)), *rules))]:
            taken = (matches(test, name) is not False for name in names if type(name) is str)
            return len(rules) > 1 or any(taken)
    return bool(patterns) and len(items) > 1


def name_from(target: FlowNode, column: str) -> str | None:
    """The text of an expression such as `$$ + '_total'`, for one matched column."""
    match target:
        case Text(text):
            return text
        case Bound("$$") | Name("name", ()):
            return column
        case Operation("+", parts) | Call("concat", parts):
            texts = [name_from(part, column) for part in parts]
            return None if None in texts else "".join(map(str, texts))
    return None


def _compared(word: str, *operands: FlowNode, column: str) -> bool | None:
    left, right = (name_from(operand, column) for operand in operands)
    if word == "in" and type(operands[0]) is Array and right is not None:
        listed = [name_from(item, column) for item in operands[0].children]
        return None if None in listed else right in listed
    if left is None or right is None:
        return None
    return {
        "equals": left == right,
        "notequals": left != right,
        "startswith": left.startswith(right),
        "endswith": left.endswith(right),
    }.get(word)
