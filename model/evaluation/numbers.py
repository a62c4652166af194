"""Evaluating the arithmetic functions of expressions, on 64-bit integers and floats."""

import math
from collections.abc import Callable
from typing import Any

from .context import Context, implements

implements("add")(lambda left, right: within_64_bits(left + right))
implements("sub")(lambda left, right: within_64_bits(left - right))
implements("mul")(lambda left, right: within_64_bits(left * right))
implements("min")(lambda *values: _extreme(min, values))
implements("max")(lambda *values: _extreme(max, values))


def within_64_bits(number: Any) -> Any:
    if not (-(2**63) <= number < 2**63 if isinstance(number, int) else math.isfinite(number)):
        raise OverflowError("the result does not fit in 64 bits")
    return number


@implements("div")
def _divide(left: Any, right: Any) -> Any:
    if right == 0:
        raise ValueError("division by zero")
    if isinstance(left, float) or isinstance(right, float):
        return within_64_bits(left / right)
    quotient = abs(left) // abs(right)
    return within_64_bits(quotient if (left < 0) == (right < 0) else -quotient)


@implements("mod")
def _remainder(left: Any, right: Any) -> Any:
    quotient = _divide(left, right)
    return math.fmod(left, right) if isinstance(quotient, float) else left - quotient * right


def _extreme(choose: Callable[..., Any], values: tuple[Any, ...]) -> Any:
    numbers = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    types = set(map(type, numbers))
    if not types or not types <= {int, float}:
        raise ValueError("it takes numbers, or one array of them")
    return float(choose(numbers)) if float in types else choose(numbers)


@implements("rand", context=True)
def _random(context: Context, minimum: int, limit: int) -> int:
    if minimum >= limit:
        raise ValueError("the minimum must be below the limit")
    return context.random.randrange(minimum, limit)
