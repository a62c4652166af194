"""A literal secret becomes a setting, and the proof sees a wrong cut."""

import json

import pytest

import adfgen as adf
from adfgen.generators.python.project import secrets
from support.projects import write_files

pytestmark = pytest.mark.usefixtures("first_attempt_suffices")


SECRET = "Zk3v9'QpL0aT7xW2m"


def secret_factory(tmp_path):
    quoted = SECRET.replace("'", "''")
    call = {
        "name": "Call",
        "type": "WebActivity",
        "description": f"Signs in with {SECRET}",
        "typeProperties": {
            "method": "POST",
            "url": "@concat('https://h/?api_key=', variables('k'))",
            "headers": {"Authorization": SECRET},
            "body": f"@concat('x {quoted} y', utcNow())",
        },
    }
    pipeline = {"activities": [call], "variables": {"k": {"type": "String"}}}
    return write_files(tmp_path / "studio", {"pipeline/pl.json": pipeline})


def test_each_copy_of_a_secret_is_lifted_and_no_code_is(tmp_path):
    result = adf.to_python(secret_factory(tmp_path))
    python = b"".join(result.files.values()).decode()
    assert len(result.secrets) == 1
    assert "QpL0aT7xW2m" not in python
    assert 'f"https://h/?api_key={k}"' in python


def test_a_wrong_cut_fails_the_proof(tmp_path, monkeypatch):
    monkeypatch.undo()
    whole = secrets.LiftedSecrets._text
    monkeypatch.setattr(
        secrets.LiftedSecrets, "_text", lambda self, text, found: whole(self, text[:-1], found)
    )
    with pytest.raises(adf.AdfgenError, match='would change pipeline "pl"') as caught:
        adf.to_python(secret_factory(tmp_path))
    assert "QpL0aT7xW2m" not in repr(caught.value.diagnostics)


def test_the_proof_puts_back_the_secrets_of_the_factory_itself(tmp_path, monkeypatch):
    hook = {"type": "string", "value": "https://h/?api_key=Zk3v9QpL0aT7xW2m&page=1"}
    factory = {"name": "demo", "location": "x", "properties": {"globalParameters": {"hook": hook}}}
    studio = write_files(tmp_path, {"factory/demo.json": json.dumps(factory)})
    assert len(adf.to_python(studio).secrets) == 1
    monkeypatch.undo()
    whole = secrets.LiftedSecrets._text
    monkeypatch.setattr(
        secrets.LiftedSecrets, "_text", lambda self, text, found: whole(self, text[:-1], found)
    )
    with pytest.raises(adf.AdfgenError, match="would change the factory"):
        adf.to_python(studio)
