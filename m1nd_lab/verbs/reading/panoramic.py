from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.analysis.file_risk import CRITICAL, FileRisk, cycle_size, file_risks, rated_paths
from m1nd_lab.graph.lookup import sure_reference
from m1nd_lab.graph.model import file_id
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Table
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.rows import coverage_gaps
from m1nd_lab.verbs.scopes import scope_name
from m1nd_lab.wording import counted, quoted

_MOST_ALERTS = 10
_MOST_GAPS = 3


class ModuleRisk(Record, frozen=True):
    """`blast_backward` counts the files that depend on it at any distance, and `blast_forward` those it depends on.

    `blast`, `centrality` and `churn` are shares of the highest value in the repository.
    """

    node_id: str
    file_path: str
    blast_forward: int
    blast_backward: int
    blast: float
    centrality: float
    churn: float | None
    commits: int | None
    line_count: int
    combined_risk: float
    is_critical: bool


class CriticalAlert(Record, frozen=True):
    node_id: str
    file_path: str
    combined_risk: float
    reason: str


class Panorama(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"modules": 1}

    modules: list[ModuleRisk]
    total_modules: int
    total_critical: int
    critical_alerts: list[CriticalAlert]
    scope_applied: str | None

    def blocks(self) -> list[Block]:
        columns = ("file", "risk", "dependent files", "files needed", "centrality", "commits")
        rows = [
            (row.file_path, row.combined_risk, row.blast_backward, row.blast_forward, row.centrality, row.commits)
            for row in self.modules
        ]
        table = Table(columns, rows, node_ids=[row.node_id for row in self.modules], bars="risk")
        return [Picture("treemap", self.modules), table] if rows else []


@verb(
    example={"top_n": 20},
    stages=("orient", "plan", "review"),
    cues="riskiest risky files hotspots overview panorama treemap critical fragile",
)
def panoramic(
    context: Context, *, scope: PathRef | None = None, top_n: Annotated[int, Field(ge=1, le=1000)] = 50
) -> Panorama:
    """Which files are the riskiest to change?

    Risk is 0.5 of how many files depend on a file at any distance, 0.3 of its centrality and 0.2 of its commits,
    each as a share of the repository's highest. From 0.7 a file is critical. It ranks exposure, not defects.

    Args:
        scope: A path prefix to list. Scores stay those of the whole repository.
        top_n: The most files to list and draw.
    """
    snapshot, prefix = context.snapshot, context.scope(scope)
    paths = set(snapshot.paths_under(prefix))
    found = [file for file in file_risks(snapshot, _commits(context)) if file.path in paths]
    critical = [file for file in found if file.risk >= CRITICAL]
    rows = [_row(file, snapshot.files[file.path].line_count) for file in found[: max(top_n, _MOST_ALERTS)]]
    applied = scope_name(snapshot, prefix)
    where = f" under {quoted(applied)}" if applied else ""
    if found and found[0].risk:
        summary = (
            f"Of {counted(len(found), 'file')}{where}, {len(critical):,} critical; "
            f"the riskiest is {found[0].path} at {found[0].risk:.2f} ({evidence_of(rows[0])})."
        )
    elif found:
        summary = f"Of {counted(len(found), 'file')}{where}, none has a known dependent or commit to rank it by."
    else:
        cause = "none is in a language whose uses are resolved" if paths else "none is indexed"
        summary = f"No file{where} can be rated: {cause}."
    answer = Panorama(
        summary=summary,
        modules=rows[:top_n],
        total_modules=len(found),
        total_critical=len(critical),
        critical_alerts=[
            CriticalAlert(row.node_id, row.file_path, row.combined_risk, evidence_of(row))
            for row in rows[:_MOST_ALERTS]
            if row.is_critical
        ],
        scope_applied=applied,
        what_is_missing=_gaps(context, found, len(paths)),
    ).capped((min(top_n, len(found)), len(found), "files"), (min(_MOST_ALERTS, len(critical)), len(critical), "alerts"))
    if found:
        step = call("impact", node_id=sure_reference(snapshot, snapshot.in_file(found[0].path)[0]))
        return answer.then(step, "See what a change to the first would reach", "triaging")
    if prefix:
        return answer.then(context.retry(scope=None), "Drop the scope", "blocked")
    return answer.then(call("glob", pattern="**/*", top_k=50), "See what is indexed", "blocked")


def _commits(context: Context) -> dict[str, int]:
    """For the files of each root that has a history."""
    by_file = context.history.by_file
    if not by_file:
        return {}
    roots = {
        path: context.roots.owner_of(path) for path in rated_paths(context.snapshot) if path not in context.index.closed
    }
    with_history = {root.path for path, root in roots.items() if path in by_file}
    return {path: len(by_file.get(path, ())) for path, root in roots.items() if root.path in with_history}


def _gaps(context: Context, found: Sequence[FileRisk], in_scope: int) -> list[str]:
    snapshot, gaps = context.snapshot, list(context.history.gaps)
    if found and (size := cycle_size(snapshot, found[0].path)) > 2:
        gaps.append(f"The first is one of {size:,} files that all reach each other, and so have the same dependents.")
    if unknown := sum(file.churn is None for file in found):
        gaps.append(f"Churn is unknown for {counted(unknown, 'file')}, so blast weighs 0.625 and centrality 0.375.")
    if in_scope > len(found):
        gaps.append(f"Not rated: {counted(in_scope - len(found), 'file')} without resolved uses or built from others.")
    return gaps + coverage_gaps(snapshot, [snapshot.in_file(file.path)[0] for file in found])[:_MOST_GAPS]


def _row(file: FileRisk, lines: int) -> ModuleRisk:
    return ModuleRisk(
        file_id(file.path), file.path, file.dependencies, file.dependents, file.blast, file.centrality, file.churn,
        file.commits, lines, file.risk, file.risk >= CRITICAL,
    )  # fmt: skip


def evidence_of(file: ModuleRisk) -> str:
    commits = "" if file.commits is None else f", {counted(file.commits, 'commit')}"
    return f"{counted(file.blast_backward, 'dependent file')}, centrality {file.centrality:.2f}{commits}"
