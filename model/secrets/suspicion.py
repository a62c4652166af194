"""Judging whether a value is a secret, by how suspect its name is and by what it looks like."""

import re
from enum import IntEnum
from functools import lru_cache
from string import digits, punctuation

GUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


class Suspicion(IntEnum):
    NONE = 0
    FAINT = 1
    """As under "key": a value that looks random is a secret, unless it is a GUID or a file name."""
    POSSIBLE = 2
    """As under "auth": any value that looks random is a secret."""
    PROBABLE = 3
    """As under "db_pass": any value that is not a word, a time or a name is a secret."""
    CERTAIN = 4
    """As under "password": every value but a placeholder is a secret."""


# The ends of the names of headers whose values look random and are not secret.
NOT_IN_HEADERS = "id|match|etag|md5|sha256|hash|checksum|digest|parent|trace|version|type|nonce"
# These match the end of a name whose words are joined by "_". The first match counts.
_NAMES = {
    Suspicion.NONE: (
        r"(?:partition|row|idempotency|public|host|cache|hash|trace|request|correlation"
        r"|checkpoint|batch|run|job|business|surrogate|foreign|sort|unique|object|record)_?key"
        r"|(?:page|paging|continuation|next|skip|delta|sync|change|resume|concurrency"
        r"|idempotency)_?token"
        r"|^(?:is|has|use|uses|needs|requires?|enable|include|show|hide|mask|rotate)_\w+"
    ),
    Suspicion.CERTAIN: (
        r"password|passwd|pwd|pass_?phrase|private_?key_?content|service_principal_credential"
        r"|passwort|kennwort|wachtwoord|mot_?de_?passe|contrase[n_]a|(?<![a-z])senha"
        r"|(?:account|access|api|app|function|functions|private|principal|subscription|master"
        r"|license|consumer|storage|sas|signing|encryption)_?key"
        r"|(?:access|refresh|sas|session|security|api|auth|bearer|developer|private)_?token"
        r"|pfx|^token|^(?:x_|proxy_)?authorization"
        # Spark's settings end in the storage account that they are for.
        r"|fs_azure_(?:account_key|account_oauth_client_secret|sas_fixed_token)\w*"
    ),
    # To Databricks, a "secret_key" is the name of a secret within its scope.
    Suspicion.PROBABLE: (
        r"secret(?:_?key|value)?|token|passcode|passwords"
        r"|(?<![a-z])(?:(?:db|sql|s?ftp|user|admin)?(?:pass|pw)|pswd|psw|pword|pat)"
    ),
    Suspicion.FAINT: (
        r"(?:^|(?:customer|document|entity|event|file|item|lookup|message|order|tenant)_?)keys?"
    ),
    Suspicion.POSSIBLE: (
        r"keys?|tokens|secrets|credentials?|signature|cookie|bearer"
        r"|(?<![a-z])(?:auth|authentication|authorization|sig|creds?|jwt|sas|appid|session_?id)"
    ),
}
_ENDINGS = {level: rf"(?:{names})\Z" for level, names in _NAMES.items()}
_PLURALS = ("passwords", "secrets", "tokens")
_WORD_ENDS = f"{digits}{punctuation} "
# Words that end a name without changing what it holds: "password_prod", "apiKeyValue".
_QUALIFIERS = frozenset(
    "value text string plain plaintext base b encoded header param new old primary secondary "
    "dev development test tst qa uat stage staging prod prd production".split()
)
# For a quick search: each suspect name, with the character after it, contains one of these.
NAME_HINTS = (
    *"pass pw psw secret key token auth credential signature cookie bearer jwt appid pfx".split(),
    *"session creds kennwort wachtwoord senha contrase".split(),
    *(word + end for word in "sas sig pat cred".split() for end in (*_QUALIFIERS, *_WORD_ENDS)),
)
# Code whose value is new in each run, and so is neither a user's name nor a password.
PER_RUN = r"(?i)\.runid\b|\b(?:guid|utcnow|rand)\("
# Where a secret is kept. It takes a sign-in to read it there.
VAULT_ADDRESS = (
    r"(?i)https://[\w\0-]+\.vault\.[a-z.]+(?::443)?/+secrets/[\w\0/-]+(?:\?api-version=[\w.\0-]+)?"
)
# What stands in a secret's place: masks, tokens that a release replaces, and variables.
_PLACEHOLDER = (
    r"[*x.\s-]*|<[\w\s.,:/'()-]*>|\[(?:[\w\s.-]*|\w+\(.*)\]|\{\{.*\}\}|\{[\w.]*\}|#\{.*\}#?"
    r"|\$\([\w.:-]*\)|\$\{.*\}|\$(?-i:[A-Z_]+)|\$env:\w+|dbutils\.secrets\.get\(.*\)"
    r"|@microsoft\.keyvault\(.*\)|__\w+__|%\w+%|%s|@\w+|\?|null|none|true|false|n/?a|bearer\s*|basic\s*"
    r"|redacted|placeholder|todo|tbd|(?:your|enter|insert|replace)[-_ ][a-z_ -]+"
    # A flag, a variable before its first use, and the type of a column.
    r"|y|n|yes|no|not[-_ ]?set|unset|empty|init(?:ial)?|string|n?varchar(?:\(\w+\))?"
)
_TIME = r"\d{4}-\d\d-\d\dT[\d:.+-]+Z?"
# A date, or seconds or milliseconds since 1970.
_DATE_IN_DIGITS = r"(?:19|20)\d\d[01]\d[0-3]\d(?:\d{4,6})?|1[5-9]\d{8}(?:\d{3})?"
_IDENTIFIER = rf"{GUID}|(?<![\w-])[\w-]+\.(?:csv|json|parquet|txt|xml|xlsx|gz|zip)\Z"
_END_OF_SENTENCE = r"[^\W\d_]+\."


