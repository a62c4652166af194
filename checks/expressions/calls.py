"""For checking function calls: warns of bad time formats, and describes a wrong argument count."""

import re

from ..subject import Reporter, Where

_QUOTED = r"""'[^']*'|"[^"]*"|\\."""
_FORMAT_MISTAKES = (
    (r"%[YymdHMSjbB]", "Data Factory has no percent codes", "yyyy-MM-dd HH:mm:ss"),
    (r"YY|DD", "the year is yyyy and the day dd, in lower case", "yyyy-MM-dd"),
    (r"yy[-/._ ]?mm|(?<![Hh:])mm[-/._ ]?(dd|yy)", "mm is the minute, not the month", "yyyy-MM-dd"),
    (r"[Hh][:._-]?MM|:MM|MM:", "MM is the month, not the minute", "HH:mm:ss"),
    (r"mm[:._-]?SS|HH24|:MI", "the time is HH, mm and ss", "HH:mm:ss"),
    (r"^(?!.*t).*hh", "hh counts only to 12, so the afternoon repeats the morning", "HH:mm"),
)


def check_time_format(reporter: Reporter[Where], format: str, where: Where) -> None:
    """Warn of a format that comes from another language, or that confuses two of .NET's letters."""
    letters = re.sub(_QUOTED, " ", format)
    for mistake, why, right in _FORMAT_MISTAKES:
        if re.search(mistake, letters):
            reporter.warn("doubtful-format", why, where, f'write it as in "{right}"')
            return


def describe_count(function: str, count: int, least: int, most: int | None) -> str:
    """The message for a call with too few arguments, or too many."""
    wanted = {None: f"at least {least}", least: f"{least}"}.get(most, f"{least} to {most}")
    noun = "argument" if wanted in ("1", "at least 1") else "arguments"
    return f"{function}() takes {wanted} {noun}, and is given {count}"
