"""`adf.Record`: typed fields for an object that only a run knows, such as a step's output."""

from typing import Any, NoReturn, Self, get_type_hints

from ..model.expressions.printer import print_member
from .call_sites import misuse
from .expressions import Expr
from .signatures import read_annotation


class Record:
    """Subclass it with a field for each key, such as `rows: Expr[int]`, and read with `of`."""

    @classmethod
    def fields(cls) -> dict[str, tuple[str, Any]]:
        """Each attribute's key in the object, and its annotation."""
        hints = get_type_hints(cls, include_extras=True)
        return {name: (read_annotation(hint)[2] or name, hint) for name, hint in hints.items()}

    @classmethod
    def of(cls, value: Expr[object]) -> Self:
        """Read an object's fields as typed attributes, so that a misspelt one is an error."""
        record = cls()
        for name, (key, hint) in cls.fields().items():
            kind = read_annotation(hint)[0]
            member = Expr[Any](value.source + print_member(key), kind, value.uses)
            is_record = isinstance(hint, type) and issubclass(hint, Record)
            setattr(record, name, hint.of(member) if is_record else member)
        return record

    def __bool__(self) -> NoReturn:
        message = f"Python cannot test a {type(self).__name__}, which is known only to a run"
        raise misuse("not-known-at-build", message, "test one of its fields with p.if_()")

    def __str__(self) -> str:
        raise misuse("unsupported-value", f"use a field of {type(self).__name__}, not all of it")
