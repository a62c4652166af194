"""A base class that makes it an error to put one of the DSL's dataclasses into an f-string."""


class NotText:
    """A base for dataclasses, whose own `str` would pass for ordinary text.

    The `str` of this class is one that the DSL knows, and refuses.
    """

    __slots__ = ()

    def __str__(self) -> str:
        return f"<adfgen {type(self).__name__}>"
