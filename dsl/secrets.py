"""`Secret`: a setting, such as a password, that a release supplies and no generated file holds."""

from typing import NoReturn

from ..model.diagnostics import AdfgenError
from ..model.settings import Setting
from .call_sites import misuse
from .expressions import Expr
from .settings import SettingExpr
from .shared import Shared


class Secret(Shared):
    """A value that the release supplies. It fits only secure fields, and is never written out."""

    __slots__ = ("setting",)

    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    def exposed(self) -> Expr[str]:
        """The secret as text, for a place that is not secure. Monitoring will show it."""
        return SettingExpr(self.setting, "string")

    def misplaced(self) -> AdfgenError:
        return misuse(
            "misplaced-secret",
            f'the secret "{self.setting.name}" fits only a secure field, such as a password',
            "anywhere else it would show in Studio and in monitoring",
        )

    def __str__(self) -> NoReturn:
        raise self.misplaced()

    def __repr__(self) -> str:
        return f"<adfgen secret {self.setting.name}>"
