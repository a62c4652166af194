"""The syntax tree of the Python that `import` writes. Each node prints itself as Python code."""

import re
from collections.abc import Callable, Iterable, Iterator

# How tightly Python binds each operator.
_LEVELS = {"|": 2, "^": 3, "&": 4, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
_COMPARISON, _UNARY, _ATOM = 1, 7, 8


class InexactError(Exception):
    """Raised where a form of Python cannot say the JSON exactly, so a more literal one must."""


class Code:
    """An expression or a statement, which never changes. Two that print the same are equal.

    `type` is what a type checker takes it for, named as in Data Factory's expressions.
    `annotation` is the Python type of a parameter or a result that stands for it.
    """

    __slots__ = ("annotation", "children", "source", "text", "type", "variables")
    is_expr = True
    """Whether the value surely has the DSL's operators, which a plain value lacks."""
    template = "{text}"
    """The node's source, with a field for `text` and a numbered field for each child."""

    def __init__(self, text: str, *children: "Code", type: str = "any", annotation: str = ""):
        self.text, self.children, self.type, self.annotation = text, children, type, annotation
        self.source = self._print()
        self.variables: list[Identifier] = [v for child in children for v in child.variables]

    def _print(self) -> str:
        return self.template.format(*[child.source for child in self.children], text=self.text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Code) and self.source == other.source and type(self) is type(other)

    def __hash__(self) -> int:
        return hash(self.source)

    @property
    def lines(self) -> list[str]:
        """The lines that a block indents. A line break within one is part of a string."""
        return [self.source]

    @property
    def reads_locals(self) -> bool:
        return any(isinstance(variable, Local) for variable in self.variables)

    def bound_variables(self) -> "set[Identifier]":
        return {v for n in self.walk() if isinstance(n, Binding) for v in n.children[0].variables}

    def operand(self, level: int = _ATOM) -> str:
        return self.source

    def of_type(self, kind: str = "any", annotation: str = "") -> "Code":
        return type(self)(self.text, *self.children, type=kind, annotation=annotation)

    def with_children(self, children: Iterable["Code"]) -> "Code":
        return type(self)(self.text, *children, type=self.type, annotation=self.annotation)

    def walk(self) -> Iterator["Code"]:
        """Every node, parents first."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += node.children[::-1]

    def rewrite(self, change: Callable[["Code"], "Code | None"]) -> "Code":
        """Replace each node by `change(node)`. Where that is None, rewrite the node's children."""
        if changed := change(self):
            return changed
        children = tuple([child.rewrite(change) for child in self.children])
        return self if children == self.children else self.with_children(children)


class Symbol(Code):
    """A name or a type that the standard imports provide, such as `adf.system.run_id`."""


class Prose(Code):
    """A comment or a docstring."""


class Constant(Code):
    """A number, a boolean or None."""

    is_expr = False


class Identifier(Code):
    def __init__(self, text: str, *, type: str = "any", annotation: str = "") -> None:
        super().__init__(text, type=type, annotation=annotation)
        self.variables = [self]


class Global(Identifier):
    """A name that a module of the project defines."""


class Local(Identifier):
    """A name within a function."""


class Parameter(Local):
    """A parameter of a resource. Its name means something to Data Factory."""

    is_expr = False


class Text(Code):
    is_expr = False

    def _print(self) -> str:
        return _quoted([self.text], []) if _keeps_lines(self.text) else repr(self.text)


class FString(Code):
    """Texts, with a `Slot` between each two."""

    is_expr = False

    def _print(self) -> str:
        texts, slots = self.children[::2], self.children[1::2]
        return _quoted([text.text for text in texts], [slot.source for slot in slots])

    def with_children(self, children: Iterable[Code]) -> Code:
        return f_string(children)


class Slot(Code):
    def _print(self) -> str:
        source = self.children[0].operand(_COMPARISON + 1)
        # Before 3.12, Python refuses these characters within an f-string's braces.
        if re.search(r'["\\#\n{}]', source):
            raise InexactError
        return f"{{{source}}}"


class Items(Code):
    """A list, a dict or a tuple. `text` is its two brackets."""

    is_expr = False

    def _print(self) -> str:
        items = ", ".join([child.source for child in self.children])
        comma = "," if self.text == "()" and len(self.children) == 1 else ""
        return f"{self.text[:1]}{items}{comma}{self.text[1:]}"


class Call(Code):
    """A function, and then its arguments."""

    def _print(self) -> str:
        function, *arguments = self.children
        return f"{function.source}({', '.join([argument.source for argument in arguments])})"


class Attribute(Code):
    def _print(self) -> str:
        return f"{self.children[0].operand()}.{self.text}"


class Index(Code):
    def _print(self) -> str:
        return f"{self.children[0].operand()}[{self.children[1].source}]"


class Operation(Code):
    """An operator with one operand or two."""

    @property
    def _level(self) -> int:
        return _LEVELS.get(self.text, _COMPARISON) if self.children[1:] else _UNARY

    def _print(self) -> str:
        if not self.children[1:]:
            return self.text + self.children[0].operand()
        (left, right), level = self.children, self._level
        return f"{left.operand(max(level, _COMPARISON + 1))} {self.text} {right.operand(level + 1)}"

    def operand(self, level: int = _ATOM) -> str:
        return self.source if self._level >= level else f"({self.source})"


class Keyword(Code):
    template = "{text}={0}"


class Positional(Code):
    """An argument without a keyword. `text` is the parameter that takes it."""

    template = "{0}"


class DictEntry(Code):
    template = "{0}: {1}"


class Prefixed(Code):
    """Code after `*`, `**`, `@` or `return`."""

    template = "{text}{0}"


class Binding(Code):
    """Code that gives its first child a value. `text` is its template."""

    def _print(self) -> str:
        return self.text.format(*[child.source for child in self.children])


class Statements(Code):
    def _print(self) -> str:
        return "\n".join(self.lines)

    @property
    def lines(self) -> list[str]:
        return [line for child in self.children for line in child.lines]


class CompoundStatement(Statements):
    """A head and then a body. `text` is the template of its first line."""

    @property
    def lines(self) -> list[str]:
        block: Code = self
        heads = [self.children[0].source]
        # A `with` that holds nothing but another is joined with it.
        while len(block.children) == 2 and block.children[1].text == self.text:
            block = block.children[1]
            heads.append(block.children[0].source)
        body = [line for child in block.children[1:] for line in child.lines] or ["pass"]
        return [self.text.format(", ".join(heads)), *(f"    {line}" for line in body)]


def f_string(parts: Iterable[str | Code]) -> Code:
    """An f-string of texts, slots and other f-strings."""
    texts, slots = [""], []
    for part in parts:
        for piece in part.children if isinstance(part, FString) else [part]:
            if isinstance(piece, Slot):
                slots.append(piece)
                texts.append("")
            else:
                texts[-1] += piece if isinstance(piece, str) else piece.text
    pairs = zip(slots, map(Text, texts[1:]), strict=True)
    return FString("", Text(texts[0]), *(code for pair in pairs for code in pair), type="string")


def _keeps_lines(text: str) -> bool:
    return len(text) > 60 and "\n" in text.strip()


def _quoted(texts: list[str], slots: list[str]) -> str:
    whole = "".join(texts)
    kept = "\n\t" if _keeps_lines(whole) else ""
    quote = '"""' if kept or '"' in whole else '"'
    source = ""
    for text, slot in zip(texts, [*slots, ""], strict=True):
        if not text.isprintable() or "\\" in text:
            text = "".join(c if c in kept else repr(c)[1:-1] for c in text)
        # A quote needs an escape only where it could close the string.
        text = re.sub('"(?=")' if slot else r'"(?="|\Z)', r'\\"', text)
        source += text.replace("{", "{{").replace("}", "}}") + slot if slots else text
    return f"{'f' if slots else ''}{quote}{source}{quote}"
