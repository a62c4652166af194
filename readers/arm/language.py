"""Evaluating the `[...]` expressions of an ARM template that is read as a source.

A parameter stays a setting where it stands alone or in text. Any other use of it is worked out for
each environment. What only a deployment knows, such as `reference()`, becomes a setting without a
value, which a release must supply.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, fields, replace
from functools import partial
from hashlib import blake2b
from typing import Any

import orjson

from ...model.expressions.parser import ExpressionSyntaxError, parse
from ...model.expressions.tree import Access, Call, Expression, Literal
from ...model.nodes import JsonObject, JsonPath, as_list, as_object, member
from ...model.settings import (
    Choice,
    NullIfEmpty,
    Setting,
    SettingType,
    choice_of,
    environment_setting,
    resolve,
    settings_in,
)
from .functions import FUNCTIONS, WITH_SETTINGS, item, result_type
from .outline import ArmDocument

_MAX_TEXT = 2**22
# ARM allows 800 in one loop, but loops can be nested.
_MAX_ITERATIONS = 50_000
_USERS_FUNCTION = re.compile(r"'[^']*'|\w+\.\w+(?=\()")
_DOT = "_DOT_"
_LOOP_KEYS = {"name", "count", "input"}
_WRONG_ARGUMENTS = (TypeError, ValueError, LookupError, AttributeError, OverflowError)


class UnsupportedError(Exception):
    """The template does something that a blueprint cannot hold."""

    def __init__(self, reason: str, path: JsonPath = ()) -> None:
        super().__init__(reason)
        self.path = path


@dataclass
class TemplateEvaluation:
    """The state that a template and its modules share: environments, given values and counts."""

    environments: tuple[str, ...]
    given: Callable[[str], dict[str, Any]]
    """What the values files hold under a name, by environment."""
    fixed: set[str] = field(default_factory=set)
    """The parameters whose values were computed with, so that a release cannot override them."""
    supplied: dict[str, Setting] = field(default_factory=dict)
    """By name, the settings that stand for what only a deployment knows."""
    iterations: int = 0

    def in_each(self, value: Any) -> dict[str, Any]:
        """The value as plain JSON, by environment."""
        for setting in settings_in(value):
            if not setting.values:
                raise UnsupportedError(f'this needs a value for "{setting.name}", in a values file')
            selector = environment_setting(self.environments)
            if (setting.name, setting.values) != (selector.name, selector.values):
                self.fixed.add(setting.name)
        return {name: resolve(value, name) for name in self.environments}

    def holds(self, condition: Any, *path: str) -> dict[str, bool]:
        """A condition's answer, by environment."""
        answers = self.in_each(condition)
        if not all(isinstance(answer, bool) for answer in answers.values()):
            raise UnsupportedError("a condition must give true or false", path)
        return answers

    def in_all(self, value: Any, what: str) -> Any:
        first, *others = self.in_each(value).values()
        if any(other != first for other in others):
            raise UnsupportedError(f"{what} cannot differ between environments")
        return first

    def options_of(self, value: Any) -> dict[str, Any]:
        """The value by environment, with the settings within it left as they are."""
        options = value.options if isinstance(value, Choice) else [(self.environments, value)]
        given = {name: option for names, option in options for name in names}
        return {name: given.get(name) for name in self.environments}

    def choice(self, values: Mapping[str, Any]) -> Any:
        """A single value that gives each environment its own."""
        own = {name: self.options_of(value)[name] for name, value in values.items()}
        present = {name: value for name, value in own.items() if value is not None}
        return choice_of(present, self.environments) if present else None


