import time
from typing import Annotated, ClassVar, Literal

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.pace import BUCKETS, DAY, Fit, Trend, Window, fit, observed_from, start_of
from m1nd_lab.graph.model import file_id
from m1nd_lab.refusal import call
from m1nd_lab.source.history import BULK_FILES, History
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Series, Status, Table
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.history.past import date_of, day_of, during, overview, why_none, widened
from m1nd_lab.wording import counted, quoted

_WIDER: dict[Window, Window] = {"7d": "30d", "30d": "90d", "90d": "all"}
_HIGH, _MEDIUM = 0.3, 0.2


class Bucket(Record, frozen=True):
    start: str
    commits: int
    velocity: float


class Tremor(Record, frozen=True):
    """Velocities are commits a day, and the slope and the acceleration are their change in a day."""

    node_id: str
    file_path: str
    magnitude: float
    direction: Trend
    mean_acceleration: float
    trend_slope: float
    observation_count: int
    latest_velocity: float
    previous_velocity: float
    risk_level: Literal["high", "medium", "low"]
    commits_by_bucket: list[int]
    history: list[Bucket] | None


class Tremors(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"tremors": 1}

    window: Window
    tremors: list[Tremor] = []
    total_nodes_analyzed: int = 0
    nodes_with_sufficient_data: int = 0
    bucket_days: float | None = None

    def blocks(self) -> list[Block]:
        rows = [
            (row.file_path, row.direction, Status(row.risk_level), row.magnitude, Series(row.commits_by_bucket))
            for row in self.tremors
        ]
        days = self.bucket_days or 0
        stretch = f"{days:.3g} days" if days >= 1 else f"{24 * days:.2g} hours"
        per_bucket = f"commits per {stretch}, oldest first"
        columns = "file", "direction", "risk", "magnitude", per_bucket
        return [Table(columns, rows, node_ids=[row.node_id for row in self.tremors])]


