"""For `import`: writing one function to replace near-copies, with a parameter where they differ."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from ..syntax import tree
from ..syntax.building import call, declare, define, method, python, returning
from ..syntax.names import Names, identifier, shared_words
from ..syntax.tree import Code, Global, Local
from .labels import names_for
from .outlines import AFTER, LIST, CodeOutline, Occurrence
from .text_patterns import Column, ColumnSlot, Pattern, choices, patterns_of

_Arguments: TypeAlias = tuple[Code, ...]
"""What each call passes for one parameter."""
# In `"Status": "Failed"` or `status=failed`, the word before a value says what it is.
_KEY_BEFORE = re.compile(r"""([A-Za-z]\w*)[\\"' ]*[:=][\\"' ]*[\w ]*\Z""")
_LONGEST_PART = 120


class Position:
    """One hole of an outline, with the value that each near-copy has in it."""

    def __init__(self, holes: tuple[Occurrence, ...]) -> None:
        self.holes, (self.first, self.parents, self.annotation) = holes, holes[0]
        self.codes: _Arguments = tuple([hole.code for hole in holes])
        self.differs = len({*self.codes}) > 1
        is_text = self.annotation == "str" and isinstance(self.first, tree.Text)
        self.texts: Column = tuple([c.text for c in self.codes]) if is_text and self.differs else ()
        self.is_local = isinstance(self.first, Local) or self.annotation == AFTER

    def stays_whole(self) -> bool:
        """Whether this text must not become an f-string: a step name, default, Literal or slot."""
        # People search for a step by its name.
        is_step_name = len(self.parents) == 2 and self.parents[0].text == "name"
        is_default = isinstance(self.parents[0], tree.Binding)
        is_in_slot = any(isinstance(parent, tree.Slot) for parent in self.parents)
        return is_step_name or is_default or is_in_slot or choices() >= {*self.texts}


class SharedFunction:
    def __init__(self, first: CodeOutline, positions: Sequence[Position]) -> None:
        self._first = first
        kept = (v for v in first.code.variables if isinstance(v, Global | tree.Parameter))
        self._names = Names(variable.text for variable in kept)
        self._variables: dict[tuple[str, _Arguments], Code] = {}
        self._patterns = _patterns([position for position in positions if position.texts])
        # Whole values go first: they give a parameter a better name than a part of a text does.
        order = sorted(positions, key=lambda at: len(self._patterns.get(at.texts, ())) > 1)
        fillings = {position: self._body_code(position) for position in order}
        self._body = first.filled(fillings[position] for position in positions)
        given = {v: codes for (_, codes), v in self._variables.items() if codes[0] not in first.own}
        used = [variable for variable in dict.fromkeys(self._body.variables) if variable in given]
        # Lists, and then `after`, read best as a call's last arguments.
        used.sort(key=lambda variable: (variable.annotation == AFTER, variable.annotation == LIST))
        self._parameters = {variable: given[variable] for variable in used}
        values = (given[variable][0] for variable in used if variable.annotation != AFTER)
        self.value_count = sum(not isinstance(value, Local) for value in values)

    def definition(self, name: str) -> Code:
        body = [returning(self._body)] if isinstance(self._body, tree.Call) else self._body.children
        return define(name, map(declare, self._parameters), self._first.code.annotation, body)

    def call(self, name: str, row: int) -> Code:
        given = {variable.text: codes[row] for variable, codes in self._parameters.items()}
        after = given.pop("after", None)
        return call(Global(name), *(tree.Positional(*pair) for pair in given.items()), after=after)

    def _body_code(self, position: Position) -> Code:
        """What stands at this position in the function's body."""
        code, codes, annotation = position.first, position.codes, position.annotation
        if pattern := self._patterns.get(position.texts):
            parts = [self._part(position, pattern, index) for index in range(len(pattern))]
            if len(parts) == 1 and not isinstance(position.parents[0], tree.FString):
                return python(parts[0])
            return tree.f_string(p if isinstance(p, str) else tree.Slot("", p) for p in parts)
        if annotation == AFTER:
            # Each call says what its step waits for, so that the pipeline still shows its order.
            return self._variable(annotation, codes, ["after"])
        if not position.differs and not isinstance(code, Local):
            return code
        if not position.differs and isinstance(code, tree.Parameter):
            return self._variables.setdefault((annotation, codes), code)
        if not isinstance(code, Local):
            return self._variable(annotation, codes, names_for(position.holes))
        words = shared_words([local.text for local in codes])
        fallback = ["step"] if annotation.endswith("Step") else names_for(position.holes)
        wanted = [identifier(words, "step")] if words else []
        return self._variable(annotation, codes, [*wanted, *fallback, code.text])

    def _part(self, position: Position, pattern: Pattern, index: int) -> str | Code:
        part, before = pattern[index], pattern[index - 1] if index else ""
        if isinstance(part, str):
            return part
        wanted = names_for(position.holes)
        if key := isinstance(before, str) and _KEY_BEFORE.search(before[-60:]):
            wanted.insert(0, identifier(key[1], "given"))
        elif len(pattern) > 1:
            wanted.insert(1, f"{wanted[0]}_{'suffix' if before else 'prefix'}")
        literals = ", ".join(map(repr, dict.fromkeys(part.column)))
        annotation = f"Literal[{literals}]" if choices() >= {*part.column} else "str"
        variable = self._variable(annotation, tuple(map(python, part.column)), wanted)
        return method(variable, part.method) if part.method else variable

    def _variable(self, annotation: str, codes: _Arguments, wanted: list[str]) -> Code:
        if (annotation, codes) not in self._variables:
            variable = Local(self._names.claim(*wanted), annotation=annotation)
            self._variables[annotation, codes] = variable
        return self._variables[annotation, codes]


def _patterns(positions: list[Position]) -> dict[Column, Pattern]:
    texts = [position.texts for position in positions]
    whole = [position.texts for position in positions if position.stays_whole()]
    patterns = patterns_of(texts, whole)
    # Queries that differ at length stay whole, so that each can have a file.
    long = [column for column, pattern in patterns.items() if any(map(_is_long, pattern))]
    return patterns_of(texts, [*whole, *long]) if long else patterns


def _is_long(part: str | ColumnSlot) -> bool:
    return isinstance(part, ColumnSlot) and max(map(len, part.column)) > _LONGEST_PART
