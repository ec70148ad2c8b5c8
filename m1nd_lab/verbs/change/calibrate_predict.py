import math
from typing import Annotated

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.calibration import (
    FEWEST_COMMITS,
    FEWEST_PREDICTIONS,
    mean,
    outcomes_from,
    recalls,
    replay,
    threshold,
)
from m1nd_lab.analysis.cochange import couplings
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import call
from m1nd_lab.text.blocks import Block, Facts, Picture, Table
from m1nd_lab.text.charts import BarGroup, Bars
from m1nd_lab.verbs.change.calibrated import Calibrated, chance_gaps
from m1nd_lab.verbs.change.threshold import Threshold, keep_threshold
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.history.past import overview, why_none
from m1nd_lab.wording import counted


class Calibration(Calibrated, frozen=True, kw_only=True):
    """Every figure is of the test part. `n` counts its predictions, and `coverage` is the share that reach `tau`."""

    recall_at_5: float | None = None
    baseline_recall_at_5: float | None = None
    training_commits: int | None = None
    fitting_commits: int | None = None
    test_commits: int | None = None

    def blocks(self) -> list[Block]:
        if self.test_commits is None:
            return []
        rows = [
            ("predict", self.measured_precision, self.recall_at_5),
            ("most changed files", self.baseline_precision, self.baseline_recall_at_5),
        ]
        split = f"{self.training_commits:,} to train, {self.fitting_commits:,} to fit, {self.test_commits:,} to test"
        groups = [
            BarGroup("right, from the threshold on", (self.measured_precision, self.baseline_precision)),
            BarGroup("partners found in the first 5", (self.recall_at_5, self.baseline_recall_at_5)),
        ]
        series = "predict", "guessing the most changed files"
        return [
            Picture("bars", Bars("On the newest commits", series, groups, "{:.0%}", 1)),
            Table(("ranking", "precision from tau", "recall at 5"), rows, "On the test part", in_views=False),
            Facts({**self.threshold_facts("predictions"), "commits": split}),
        ]


@verb(
    example={},
    stages=("operate",),
    cues="calibrate accuracy precision trust predictions threshold how often right",
    writes="store",
    approval=Approval("every call", lambda *_: Need("scoped", "Replacing the threshold from which predict says act")),
)
def calibrate_predict(context: Context, *, alpha: Annotated[float, Field(gt=0, lt=1)] = 0.1) -> Calibration:
    """How often is `predict` right on this repository?

    Replays the newest commits, each predicted from those before it. The older half of them sets a threshold and the
    newer half tests it. If it holds, `predict` says `act` from that strength on. Each run replaces the last.

    Args:
        alpha: The share of `act` verdicts that may be wrong, above 0 and below 1.
    """
    history = context.history
    model = couplings(context.snapshot, history)
    answer = Calibration(summary="", target_alpha=alpha, what_is_missing=list(history.gaps))
    busiest = model.most_changed(1, len(model.commits))
    step, hint = overview()
    if busiest:
        step, hint = call("predict", changed_node=busiest[0]), "See the verdicts for the most changed file"

    if len(model.commits) < FEWEST_COMMITS:
        few = f"too little history, with {len(model.commits)} of the {FEWEST_COMMITS} usable commits that are needed"
        return _failed(context, answer, few if history.commits else why_none(history)).then(step, hint, "blocked")

    parts = replay(model)
    tau, best = threshold(parts.fitting, 1 - alpha)
    recall, baseline_recall = recalls(parts.test)
    answer = replace(
        answer,
        n=sum(len(question.predicted) for question in parts.test),
        recall_at_5=recall,
        baseline_recall_at_5=baseline_recall,
        training_commits=parts.training_commits,
        fitting_commits=parts.part_commits,
        test_commits=parts.part_commits,
        what_is_missing=[*history.gaps, "The replay knows today's files and static links, which may flatter it."],
    )
    target = f"{100 * (1 - alpha):.4g}%"
    if tau is None:
        reason = f"no threshold is safely {target} precise"
        if best is None:
            reason = "too few of the commits that set the threshold touch files with a shared past"
        elif (looser := math.floor((1 - best) * 20 + 1) / 20) < 1:
            reason += f"; the best supports {best:.0%}"
            step, hint = context.retry(alpha=looser), "Tolerate more wrong verdicts"
        return _failed(context, answer, reason).then(step, hint, "triaging")

    own, baseline = outcomes_from(parts.test, tau)
    answer = replace(
        answer,
        tau=tau,
        measured_precision=mean(own),
        baseline_precision=mean(baseline),
        reaching_tau=len(own),
        coverage=round(len(own) / answer.n, 3) if answer.n else None,
    )
    result = f"{sum(own):,} of {counted(len(own), 'test prediction')} from strength {tau:.3g} on were right"
    if len(own) < FEWEST_PREDICTIONS:
        return _failed(context, answer, f"{result}, which is too few to tell").then(step, hint, "triaging")
    if len(own) - sum(own) > alpha * len(own) + 1e-9:
        return _failed(context, answer, f"{result}, short of {target}").then(step, hint, "triaging")
    precision = sum(own) / len(own)
    keep_threshold(context, Threshold(tau, alpha, precision, history.commits[0].id))
    summary = f"Calibrated: {result} ({precision:.0%}, for a target of {target})."
    gaps = [*answer.what_is_missing, *chance_gaps(sum(own), len(own), alpha)]
    return replace(answer, summary=summary, calibrated=True, what_is_missing=gaps).then(step, hint, "proving")


def _failed(context: Context, answer: Calibration, reason: str) -> Calibration:
    keep_threshold(context, None)
    return replace(answer, summary=f"Not calibrated: {reason}.", reason=reason)
