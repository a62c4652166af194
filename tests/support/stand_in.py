"""Stands in for az, gh, curl, sqlcmd and terraform, whichever it is called as.

It keeps a small factory and a pull request's comments in the JSON file that STAND_IN names, logs
each call there, and refuses what the real service would.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

FILE = Path(os.environ["STAND_IN"])
PROGRAM, *ARGUMENTS = Path(sys.argv[0]).name, *sys.argv[1:]
COMMANDS = {"linkedServices": "linked-service", "integrationRuntimes": "integration-runtime"}


def option(name):
    joined = (word.partition("=")[2] for word in ARGUMENTS if word.startswith(f"{name}="))
    return ARGUMENTS[ARGUMENTS.index(name) + 1] if name in ARGUMENTS else next(joined, None)


def az(state):
    if ARGUMENTS[0] == "account":
        return {"id": "subscription"}
    if ARGUMENTS[0] == "deployment":
        state["values"] = json.loads(Path(option("--parameters")[1:]).read_text())["parameters"]
        return deploy(state, json.loads(Path(option("--template-file")).read_text()))
    if ARGUMENTS[0] != "datafactory":
        return None
    resources, verb, name = (
        state["factory"].setdefault(ARGUMENTS[1], {}),
        ARGUMENTS[2],
        option("--name"),
    )
    if verb == "list":
        return [{"name": name, "properties": properties} for name, properties in resources.items()]
    if verb == "delete":
        assert "--yes" in ARGUMENTS
        assert resources[name].get("runtimeState") != "Started"
        assert not any(other.get("calls") == name for other in resources.values())
        del resources[name]
    elif verb in ("start", "stop"):
        resources[name]["runtimeState"] = "Started" if verb == "start" else "Stopped"
    return None


def deploy(state, template):
    assert not state.get("fails")
    assert len(template["resources"]) <= 800
    assert state["values"].keys() <= template["parameters"].keys()
    for entry in template["resources"]:
        kind = entry["type"].rpartition("/")[2]
        resources = state["factory"].setdefault(COMMANDS.get(kind, kind[:-1]), {})
        assert resources.get(entry["name"][37:-3], {}).get("runtimeState") != "Started"
        resources[entry["name"][37:-3]] = {"type": entry["properties"].get("type")}


def terraform(state):
    state["variables"] = {k: v for k, v in os.environ.items() if k.startswith("TF_VAR_")}
    if ARGUMENTS[1] == "apply":
        assert not state.get("fails")
    return {"resource_changes": state.get("plan", [])}


def comments(state, method, body):
    if method in ("PATCH", "DELETE"):
        state["comments"].pop()
    if method in ("PATCH", "POST"):
        state["comments"].append(body)


def gh(state):
    if option("--jq"):
        listed = [
            {"id": 7, "user": {"login": "github-actions[bot]"}, "body": c}
            for c in state["comments"]
        ]
        subprocess.run(["jq", option("--jq")], input=json.dumps(listed), text=True, check=True)
    else:
        comments(
            state, option("--method"), option("--field") and Path(option("--field")[6:]).read_text()
        )


def curl(state):
    if option("--request") == "GET":
        return {"value": [{"id": 7, "comments": [{"content": c}]} for c in state["comments"]]}
    body = json.load(sys.stdin) if option("--data") else {}
    return comments(state, option("--request"), body.get("comments", [body])[0].get("content"))


if __name__ == "__main__":
    state = json.loads(FILE.read_text())
    state["calls"].append([PROGRAM, *ARGUMENTS])
    try:
        answer = {"az": az, "terraform": terraform, "gh": gh, "curl": curl}.get(
            PROGRAM, lambda _: None
        )(state)
    finally:
        FILE.write_text(json.dumps(state))
    if answer is not None:
        print(json.dumps(answer))
