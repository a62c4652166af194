"""Where a live factory is: parses `azure://SUBSCRIPTION/GROUP/NAME`, and picks a cloud's URLs."""

import os
import re
from typing import NamedTuple

from ..model.diagnostics import fault, require_choice
from ..model.nodes import spelling_in

# The address may have been through a `Path`, which turns "//" into "/", or "\" on Windows.
_ADDRESS = re.compile(r"azure:/{1,2}([\w-]+)/([\w.()-]*[\w()-])(?:/([A-Za-z0-9-]+))?/?")
_RESOURCE_ID = re.compile(
    r"(?i)subscriptions/([^/]+)/resourceGroups/([^/]+)/providers/[^/]+/factories/([\w-]+)"
)


class FactoryAddress(NamedTuple):
    subscription: str
    group: str
    name: str

    @classmethod
    def parse(cls, text: str, default_name: str | None = None) -> "FactoryAddress":
        """With `default_name`, the text may end after the resource group."""
        match = _ADDRESS.fullmatch(text.strip().replace("\\", "/"))
        if not match or not (name := match[3] or default_name):
            message = f'"{text}" is not the address of a factory'
            resource_id = _RESOURCE_ID.search(text)
            parts = resource_id.groups() if resource_id else ("SUBSCRIPTION", "GROUP", "NAME")
            raise fault("invalid-address", message, None, f"write {cls(*parts)}")
        return cls(match[1], match[2], name)

    def __str__(self) -> str:
        return f"azure://{self.subscription}/{self.group}/{self.name}"


class Cloud(NamedTuple):
    resource_manager: str
    scope: str
    authority: str | None
    """None leaves it to azure-identity, which reads AZURE_AUTHORITY_HOST."""
    vault_domain: str


# The names are the Azure CLI's.
CLOUDS = {
    "AzureCloud": Cloud(
        "https://management.azure.com",
        "https://management.azure.com/.default",
        None,
        "vault.azure.net",
    ),
    "AzureUSGovernment": Cloud(
        "https://management.usgovcloudapi.net",
        "https://management.core.usgovcloudapi.net/.default",
        "login.microsoftonline.us",
        "vault.usgovcloudapi.net",
    ),
    "AzureChinaCloud": Cloud(
        "https://management.chinacloudapi.cn",
        "https://management.chinacloudapi.cn/.default",
        "login.chinacloudapi.cn",
        "vault.azure.cn",
    ),
}


def choose_cloud(configured: str | None) -> str:
    """The variable ADFGEN_CLOUD wins over the project's choice."""
    name = os.environ.get("ADFGEN_CLOUD") or configured or "AzureCloud"
    return require_choice("cloud", spelling_in(CLOUDS, name) or name, CLOUDS)
