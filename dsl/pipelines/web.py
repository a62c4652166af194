"""`p.web`, `p.webhook` and `p.azure_function`: the activities that call an HTTP endpoint."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from typing import Literal, TypeAlias, Unpack

from .. import keywords, types
from ..expressions import Expr, Value, stringify
from ..references import Ref
from ..spellings import agreed
from ..variation import with_each_value
from ..wire import as_one_expression
from .ordering import Ordering
from .steps import Step

Method: TypeAlias = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]


class Web(Ordering):
    def web(
        self,
        name: str,
        url: Value[str],
        *,
        method: Method | None = None,
        body: object = None,
        audience: Value[str] | None = None,
        **options: Unpack[keywords.WebActivity],
    ) -> Step:
        """GET a URL, or POST a body. With `audience`, the factory's identity signs in to it."""
        return self._add(
            types.WebActivity,
            name,
            options,
            method=_method(method, body),
            url=url,
            body=_body(body),
            authentication=agreed(options, "authentication", "audience", _identity(audience)),
        )

    def webhook(
        self,
        name: str,
        url: Value[str],
        *,
        body: object = None,
        audience: Value[str] | None = None,
        timeout: Value[timedelta] = timedelta(minutes=10),
        **options: Unpack[keywords.WebHookActivity],
    ) -> Step:
        """POST to a URL, and wait for the call back to `callBackUri`, which the service adds."""
        return self._add(
            types.WebHookActivity,
            name,
            options,
            method="POST",
            url=url,
            body=_body(body),
            timeout=timeout,
            authentication=agreed(options, "authentication", "audience", _identity(audience)),
        )

    def azure_function(
        self,
        name: str,
        app: Ref[types.LinkedServiceReference],
        function: Value[str],
        *,
        method: Method | None = None,
        body: object = None,
        **options: Unpack[keywords.AzureFunctionActivity],
    ) -> Step:
        """Call a function. It must answer with a JSON object, which becomes the output."""
        return self._add(
            types.AzureFunctionActivity,
            name,
            options,
            linked_service_name=app,
            method=_method(method, body),
            function_name=function,
            body=_body(body),
        )


def _method(method: Method | None, body: object) -> object:
    usual = with_each_value(lambda own: "GET" if own is None else "POST", body)
    return usual if method is None else method


def _body(body: object) -> object:
    """A request's body. A dict or list with expressions becomes JSON text, quoted in the run."""
    value = as_one_expression(body)
    holds_expressions = isinstance(body, Mapping | list) and isinstance(value, Expr)
    return stringify(value) if holds_expressions else value


def _identity(audience: Value[str] | None) -> types.WebActivityAuthentication | None:
    if audience is None:
        return None
    return types.WebActivityAuthentication.make({}, type="MSI", resource=audience)
