"""For `deploy`: running the SQL that sets up a metadata-driven copy's control tables, by sqlcmd."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from ..model.addresses import address_of, connection_parts
from ..model.addresses.services import plain_text
from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, fault
from ..model.kinds import Kind
from ..model.secrets import masked_text
from ..model.values.knowledge import Knowledge
from .builds import ScriptToRun
from .waiting import Waiter

_WAY_OUT = "or run the script yourself, and pass --no-sql"
# A paused serverless database refuses the login that wakes it, and takes about a minute.
_WAKING = re.compile(r"\b40613\b|is not currently available")
_WAKING_PAUSES = (2, 8, 20, 30, 60)


def command_for(script: ScriptToRun, *sides: Blueprint) -> list[str]:
    """The sqlcmd command line. The first blueprint that has the linked service counts."""
    server, database, is_trusted = _database(script, sides)
    program = shutil.which("sqlcmd")
    if program is None:
        note = f"install sqlcmd (the one written in Go), {_WAY_OUT}"
        raise fault(
            "sql-failed", f"{script.path} needs sqlcmd, which is not on the PATH", None, note
        )
    # The default chain of sqlcmd would prefer a build agent's own identity to `az login`.
    is_cli = os.environ.get("AZURE_TOKEN_CREDENTIALS", "").lower() == "azureclicredential"
    method = "ActiveDirectoryAzCli" if is_cli else "ActiveDirectoryDefault"
    # With SQLCMDUSER set, sqlcmd takes a SQL login from the environment variables.
    sign_in = [] if os.environ.get("SQLCMDUSER") else ["--authentication-method", method]
    # Without -N it checks no certificate. -b fails on an error, and -x leaves "$(name)" alone.
    security = ["-N", "true", *(["-C"] if is_trusted else [])]
    return [program, "-S", server, "-d", database, *sign_in, *security, "-b", "-x"]


def run_script(script: ScriptToRun, command: list[str], waiter: Waiter) -> None:
    with TemporaryDirectory(prefix="adfgen-sql-") as folder:
        file = Path(folder, "script.sql")
        file.write_bytes(script.text.encode())
        for pause in (*_WAKING_PAUSES, None):
            result = subprocess.run(
                [*command, "-i", str(file)],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
            if not result.returncode:
                return
            output = (result.stdout + result.stderr).decode(errors="replace")
            if not pause or not _WAKING.search(output):
                break
            waiter.sleep(pause)
    said = [masked_text(line) for line in output.splitlines() if line.strip()][-10:]
    raise fault("sql-failed", f"{script.path} failed", None, *said, "the factory is unchanged")


def _database(script: ScriptToRun, sides: tuple[Blueprint, ...]) -> tuple[str, str, bool]:
    """The server, the database, and whether the linked service trusts any certificate."""
    found = (side.find(Kind.LINKED_SERVICE, script.linked_service) for side in sides)
    if (service := next(filter(None, found), None)) is None:
        raise _unknown_database(script)
    known, members = Knowledge(), service.view.type_properties
    address = address_of(service, known, sides[0].target)
    # A masked name (***) is of no use, and sqlcmd would read a leading hyphen as an option.
    names = address.host, address.database
    if not address.is_known or not all(re.fullmatch(r"[^-*][^*]*", name) for name in names):
        raise _unknown_database(script)
    parts = connection_parts(plain_text(members, "connectionString", known))
    trust = parts.get("trustservercertificate") or parts.get("trust server certificate")
    is_trusted = str(trust or members.value("trustServerCertificate")).lower() in ("true", "yes")
    return re.sub(r":(\d+)$", r",\1", address.host), address.database, is_trusted


def _unknown_database(script: ScriptToRun) -> AdfgenError:
    message = f'cannot tell the database of {script.path} from "{script.linked_service}"'
    return fault("sql-failed", message, None, f"give that a plain server and database, {_WAY_OUT}")
