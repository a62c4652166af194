"""`p.secret`: reading a Key Vault secret in a run, and keeping it out of monitoring."""

from typing import Any, Unpack

from ...model.catalogue import shape
from ...model.diagnostics import AdfgenError, fault
from ...model.kinds import Kind
from ...model.nodes import JsonObject, PythonOrigin, path_to
from ...model.view import View
from .. import types
from ..call_sites import misuse
from ..expressions import Expr, Value
from ..markers import has_marker, plain_text
from ..references import Ref
from ..resources.credentials import KeyVault
from ..scopes import ExpressionScope
from ..settings import as_one_text
from .options import RunOptions
from .private_vaults import SecretRead
from .web import Web

_API_VERSION = "7.4"
# These activities store their input, and show it in their output or in that of their readers.
_STORING = ("SetVariable", "AppendVariable")
# A tag in the `uses` of each expression that is made from a secret. It restricts nothing.
_SECRET = ExpressionScope()


class RunTimeSecrets(Web):
    _reads_secrets = False

    def secret(
        self,
        name: str,
        vault: KeyVault | Value[str],
        secret: Value[str],
        *,
        audience: Value[str] = "https://vault.azure.net",
        connect_via: Ref[types.IntegrationRuntimeReference] | None = None,
        **options: Unpack[RunOptions],
    ) -> Expr[str]:
        """Read a secret with the factory's identity. `vault` is a `KeyVault` or its address.

        This step gets secure output, and every step that uses the result gets secure input.
        Without `connect_via` it takes the vault's runtime, or one with a private endpoint to it.
        """
        if options.get("secure_output", True) is not True:
            raise misuse("misplaced-secret", "p.secret() always has secure output")
        url = f"{_address_of(vault)}/secrets/{plain_text(secret)}?api-version={_API_VERSION}"
        secured: Any = options | {"secure_output": True, "connect_via": connect_via}
        value = self.web(name, url, audience=audience, **secured).output["value"]
        if isinstance(vault, KeyVault) and "connectVia" in vault.properties:
            self._last.setdefault("connectVia", vault.properties["connectVia"])
        if connect_via is None:
            self._attachments += [SecretRead(scope.name, plain_text(name)) for scope in self._uses]
        self._reads_secrets = True
        return Expr(value.source, "string", (*value.uses, _SECRET))

    def _finish(self) -> None:
        super()._finish()
        if self._reads_secrets:
            view = View(Kind.PIPELINE, {"activities": self._activities})
            for place in (*view.expressions, *view.deferred):
                if place.activity and _SECRET in getattr(place.container, "uses", ()):
                    _secure_input(place.activity.node, place.container)


def _secure_input(activity: JsonObject, expression: object) -> None:
    kind = shape("Activity").variants.get(activity["type"])
    if not kind or "policy" not in kind.fields or kind.tag in _STORING:
        raise _exposed(activity, f"a {activity['type']} activity cannot hide it")
    if path_to(expression, activity.get("userProperties")) is not None:
        raise _exposed(activity, "user properties are never hidden")
    if activity.get("policy", {}).get("secureInput", True) is not True:
        raise _exposed(activity, "this step turns secure input off")
    activity["policy"] = {**activity.get("policy", {}), "secureInput": True}


def _exposed(activity: Any, reason: str) -> AdfgenError:
    message = f'monitoring would show the secret that "{activity["name"]}" uses: {reason}'
    location = PythonOrigin(activity.origin).locate()
    return fault("misplaced-secret", message, location, "use it only in the step that needs it")


def _address_of(vault: KeyVault | Value[str]) -> Value[str]:
    """A vault's URL without a final slash, however each environment writes it."""
    address = vault.url if isinstance(vault, KeyVault) else plain_text(vault)
    if isinstance(address, str) and not has_marker(address):
        return address.rstrip("/")
    if isinstance(address, str) and address.endswith("/"):
        return address[:-1]
    # A URL of a vault holds no "?", so appending one finds the slash at its end.
    return as_one_text(f"{address}?").replace("/?", "").replace("?", "")
