"""Finding the columns that each data flow step reads and gives, for checks, lineage and the DSL."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from ..digraph import depths, reachable
from . import tree
from .columns import UNKNOWN, Columns, StreamColumn
from .functions import kind_of_function
from .patterns import matches, name_from
from .transformations import CLAUSES, MATCHING, PATTERN_WORDS, PATTERNS, TRANSFORMATIONS
from .tree import CacheCall, Call, FlowNode, FlowStep, Member, Name, Pair, Script, Text

_NAMING_OPTIONS = (
    "rowUrlColumn scoreColumn headerColumnName bodyColumnName statusColumnName".split()
)
# These bring columns that the script does not declare.
_OPENING_OPTIONS = frozenset(("partitionRootPath", "columnTypeMap"))
_SYSTEM_COLUMNS = "id _rid _self _etag _attachments _ts".split()
_NOT_TRACED = StreamColumn("", "", is_traced=False)
# These steps leave the columns of their first input under the stream that defined them.
_KEEPING = frozenset(
    """filter sort exists assert alterRow derive window parse stringify keyGenerate rank cast call
    join lookup""".split()
)


class Unresolved(NamedTuple):
    """A column name in a script that matches no column of the stream, or several."""

    step: FlowStep
    node: FlowNode
    columns: Columns
    candidates: Sequence[StreamColumn] = ()


class Streams:
    """The columns of each stream, and of each sink. `add` takes a step after its inputs."""

    def __init__(self, script: Script) -> None:
        self._columns: dict[str, Columns] = {}
        self.step_of: dict[str, FlowStep] = {}
        """The step that outputs each stream, by the stream's name."""
        self.unresolved: list[Unresolved] = []
        self.lost: list[tuple[FlowStep, str]] = []
        """Each step that keeps only the first of several columns of one name, with that name."""
        self.equal_keys: dict[StreamColumn, list[tuple[str, StreamColumn]]] = {}
        """For each join key that always equals the other side's: the join, and that other key."""
        self.outer_keys: dict[StreamColumn, list[str]] = {}
        """For a right side's key, the joins that keep rows in which the left key is null."""
        self.read_by: dict[str, list[StreamColumn]] = {}
        """The columns that each step names."""
        # Steps on a cycle, or behind one, come last.
        for number in {**depths(script.needs), **script.needs}:
            self.add(script.steps[number])

    def __getitem__(self, stream: str) -> Columns:
        return self._columns.get(stream, UNKNOWN)

    def add(self, step: FlowStep) -> None:
        columns = _StepFollower(step, self).result()
        for stream in step.streams:
            is_twice = stream in self._columns
            own = columns.renamed_to(stream) if step.outputs else columns
            self._columns[stream] = UNKNOWN if is_twice else own
            self.step_of[stream] = step

    def qualifier(self, stream: str, column: str) -> str:
        """The stream name to write before a column's "@": the step that last defined it."""
        if found := self[stream].named(column):
            return found[0].stream
        return [stream, *reachable([stream], self._kept_from)][-1]

    def _kept_from(self, stream: str) -> list[str]:
        step = self.step_of.get(stream)
        return self._inputs_of(stream)[:1] if step and step.word in _KEEPING else []

    def may_reach(self, name: str, reader: FlowStep) -> bool:
        """Whether rows of the named step may reach the reader. True where that is unknown."""
        inputs = [stream.text for stream in reader.inputs]
        for stream in (*inputs, *reachable(inputs, self._inputs_of)):
            step = self.step_of.get(stream)
            if not step or step.word == "compose" or name.lower() == step.name.lower():
                return True
        return name == reader.name

    def repeats(self, column: StreamColumn, kept: StreamColumn, reader: FlowStep) -> bool:
        """Whether the joins before a step have made one column equal to another."""

        def equals(key: StreamColumn) -> list[StreamColumn]:
            pairs = self.equal_keys.get(key, ())
            return [other for join, other in pairs if self.may_reach(join, reader)]

        return _before_splits(kept) in reachable([_before_splits(column)], equals)

    def is_outer_key(self, column: StreamColumn, reader: FlowStep) -> bool:
        joins = self.outer_keys.get(_before_splits(column), ())
        return any(self.may_reach(join, reader) for join in joins)

    def _inputs_of(self, stream: str) -> list[str]:
        step = self.step_of.get(stream)
        return [earlier.text for earlier in step.inputs] if step else []


