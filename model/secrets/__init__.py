"""Finding the secrets that a factory holds in plain text, and masking them in all output.

`search` takes each string from `leaves`, and `spans` finds the secrets in it, with the help of
`text` and `formats`. `masking` replaces them, and `known` keeps them while a command runs.
"""

from .known import current_mask, hiding_secrets, remember, remember_secrets_in, remember_secrets_of
from .masking import Mask, masked, masked_source, masked_text
from .search import WrittenSecret, secrets_of

__all__ = [
    "Mask",
    "WrittenSecret",
    "current_mask",
    "hiding_secrets",
    "masked",
    "masked_source",
    "masked_text",
    "remember",
    "remember_secrets_in",
    "remember_secrets_of",
    "secrets_of",
]
