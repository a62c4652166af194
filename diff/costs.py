"""The cost line of `diff`: how much more or less a month costs, and what causes that."""

from collections.abc import Iterable, Mapping

from ..cost import Estimate, money
from ..cost.report import title
from ..cost.results import amount
from ..model.secrets import current_mask
from .results import Comparison, CostChange, Risk

_HALF_A_CENT = 0.005


def add_cost_changes(
    comparison: Comparison, months: Iterable[tuple[Estimate, Estimate]], risky_rise: float
) -> None:
    """Add cost lines and risks. `months` has the old and the new estimate of each environment."""
    # Largest change first. On a tie, the last environment leads: it is usually production.
    for old, new in sorted(months, key=lambda pair: abs(pair[1].monthly - pair[0].monthly))[::-1]:
        if abs(rise := new.monthly - old.monthly) < _HALF_A_CENT:
            continue
        step = f"{money(old.monthly)} -> {money(new.monthly)} a month ({_signed(rise)})"
        message = current_mask().text(f"{title(new)}: {step}: {_cause(old, new, rise)}")
        dollars = round(old.monthly, 2), round(new.monthly, 2)
        comparison.costs.append(CostChange(new.environment, *dollars, message))
        if rise > risky_rise:
            where = (new.environment,) if comparison.environments[1:] else ()
            comparison.risks.append(Risk("cost", f"the cost rises by {money(rise)} a month", where))


def _cause(old: Estimate, new: Estimate, rise: float) -> str:
    """Name the main cause: a trigger that fires more or less, or else the most changed activity."""
    before, after = (
        {f"{p.name}/{a.name}": a.monthly for p in side.pipelines for a in p.activities}
        for side in (old, new)
    )
    activity, dollars = _largest_change(before, after, rise) or ("an SSIS runtime", rise)
    old_runs, new_runs = (
        sum(p.runs for p in side.pipelines if activity.startswith(f"{p.name}/"))
        for side in (old, new)
    )
    # A trigger that was only renamed fires as often as before.
    more_firings = sum(new.firings.values()) - sum(old.firings.values())
    if (new_runs - old_runs) * rise > 0 and more_firings * rise > 0:
        name, _ = _largest_change(old.firings, new.firings, rise) or ("", 0)
        was, now = (amount(side.firings.get(name, 0)) for side in (old, new))
        return f'trigger "{name}" fires {now} times, not {was}'
    return f'mostly "{activity}" ({_signed(dollars)})'


def _largest_change(
    old: Mapping[str, float], new: Mapping[str, float], rise: float
) -> tuple[str, float] | None:
    """The name whose number changes most in the direction of `rise`, and by how much."""
    moves = [(name, new.get(name, 0) - old.get(name, 0)) for name in {**old, **new}]
    return max((m for m in moves if m[1] * rise > 0), key=lambda m: abs(m[1]), default=None)


def _signed(dollars: float) -> str:
    return ("+" if dollars > 0 else "-") + money(max(abs(dollars), 0.01))
