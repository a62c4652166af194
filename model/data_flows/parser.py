"""Parsing a data flow's script into a tree. The names of steps and functions are not checked."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from typing import TypeVar

from . import tree
from .lexer import END, SLOT, is_unclosed, tokens_of
from .operators import BINDING
from .printer import KEYWORDS, print_declaration, print_text
from .tree import FlowNode, FlowStep, Option, Script, Text, Type, TypedName

T = TypeVar("T")

MAX_DEPTH = 150

_ESCAPED = {"\\": "\\", "'": "'", '"': '"', "n": "\n", "t": "\t", "r": "\r"}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_SIZE = re.compile(r"\(\d+,\d+\)")
_PREFIXES = frozenset("!-+")
_POSTFIXES = frozenset("[.?")
_PAIRS = frozenset(("=", ":=", "->", ":"))
_AFTER_EXPRESSION = _PAIRS | {",", ")", "]", "as"}
_BRACKETS: dict[str, tuple[type[FlowNode], str]] = {"(": (tree.Group, ")"), "[": (tree.Array, "]")}


class ScriptSyntaxError(Exception):
    def __init__(self, message: str, at: int) -> None:
        super().__init__(message)
        self.at = at


class TooDeepError(ScriptSyntaxError):
    def __init__(self, at: int) -> None:
        super().__init__(f"this expression is nested more than {MAX_DEPTH} levels deep", at)


@lru_cache(maxsize=1024)
def parse_script(text: str) -> Script:
    """Parse a flow or a flowlet. The result is cached, so callers must not change it."""
    return _ScriptParser(text).script()


@lru_cache(maxsize=64)
def parse_library(text: str) -> Script:
    return _ScriptParser(text).library()


def parse_argument(text: str) -> FlowNode:
    """Parse one argument of a step: an expression, an option or an assignment."""
    parser = _ScriptParser(text)
    return within_depth(parser.whole(parser.argument))


@lru_cache(maxsize=1024)
def parse_type(text: str) -> FlowNode:
    parser = _ScriptParser(text)
    return parser.whole(parser.formatted_type)


def within_depth(node: FlowNode) -> FlowNode:
    """Return the node, or raise if it is too deep for the code that recurses over trees."""
    level = [node]
    for _ in range(MAX_DEPTH):
        if not (level := [child for parent in level for child in parent.children]):
            return node
    raise TooDeepError(node.at)


def _is_label(token: str) -> bool:
    """Whether a token can name a step or a stream. It may start with a digit."""
    return token.isidentifier() or token.isalnum()


def _is_name(token: str) -> bool:
    return _is_label(token) or token[:1] == "{"


class _ScriptParser:
    def __init__(self, text: str, depth: int = 0) -> None:
        self._tokens, self._comments = tokens_of(text)
        self._at = 0
        self._depth = depth
        self._caches: list[str] = []
        if self._tokens and is_unclosed(last := self._tokens[-1]):
            opening = "/*" if last[0] == "/" else last[0]
            raise ScriptSyntaxError(f"this {opening} is never closed", len(self._tokens) - 1)
        # Enough for every look ahead.
        self._tokens += [END] * 6

    def whole(self, rule: Callable[[], T]) -> T:
        result = rule()
        if self._tokens[self._at] != END:
            raise self._unexpected("the end")
        return result

    def script(self) -> Script:
        parameters: tuple[FlowNode, ...] = ()
        if self._tokens[0].startswith("parameters") and self._tokens[0].endswith("{"):
            self._at = 1
            parameters = self._list(self._parameter, "}")
        steps = []
        while self._tokens[self._at] != END:
            steps.append(self._step())
        return Script(parameters, tuple(steps))

    def library(self) -> Script:
        return Script(functions=self._list(self._definition, END))

    def _parameter(self) -> FlowNode:
        at, name = self._at, self._name()
        self._expect("as")
        parts = [self._type()]
        if self._take("("):
            if self._tokens[self._at] != ")":
                parts.append(within_depth(self.argument()))
            self._expect(")")
        return TypedName(name, tuple(parts), at)

    def _definition(self) -> tree.LibraryFunction:
        at, name = self._at, self._next("the name of a function", str.isidentifier)
        self._expect("(")
        takes = self._list(self._type, ")")
        self._expect("as")
        returns = self._type()
        self._expect("=")
        body = within_depth(self._expression())
        return tree.LibraryFunction(name, takes, returns, body, at)

    def _step(self) -> FlowStep:
        inputs = self._separated(self._stream, ",") if self._tokens[self._at + 1] != "(" else ()
        at, word = self._at, self._next("a transformation", str.isidentifier)
        self._expect("(")
        self._caches = []
        arguments = self._list(self.argument, ")")
        if self._at - at > MAX_DEPTH:
            within_depth(FlowNode("", arguments, at))
        self._expect("~>")
        name = self._next("the name of the step")
        outputs: tuple[str, ...] = ()
        if self._take("@"):
            self._expect("(")
            outputs = self._list(lambda: self._next("the name of an output"), ")")
        caches, comments = tuple(self._caches), self._comments_so_far()
        return FlowStep(word, name, inputs, arguments, outputs, at, caches, comments)

    def _stream(self) -> tree.StreamName:
        at, name = self._at, self._next("the name of a stream")
        if self._take("@"):
            name += "@" + self._next("the name of an output")
        return tree.StreamName(name, (), at)

    def _comments_so_far(self) -> tuple[str, ...]:
        is_last = self._tokens[self._at] == END
        passed = [*takewhile(lambda at: at < self._at or is_last, self._comments)]
        return tuple(comment for at in passed for comment in self._comments.pop(at))

    def argument(self) -> FlowNode:
        at = self._at
        sign = self._tokens[at + 1]
        # Most arguments are a single token, or start with one, such as the key of an option.
        if sign in _AFTER_EXPRESSION and (leaf := _leaf(self._tokens[at])):
            kind, text = leaf
            if sign == ":" and kind is tree.Name:
                self._at = at + 1
                return Option(text, (self._right_side(),), at)
            node, self._at = kind(text, (), at), at + 1
        else:
            node = self._expression()
            sign = self._tokens[self._at]
        if sign in _PAIRS:
            return tree.Pair(sign, (node, self._right_side()), node.at)
        if sign == "as" and type(node) in (tree.Name, tree.Keyword, tree.Member):
            self._at += 1
            if node.children:
                return tree.Pair(sign, (node, self.formatted_type()), node.at)
            return TypedName(node.text, (self.formatted_type(),), node.at)
        return node

    def _right_side(self) -> FlowNode:
        """Parse what follows the sign of a pair, such as `=`, or the colon of an option."""
        self._at += 1
        self._descend()
        node = self.argument()
        self._depth -= 1
        return node

    def _expression(self, loosest: int = 1) -> FlowNode:
        self._descend()
        tokens, start = self._tokens, self._at
        while tokens[self._at] in _PREFIXES:
            self._at += 1
        at = self._at
        node = self._atom()
        while tokens[self._at] in _POSTFIXES:
            node = self._postfix(node)
        while at > start:
            at -= 1
            node = tree.Prefix(tokens[at], (node,), at)
        while (binding := BINDING.get(sign := tokens[self._at], 0)) >= loosest:
            operands = [node]
            while self._take(sign):
                operands.append(self._expression(binding + 1))
            node = tree.Operation(sign, tuple(operands), node.at)
        self._depth -= 1
        return node

    def _postfix(self, node: FlowNode) -> FlowNode:
        at = self._at
        self._at += 1
        if self._tokens[at] == ".":
            return tree.Member(self._name(), (node,), at + 1)
        if self._tokens[at] == "?":
            return tree.Conversion("", (node, self.formatted_type()), at)
        index = self.argument()
        self._expect("]")
        return tree.Index("", (node, index), at)

    def _atom(self) -> FlowNode:
        at = self._at
        token, following = self._tokens[at], self._tokens[at + 1]
        self._at += 1
        is_word = token.isidentifier()
        if is_word and following == "(":
            self._at += 1
            return tree.Call(token, self._list(self.argument, ")"), at)
        if is_word and following[:1] == "#" and self._tokens[at + 2] == "(":
            self._at += 2
            self._caches.append(token)
            call = tree.Call(following[1:], self._list(self.argument, ")"), at)
            return tree.CacheCall(token, (call,), at)
        if following == "@" and token not in KEYWORDS and _is_name(token):
            self._at = at
            return self._qualified_column()
        if leaf := _leaf(token):
            kind, text = leaf
            return kind(text, (), at)
        if token[:1] == '"':
            return self._template(token, at)
        if token == ":":
            return tree.Local(self._name(), (), at)
        if token in _BRACKETS:
            kind, closer = _BRACKETS[token]
            if token == "(" and following == ")":
                raise self._unexpected("a value")
            return kind("", self._list(self.argument, closer), at)
        if token == "@" and self._take("("):
            return tree.Structure("", self._list(self.argument, ")"), at)
        self._at = at
        raise self._unexpected("a value")

    def _qualified_column(self) -> FlowNode:
        at, names = self._at, self._separated(self._name, "@")
        return tree.Name(names[-1], (tree.StreamName("@".join(names[:-1]), (), at),), at)

    def _template(self, token: str, at: int) -> FlowNode:
        try:
            pieces = self._pieces(token[1:-1])
        except TooDeepError:
            raise TooDeepError(at) from None
        except (KeyError, ScriptSyntaxError):
            # What the service makes of such an escape, or of such braces, is not documented.
            return tree.Verbatim(token, (), at)
        is_plain = len(pieces) == 1 and type(pieces[0]) is Text
        template = pieces[0] if is_plain else tree.Template("", tuple(pieces), at)
        for node in template.walk():
            node.at = at
        return within_depth(template)

    def _pieces(self, body: str) -> list[FlowNode]:
        pieces: list[FlowNode] = []
        for text, slot in re.findall(rf"((?:[^\\{{]|\\.)++)|({SLOT}|\{{)", body, re.DOTALL):
            if text:
                pieces.append(Text(_unescaped(text, _ESCAPED | {"{": "{"})))
            else:
                inner = _ScriptParser(slot[1:-1], self._depth + 2)
                pieces.append(tree.Group("", (inner.whole(inner._expression),)))
                self._caches += inner._caches
        return pieces

    def formatted_type(self) -> FlowNode:
        node = self._type()
        while (token := self._tokens[self._at])[:1] in ("'", '"'):
            kind, text = _leaf(token) or (tree.Verbatim, token)
            node.text += f" {print_text(text) if kind is Text else token}"
            self._at += 1
        return node

    def _type(self) -> FlowNode:
        at, tokens = self._at, self._tokens
        self._descend()
        text = tokens[at]
        self._at += 1
        if text == "(":
            text = f"({', '.join(map(print_declaration, self._list(self._member, ')')))})"
        elif text == "[":
            text = f"[{','.join(part.text for part in self._list(self.formatted_type, ']'))}]"
        elif text == "decimal" and _SIZE.fullmatch(size := "".join(tokens[at + 1 : at + 6])):
            text, self._at = text + size, at + 6
        elif not text.isidentifier() and text[:1] != "{":
            self._at = at
            raise self._unexpected("a type")
        while tokens[self._at] == "[" and tokens[self._at + 1] == "]":
            text += "[]"
            self._at += 2
        self._depth -= 1
        return Type(text, (), at)

    def _member(self) -> FlowNode:
        name = self._name()
        self._expect("as")
        return TypedName(name, (self.formatted_type(),))

    def _list(self, item: Callable[[], T], closer: str) -> tuple[T, ...]:
        found = self._separated(item, ",") if self._tokens[self._at] != closer else ()
        if not self._take(closer):
            raise self._unexpected(f'"," or "{closer}"' if closer else '","')
        return found

    def _separated(self, item: Callable[[], T], separator: str) -> tuple[T, ...]:
        found = [item()]
        while self._tokens[self._at] == separator:
            self._at += 1
            found.append(item())
        return tuple(found)

    def _name(self) -> str:
        return self._next("a name", _is_name).removeprefix("{").removesuffix("}")

    def _next(self, what: str, fits: Callable[[str], bool] = _is_label) -> str:
        """Take the next token. `what` says in an error what was expected there."""
        if not fits(token := self._tokens[self._at]):
            raise self._unexpected(what)
        self._at += 1
        return token

    def _take(self, token: str) -> bool:
        if self._tokens[self._at] != token:
            return False
        self._at += 1
        return True

    def _expect(self, token: str) -> None:
        if self._tokens[self._at] != token:
            raise self._unexpected(f'"{token}"')
        self._at += 1

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooDeepError(self._at)

    def _unexpected(self, wanted: str) -> ScriptSyntaxError:
        token = self._tokens[self._at]
        # A string is not quoted back, since it may be a secret.
        found = "a text" if token[:1] in ("'", '"') else f'"{token[:40]}"' if token else "the end"
        return ScriptSyntaxError(f"expected {wanted}, and found {found}", self._at)


@lru_cache(maxsize=4096)
def _leaf(token: str) -> tuple[type[FlowNode], str] | None:
    """The node type and text of a token that is a whole node. None for a template or sign."""
    first, rest = token[:1], token[1:]
    if token.isidentifier():
        return tree.Keyword if token in KEYWORDS else tree.Name, token
    if first == "{":
        return tree.Name, token[1:-1]
    if first == "'" or (first == '"' and "{" not in token):
        try:
            return Text, _unescaped(token[1:-1])
        except KeyError:
            return tree.Verbatim, token
    if first.isdecimal() or (first == "." and rest):
        is_number = not token.rstrip("lLfFdD")[-1].isalpha() or token[:2].lower() == "0x"
        return (tree.Number, token) if is_number else None
    if rest and (first == "#" or (first == "$" and (rest in "$#" or rest.isdecimal()))):
        return tree.Bound, token
    if rest and first == "$":
        return tree.Parameter, rest[1:-1] if rest[0] == "{" else rest
    return (tree.Verbatim, token) if first == "`" else None


def _unescaped(body: str, meanings: dict[str, str] = _ESCAPED) -> str:
    """A string's body with its backslash escapes resolved. KeyError for an unknown one."""
    return _ESCAPE.sub(lambda match: meanings[match[1]], body)