@verb(
    example={},
    stages=("diagnose", "review", "orient"),
    cues="accelerating speeding up hot spots hotspots unstable volatile recent activity change rate",
)
def tremor(
    context: Context,
    *,
    window: Window = "30d",
    threshold: Annotated[float, Field(ge=0)] = 0.1,
    top_k: Annotated[int, Field(ge=1, le=500)] = 20,
    node_filter: PathRef | None = None,
    include_history: bool = False,
    min_observations: Annotated[int, Field(ge=1, le=10_000)] = 3,
    sensitivity: Annotated[float, Field(ge=0.01, le=1000)] = 1.0,
) -> Tremors:
    """Where is change speeding up?

    Sorts each file's commits into six equal stretches of the window, and fits a line to their rate. Files that
    speed up come first, then those that slow down. Bulk commits do not count. Saves that the daemon saw do,
    until they are committed.

    Args:
        window: How far back from now to look. `all` is up to 10,000 commits.
        threshold: The least magnitude to list. 0.1 is a slope of one standard error.
        top_k: The most files to return.
        node_filter: A prefix of paths or of file ids to stay within.
        include_history: Add each stretch with its date and rate.
        min_observations: The fewest commits in the window that a file needs.
        sensitivity: A factor on every magnitude.
    """
    snapshot, history, now = context.snapshot, context.history, time.time()
    paths = list(snapshot.paths_under(context.scope(node_filter)))
    answer = Tremors(summary="", window=window, what_is_missing=list(history.gaps))
    edits = _uncommitted_edits(context, paths)
    if not history.commits and not edits:
        answer = replace(answer, summary=f"No change was observed, since {why_none(history)}.")
        return answer.then(*overview(), "blocked")
    if not paths and node_filter:
        answer = replace(answer, summary=f"No indexed file starts with {quoted(node_filter)}.")
        return answer.then(context.retry(node_filter=None), "Look at every file", "triaging")

    every = {path: [c.time for c in history.by_file.get(path, ()) if not c.is_bulk] for path in paths}
    every |= {path: [*moments, *every[path]] for path, moments in edits.items()}
    noun = "changes" if edits else "commits"
    times = {path: [moment for moment in every[path] if moment >= start_of(window, now)] for path in paths}
    answer = replace(answer, total_nodes_analyzed=len(paths))
    if not any(times.values()):
        latest = max((moments[0] for moments in every.values() if moments), default=None)
        if latest is None:
            answer = replace(answer, summary=f"No commit of at most {BULK_FILES} files touches these files.")
            return answer.then(*overview(), "triaging")
        answer = replace(
            answer, summary=f"No change {during(window)}, bulk commits aside; the latest is of {day_of(latest)}."
        )
        return answer.then(widened(context, "window", latest, now), "Look further back", "triaging")

    firsts = [*(commit.time for commit in history.commits[-1:]), *(moments[-1] for moments in edits.values())]
    start = observed_from(window, min(firsts), now)
    is_short = window != "all" and start > start_of(window, now)
    gaps = [f"The history begins on {day_of(start)}, so the window does too."] * is_short
    saves = sum(moment >= start_of(window, now) for moments in edits.values() for moment in moments)
    gaps += [f"Counted as commits: {counted(saves, 'uncommitted save')} that the daemon saw."] * bool(saves)
    rows = [
        _row(path, fit(moments, start, now), sensitivity, (start, now) if include_history else None)
        for path, moments in times.items()
        if len(moments) >= min_observations
    ]
    found = [row for row in rows if row.magnitude >= threshold]
    found.sort(key=lambda row: (row.direction != "accelerating", -row.magnitude, row.file_path))
    rising = sum(row.direction == "accelerating" for row in found)
    born = sum(row.direction == "accelerating" and _first_commit(history, row.file_path) > start for row in found)
    young = [f"Of those that speed up, {born:,} began within the window, which alone tilts their trend."] * bool(born)
    judged = f"{counted(len(rows), 'file')} with {min_observations:,} or more {noun} {during(window)}"
    if rising:
        summary = f"Change is speeding up in {rising:,} of {judged}, most in {found[0].file_path}."
    elif rows:
        faint = " above the threshold" * any(row.direction == "accelerating" for row in rows)
        summary = f"Observed and calm: no speeding up{faint} in the {judged}."
    else:
        summary = f"Too few changes to fit a trend: no file has {min_observations:,} {noun} {during(window)}."
    answer = replace(
        answer,
        summary=summary,
        tremors=found[:top_k],
        nodes_with_sufficient_data=len(rows),
        bucket_days=_rounded((now - start) / BUCKETS / DAY),
        what_is_missing=[*history.gaps, *gaps, *young],
    ).capped((min(len(found), top_k), len(found), "files"))
    if not rows and window in _WIDER and not is_short:
        return answer.then(context.retry(window=_WIDER[window]), "Look further back", "triaging")
    path = found[0].file_path if found else max(times, key=lambda path: len(times[path]))
    if path not in history.by_file:
        return answer.then(call("view", file_path=path), f"Read {path}", "proving" if rising else "triaging")
    step = call("timeline", node=file_id(path), depth=window)
    return answer.then(step, f"Read the commits of {path}", "proving" if rising else "triaging")


def _uncommitted_edits(context: Context, paths: list[str]) -> dict[str, list[int]]:
    """The saves that the daemon saw, newest first. A commit stands for those that came before it."""
    seen, edits = context.engine.daemon.ticks.observed(), {}
    for path in (path for path in paths if path in seen):
        committed = max((commit.time for commit in context.history.by_file.get(path, ())), default=0)
        if later := sorted((moment for moment in seen[path] if moment > committed), reverse=True):
            edits[path] = later
    return edits


def _first_commit(history: History, path: str) -> int:
    return history.by_file[path][-1].time if path in history.by_file else 0


def _row(path: str, line: Fit, sensitivity: float, span: tuple[float, float] | None) -> Tremor:
    magnitude = round(sensitivity * abs(line.errors) / 10, 3)
    direction: Trend = "accelerating" if line.slope > 0 else "decelerating" if line.slope else "stable"
    risk = magnitude if direction == "accelerating" else 0
    buckets = None
    if span:
        starts = (span[0] + (span[1] - span[0]) * number / BUCKETS for number in range(BUCKETS))
        buckets = [Bucket(date_of(s), n, _rounded(r)) for s, n, r in zip(starts, line.counts, line.rates, strict=True)]
    return Tremor(
        file_id(path), path, magnitude, direction, _rounded(line.mean_acceleration), _rounded(line.slope),
        sum(line.counts), _rounded(line.rates[-1]), _rounded(line.rates[-2]),
        "high" if risk >= _HIGH else "medium" if risk >= _MEDIUM else "low", list(line.counts), buckets,
    )  # fmt: skip


def _rounded(value: float) -> float:
    """Rates over years are tiny, so digits are counted from the first that is not zero."""
    return float(f"{value:.3g}")
