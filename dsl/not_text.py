"""`NotText`: a base class that lets the build notice a DSL object put into text by mistake."""


class NotText:
    """Its `str` is `<adfgen Name>`, which `markers.py` refuses. A dataclass's own would pass."""

    __slots__ = ()

    def __str__(self) -> str:
        return f"<adfgen {type(self).__name__}>"
