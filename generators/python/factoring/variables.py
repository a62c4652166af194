"""For `import`: moves values and keyword arguments that the Python repeats into variables."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from ..syntax import tree
from ..syntax.building import assign_shared, python
from ..syntax.height import height
from ..syntax.names import Names
from ..syntax.tree import Code, CompoundStatement, Global, Local
from ..values.scope import TopStatement
from .labels import constant_names, names_for
from .outlines import Occurrence, occurrences

# In characters.
_SHORTEST, _SHORT_LINE, _LEAST_TOTAL = 45, 105, 150
_LEAST_TOGETHER, _LEAST_LINES_SAVED = 3, 1
_HOLDERS = (tree.Call, tree.Keyword, tree.Positional, tree.DictEntry, tree.Items)
_MARK = Local("name_of_usual_length")
_Uses = list[tuple[TopStatement, Occurrence]]


def share_values(statements: list[TopStatement], names: Names) -> list[TopStatement]:
    """Rewrite the statements in place, and return the constants that they now need."""
    groups: dict[tuple[Code, object], _Uses] = defaultdict(list)
    for owner, found in _candidates(statements):
        # A value that reads locals stays in its statement, and one with resources in its module.
        reach = owner if found.code.reads_locals else found.code.variables and owner.home
        groups[found.code, reach or None].append((owner, found))
    constants: list[TopStatement] = []
    moved: dict[Code, TopStatement] = {}
    for (value, _), uses in sorted(groups.items(), key=lambda group: -len(group[0][0].source)):
        if len(uses) < 2 or len(uses) * len(value.source) < _LEAST_TOTAL:
            continue
        # Some uses may lie within a longer value that has already moved to a constant.
        holders = (next(filter(None, map(moved.get, o.parents)), s) for s, o in uses)
        marked = {s: _replaced(s.code, value, _MARK) for s in dict.fromkeys(holders)}
        owners = [s for s, code in marked.items() if code is not s.code]
        saved = sum(height(s.code) - height(marked[s]) for s in owners)
        if saved - height(value) - len({s.home for s in owners}) < _LEAST_LINES_SAVED:
            continue
        places = [found for _, found in uses]
        local = Local(Names(v.text for v in owners[0].code.variables).claim(*names_for(places)))
        if hoisted := not owners[1:] and _with_local(owners[0].code, local, value):
            owners[0].code = hoisted
        elif not value.reads_locals:
            constant = Global(names.claim(*constant_names([s.name for s in owners], places)))
            for owner in owners:
                owner.code = _replaced(owner.code, value, constant)
            moved[value] = TopStatement(constant.text, assign_shared(constant, value))
            constants.append(moved[value])
    return constants


def _candidates(statements: list[TopStatement]) -> Iterator[tuple[TopStatement, Occurrence]]:
    """What could move to a variable: arguments, which add no step, and runs of keywords."""
    found = [(s, o) for s in statements for o in occurrences(s.code, _SHORTEST) if _may_save(o)]
    members = [_members(occurrence.code) for _, occurrence in found]
    neighbours = Counter(pair for entries in members for pair in pairwise(entries) if all(pair))
    usual = {pair for pair, count in neighbours.items() if count >= _LEAST_TOGETHER}
    for (owner, (code, parents, _)), entries in zip(found, members, strict=True):
        is_value = isinstance(code, tree.Call | tree.Items | tree.FString) and code.text != "()"
        if is_value and parents and isinstance(parents[0], _HOLDERS):
            yield owner, Occurrence(code, parents)
        for is_usual, pairs in groupby(pairwise(entries), usual.__contains__):
            if is_usual and (run := python({e[0]: e[1] for pair in pairs for e in pair})) != code:
                yield owner, Occurrence(run, (code, *parents))


def _may_save(found: Occurrence) -> bool:
    """False within a list item that fits on one line, since shortening it saves no line."""
    chain = pairwise((found.code, *found.parents))
    return not any(outer.text == "[]" and len(item.source) < _SHORT_LINE for item, outer in chain)


def _members(code: Code) -> list[tuple[Code, ...]]:
    """The key and value of each child that `**` could pass, and nothing for any other."""
    if code.text == "{}" and isinstance(code, tree.Items):
        return [c.children if isinstance(c, tree.DictEntry) else () for c in code.children]
    if not isinstance(code, tree.Call) or isinstance(code.children[0], tree.Symbol):
        return []
    options = [c for c in code.children if isinstance(c, tree.Keyword) and not c.variables]
    return [(python(c.text), *c.children) if c in options else () for c in code.children]


def _replaced(code: Code, value: Code, variable: Code) -> Code:
    run = _members(value) if isinstance(value, tree.Items) else []
    telltale = max((member[1].source for member in run if member), key=len, default=value.source)

    def change(node: Code) -> Code | None:
        if node == value or telltale not in node.source:
            return variable if node == value else node
        members = _members(node) if run[1:] and all(run) else []
        at = next((n for n in range(len(members)) if members[n : n + len(run)] == run), None)
        if at is None:
            return None
        rest = node.children[at + len(run) :]
        return node.with_children([*node.children[:at], tree.Prefixed("**", variable), *rest])

    return code.rewrite(change)


def _with_local(code: Code, variable: Code, value: Code) -> Code | None:
    """The code with `value` in a variable, set in the innermost block around its uses, or None."""
    parts, changed = code.children, [_replaced(part, value, variable) for part in code.children]
    first, *others = [n for n, part in enumerate(parts) if changed[n] is not part] or [0]
    if not others and isinstance(parts[first], tree.Statements):
        if inner := _with_local(parts[first], variable, value):
            return code.with_children([*parts[:first], inner, *parts[first + 1 :]])
    is_early = any(part.bound_variables().intersection(value.variables) for part in parts[first:])
    if not isinstance(code, CompoundStatement) or not first or is_early:
        return None
    return code.with_children([*parts[:first], assign_shared(variable, value), *changed[first:]])