@lru_cache(maxsize=2**14)
def suspicion_of(name: str) -> Suspicion:
    """The suspicion that comes with the name of a property, parameter, header or option."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[-200:])]
    while len(words) > 1 and words[-1] in _QUALIFIERS:
        words.pop()
    spelled = "_".join(words)
    levels = (level for level, ending in _ENDINGS.items() if re.search(ending, spelled))
    found = next(levels, Suspicion.NONE)
    # "kvPassword" mostly holds the name that a vault has the password under.
    return min(found, Suspicion.PROBABLE) if {"kv", "akv", "vault"} & {*words} else found


def suspicion_of_header(name: str, value: object) -> Suspicion:
    """The suspicion of an HTTP header. Services make up names, so almost any may hold a key."""
    if own := suspicion_of(name):
        return max(own, Suspicion.POSSIBLE)
    is_plain = re.search(rf"(?i)(?:{NOT_IN_HEADERS})\Z", name) or re.fullmatch(GUID, str(value))
    return Suspicion.NONE if is_plain else Suspicion.POSSIBLE


def suspicion_of_member(key: str, owner: str, of_owner: Suspicion) -> Suspicion:
    """The suspicion of a member. In "password": {"prod": ...}, the outer name counts too."""
    if of_owner and (key.lower() in _QUALIFIERS or owner.lower().endswith(_PLURALS)):
        return max(suspicion_of(key), min(of_owner, Suspicion.PROBABLE))
    return suspicion_of(key)


def suspicion_of_number(name: str, suspicion: Suspicion) -> Suspicion:
    """The suspicion of a number. Under a name like "AccountKey", it is only a row's id."""
    return Suspicion.NONE if suspicion and may_name_column(name) else suspicion


def may_name_column(name: str) -> bool:
    return bool(re.search(r"(?i)(?<!api)(?<!api[_-])key\Z", name))


def names_key(name: str, value: str) -> bool:
    """Whether a value such as "orders-function-key" is the name of a key, and not the key."""
    is_for_key = re.search(r"(?i)key(?:_?header)?\Z", name)
    return bool(is_for_key and re.fullmatch(r"(?:[A-Za-z]+-){2,}[Kk]ey", value))


def is_secret(value: str, suspicion: Suspicion) -> bool:
    if not suspicion or is_placeholder(value) or re.fullmatch(VAULT_ADDRESS, value):
        return False
    if suspicion is Suspicion.FAINT:
        return looks_random(re.sub(_IDENTIFIER, "", value))
    if suspicion is Suspicion.CERTAIN or looks_random(value):
        return True
    return suspicion is Suspicion.PROBABLE and could_be_password(value)


def is_placeholder(value: str) -> bool:
    """Whether a text only stands for a secret.

    A password may begin and end as a placeholder does, so what is within must be words.
    """
    if not re.fullmatch(_PLACEHOLDER, value, re.IGNORECASE | re.DOTALL):
        return False
    return not any(map(looks_random, value.strip("<>[]{}()#$%@_").split()))


def could_be_password(value: str) -> bool:
    """Whether it is digits, or letters with digits or symbols, but no date, path or name."""
    if value.isdecimal():
        return len(value) >= 6 and not re.fullmatch(rf"0+|{_DATE_IN_DIGITS}", value)
    if len(value) < 6 or not re.search(r"[^\W\d_]", value) or re.search(r"\s", value):
        return False
    if re.fullmatch(rf"{_TIME}|{_END_OF_SENTENCE}", value):
        return False
    name = r"[^\W\d_]+|[^\W\d_]+\d{0,2}(?:[-_.](?:[^\W\d_]+\d{0,2}|\d{1,3}))+"
    return not re.fullmatch(rf"{name}|(?:\w+:/)?/[\w./-]*|[^\W\d_]+(?:/[\w.-]+)+", value)


def looks_random(value: str) -> bool:
    """Whether it switches between digits, capitals and small letters as a generated key does."""
    if len(value) < 12 or re.search(r"\s", value):
        return False
    if re.fullmatch(r"[0-9a-fA-F-]{24,}", value):
        return bool(re.search(r"\d", value) and re.search("[a-fA-F]", value))
    if _is_made_of_words(value):
        return False
    pieces = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", value))
    changes = pieces - len(re.findall(r"[A-Za-z0-9]+", value))
    return changes >= len(value) * (0.22 if re.search(r"\d", value) else 0.33)


def random_parts(secret: str) -> list[str]:
    """The parts that are secrets by themselves, such as the key in a webhook's path."""
    parts = re.findall(r"[\w+=~.-]{12,}", secret)
    return [part for part in parts if looks_random(part) and not re.fullmatch(GUID, part)]


def _is_made_of_words(value: str) -> bool:
    """Whether a value is mostly capitalised words, as "SalesOrderLine2ID" is."""
    words = [word for word in re.findall("[A-Z][a-z]{3,}", value) if re.search("[aeiouy]", word)]
    return len(words) >= 3 and len("".join(words)) >= 0.8 * len(re.findall("[A-Za-z]", value))
