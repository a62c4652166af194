"""The shell steps of a workflow of either service."""

from typing import NamedTuple

import yaml


class Step(NamedTuple):
    name: str
    script: str


def shell_steps(file):
    def within(node):
        if isinstance(node, dict):
            inputs = node.get("inputs") or {}
            if script := node.get("run") or node.get("bash") or inputs.get("inlineScript"):
                yield Step(node.get("name") or node["displayName"], script)
        for child in (
            node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        ):
            yield from within(child)

    return list(within(yaml.safe_load(file.read_text())))
