"""Finding out whether m1nd Lab helps: scripted scenarios, and blinded rounds of outside agents."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from m1nd_lab.views.result import Result

__all__ = ["summarize"]


def summarize(
    folder: str | os.PathLike[str] = "m1nd-bench",
    *,
    input_price_per_1m: float | None = None,
    time_value_per_hour_usd: float | None = None,
    tasks_per_day: float | None = None,
) -> "Result":
    """Compare the lanes that `m1nd-lab bench run` left in a folder. A notebook shows the result with its charts.

    Money and time are projected only from the prices that you pass.
    """
    # Imported here, since every `m1nd-lab` command loads this package.
    from m1nd_lab.rounds.scenarios.summary import Prices, summary_of
    from m1nd_lab.views.result import StillResult

    prices = Prices(input_price_per_1m, time_value_per_hour_usd, tasks_per_day)
    return StillResult("bench", summary_of(Path(folder).expanduser(), prices))
