"""Where a linked service points: its host and database, without any secret."""

from .connection_strings import connection_parts
from .services import STORAGE_TYPES, Address, address_of

__all__ = ["STORAGE_TYPES", "Address", "address_of", "connection_parts"]
