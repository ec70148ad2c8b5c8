import time
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from m1nd_lab.analysis.cochange import Link, Partner, couplings
from m1nd_lab.analysis.pace import DAY, Trend, trend
from m1nd_lab.graph.lookup import sure_reference
from m1nd_lab.graph.model import file_id
from m1nd_lab.refusal import call
from m1nd_lab.source.history import BULK_FILES, History
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts, Listing, Row, Status, Tone
from m1nd_lab.verbs.arguments import NodeRef
from m1nd_lab.verbs.change.threshold import Threshold, trusted_threshold
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.history.past import bulk_gaps, why_none
from m1nd_lab.verbs.rows import coverage_gaps
from m1nd_lab.wording import counted

Verdict = Literal["act", "reverify", "abstain"]

_WORTH_A_LOOK = 0.1
_TONES: dict[Verdict, Tone] = {"act": "good", "reverify": "warn", "abstain": "plain"}
_LINKS: dict[Link, str] = {
    "dependent": "depends on it",
    "dependency": "is a dependency of it",
    "mutual": "each depends on the other",
    "namesake": "is named like it",
    "sibling": "is in its folder",
}


class Prediction(Record, frozen=True):
    """`confidence` is the plain share of the changed file's commits that touch this one, and `support` their number."""

    node_id: str
    file_path: str
    source: Literal["co-change", "structural"]
    coupling_strength: float
    confidence: float | None
    support: int | None
    reason: str
    verdict: Verdict


class Velocity(Record, frozen=True):
    commits_last_30d: int
    commits_previous_30d: int
    trend: Trend | None  # Null for a file that is too young to have an earlier month.


class Predictions(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"predictions": 1}

    changed_node: str
    predictions: list[Prediction]
    co_change_count: int
    structural_fallback_count: int
    commit_count: int | None
    velocity: Velocity | None
    calibrated: bool
    tau: float | None
    note: str | None

    def blocks(self) -> list[Block]:
        rows = [
            Row(
                "", p.file_path, None, p.node_id, p.reason, tags=[p.source], score=p.coupling_strength,
                status=Status(p.verdict, _TONES[p.verdict]),
            )
            for p in self.predictions
        ]  # fmt: skip
        if not (pace := self.velocity):
            return [Listing(rows)]
        counts = f"{pace.commits_last_30d} in the last 30 days, {pace.commits_previous_30d} in the 30 before"
        return [Listing(rows), Facts({"commits": counts, "trend": pace.trend})]


@verb(
    example={"changed_node": "{file}"},
    stages=("plan", "edit", "review"),
    cues="co-change usually changes together with forgot also update coupled companion files",
)
def predict(
    context: Context,
    changed_node: NodeRef,
    *,
    top_k: Annotated[int, Field(ge=1, le=500)] = 10,
    include_velocity: bool = True,
) -> Predictions:
    """What else usually changes with this?

    Ranks files by how often they shared a commit with it. New and small commits weigh more, and static links and
    like names fill in where history is thin. A verdict is `act` only after `calibrate_predict`.

    Args:
        changed_node: The file that changes. A symbol stands for its file.
        top_k: The most files to return.
        include_velocity: Add how often the file changed lately.
    """
    snapshot, history = context.snapshot, context.history
    node = context.node(changed_node, "changed_node")
    path, model = snapshot.nodes[node].file_path, couplings(snapshot, history)
    partners, total = model.partners(path, top_k)
    found = trusted_threshold(context)
    threshold = found if isinstance(found, Threshold) else None
    rows = [_row(partner, threshold, bool(history.commits)) for partner in partners]
    shared, commits = [row for row in rows if row.support], len(model.commits_of(path))

    note = None
    if not history.commits:
        note = why_none(history)
    elif not commits:
        note = (
            f"only commits of over {BULK_FILES} files touch it" if path in history.by_file else "no commit touches it"
        )
    elif not model.companions(path):
        note = f"it changed alone in its {counted(commits, 'commit')}"
    if note:
        summary = f"{path}: {note}; " + (
            f"{counted(total, 'structural neighbour')} found." if rows else "it has no structural neighbour."
        )
    elif rows[0].support:
        summary = f"{path}: likeliest to change with it is {rows[0].file_path}, as in {rows[0].support:,} of its "
        summary += f"{counted(commits, 'commit')}{', which is weak evidence' * (rows[0].verdict == 'abstain')}."
    else:
        summary = f"{path}: its {counted(commits, 'commit')} say little; {rows[0].file_path} leads by structure alone."
    gaps = [*history.gaps, *(coverage_gaps(snapshot, [node]) if note else ())]
    gaps += [f"History is counted by file, so this is about all of {path}."] * (snapshot.nodes[node].parent >= 0)
    gaps += bulk_gaps(history.by_file[path]) if commits else []
    answer = Predictions(
        summary=summary,
        changed_node=snapshot.nodes[node].id,
        predictions=rows,
        co_change_count=len(shared),
        structural_fallback_count=len(rows) - len(shared),
        commit_count=commits if history.commits else None,
        velocity=_velocity(history, path) if include_velocity and path in history.by_file else None,
        calibrated=threshold is not None,
        tau=threshold.tau if threshold else None,
        note=note and f"Only structural neighbours are listed, since {note}.",
        what_is_missing=gaps + ([found] if isinstance(found, str) and shared else []),
    ).capped((len(rows), total, "candidates"))
    if lead := next((row for row in shared if row.verdict != "abstain"), None):
        step = context.read_call(snapshot.in_file(lead.file_path)[0])
        return answer.then(step, f"See whether {lead.file_path} must change too", "proving")
    return answer.then(call("impact", node_id=sure_reference(snapshot, node)), "See what depends on it", "triaging")


def _row(partner: Partner, threshold: Threshold | None, has_history: bool) -> Prediction:
    is_linked = partner.link not in (None, "sibling")
    verdict: Verdict = "abstain"
    if threshold and partner.support and partner.strength >= threshold.tau:
        verdict = "act"
    elif (partner.strength >= _WORTH_A_LOOK and (partner.support > 1 or is_linked)) or (
        is_linked and not partner.commits
    ):
        verdict = "reverify"
    reasons = [f"in {partner.support:,} of {counted(partner.commits, 'commit')}"] * bool(partner.support)
    reasons += [_LINKS[partner.link]] if partner.link and (is_linked or not partner.support) else []
    reasons += ["no shared commit"] * bool(partner.commits and not partner.support)
    return Prediction(
        file_id(partner.path),
        partner.path,
        "co-change" if partner.support else "structural",
        partner.strength,
        round(partner.support / partner.commits, 3) if partner.commits else None,
        partner.support if has_history else None,
        "; ".join(reasons),
        verdict,
    )


def _velocity(history: History, path: str) -> Velocity:
    now = time.time()
    ages = [(now - commit.time) / DAY for commit in history.by_file[path]]
    last, previous = sum(age <= 30 for age in ages), sum(30 < age <= 60 for age in ages)
    return Velocity(last, previous, trend(previous, last) if max(ages) > 30 else None)