class _StepFollower:
    """Works out what a step's expressions read, and the columns that it gives."""

    def __init__(self, step: FlowStep, streams: Streams) -> None:
        self._step = step
        self._streams = streams
        self._inputs = [streams[stream.text] for stream in step.inputs] or [UNKNOWN]
        self._first = self._inputs[0]
        self._read_by = streams.read_by.setdefault(step.name, [])
        self._scope = reduce(Columns.beside, self._inputs)
        self._locals: dict[str, list[StreamColumn]] = {}
        # Report an ambiguous name only with one input: the service may tell several apart by order.
        self._is_strict = len(self._inputs) == 1

    def result(self) -> Columns:
        step = self._step
        if step.word not in TRANSFORMATIONS:
            return UNKNOWN
        columns = self._output_columns(step.operands)
        if step.word in ("source", "call", "join"):
            columns = self._with_optional_columns(columns)
        if not CLAUSES.issuperset(step.clauses):
            if TRANSFORMATIONS[step.word].needs != ("condition",):
                columns = columns.beside(UNKNOWN)
        partitioning = step.clause("partitionBy")
        if partitioning and partitioning.children[2:] and step.word != "source":
            self._scope, self._is_strict = self._scope.beside(columns), False
            self._read(partitioning.children)
        return columns

    def _output_columns(self, operands: list[FlowNode]) -> Columns:
        """The columns that the step gives, by its transformation."""
        match self._step.word:
            case "source" | "input":
                return declared if (declared := self._declared()).fields else UNKNOWN
            case "select" | "foldDown" | "sink" | "output":
                return self._mapped(operands)
            case "join" | "lookup":
                return self._joined(operands)
            case "union":
                return self._united()
            case "aggregate":
                return self._defined(operands)
            case "pivot":
                keys = [node for node in operands if type(node) is Call and node.text == "groupBy"]
                self._read(node for node in operands if node not in keys)
                return self._defined(keys).beside(UNKNOWN)
            case "unpivot":
                kept = self._defined(operands)
                turned = [field for field in self._first.fields if not kept.named(field.name)]
                untraced = [_NOT_TRACED] if self._first.is_open else []
                return kept.overlaid(self._declared(*turned, *untraced))
            case "derive" | "window" | "parse" | "stringify":
                return self._first.overlaid(self._defined(operands, keeps_others=True))
            case "keyGenerate" | "rank":
                return self._first.overlaid(self._declared(*self._read(operands)))
            case "cast":
                return self._first.overlaid(self._declared())
            case "call":
                mapping = self._step.clause("mapColumn")
                sent = self._defined(mapping.children if mapping else ())
                answer = self._declared(*sent.fields, _NOT_TRACED)
                return self._first.overlaid(answer if answer.fields else UNKNOWN)
        self._read(operands)
        return UNKNOWN if self._step.word == "compose" else self._first

    def _joined(self, operands: list[FlowNode]) -> Columns:
        self._read(operands)
        streams, join = self._streams, self._step.name
        how = (self._step.option("joinType") or Text("left")).text.removesuffix("_outer")
        for name in _equated_names(operands[:1]):
            sides = [field for side in self._inputs for field in side.named(name)[:1]]
            if len(sides) != 2:
                continue
            left, right = map(_before_splits, sides)
            if how in ("left", "inner"):
                streams.equal_keys.setdefault(right, []).append((join, left))
            if how == "inner":
                streams.equal_keys.setdefault(left, []).append((join, right))
            if how in ("right", "outer"):
                streams.outer_keys.setdefault(right, []).append(join)
        return self._scope

    def _mapped(self, operands: list[FlowNode]) -> Columns:
        mapping = self._step.clause("mapColumn")
        if self._step.word == "foldDown":
            self._read(node for node in operands if node is not mapping)
        if mapping and mapping.children:
            return self._defined(mapping.children)
        step, fields = self._step, self._first.fields
        unique = Columns.distinct(fields, self._first.is_open or step.word == "foldDown")
        if len(unique.fields) < len(fields):
            # A bare select is how namesakes are dropped, but an outer join needs both its keys.
            outer_keys = [field for field in fields if self._streams.is_outer_key(field, step)]
            needed = fields if step.word == "sink" else outer_keys
            self._note_lost((field.name, field) for field in (*unique.fields, *needed))
        return unique if step.word == "sink" else unique.renamed_to(step.name)

    def _united(self) -> Columns:
        by_name = self._step.option("byName") != tree.Keyword("false")
        merged: dict[object, list[StreamColumn]] = {}
        for columns in self._inputs:
            self._note_lost((field.name, field) for field in columns.fields)
            for position, field in enumerate(columns.fields):
                merged.setdefault(field.name if by_name else position, []).append(field)
        stream, is_open = self._step.name, self._scope.is_open
        fields = (StreamColumn(f[0].name, stream, tuple(f), not is_open) for f in merged.values())
        return Columns.distinct(fields, is_open)

    def _declared(self, *parents: StreamColumn) -> Columns:
        """The columns in the step's `output(...)`. A cast makes each from the one of its name."""
        step, fields = self._step, {}
        for node in clause.children if (clause := step.clause("output")) else ():
            if type(node) is not Pair:
                own = tuple(self._find(node)) if step.word == "cast" else parents
                fields[node.text] = StreamColumn(node.text, step.name, own)
        return Columns(fields.values())

    def _with_optional_columns(self, columns: Columns) -> Columns:
        step = self._step
        naming = [step.options[key] for key in _NAMING_OPTIONS if key in step.options]
        names = [name.text for name in naming if type(name) is Text]
        is_open = len(names) < len(naming) or not _OPENING_OPTIONS.isdisjoint(step.options)
        names += _SYSTEM_COLUMNS if step.option("systemColumns") == tree.Keyword("true") else []
        added = [StreamColumn(name, step.name) for name in names if not columns.named(name)]
        return columns.beside(Columns.distinct(added, is_open)) if added or is_open else columns

    def _defined(self, items: Sequence[FlowNode], keeps_others: bool = False) -> Columns:
        """The columns that assignments, bare names and patterns give."""
        for item in items:
            if type(item) is Pair and item.text == ":=":
                self._locals[item.children[0].text] = self._read(item.children[1:])
        fields: list[StreamColumn | None] = []
        for item in items:
            kind = type(item)
            if kind is Call and item.text in PATTERNS:
                fields += self._matched(item, keeps_others)
            elif kind is Call and item.text in ("groupBy", "ungroupBy", "over"):
                keys = [k for k in item.children if item.text != "over" or type(k) is Pair]
                self._read(key for key in item.children if key not in keys)
                inner = self._defined(keys)
                fields += [*inner.fields, None] if inner.is_open else inner.fields
            elif kind is Call and item.text in CLAUSES:
                self._read([item])
            elif kind is not Pair or item.text != ":=":
                fields.append(self._assigned(item))
        given = [(f.name, f.parents[0] if f.parents else f) for f in fields if f]
        self._note_lost(pair for pair in given if not keeps_others or pair[0] == pair[1].name)
        return Columns.distinct(filter(None, fields), None in fields)

    def _note_lost(self, columns: Iterable[tuple[str, StreamColumn]]) -> None:
        """Note each name given to different columns. `columns` pairs names with their columns."""
        first_of: dict[str, StreamColumn] = {}
        for name, field in columns:
            if first_of.setdefault(name, field) is not field:
                if not self._streams.repeats(field, first_of[name], self._step):
                    self._streams.lost.append((self._step, name))

    def _assigned(self, item: FlowNode) -> StreamColumn | None:
        """The column that an item defines, or None where only a run knows its name."""
        target, value = item.children if type(item) is Pair else (item, item)
        parents = self._read([value])
        while target is not value and type(target) is Member:
            (target,) = target.children
            parents += self._first.named(target.text)
        is_named = type(target) in (Name, Member, tree.Keyword)
        return StreamColumn(target.text, self._step.name, tuple(parents)) if is_named else None

    def _matched(self, pattern: FlowNode, keeps_others: bool) -> list[StreamColumn | None]:
        """The columns that a pattern gives. None stands for those that only a run knows."""
        rules = [node.children for node in pattern.children if type(node) is Pair]
        targets = [(target, self._read([value], PATTERN_WORDS)) for target, value in rules]
        targets = targets or [(tree.Bound("$$"), [])]
        selector = pattern.children[0] if pattern.children else pattern
        if type(selector) is not Call:
            self._read([selector])
        is_simple = type(selector) is Call and selector.text == "match" and selector.children
        fields: list[StreamColumn | None] = []
        for field in self._first.fields:
            is_taken = matches(selector.children[0], field.name) if is_simple else None
            for target, others in targets if is_taken is not False else ():
                name = name_from(target, field.name)
                if is_taken and name is not None:
                    fields.append(StreamColumn(name, self._step.name, (field, *others)))
                elif keeps_others and name == field.name:
                    fields.append(StreamColumn(name, field.stream, (field,), is_traced=not others))
                else:
                    fields.append(None)
        # A fixed name may be given to a column that drifts in.
        is_fixed = any(type(target) is Text for target, _ in targets)
        is_open = is_fixed or self._first.is_open or type(selector) is not Call
        return [*fields, None] if is_open else fields

    def _read(self, nodes: Iterable[FlowNode], words: Collection[str] = ()) -> list[StreamColumn]:
        """The columns that expressions read. Names in `words` are keywords here, not columns."""
        found: list[StreamColumn] = []
        for node in nodes:
            kind, children = type(node), node.children
            if kind is Name:
                found += [] if node.text in words else self._find(node)
            elif kind is tree.Local:
                found += self._locals.get(node.text, [_NOT_TRACED])
            elif kind is Call and node.text in MATCHING:
                found.append(_NOT_TRACED)
            elif kind is Member and (lookup := _cache_call_in(node)):
                found += self._cached(lookup.text, node) + self._read(lookup.children, words)
            elif children or kind is Call:
                if kind is CacheCall or (kind is Call and kind_of_function(node.text) == "schema"):
                    found.append(_NOT_TRACED)
                is_assignment = kind is Pair and node.text == "="
                found += self._read(children[1:] if is_assignment else children, words)
        return found

    def _cached(self, sink: str, member: FlowNode) -> list[StreamColumn]:
        """The column that `sink#lookup(key).member` reads."""
        columns = self._streams[sink]
        if not (found := columns.named(member.text)) and not columns.is_open:
            self._streams.unresolved.append(Unresolved(self._step, member, columns))
        return found or [_NOT_TRACED]

    def _find(self, node: FlowNode) -> list[StreamColumn]:
        """The columns that a name can mean."""
        found, is_known = self._scope.named(node.text), True
        if type(node) is Name and node.children:
            stream = node.children[0].text
            if exact := [field for field in found if field.stream == stream]:
                self._note_if_several(node, exact)
                self._read_by.append(exact[0])
                return exact[:1]
            # Where a column arrives by two ways, Studio names the way too: `way@origin@column`.
            if not self._streams.may_reach(stream.partition("@")[0], self._step):
                self._streams.unresolved.append(Unresolved(self._step, node, self._scope))
                return [_NOT_TRACED]
            # Studio writes the step that defined a column. We also accept any step that it passed.
            there = self._streams[stream]
            passed, is_known = there.named(node.text), not there.is_open
            found = [f for f in found if f in passed] or (found if passed or there.is_open else [])
        if not found and not self._scope.is_open and not self._may_be_path(node.text):
            self._streams.unresolved.append(Unresolved(self._step, node, self._scope))
        elif is_known:
            self._note_if_several(node, found)
        self._read_by += found or [_NOT_TRACED]
        return found or [_NOT_TRACED]

    def _note_if_several(self, node: FlowNode, found: list[StreamColumn]) -> None:
        if len(found) > 1 and (self._is_strict or node in self._compared()):
            self._streams.unresolved.append(Unresolved(self._step, node, self._scope, found))

    def _may_be_path(self, name: str) -> bool:
        """Whether a name may mean a nested column. No doc says whether `{a.b}` equals `a.b`."""
        is_within = "." in name and bool(self._scope.named(name.partition(".")[0]))
        return is_within or any(field.name.startswith(f"{name}.") for field in self._scope.fields)

    def _compared(self) -> list[FlowNode]:
        """The names in the condition of a step with two inputs."""
        is_conditional = TRANSFORMATIONS[self._step.word].needs == ("condition",)
        conditions = self._step.operands[:1] if is_conditional else []
        return [node for condition in conditions for node in condition.walk()]


def _cache_call_in(member: FlowNode) -> FlowNode | None:
    """The call in `sink#lookup(key).member`, or in `sink#outputs()[1].member`."""
    holder = member.children[0]
    holder = holder.children[0] if type(holder) is tree.Index else holder
    return holder if type(holder) is CacheCall else None


def _equated_names(tests: list[FlowNode]) -> Iterator[str]:
    """The names of the columns that a join's condition requires to be equal on both sides."""
    for test in tests:
        match test:
            case tree.Operation("&&", parts) | tree.Group(_, parts):
                yield from _equated_names(list(parts))
            case tree.Operation("==" | "===", (Name(left), Name(right))) if left == right:
                yield left


def _before_splits(field: StreamColumn) -> StreamColumn:
    return _before_splits(field.parents[0]) if "@" in field.stream and field.parents else field
