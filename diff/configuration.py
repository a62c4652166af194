"""For `diff`: the changes to `adfgen.toml` and their risks, such as releases going elsewhere."""

from collections.abc import Iterator

from ..model.json_text import compact_text
from ..model.nodes import JsonObject, as_list, as_object
from ..model.secrets import current_mask
from .files import file_changes
from .results import Comparison, Risk

_FILE = "adfgen.toml"
_RELEASE_RISKS = {
    "cloud": "releases go to another cloud",
    "project": "what earlier releases wrote now counts as another project's",
    "overwrite": "releases overwrite other changes by hand without asking",
}


def add_configuration_changes(comparison: Comparison, old: JsonObject, new: JsonObject) -> None:
    """Add the file's diff and risks to the comparison. Comments, order and layout are ignored."""
    before, after = ({_FILE: "".join(sorted(_lines(side, "")))} for side in (old, new))
    comparison.files += file_changes(before, after)
    risks = _release_risks(as_object(old.get("release")), as_object(new.get("release")))
    comparison.risks[:0] = [Risk(risk.code, current_mask().text(risk.message)) for risk in risks]


def _lines(table: JsonObject, prefix: str) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _lines(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key} = {compact_text(value)}\n"


def _release_risks(old: JsonObject, new: JsonObject) -> Iterator[Risk]:
    for environment, was in as_object(old.get("factories")).items():
        now = as_object(new.get("factories")).get(environment)
        if now and str(now).lower() != str(was).lower():
            message = f"releases of {environment} go to {now}, and {was} keeps running as it is"
            yield Risk("endpoint", message)
    for pattern in as_list(old.get("external")):
        if pattern not in as_list(new.get("external")):
            yield Risk("removal", f'"{pattern}" is no longer external, so a release may delete it')
    for key, consequence in _RELEASE_RISKS.items():
        if old and old.get(key) != new.get(key) and (key != "overwrite" or new.get(key)):
            yield Risk("ownership", f"release.{key} changes: {consequence}")
