"""`p.try_`, `p.on_failure` and `p.finally_`: error handling that acts like Python's `try`.

The service judges a run by its last activities, the leaves, or by a skipped leaf's parents. So a
handler that succeeds would hide the failure, which is why each statement ends in a Fail activity.
Every clause also waits for what the `try_` waited for, so a failure before it runs no clause.
"""

from dataclasses import dataclass
from typing import Any

from ...model.nodes import JsonObject
from ...model.settings import Choice
from ..call_sites import misuse
from ..expressions import Expr, call
from ..markers import fixed_text
from ..settings import Varying
from .control_flow import ControlFlow
from .ordering import Block, BlockContext
from .steps import After, Dependency, Step, dependencies_of

_ANY_STATUS = ("Succeeded", "Failed", "Skipped")
_NO_SUCCESS = ("Failed", "Skipped")
# The service allows an expression 8,192 characters, and the handler's own text needs some.
_MESSAGES_LENGTH = 7000
_SEPARATOR = "; "


@dataclass(eq=False, repr=False)
class _Attempt:
    """A `try_` statement, with the clauses that it has so far."""

    name: str
    entry: list[Dependency]
    start: int
    """The index of its first activity in the enclosing block's list."""
    verdict: str = ""
    """The name of the activity that succeeds only if the statement, so far, has succeeded."""
    tails: tuple[Dependency, ...] = ()
    is_handled: bool = False
    rethrow: JsonObject | None = None


def _message_of(activity: JsonObject) -> Expr[Any]:
    """The expression for a step's error message. It is "" where the step is inactive."""
    message, state = Step(activity["name"]).get("error").get("message"), activity.get("state")
    if isinstance(state, Choice):
        return Varying({name: message if state.lacks(name) else "" for name in state.environments})
    return message


