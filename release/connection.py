"""Sending authenticated HTTP requests to Azure, with retries after throttling or server errors."""

import logging
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import orjson
import requests
from azure.core import PipelineClient
from azure.core.credentials import TokenProvider
from azure.core.exceptions import AzureError, ClientAuthenticationError
from azure.core.pipeline.policies import BearerTokenCredentialPolicy, UserAgentPolicy
from azure.core.pipeline.transport import RequestsTransport
from azure.core.rest import HttpRequest, HttpResponse

from ..model.diagnostics import AdfgenError, Diagnostic, fault
from ..model.json_text import dump_json
from ..model.nodes import JsonObject, as_list, as_object, as_text
from ..model.secrets import current_mask, masked_text, remember
from .address import Cloud
from .waiting import WORKERS, Pacer, Waiter

_TRANSIENT = (408, 500, 502, 503, 504)
_FAULT_PAUSES = (0.5, 1, 2, 4, 8)
# A trigger is locked while its event subscription changes, which gets ten minutes.
_LOCKED_PAUSES = (0.25, *_FAULT_PAUSES, *[15] * 39)
_MAX_THROTTLES = 30
_MAX_MESSAGE = 1000
_HINTS = {
    401: "sign in again, to the tenant and cloud of the subscription",
    403: "a factory takes the role Data Factory Contributor, and a vault Key Vault Secrets User",
}
_NOT_ENCRYPTED = (
    "the service failed to encrypt its secret; "
    "register a node of its self-hosted runtime, and deploy again"
)


class ServiceError(AdfgenError):
    """Azure refused a request, or kept failing. Status 0 means that no answer came."""

    retry_after = 0
    """The seconds for which the service asks to be left alone."""

    def __init__(self, what: str, status: int, code: str, reason: str) -> None:
        # The service may quote the request. Masking comes first, so that no cut splits a secret.
        self.status, self.reason = status, without_secrets(reason)[:_MAX_MESSAGE]
        answer = f"{status} {code}".rstrip() if status else "no answer"
        notes = filter(None, (self.reason, _HINTS.get(status)))
        super().__init__(Diagnostic("service-error", f"cannot {what}: {answer}", notes=(*notes,)))

    @property
    def is_passing(self) -> bool:
        """Whether the fault may be temporary. If so, the request may have taken effect."""
        return self.status in (0, *_TRANSIENT)


class NotFoundError(ServiceError):
    """Status 404."""


class StaleEtagError(ServiceError):
    """Status 412. The etag also changes when an earlier try arrived, and its answer was lost."""


def without_secrets(text: str) -> str:
    """Text from the service, without the secrets that are known and those that look like one."""
    return masked_text(current_mask().text(text))


def default_credential(cloud: Cloud) -> TokenProvider:
    from azure.identity import DefaultAzureCredential

    # Without a handler, logging would print a failure to sign in a second time.
    logging.getLogger("azure.identity").addHandler(logging.NullHandler())
    return DefaultAzureCredential(authority=cloud.authority)


def new_session() -> requests.Session:
    session = requests.Session()
    session.mount("https://", requests.adapters.HTTPAdapter(pool_maxsize=WORKERS))
    return session


class AzureConnection:
    """A connection to one host, which alone is sent the token. Threads may share it."""

    def __init__(
        self, url: str, api_version: str, scope: str, credential: TokenProvider, waiter: Waiter
    ) -> None:
        self.url, self._api_version, self.waiter = url, api_version, waiter
        self._client: PipelineClient[HttpRequest, HttpResponse] = PipelineClient(
            url,
            policies=[UserAgentPolicy("adfgen"), BearerTokenCredentialPolicy(credential, scope)],
            transport=RequestsTransport(
                session=new_session(), connection_timeout=20, read_timeout=120
            ),
        )
        reads, writes, deletes = Pacer(250, 25), Pacer(200, 10), Pacer(200, 10)
        self._pacers = {"GET": reads, "PUT": writes, "POST": writes, "DELETE": deletes}

    def send(
        self,
        what: str,
        method: str,
        url: str,
        body: JsonObject | None = None,
        *,
        etag: str | None = None,
        repeatable: bool = True,
    ) -> Any:
        """Send a request, and give the answer's JSON. `what` follows "cannot" in an error.

        A request that is not `repeatable` is sent again only where it certainly had no effect.
        """
        if _origin(url) != _origin(self.url):
            message = f"the answer continues on {urlsplit(url).netloc}, which is not sent the token"
            raise fault("service-error", message)
        url += "" if "?" in url else f"?api-version={self._api_version}"
        headers = {"If-Match": etag} if etag else {}
        headers |= {} if body is None else {"Content-Type": "application/json"}
        content = None if body is None else dump_json(body, compact=True)
        pacer, throttles = self._pacers[method], 0
        fault_pauses, locked_pauses = iter(_FAULT_PAUSES), iter(_LOCKED_PAUSES)
        while True:
            self.waiter.sleep(pacer.take())
            request = HttpRequest(method, url, headers=headers, content=content)
            try:
                return self._attempt(what, request)
            except ServiceError as error:
                if error.status == 429 and (throttles := throttles + 1) <= _MAX_THROTTLES:
                    pacer.close_for(error.retry_after or throttles)
                elif error.is_passing and repeatable and (pause := next(fault_pauses, 0)):
                    self.waiter.sleep(error.retry_after or pause)
                elif _is_locked(error) and (pause := next(locked_pauses, 0)):
                    self.waiter.sleep(pause)
                else:
                    raise

    def _attempt(self, what: str, request: HttpRequest) -> Any:
        try:
            response = self._client.send_request(request)
        except ClientAuthenticationError as error:
            reasons = [line.strip() for line in error.message.splitlines() if line.strip()]
            note = "run `az login`, or set the variables of a service principal"
            raise fault("not-signed-in", "cannot sign in to Azure", None, *reasons, note) from None
        except AzureError as error:
            raise ServiceError(what, 0, "", error.message) from None
        status, document = response.status_code, None
        with suppress(orjson.JSONDecodeError):
            document = orjson.loads(response.content or b"{}")
        if status == 202 and (link := response.headers.get("Location")):
            return {"location": link}
        if status < 300 and document is not None:
            return document
        if status < 300:
            raise ServiceError(what, 0, "", "what came back is not JSON; is there a proxy?")
        remember(request.headers.get("Authorization", "").removeprefix("Bearer "))
        kind = {404: NotFoundError, 412: StaleEtagError}.get(status, ServiceError)
        refusal = kind(what, status, *_explanation(as_object(document)))
        if (pause := response.headers.get("Retry-After", "")).isdecimal():
            refusal.retry_after = int(pause)
        raise refusal


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or 443


def _is_locked(error: ServiceError) -> bool:
    return not error.is_passing and "during provisioning" in error.reason


def _explanation(document: JsonObject) -> tuple[str, str]:
    error = as_object(document.get("error")) or document
    parts = [error, *map(as_object, as_list(error.get("details")))]
    texts = [as_text(part.get("message") or part.get("title")) for part in parts]
    texts += [str(error["errors"])] if error.get("errors") else []
    reason = " ".join(filter(None, texts))
    # A "Failed to encrypt" answer quotes the request with its secrets, so its text is replaced.
    return as_text(error.get("code")), _NOT_ENCRYPTED if "Failed to encrypt" in reason else reason
