"""Secrets that are written out. No message holds one."""

from ..model.scan import Place
from ..model.secrets import find_secrets
from .subject import Subject

_FIX = "keep it in Key Vault, or pass it at release with env.secret(); then replace the secret"
_IF_WRONG = "if it is no secret, silence this code for the resource"


def check(subject: Subject) -> None:
    for secret in find_secrets(subject.resource.properties, subject.json):
        place = Place(secret.container, secret.key, subject.owner_of(secret.container))
        subject.error(
            "plaintext-secret",
            f'"{secret.name}" holds a secret in plain text',
            place,
            _FIX,
            _IF_WRONG,
        )
