import math
from typing import Annotated

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.calibration import mean
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import call
from m1nd_lab.retrieval.envelope import FEWEST_QUERIES, FEWEST_TESTED, holds, keep, labels, queries_in, split, threshold
from m1nd_lab.text.blocks import Block, Facts, Picture, Table
from m1nd_lab.text.charts import BarGroup, Bars
from m1nd_lab.verbs.change.calibrated import Calibrated, chance_gaps
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import DECLARED, Approval, verb
from m1nd_lab.wording import counted


class EnvelopeCalibration(Calibrated, frozen=True, kw_only=True):
    """`n` counts the held-out hits, and `coverage` is the share that reach `tau`. The baseline acts on them all."""

    labelled_hits: int
    labelled_queries: int

    def blocks(self) -> list[Block]:
        rows = [("from tau on", self.reaching_tau, self.measured_precision), ("all", self.n, self.baseline_precision)]
        groups = [
            BarGroup("from the threshold on", [self.measured_precision]),
            BarGroup("all hits", [self.baseline_precision]),
            BarGroup("the target", [1 - self.target_alpha]),
        ]
        blocks: list[Block] = [
            Picture("bars", Bars("Held-out hits that were right", ["right"], groups, "{:.0%}", 1)),
            Table(("hits", "count", "precision"), rows, "Held out", in_views=False),
            Facts({**self.threshold_facts("hits"), "judged queries": self.labelled_queries}),
        ]
        return blocks if self.n else []


@verb(
    example={},
    stages=("operate",),
    cues="calibrate envelope seek verdict threshold conformal reliable act reverify",
    writes="store",
    approval=Approval("every call", lambda *_: Need("scoped", "Replacing the threshold from which seek says act")),
)
def calibrate_envelope(
    context: Context, *, alpha: Annotated[float, Field(ge=0.001, le=0.999)] = 0.1
) -> EnvelopeCalibration:
    """When may a `seek` answer be acted on?

    Uses the scores that `seek` showed and what `learn` then said of them. The older half of the queries sets a
    threshold and the newer half tests it. If it holds, `seek` says `act` from that score on. A run replaces the last.

    Args:
        alpha: The share of `act` verdicts that may be wrong.
    """
    model = context.engine.meaning.embedder.loaded()
    rows = labels(context.engine.store, model)
    queries = queries_in(rows)
    gaps = [f"Only hits that were ranked {f'with {model}' if model else 'without a model'} count."]
    answer = EnvelopeCalibration(
        summary="", target_alpha=alpha, labelled_hits=len(rows), labelled_queries=len(queries), what_is_missing=gaps
    )
    step, hint = call("help", tool_name="learn"), "Judge the hits of more seek calls with learn"
    if len(queries) < FEWEST_QUERIES:
        cause = f"learn has judged seek hits for {len(queries)} of the {FEWEST_QUERIES} queries that are needed"
        return _failed(context, model, answer, cause).then(step, hint, "blocked")

    fitting, test = split(rows)
    (tau, least), target = threshold(fitting, alpha), f"{100 * (1 - alpha):.4g}%"
    gaps = ["The figures speak for the hits that people chose to judge.", *gaps]
    answer = replace(answer, n=len(test), baseline_precision=mean([row.is_right for row in test]), what_is_missing=gaps)
    if tau is None:
        if (looser := math.ceil(least * 20) / 20) <= 0.5:
            step, hint = context.retry(alpha=looser), "Tolerate more wrong verdicts"
        cause = f"no threshold is safely {target} precise; the best supports {1 - least:.0%}"
        return _failed(context, model, answer, cause).then(step, hint, "triaging")

    acted = [row for row in test if row.score >= tau]
    right = sum(row.is_right for row in acted)
    answer = replace(
        answer,
        tau=tau,
        measured_precision=mean([row.is_right for row in acted]),
        reaching_tau=len(acted),
        coverage=round(len(acted) / len(test), 3),
    )
    result = f"{right:,} of {counted(len(acted), 'held-out hit')} from score {tau:.3g} on were right"
    if len(queries_in(acted)) < FEWEST_TESTED:
        return _failed(context, model, answer, f"{result}, from too few queries to tell").then(step, hint, "triaging")
    if not holds(acted, alpha):
        return _failed(context, model, answer, f"{result}, short of {target}").then(step, hint, "triaging")
    keep(context.engine.store, model, tau, alpha)
    gaps = [*gaps, *chance_gaps(right, len(acted), alpha)]
    summary = f"Calibrated: {result} ({right / len(acted):.0%}, for a target of {target})."
    return replace(answer, summary=summary, calibrated=True, what_is_missing=gaps).then(
        context.example(DECLARED["seek"]), "See a verdict", "proving"
    )


def _failed(context: Context, model: str | None, answer: EnvelopeCalibration, cause: str) -> EnvelopeCalibration:
    keep(context.engine.store, model, None, answer.target_alpha)
    summary = f"Not calibrated, so seek never says act: {cause}."
    return replace(answer, summary=summary, reason="envelope_uncalibrated")