@dataclass(frozen=True)
class TemplateContext:
    """Evaluates expressions within one template or module, and one iteration of its loops."""

    evaluation: TemplateEvaluation
    template: ArmDocument
    parameter: Callable[[str], Any]
    output: Callable[[Any, str], Any]
    """Gives a module's output, from the module's name or symbolic name and the output's name."""
    module: str = ""
    loops: Mapping[str, int] = field(default_factory=dict)
    """Each loop's index, by its name in lower case. A resource's own loop is also under ""."""
    _variables: dict[str, Any] = field(default_factory=dict)

    def evaluate(self, value: Any, key: str | int | None = None) -> Any:
        """Evaluate every expression in `value`. `key` is its key in its parent, for errors."""
        try:
            if isinstance(value, str):
                return self._text(value) if value[:1] == "[" and value[-1:] == "]" else value
            if isinstance(value, list):
                return [self.evaluate(child, index) for index, child in enumerate(value)]
            return self._object(value) if isinstance(value, dict) else value
        except UnsupportedError as error:
            error.path = error.path if key is None else (key, *error.path)
            raise

    def iterations(self, loop: JsonObject, *names: str) -> "Iterator[TemplateContext]":
        """The context of each iteration of a `copy` loop."""
        count = self.evaluation.in_all(self.evaluate(loop.get("count"), "copy"), "a loop's length")
        if type(count) is not int or count < 0:
            raise UnsupportedError("a loop's count must be a whole number", ("copy",))
        self.evaluation.iterations += count
        if self.evaluation.iterations > _MAX_ITERATIONS:
            raise UnsupportedError(f"loops may take {_MAX_ITERATIONS:,} turns in all", ("copy",))
        for index in range(count):
            own = dict.fromkeys((str(loop.get("name")).lower(), *names), index)
            yield replace(self, loops={**self.loops, **own})

    def where_deployed(self, entry: JsonObject, environments: Iterable[str]) -> list[str]:
        """The environments, out of those given, in which a resource's `condition` holds."""
        condition = self.evaluate(entry.get("condition", True), "condition")
        return list(filter(self.evaluation.holds(condition, "condition").get, environments))

    def supplied(
        self, words: list[str], identity: object, secure: bool, kind: SettingType = "string"
    ) -> Setting:
        """A setting for a release to supply, with a name that depends only on this expression."""
        text = orjson.dumps([self.module, identity], _identity, orjson.OPT_PASSTHROUGH_DATACLASS)
        name = re.sub(r"\W+", "_", "_".join([*words, blake2b(text, digest_size=3).hexdigest()]))
        setting = Setting(name, kind, self.evaluation.given(name), secure)
        return self.evaluation.supplied.setdefault(name, setting)

    def _items(self, loop: JsonObject) -> list[Any]:
        return [iteration.evaluate(loop["input"], "copy") for iteration in self.iterations(loop)]

    def _object(self, members: JsonObject) -> JsonObject:
        if "copy" in members and (loops := _loops_in(members)):
            others = {key: child for key, child in members.items() if key != "copy"}
            return self._object(others) | {loop["name"]: self._items(loop) for loop in loops}
        pairs = members.items()
        return {self._key(k) if k[:1] == "[" else k: self.evaluate(child, k) for k, child in pairs}

    def _key(self, key: str) -> str:
        return str(self.evaluation.in_all(self.evaluate(key, key), "a key"))

    def _text(self, text: str) -> Any:
        if text.startswith("[["):
            return text[1:]
        try:
            # The pipeline parser serves ARM too: both spell calls, accesses and literals alike.
            return self._tree(parse("@ " + _USERS_FUNCTION.sub(_as_one_name, text[1:-1])))
        except ExpressionSyntaxError as error:
            reason = f'this is no ARM expression: {error.reason}; for text, write "[[" first'
            raise UnsupportedError(reason) from None

    def _tree(self, tree: Expression) -> Any:
        match tree:
            case Literal(value):
                return value
            case Access(target, key):
                with suppress(UnsupportedError, *_WRONG_ARGUMENTS):
                    return self._output(tree)
                return self._apply(tree, [self._tree(target), self._tree(key)])
            case Call(name, (test, then, otherwise)) if name.lower() == "if":
                return self._if(test, then, otherwise)
            case Call(name, arguments) if _DOT in name:
                values = [self._tree(argument) for argument in arguments]
                return _result(tree, self._own_function, [*name.split(_DOT)[1:], values])
            case Call(name, arguments):
                return self._apply(tree, [self._tree(argument) for argument in arguments])
        raise UnsupportedError("this is no ARM expression")

    def _output(self, tree: Access) -> Any:
        """The value of `reference(MODULE).outputs.NAME.value`."""
        match tree.target:
            case Access(Access(Call("reference", (module, *_)), Literal("outputs")), Literal(name)):
                if isinstance(module, Call) and module.name.lower().endswith("resourceid"):
                    module = module.arguments[-1]
                return self.output(self._tree(module), str(name))
        raise LookupError

    def _if(self, test: Expression, then: Expression, otherwise: Expression) -> Any:
        if (test, then) == (Call("empty", (otherwise,)), Call("null", ())):
            if isinstance(setting := self._tree(otherwise), Setting):
                return NullIfEmpty(setting)
        tested = self._tree(test)
        if any(s.name in self.evaluation.supplied and not s.values for s in settings_in(tested)):
            return self._apply(Call("if", ()), [tested, self._tree(then), self._tree(otherwise)])
        holds = self.evaluation.holds(tested)
        results = {is_so: self._tree(then if is_so else otherwise) for is_so in {*holds.values()}}
        return self.evaluation.choice({name: results[is_so] for name, is_so in holds.items()})

    def _function(self, tree: Call | Access) -> tuple[Any, bool]:
        """The function behind a node, if adfgen has it, and whether it can keep settings."""
        if isinstance(tree, Access):
            return item, True
        name = tree.name.lower()
        own = {"parameters": self.parameter, "variables": self._variable, "copyindex": self._index}
        return own.get(name) or FUNCTIONS.get(name), name in WITH_SETTINGS

    def _apply(self, tree: Call | Access, arguments: list[Any]) -> Any:
        """Call a function: once if possible, else per environment, else leave it to the release."""
        function, keeps_settings = self._function(tree)
        if function and keeps_settings:
            with suppress(UnsupportedError):
                return _result(tree, function, arguments)
        settings = list(settings_in(arguments))
        if function and not settings:
            return _result(tree, function, arguments)
        # What is worked out from a secure parameter must not end up as plain text.
        known = [all(s.values and not s.secure for s in settings_in(a)) for a in arguments]
        if function and (all(known) or keeps_settings):
            with nullcontext() if all(known) else suppress(UnsupportedError):
                return self._apply_in_each(tree, function, arguments, known)
        words = _words(tree)
        is_secure = words[0].lower().startswith("list") or any(s.secure for s in settings)
        kind = result_type(tree.name, arguments) if isinstance(tree, Call) else "string"
        return self.supplied(words, [words, arguments], is_secure, kind)

    def _apply_in_each(
        self, tree: Expression, function: Any, arguments: list[Any], known: list[bool]
    ) -> Any:
        """Call a function in each environment. Arguments not `known` keep their settings."""
        shared = self.evaluation
        pairs = zip(arguments, known, strict=True)
        each = [shared.in_each(a) if is_known else shared.options_of(a) for a, is_known in pairs]
        given = {name: [values[name] for values in each] for name in shared.environments}
        return shared.choice({name: _result(tree, function, own) for name, own in given.items()})

    def _variable(self, name: str) -> Any:
        if name.lower() not in self._variables:
            variables = self.template.variables
            loop = member({loop["name"]: loop for loop in _loops_in(variables)}, name)
            value = self._items(loop) if loop else self.evaluate(item(variables, name))
            self._variables[name.lower()] = value
        return self._variables[name.lower()]

    def _own_function(self, namespace: str, name: str, arguments: list[Any]) -> Any:
        groups = {group["namespace"]: group["members"] for group in self.template["functions"]}
        definition = item(item(groups, namespace), name)
        names = [parameter["name"] for parameter in definition.get("parameters", [])]
        parameter = partial(item, dict(zip(names, arguments, strict=True)))
        return replace(self, parameter=parameter).evaluate(definition["output"]["value"])

    def _index(self, loop: str | int = "", offset: int = 0) -> int:
        is_offset = isinstance(loop, int)
        return self.loops[""] + int(loop) if is_offset else self.loops[str(loop).lower()] + offset


