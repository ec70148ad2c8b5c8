"""Finding out whether m1nd Lab helps: scripted scenarios, and blinded rounds of outside agents."""

# Every `m1nd-lab` command loads this package, so its functions import what they need.
import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from m1nd_lab.views.result import Result

__all__ = ["score_round", "summarize"]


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
    from m1nd_lab.rounds.scenarios.summary import Prices, summary_of
    from m1nd_lab.views.result import StillResult

    prices = Prices(input_price_per_1m, time_value_per_hour_usd, tasks_per_day)
    return StillResult("bench", summary_of(Path(folder).expanduser(), prices))


def score_round(folder: str | os.PathLike[str]) -> "Result":
    """Score a round from what its lanes left. A notebook shows the report with charts, and its rows are the modes.

    The answer key's `check` commands run on a copy of each lane's workspace, and so run code that an agent wrote.
    """
    from m1nd_lab.rounds.blinded.scoring import report_of

    return report_of(folder)
