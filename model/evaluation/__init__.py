"""Evaluating pipeline expressions offline, with the results that Microsoft's engine gives."""

from .context import NEEDS_CONTEXT as NEEDS_CONTEXT
from .context import Context as Context
from .context import Evaluation as Evaluation
from .context import EvaluationError as EvaluationError
from .context import Unavailable as Unavailable
from .evaluator import evaluate as evaluate
from .evaluator import evaluate_text as evaluate_text
from .timestamps import Timestamp as Timestamp
from .values import print_text as print_text
