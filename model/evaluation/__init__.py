"""Evaluating pipeline expressions offline, with the results that Microsoft's engine gives."""

from .context import NEEDS_CONTEXT, Context, Evaluation, EvaluationError, Unavailable
from .evaluator import evaluate, evaluate_text
from .timestamps import Timestamp
from .values import print_text

__all__ = [
    "NEEDS_CONTEXT",
    "Context",
    "Evaluation",
    "EvaluationError",
    "Timestamp",
    "Unavailable",
    "evaluate",
    "evaluate_text",
    "print_text",
]
