"""`Pipeline`'s methods for loops, branches, and Filter, Wait, Fail and Execute Pipeline."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar, Unpack

from ...model.nodes import JsonObject
from .. import keywords, types
from ..call_sites import misuse
from ..durations import whole
from ..expressions import Expr, Value, as_expr, stringify
from ..guards import runs
from ..guards.runs import BlockKind
from ..references import Ref
from ..scopes import ItemScope
from ..spellings import agreed
from ..typed_nodes import split_call
from ..wire import to_expression
from .ordering import Block, BlockContext, Ordering
from .steps import ChildStep, FilterStep, Step

T = TypeVar("T")


class Loop(Step):
    """An Until activity, whose condition may read the steps of its body."""

    def __init__(self, name: str, properties: JsonObject) -> None:
        super().__init__(name)
        self._properties = properties

    def stop_when(self, condition: Value[bool]) -> None:
        """The condition is tested after each pass, wherever in the body this line stands."""
        if "expression" in self._properties and not runs.current.doubled:
            raise misuse("misplaced-statement", f'the loop "{self.name}" has a condition already')
        self._properties["expression"] = to_expression(condition)


class ControlFlow(Ordering):
    def for_each(
        self,
        name: str,
        items: Value[Sequence[object]],
        *,
        sequential: bool | None = None,
        **options: Unpack[keywords.ForEachActivity],
    ) -> BlockContext[Expr[Any]]:
        """Run the body for each item, `batch_count` at a time: `with p.for_each(...) as item:`."""
        self._add(types.ForEachActivity, name, options, items=items, is_sequential=sequential)
        return self._body(self._last, "activities", self._item_of(name), "for_each")

    def until(
        self,
        name: str,
        condition: Value[bool] | None = None,
        **options: Unpack[keywords.UntilActivity],
    ) -> BlockContext[Loop]:
        """Run the body, then again until the condition holds. See also `Loop.stop_when`."""
        self._add(types.UntilActivity, name, options, expression=condition)
        return self._body(self._last, "activities", Loop(name, self._last), "until")

    def if_(
        self, name: str, condition: Value[bool], **options: Unpack[keywords.IfConditionActivity]
    ) -> BlockContext[Step]:
        """Run the body if the condition holds. `with p.else_():` may follow."""
        self._add(types.IfConditionActivity, name, options, expression=condition)
        self._block.open_statement = self._last
        return self._body(self._last, "ifTrueActivities", Step(name), "branch")

    def else_(self) -> BlockContext[None]:
        statement, self._block.open_statement = self._block.open_statement, None
        if not isinstance(statement, dict):
            raise misuse("misplaced-statement", "p.else_() must directly follow a p.if_() block")
        return self._body(statement, "ifFalseActivities", None, "branch")

    def switch(
        self, name: str, on: Value[str], **options: Unpack[keywords.SwitchActivity]
    ) -> BlockContext[Step]:
        """Choose by text. The body holds `with p.case(...):` blocks and one `with p.default():`."""
        is_text = not isinstance(on, Expr) or on.type in ("string", "any")
        self._add(
            types.SwitchActivity, name, options, on=on if is_text else stringify(on), cases=[]
        )
        cases = Block([])
        cases.switch = self._last

        def close() -> None:
            if cases.activities:
                message = f'"{cases.activities[0]["name"]}" is in a switch, but in no case of it'
                raise misuse("misplaced-statement", message)

        return BlockContext(self, cases, Step(name), close=close)

    def case(self, value: Value[str]) -> BlockContext[None]:
        case = types.SwitchCase.make({}, value=value)
        self._switch("case")["cases"].append(case)
        return self._body(case, "activities", None, "branch")

    def default(self) -> BlockContext[None]:
        if "defaultActivities" in (switch := self._switch("default")):
            raise misuse("misplaced-statement", "this switch has a default already")
        return self._body(switch, "defaultActivities", None, "branch")

    def filter(
        self,
        name: str,
        items: Value[Sequence[object]],
        keep: Callable[[Expr[Any]], Value[bool]],
        **options: Unpack[keywords.FilterActivity],
    ) -> FilterStep:
        """Keep some items: `p.filter("Files", items, lambda item: item["type"] == "File")`."""
        condition = keep(self._item_of(name))
        for used in as_expr(condition).uses:
            if isinstance(used, ItemScope) and used.activity != name:
                raise misuse(
                    "out-of-scope",
                    f'a filter cannot read the item of "{used.activity}": it has its own',
                    "pass the item to a child pipeline that filters; "
                    "in a sequential loop, a variable can hold it too",
                )
        self._add(types.FilterActivity, name, options, items=items, condition=condition)
        return FilterStep(name)

    def wait(
        self,
        name: str,
        duration: Value[timedelta] | Value[int],
        **options: Unpack[keywords.WaitActivity],
    ) -> Step:
        """Pause for a duration, or a number of seconds."""
        seconds = agreed(options, "wait_time_in_seconds", "duration", whole("Second", duration))
        return self._add(types.WaitActivity, name, options, wait_time_in_seconds=seconds)

    def fail(
        self,
        name: str,
        message: Value[str],
        code: Value[str] = "Failed",
        **options: Unpack[keywords.FailActivity],
    ) -> Step:
        """End the run with an error."""
        self._add(types.FailActivity, name, options, message=message, error_code=code)
        block = self._block
        is_handler = options.get("after") is not None and "state" not in block.activities[-1]
        if is_handler and not block.parallel:
            block.dead_end = name
        return Step(name)

    def execute(
        self,
        name: str,
        pipeline: Ref[types.PipelineReference],
        *,
        wait: bool = True,
        **options: Unpack[keywords.ExecutePipelineActivity],
    ) -> ChildStep:
        """Run a child pipeline, and wait for it: `p.execute("Load", pl_load(day=day))`."""
        reference, arguments = split_call(pipeline, "p.execute()")
        self._add(
            types.ExecutePipelineActivity,
            name,
            options,
            pipeline=reference,
            wait_on_completion=wait,
        )
        if arguments:
            self._last.setdefault("parameters", arguments)
        return ChildStep(name)

    def _item_of(self, activity: str) -> Expr[Any]:
        return Expr("item()", "any", tuple(ItemScope(activity, scope) for scope in self._uses))

    def _switch(self, clause: str) -> JsonObject:
        if self._block.switch is None:
            raise misuse("misplaced-statement", f"p.{clause}() belongs directly in a p.switch()")
        return self._block.switch

    def _body(self, holder: JsonObject, key: str, value: T, kind: BlockKind) -> BlockContext[T]:
        """The `with` whose steps go into the list `holder[key]`."""
        return BlockContext(self, Block(holder.setdefault(key, [])), value, kind)
