"""What both calibrations report."""

from m1nd_lab.analysis.cochange import at_least
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Cell


class Calibrated(Answer, frozen=True, kw_only=True):
    """A threshold, and how it did on `n` held-out rows. `coverage` is the share of them that reach `tau`."""

    calibrated: bool = False
    reason: str | None = None
    target_alpha: float
    tau: float | None = None
    measured_precision: float | None = None
    coverage: float | None = None
    n: int = 0
    reaching_tau: int | None = None
    baseline_precision: float | None = None

    def threshold_facts(self, rows: str) -> dict[str, Cell]:
        reaching = self.n if self.coverage is None else f"{self.n:,}, {self.coverage:.0%} reach it"
        return {"threshold (tau)": self.tau, rows: reaching}


def chance_gaps(right: int, tested: int, alpha: float) -> list[str]:
    sure = at_least(right, tested)
    return [f"With so few held-out rows, the true precision may well be as low as {sure:.0%}."] * (sure < 1 - alpha)