def _result(tree: Expression, function: Callable[..., Any], arguments: list[Any]) -> Any:
    try:
        result = function(*arguments)
    except _WRONG_ARGUMENTS:
        what = ".".join(_words(tree))
        raise UnsupportedError(f"adfgen cannot evaluate {what} with these arguments") from None
    if isinstance(result, str | list) and len(result) > _MAX_TEXT:
        raise UnsupportedError("this value is larger than a template may be")
    return result


def _as_one_name(match: re.Match[str]) -> str:
    """Rewrite a template's own `namespace.function` as one name, which the parser can read."""
    return match[0] if match[0][0] == "'" else f"own{_DOT}{match[0].replace('.', _DOT)}"


def _loops_in(members: JsonObject) -> list[JsonObject]:
    """An object's `copy` loops. Each makes an array in that object, under the loop's name."""
    loops = as_list(members.get("copy"))
    is_loop = (as_object(x).keys() == _LOOP_KEYS and isinstance(x["name"], str) for x in loops)
    return loops if loops and all(is_loop) else []


def _words(tree: Expression) -> list[str]:
    """The words that name an expression, such as reference, lake, primaryEndpoints, dfs."""
    match tree:
        case Access(target, key):
            return [*_words(target), *([str(key.value)] if isinstance(key, Literal) else [])]
        case Call("parameters" | "variables" | "reference" as name, (Literal(first), *_)):
            return [name, str(first)]
    return [tree.name if isinstance(tree, Call) else "value"]


def _identity(value: Any) -> Any:
    if isinstance(value, Setting):
        return [value.name]
    return [getattr(value, each.name) for each in fields(value)]