class ErrorHandling(ControlFlow):
    def try_(self, name: str, *, after: After | None = None) -> BlockContext[None]:
        """A block for `on_failure` and `finally_` to follow. `name` begins the steps they add."""
        outer, name = self._block, fixed_text(name, "a name")
        attempt = _Attempt(name, self._upstream(after), len(outer.activities))
        body = Block(outer.activities, attempt.entry)

        def close() -> None:
            attempt.verdict = self._verdict(f"{name} done", body, attempt.start)
            self._continue_with(attempt, [Dependency(attempt.verdict)])

        return BlockContext(self, body, None, "try", close)

    def on_failure(self, *, recover: bool = False) -> BlockContext[Expr[str]]:
        """Run if a step of the `try_` failed. `as error` gives "Step: message" for each.

        The run still fails afterwards, unless `recover` is set and the handler succeeds.
        """
        attempt = self._open_attempt("on_failure")
        if attempt.is_handled:
            raise misuse("misplaced-statement", "this p.try_() has a handler already")
        attempt.is_handled = True
        failed = [*attempt.entry, Dependency(attempt.verdict, _NO_SUCCESS)]
        handler = Block(self._block.activities, self._with_loose_ends(failed, attempt.start))
        start, error = len(handler.activities), self._errors(attempt.start)

        def close() -> None:
            # The Fail runs however the handler ends, so that the run's error keeps the cause.
            errors = self._errors(attempt.start)
            if not recover:
                ended = self._with_loose_ends(failed, attempt.start)
                attempt.rethrow = self._rethrow(attempt, errors, ended, "failed")
                return
            handled = self._verdict(f"{attempt.name} handled", handler, start)
            both_failed = self._with_loose_ends([*failed, Dependency(handled, _NO_SUCCESS)], start)
            gave_up = self._rethrow(attempt, errors, both_failed, "not handled")
            not_given_up = [*attempt.entry, Dependency(gave_up["name"], ("Skipped",))]
            attempt.verdict = self._join(f"{attempt.name} passed", not_given_up)
            self._continue_with(attempt, [Dependency(attempt.verdict)])

        return BlockContext(self, handler, error, "recovery" if recover else "handler", close)

    def finally_(self) -> BlockContext[None]:
        """Run whether or not the `try_` failed. A failure stands afterwards."""
        attempt = self._open_attempt("finally_")
        activities = self._block.activities
        if attempt.rethrow:
            # The one Fail moves behind this block.
            activities.remove(attempt.rethrow)
        ended = [*attempt.entry, Dependency(attempt.verdict, _ANY_STATUS)]
        cleanup = Block(activities, self._with_loose_ends(ended, attempt.start))
        start, error = len(activities), self._errors(attempt.start)

        def close() -> None:
            cleaned = Dependency(self._verdict(f"{attempt.name} cleaned up", cleanup, start))
            failed = [*attempt.entry, Dependency(attempt.verdict, _NO_SUCCESS)]
            self._rethrow(attempt, error, self._with_loose_ends(failed, start), "failed")
            self._continue_with(attempt, [Dependency(attempt.verdict), cleaned])
            self._block.open_statement = None

        return BlockContext(self, cleanup, None, "finally", close)

    def _open_attempt(self, clause: str) -> _Attempt:
        attempt = self._block.open_statement
        if not isinstance(attempt, _Attempt):
            raise misuse("misplaced-statement", f"p.{clause}() must directly follow a p.try_()")
        return attempt

    def _continue_with(self, attempt: _Attempt, tails: list[Dependency]) -> None:
        block = self._block
        block.tails = [tail for tail in block.tails if tail not in attempt.tails]
        block.advance(tails, attempt)
        attempt.tails = tuple(tails)

    def _verdict(self, name: str, block: Block, start: int) -> str:
        """Name the activity whose success means the block's. For several ends, add a Wait."""
        if not block.tails:
            raise misuse("misplaced-statement", "this block needs at least one activity")
        conditional = self._skipped_on_success(start, block.entry)
        leaves = [Dependency(leaf) for leaf in self._leaves(start) if leaf not in conditional]
        needed = dependencies_of([*block.tails, *leaves])
        return needed[0].activity if len(needed) == 1 else self._join(name, needed)

    def _skipped_on_success(self, start: int, entry: list[Dependency]) -> set[str]:
        found: set[str] = set()
        outside = {dependency.activity for dependency in entry}
        for activity in self._block.activities[start:]:
            for edge in activity["dependsOn"]:
                usual = {"Skipped"} if edge["activity"] in found else {"Succeeded", "Completed"}
                is_met = edge["activity"] in outside or usual & {*edge["dependencyConditions"]}
                if not is_met and activity["name"] not in self._joins:
                    found.add(activity["name"])
        return found

    def _leaves(self, start: int) -> list[str]:
        activities = self._block.activities[start:]
        parents = {edge["activity"] for activity in activities for edge in activity["dependsOn"]}
        return [activity["name"] for activity in activities if activity["name"] not in parents]

    def _with_loose_ends(self, upstream: list[Dependency], start: int) -> list[Dependency]:
        """`upstream`, plus whatever else may still be running, such as an inner handler."""
        named = {dependency.activity for dependency in upstream}
        loose = [leaf for leaf in self._leaves(start) if leaf not in named]
        return upstream + [Dependency(leaf, _ANY_STATUS) for leaf in loose]

    def _errors(self, start: int) -> Expr[str]:
        """An expression that lists the failed steps and their messages, as many as fit in it."""
        messages = {
            activity["name"]: _message_of(activity)
            for activity in self._block.activities[start:]
            if activity.get("state") != "Inactive" and activity["type"] != "Wait"
        }
        # Naming a step takes more room, so where that is short only the first steps are named.
        plain = [call("coalesce", message, "") for message in messages.values()]
        room = _MESSAGES_LENGTH - sum(len(part.source) + 2 for part in plain)
        while room < 0:
            room += len(plain.pop().source) + 2
        named = []
        for (name, message), short in zip(messages.items(), plain, strict=False):
            entry = call("concat", f"{_SEPARATOR}{name}: ", message)
            entry = call("if", call("empty", message), "", entry)
            room -= len(entry.source) - len(short.source)
            if room < 0:
                break
            named.append(entry)
        text = call("skip", call("concat", *named, *[""] * (2 - len(named))), len(_SEPARATOR))
        return call("concat", text, *plain[len(named) :]) if plain[len(named) :] else text

    def _join(self, name: str, upstream: list[Dependency]) -> str:
        with BlockContext(self, Block(self._block.activities, upstream), None):
            self.wait(name, 1)
        self._joins.add(name)
        return name

    def _rethrow(
        self, attempt: _Attempt, error: Expr[str], upstream: list[Dependency], outcome: str
    ) -> JsonObject:
        name = f"{attempt.name} {outcome}"
        with BlockContext(self, Block(self._block.activities, upstream), None):
            self.fail(name, call("concat", f"{name}: ", error))
        return self._block.activities[-1]
