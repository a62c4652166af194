"""Finding the host and database of a linked service, for lineage, `diff`, checks and releases."""

from .connection_strings import connection_parts
from .services import STORAGE_TYPES, Address, address_of

__all__ = ["STORAGE_TYPES", "Address", "address_of", "connection_parts"]
