"""Starts the program faster, by converting text and path arguments without loading pydantic.

Loading it takes a third of the start-up time. typer still loads it for numbers and invalid values.
"""

from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from typer import BadParameter


def convert_without_pydantic(command: Any, context: Any) -> None:
    for parameter in command.get_params(context):
        annotation = command.callback.__annotations__.get(parameter.name, bool)
        parameter.process_value = _processor(parameter, _converter(annotation))


def _processor(parameter: Any, convert: Callable[[Any], object] | None) -> Callable[..., object]:
    validate = parameter.process_value

    def process(context: object, value: object) -> object:
        if value is None and not parameter.required:
            return None
        with suppress(ValueError, BadParameter):
            if convert and isinstance(value, str | Path):
                return convert(value)
            if convert and isinstance(value, list) and value:
                return [convert(item) for item in value]
        return validate(context, value)

    return process


def _converter(annotation: Any) -> Any:
    """The function that converts one value of a parameter with this annotation, or None."""
    for option in getattr(annotation, "__metadata__", ()):
        if option.parser:
            return option.parser
    while members := get_args(annotation):
        if get_origin(annotation) is Literal:
            return lambda text: members[members.index(text)]
        annotation = members[0]
    return annotation if annotation in (str, Path) or issubclass(annotation, StrEnum) else None
