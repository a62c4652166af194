"""The Jinja templates, and the one way to fill them."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

FOLDER = Path(__file__).parent


def render(name: str, /, **values: object) -> str:
    """Fill `<name>.j2`. Nothing is escaped here: each value comes escaped for its language."""
    return environment().get_template(f"{name}.j2").render(values)


@cache
def environment(folder: Path = FOLDER) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    return Environment(
        loader=FileSystemLoader(folder),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
