"""For `import`: dividing the code into short modules by Studio's folders, with no import cycle."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from ....model.digraph import inverted, needs_first, reachable
from ....model.file_names import file_stem
from ....model.resource import Resource
from ..syntax.height import height
from ..syntax.names import IMPORTS, Names, identifier
from ..syntax.tree import Code, Global, Symbol
from ..values.scope import TopStatement

SHARED_MODULES = _SHARED_VALUES, _SHARED_STEPS = "shared_values", "shared_steps"
# In lines. The height of a statement is an estimate, and the rest of 1,000 is for imports.
_FULL_MODULE = 800


class Layout:
    def __init__(self, statements: list[TopStatement]) -> None:
        self._statements = {statement.name: statement for statement in statements}
        self._needs = {s.name: [n for n in _globals(s.code) if n != s.name] for s in statements}
        self._users = inverted(self._needs)
        # A statement of several lines also takes blank lines around it.
        self._heights = {s.name: n + 3 if (n := height(s.code)) > 1 else 1 for s in statements}
        self.modules: dict[str, list[TopStatement]] = defaultdict(list)
        self._imports: dict[str, set[str]] = defaultdict(set)
        self._homes: dict[str, str] = {}
        roots = sorted((name for name in self._needs if not self._users[name]), key=_naturally)
        # This order keeps a pipeline near the pipelines that it runs.
        order = needs_first(roots, self._needs)
        wanted = dict(self._wanted_homes(order))
        for name in order:
            self._place(name, wanted[name])
        self.packages = {m.rsplit(".", n + 1)[0] for m in self.modules for n in range(m.count("."))}

    def path(self, module: str) -> str:
        return module.replace(".", "/") + ("/__init__.py" if module in self.packages else ".py")

    def text(self, codes: list[Code], module: str = "") -> str:
        """The source of a module, with its imports."""
        symbols = {node.text for code in codes for node in code.walk() if type(node) is Symbol}
        standard = {word for text in symbols for word in re.findall(r"(?<![\w.'])\w+", text)}
        lines = [line for name, line in IMPORTS.items() if name in standard]
        homes = {name: self._homes[name] for code in codes for name in _globals(code)}
        lines += (f"from {home} import {name}" for name, home in homes.items() if home != module)
        return "\n".join([*lines, "", *(code.source for code in codes), ""])

    def _wanted_homes(self, order: list[str]) -> Iterator[tuple[str, str]]:
        """Each statement's module. Shared code joins its users, and a long module is split."""
        homes = {name: self._statements[name].home for name in order}
        for name in (name for name in reversed(order) if not homes[name]):
            users = {homes[user] for user in self._users[name]}
            common = _SHARED_VALUES if name.isupper() else _SHARED_STEPS
            homes[name] = users.pop() if len(users) == 1 else common
        for home in dict.fromkeys(homes.values()):
            names = [name for name in order if homes[name] == home]
            parts, titles = self._parts(names), Names()
            for part in parts:
                module = f"{home}.{titles.claim(self._title(part))}" if parts[1:] else home
                yield from ((name, module) for name in part)

    def _parts(self, names: list[str]) -> list[list[str]]:
        """The statements in groups that each fit a module."""
        parts, lines, known = [list[str]()], 0, set[str]()
        for name in names:
            if parts[-1] and lines + self._growth(name, known) > _FULL_MODULE:
                parts, lines, known = [*parts, []], 0, set()
            parts[-1].append(name)
            lines += self._growth(name, known)
            known |= {name, *self._needs[name]}
        return parts

    def _title(self, part: list[str]) -> str:
        """A module name for a part, from its largest statement that nothing else in it needs."""
        needed = {name for user in part for name in self._needs[user]}
        head = max((name for name in part if name not in needed), key=self._heights.__getitem__)
        return _module_name(re.sub(r"^[a-z]+_(?=[a-z])", "", head))

    def _growth(self, name: str, known: set[str]) -> int:
        """The lines that a statement adds to a module: its own, and one for each new import."""
        return self._heights[name] + sum(needed not in known for needed in self._needs[name])

    def _place(self, name: str, wanted: str) -> None:
        """Put a statement in its module, or in a numbered sibling to avoid an import cycle."""
        needed = {self._homes[used] for used in self._needs[name]}
        for home in (wanted if number == 1 else f"{wanted}_{number}" for number in count(1)):
            new_imports = needed - self._imports[home] - {home}
            if home not in reachable(new_imports, self._imports.__getitem__):
                break
        self._homes[name] = home
        self.modules[home].append(self._statements[name])
        self._imports[home] |= new_imports


def homes_by_folder(home: str, resources: Iterable[Resource]) -> dict[Resource, str]:
    """Each resource's module: `home`, or with several Studio folders, a submodule for each."""
    folders = {resource: resource.view.folder for resource in resources}
    leaves = {folder: _module_name(folder.rpartition("/")[2]) for folder in folders.values()}
    counts = Counter(leaves.values())
    modules = {f: leaf if counts[leaf] == 1 else _module_name(f) for f, leaf in leaves.items()}
    return {r: f"{home}.{modules[f]}" if len(modules) > 1 else home for r, f in folders.items()}


def _globals(code: Code) -> dict[str, None]:
    return dict.fromkeys(v.text for v in code.variables if isinstance(v, Global))


def _module_name(title: str) -> str:
    name = identifier(title or "main", "folder")
    is_usable = Names().is_free(name) and file_stem(name) == name
    return name if is_usable and not name.startswith(("test_", "conftest")) else f"folder_{name}"


def _naturally(name: str) -> list[str]:
    """A sort key by which 2 comes before 10."""
    return [word.zfill(12) if word.isdigit() else word for word in name.split("_")]
