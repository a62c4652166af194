"""Regular expressions that find secrets in text: in headers, URLs, SQL, commands and tokens."""

from typing import NamedTuple

from .suspicion import NOT_IN_HEADERS, Suspicion


class TextForm(NamedTuple):
    hints: str
    """Lower-case words, with "|" between them. Text that holds none cannot match."""
    pattern: str
    """The last group that matches is the secret. NUL stands for what an expression computes."""
    suspicion: Suspicion = Suspicion.CERTAIN


def _token(hints: str, shape: str) -> TextForm:
    return TextForm(hints, rf"(?<![\w+/-])({shape})")


_SQL_TEXT = r"[NE]?'((?:[^']|'')+)'"
_HOST = r"""(?=(?:localhost|[\w-]*[.:\0][\w.:\0-]*)(?:[/?;,\s"']|\Z))"""

FORMATS = (
    # Headers
    TextForm("bearer |basic ", r"(?i)\b(?:bearer|basic) +([\w.~+/=\0-]+)", Suspicion.POSSIBLE),
    TextForm("bearer |basic ", r"(?:\A|: ?)(?:Bearer|Basic) (\0)(?!\S)"),
    TextForm("cookie", r"(?im)^cookie: *(?:[^\n]*?; *)??[\w.-]+=([^\s;]{12,})", Suspicion.POSSIBLE),
    TextForm(
        "x-", rf"(?im)^x-(?![\w-]*(?:{NOT_IN_HEADERS}) *:)[\w-]+ *: *(\w+)\s*$", Suspicion.POSSIBLE
    ),
    # Addresses
    TextForm("code=", r"[?&]code=([\w%+/=\0-]{20,})", Suspicion.POSSIBLE),
    TextForm("sig=", r"[?&;]sig=([\w%+/=-]{16,})"),
    # A user may hold an "@", and a password a slash too. What follows a port number is a path.
    TextForm(
        "://",
        r"""://[^/\s:@"']*(?:@[\w.-]+(?=:(?!\d+\b)))?:(?![\d\0]+/)"""
        rf"""(?:([^/\s"']+|[^\s"']{{1,200}}?)@{_HOST}|([^/\s"']+|[^\s"'@]+)@(?=[\w\0\[]))""",
    ),
    TextForm("jdbc:oracle:", r"""jdbc:oracle:\w+:[\w$#\0]+/(?:"([^"]+)"|([^\s"']+))@"""),
    TextForm("://", r"https?://([\w-]+):?@[\w\0]", Suspicion.POSSIBLE),
    TextForm(
        "hooks.slack.com|.com/webhook",
        r"(?i)(?:hooks\.slack\.com/(?:services|workflows|triggers)"
        r"|office(?:365)?\.com/webhook(?:b2)?)/([\w@/\0-]{20,})",
    ),
    TextForm(
        "://",
        r"""(?i)://[^\s"'?]{0,200}hooks?\b[^\s"'?]{0,200}/([\w-]{20,})""",
        Suspicion.POSSIBLE,
    ),
    TextForm("api.telegram.org", r"api\.telegram\.org/bot([\w:-]{20,})"),
    # Statements and commands
    TextForm(
        "identified",
        r"(?i)\b(?:user|role|grant|link)\s[^;]{0,300}?\bidentified\s+(?:with\s+\w+\s+)?by\s+"
        rf"""(?:password\s+|values\s+)?(?:{_SQL_TEXT}|"([^"]+)"|(?!random\b)([^\s;'"]+))""",
    ),
    TextForm("password", rf"(?i)\b(?:user|role)\s[^;']{{0,200}}\bpassword\s+{_SQL_TEXT}"),
    TextForm("password for", rf"(?i)\bset\s+password\s+for\s+\S+\s*=\s*{_SQL_TEXT}"),
    TextForm(
        "password is", r"""(?i)\bpassword is:? ["']?([^\s"']*[^\s"'.,)])""", Suspicion.PROBABLE
    ),
    TextForm("form-data", r"""(?i)form-data; *name="\w*(?:password|secret)"\r?\n\r?\n([^\r\n]+)"""),
    TextForm("bypassphrase", rf"(?i)cryptbypassphrase\s*\(\s*{_SQL_TEXT}"),
    TextForm(
        "pgp_sym_|aes_encrypt|aes_decrypt",
        r"(?i)\b(?:pgp_sym|aes)_(?:en|de)crypt\w*\s*\((?:[^(),]|\([^()]*\)){1,200},\s*" + _SQL_TEXT,
    ),
    TextForm("securestring", r"""(?i)to-securestring\s+(?:-string\s+)?(?:'([^']+)'|"([^"$]+)")"""),
    TextForm(" -u |--user", r"""\s(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)""", Suspicion.PROBABLE),
    TextForm(
        "sqlplus|sqlldr|expdp|impdp",
        r"\b(?:sqlplus|sqlldr|expdp|impdp)(?: +-\w+)* +(?:userid=)?\w+/"
        r"""(?!password\b|\w+\.(?:dmp|ctl|sql)\b)([^\s"'@]+)""",
    ),
    TextForm(
        "/user:",
        r"""(?i)\bnet use .{0,400}?/user:\S+ +"?([^\s"/]\S*?)"?(?!\S)""",
        Suspicion.PROBABLE,
    ),
    TextForm(
        " -p",
        r"""\b(?:(?:sqlcmd|bcp)\b.{0,400}? -P|(?:mysql\w*|sshpass|login|7za?)\b.{0,400}? -p)"""
        r""" ?["']?([^\s"']+)""",
        Suspicion.PROBABLE,
    ),
    # Vendors' tokens and keys
    _token("dapi", r"dapi[0-9a-f]{32}(?:-\d)?"),  # Databricks
    _token("a==|q==|g==|w==", r"[A-Za-z0-9+/]{86}=="),  # Azure Storage, Batch and Cosmos DB
    _token("q~", r"[\w~.-]{3}\dQ~[\w~.-]{31,34}"),  # Entra ID
    _token("azdo", r"[A-Za-z0-9]{75,76}AZDO[A-Za-z0-9]{4,5}"),  # Azure DevOps
    _token(".eyj", r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}"),  # A signed JSON Web Token
    _token("ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"gh[pousr]_\w{36,}|github_pat_\w{40,}"),
    _token("glpat-", r"glpat-[\w-]{20,}"),  # GitLab
    _token("xox", r"xox[abposr]-(?:\d+-)+[A-Za-z0-9]+"),  # Slack
    _token("k_live_", r"[rs]k_live_\w{24,}"),  # Stripe
    _token("sk-", r"sk-(?:[a-z]+-[\w-]{60,}|[A-Za-z0-9]{40,})"),  # OpenAI and Anthropic
    _token("sg.", r"SG\.[\w-]{22}\.[\w-]{43}"),  # SendGrid
    _token("aiza", r"AIza[\w-]{35}"),  # Google
    _token("pypi-|npm_", r"pypi-AgE[\w-]{70,}|npm_[A-Za-z0-9]{36}"),
    TextForm("-----begin", r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s*(.+?)\s*(?:-----|\Z)"),
)
