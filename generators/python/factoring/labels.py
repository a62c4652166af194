"""For `import`: choosing the name of a new parameter or constant from the code around its value."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

from ..syntax import tree
from ..syntax.names import identifier, shared_words, snake_case
from ..syntax.tree import Code
from .outlines import Occurrence

_PLAINER = {"to": "sink", "linked_service_name": "service", "stored_procedure_name": "procedure"}
_UNINFORMATIVE = ("", "value", "expr", "cast", "literal", "raw", "passing")
_MOST_SHARED_WORDS, _MOST_KEYS = 4, 12


def names_for(found: Sequence[Occurrence]) -> list[str]:
    """Possible names, plainest first, such as `query`, `copy_orders_query` and `load_query`."""
    label, *qualifiers = _shared_labels(found)
    qualified = (f"{words} {label}" for words in (*qualifiers, *_labels(found[0]), *_keys(found)))
    return [_without_repeats(name, "given") for name in (label, *qualified, f"other {label}")]


def constant_names(owners: Sequence[str], found: Sequence[Occurrence]) -> list[str]:
    """Possible names for a constant. It stands far from its uses, so each says what it is for."""
    subjects = [owner.partition("_")[2] for owner in owners]
    common = shared_words(subjects).strip("0123456789_")
    label, *qualifiers = _shared_labels(found)
    # Long names share words by chance, and those read as nonsense.
    is_telling = common and (len({*subjects}) == 1 or common.count("_") < _MOST_SHARED_WORDS)
    titles = [f"{words} {label}" for words in ([common] if is_telling else qualifiers[:1])]
    titles = titles or [f"shared {label}"]
    placed = [label, *(f"{words} {label}" for words in (*qualifiers, *_labels(found[0])))]
    titles += [f"{subject} {name}" for name in placed for subject in subjects[:3]]
    titles += [f"{key} {label}" for key in _keys(found)]
    return [_without_repeats(title, "shared").upper() for title in titles]


def _shared_labels(found: Sequence[Occurrence]) -> list[str]:
    """What all these places call the value, and then the words that could qualify that."""
    paths = [list(_labels(occurrence)) for occurrence in found]
    label, *outer = [*filter(None, map(shared_words, zip(*paths, strict=False)))] or ["value"]
    own = shared_words([_subject(occurrence.code) for occurrence in found])
    if found[0].code.text == "{}" and isinstance(found[0].parents[0], tree.Call):
        callee = shared_words([_subject(occurrence.parents[0]) for occurrence in found])
        label = f"{callee or own}_options"
    return [label, *(words for words in (own, *outer) if words not in _UNINFORMATIVE)]


def _keys(found: Sequence[Occurrence]) -> list[str]:
    """The first columns and keys that a value names. They tell it from others in its place."""
    inner = (node for child in found[0].code.children for node in child.walk())
    words = (node.text for node in inner if type(node) is tree.Text and node.text.isidentifier())
    return [*islice((word for word in words if word not in _UNINFORMATIVE), _MOST_KEYS)]


def _without_repeats(title: str, fallback: str) -> str:
    return identifier(" ".join(dict.fromkeys(snake_case(title).split("_"))), fallback)


def step_name(code: Code) -> str:
    """The name of the activity that a call adds, if it adds one."""
    if not (isinstance(code, tree.Call) and code.annotation):
        return ""
    texts = (node.text for node in code.children[1].walk() if isinstance(node, tree.Text))
    return next(filter(None, texts), "")


def _labels(occurrence: Occurrence) -> Iterator[str]:
    """What each node around a value calls it, from the inside out."""
    for parent, outer in zip_longest(occurrence.parents, occurrence.parents[1:-1]):
        if parent.text == "name" and outer and step_name(outer):
            # Within a pipeline, a plain `name` would pass for the pipeline's.
            label = "step_name"
        elif isinstance(parent, tree.Keyword | tree.Positional):
            label = _PLAINER.get(parent.text, parent.text)
        elif isinstance(parent, tree.DictEntry | tree.Binding):
            label = parent.children[0].text if parent.children[0] is not occurrence.code else "key"
        else:
            label = step_name(parent) or (_subject(parent) if isinstance(parent, tree.Call) else "")
        if label not in _UNINFORMATIVE and not label.startswith("adf."):
            yield label


def _subject(code: Code) -> str:
    """The resource, class or method that the code names, or the last key of a dict."""
    if code.children and isinstance(last := code.children[-1], tree.DictEntry):
        return last.children[0].text
    code = code.children[0] if isinstance(code, tree.Call) else code
    if isinstance(code, tree.Global):
        return code.text.partition("_")[2]
    is_named = isinstance(code, tree.Symbol | tree.Attribute) and not code.text.startswith("fn.")
    return code.text.rpartition(".")[2] if is_named else ""
