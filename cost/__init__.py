"""`adfgen cost`: what a factory costs a month at list prices, worked out from its source.

`firings` says when each trigger fires. `tallies` counts what one run of a pipeline uses, as
`charges` on `meters`. `estimating` multiplies the two, and `report` puts the result in words.
"""

from .estimating import estimate_month
from .meters import Meters
from .results import Estimate, money
from .usage import Usage

__all__ = ["Estimate", "Meters", "Usage", "estimate_month", "money"]
