"""Finding the secrets that a factory holds in plain text, and masking them in all output.

`search` takes each string from `leaves`, and `spans` finds the secrets in it, with the help of
`text` and `formats`. `masking` replaces them, and `known` keeps them while a command runs.
"""

from .known import current_mask as current_mask
from .known import hiding_secrets as hiding_secrets
from .known import remember as remember
from .known import remember_secrets_in as remember_secrets_in
from .known import remember_secrets_of as remember_secrets_of
from .masking import Mask as Mask
from .masking import masked as masked
from .masking import masked_source as masked_source
from .masking import masked_text as masked_text
from .search import WrittenSecret as WrittenSecret
from .search import secrets_of as secrets_of
