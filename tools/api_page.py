"""The API reference, from the signatures and docstrings of adfgen's public names."""

import ast
import inspect
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import adfgen

OPENING = """\
# API reference

Every public name of `adfgen`, as `python tools/generate.py` writes it from the source.
Under a helper, `options:` lists the further keywords that it takes. They are Data Factory's own
property names in snake case, and your editor shows their types. `raw` merges in JSON as it is, and
`StepOptions` stands for [the keywords that every step takes](#stepoptions).
"""
# By the start of a module's name. The first match counts.
SECTIONS = {
    "dsl.pipelines": "Pipelines",
    "dsl.resources": "Resources and triggers",
    "dsl.compute": "Compute",
    "dsl.patterns": "Patterns",
    "dsl.data_flows": "Data flows",
    "dsl": "Factories, environments and expressions",
    "": "Commands and their results",
}
_OPTIONS = re.compile(r": Unpack\[(?:keywords\.)?(\w+)\]")
_CALLS = ("__init__", "__call__")
# What adfgen's own modules use of each other's objects.
_INTERNAL = frozenset(
    "companions escaped_for_json fixed_at_build in_text is_used keywords kind made_of misplaced "
    "original replaced rules_for shifting to_blueprint to_resource to_wire".split()
)


def reference() -> str:
    sections: dict[str, list[str]] = defaultdict(list)
    for name in sorted(adfgen.__all__, key=str.lower):  # type: ignore[attr-defined]
        module, entry = _entry(name, getattr(adfgen, name))
        title = next(t for start, t in SECTIONS.items() if module.startswith(f"adfgen.{start}"))
        sections[title].append(f"### {name}\n\n{entry}")
    parts = (f"## {title}\n\n" + "\n\n".join(sections[title]) for title in SECTIONS.values())
    return "\n\n".join((OPENING.strip(), *parts)) + "\n"


def _entry(name: str, value: Any) -> tuple[str, str]:
    """The module that defines a name, and its text."""
    if inspect.ismodule(value):
        body = _statements(value.__name__)
        names = dict.fromkeys(n.name for n in body if isinstance(n, ast.FunctionDef))
        lines = [line for each in names for line in _functions(_definitions(value.__name__, each))]
        return value.__name__, f"{inspect.getdoc(value)}\n\n{_code(lines) if lines else ''}".strip()
    if inspect.isfunction(value):
        return value.__module__, _code(_functions(_definitions(value.__module__, name)))
    kind = value if inspect.isclass(value) else type(value)
    if kind.__module__.startswith("adfgen."):
        return kind.__module__, _code(_class(kind))
    return _alias(name)


@cache
def _statements(module: str) -> list[ast.stmt]:
    return ast.parse(inspect.getsource(sys.modules[module])).body


def _definitions(module: str, name: str) -> list[ast.stmt]:
    return [node for node in _statements(module) if getattr(node, "name", None) == name]


def _alias(name: str) -> tuple[str, str]:
    for module in sorted(m for m in sys.modules if m.startswith("adfgen.dsl.")):
        body = _statements(module)
        for index, node in enumerate(body):
            if isinstance(node, ast.AnnAssign) and ast.unparse(node.target) == name:
                return module, _code(_attribute(body, index))
    raise LookupError(name)


def _class(kind: type) -> Iterator[str]:
    """With what it inherits from classes that are not public themselves."""
    public = [base for base in kind.__mro__[1:] if base.__name__ in adfgen.__all__]  # type: ignore[attr-defined]
    inherited = {base for each in public for base in each.__mro__}
    yield f"class {kind.__name__}{f'({public[0].__name__})' if public else ''}:"
    seen: set[str] = set()
    for owner in kind.__mro__:
        if owner.__module__.startswith("adfgen.") and owner not in inherited:
            (node,) = _definitions(owner.__module__, owner.__name__)
            assert isinstance(node, ast.ClassDef)
            lines = [*(_docstring(node) if owner is kind else ()), *_members(node.body, seen)]
            yield from (textwrap.indent(line, "    ") for line in lines)


def _members(body: list[ast.stmt], seen: set[str]) -> Iterator[str]:
    for index, node in enumerate(body):
        target = getattr(node, "target", None) or getattr(node, "targets", [node])[0]
        name = getattr(target, "name", None) or getattr(target, "id", "_")
        if name in seen or name in _INTERNAL or (name[0] == "_" and name not in _CALLS):
            continue
        seen.add(name)
        if isinstance(node, ast.FunctionDef):
            yield from _functions([n for n in body if getattr(n, "name", None) == name])
        else:
            yield from _attribute(body, index)


def _functions(overloads: list[Any]) -> Iterator[str]:
    """An overloaded function shows its overloads, with the docstring of its body."""
    for node in overloads[:-1] or overloads:
        decorators = {ast.unparse(d) for d in node.decorator_list} & {"property", "classmethod"}
        yield from (f"@{decorator}" for decorator in decorators)
        result = f" -> {ast.unparse(node.returns)}" if node.returns else ""
        arguments = _OPTIONS.sub("", ast.unparse(node.args))
        yield _wrapped(f"def {node.name}({arguments}){result}")
    yield from (textwrap.indent(line, "    ") for line in _docstring(overloads[-1]))
    signatures = " ".join(ast.unparse(node.args) for node in overloads)
    names = (name for kind in _OPTIONS.findall(signatures) for name in _keywords(kind))
    # Of a linked service's many options, `runtime` is the one that users look for.
    if listed := ", ".join(sorted(dict.fromkeys(names), key=lambda name: name != "runtime")):
        yield _wrapped(f"    options: {listed}")


def _wrapped(line: str) -> str:
    return textwrap.fill(line, 96, subsequent_indent=" " * 8, break_long_words=False)


def _keywords(kind: str) -> Iterator[str]:
    """The keys of a TypedDict, with those of its bases."""
    if kind == "StepOptions":
        yield kind
    elif kind != "TypedDict":
        node = _typed_dicts()[kind]
        yield from (ast.unparse(n.target) for n in node.body if isinstance(n, ast.AnnAssign))
        yield from (name for base in node.bases for name in _keywords(ast.unparse(base)))


@cache
def _typed_dicts() -> dict[str, ast.ClassDef]:
    """Read as text, since only type checkers can load `types/keywords.py`."""
    files = sorted(Path(adfgen.__file__).with_name("dsl").rglob("*.py"))
    nodes = (node for file in files for node in ast.parse(file.read_bytes()).body)
    classes = (node for node in nodes if isinstance(node, ast.ClassDef))
    return {node.name: node for node in classes if node.keywords or _has_typed_dict_base(node)}


def _has_typed_dict_base(node: ast.ClassDef) -> bool:
    return "TypedDict" in map(ast.unparse, node.bases)


def _attribute(body: list[ast.stmt], index: int) -> Iterator[str]:
    yield ast.unparse(body[index])
    match body[index + 1 : index + 2]:
        case [ast.Expr(ast.Constant(str() as text))]:
            yield f"    # {text}"


def _docstring(node: ast.ClassDef | ast.FunctionDef) -> list[str]:
    return [f"# {line}".rstrip() for line in (ast.get_docstring(node) or "").splitlines()]


def _code(lines: Iterable[str]) -> str:
    return "```py\n" + "\n".join(lines) + "\n```"
