import time
from typing import Literal

import psutil

from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.refusal import call
from m1nd_lab.source.git import head_of
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.rows import LanguageCoverage, coverage_rows, coverage_table
from m1nd_lab.verbs.session.ingest import needs_ingest
from m1nd_lab.wording import counted


class GitState(Record, frozen=True):
    branch: str | None
    commit: str | None


class Plasticity(Record, frozen=True):
    """How many weights `learn` has set."""

    associations: int
    edge_weights: int


class Health(Answer, frozen=True, kw_only=True):
    status: Literal["ok", "empty"]
    roots: list[str]
    file_count: int
    node_count: int
    edge_count: int
    graph_generation: int
    freshness: str
    coverage: list[LanguageCoverage]
    model: str | None
    model_status: str
    queries_processed: int
    uptime_seconds: float
    memory_usage_bytes: int
    plasticity_state: Plasticity | None = None
    last_persist_time: str | None
    active_sessions: list[str]
    git: GitState | None

    def blocks(self) -> list[Block]:
        git = f"{self.git.branch or 'detached'} at {(self.git.commit or 'no commit')[:9]}" if self.git else None
        facts = {
            "roots": ", ".join(self.roots) or None,
            "git": git,
            "freshness": self.freshness,
            "model": self.model or self.model_status,
            "agents": ", ".join(self.active_sessions) or "none",
            "calls": self.queries_processed,
            "memory": f"{self.memory_usage_bytes / 1e6:,.0f} MB",
        }
        return [Facts(facts), coverage_table(self.coverage)]


@verb(example={}, stages=("orient", "operate"), cues="status alive loaded connected coverage memory", needs_graph=False)
def health(context: Context) -> Health:
    """Is the session alive, and what does it hold?

    Gives the roots, the size of the graph, how many calls of each language are resolved, and who is here.
    """
    engine, snapshot, project = context.engine, context.snapshot, context.engine.project
    head = head_of(project) if project else None
    saved_at = max(engine.indexer.saved_at or 0, engine.persisted_at or 0)
    sizes = len(snapshot.files), len(snapshot.nodes), len(snapshot.edges.source)
    empty = None if snapshot.files else needs_ingest(context.index)
    files, nodes, edges = map(counted, sizes, ("file", "node", "edge"))
    subject = project.name if project else "A graph"
    if restored_from := context.index.restored_from:
        subject = f"A snapshot of {restored_from}"
    answer = Health(
        summary=empty.reason if empty else f"{subject} is loaded: {files}, {nodes} and {edges}.",
        status="empty" if empty else "ok",
        roots=[str(root.path) for root in context.roots.loaded],
        file_count=sizes[0],
        node_count=sizes[1],
        edge_count=sizes[2],
        graph_generation=snapshot.generation,
        freshness=engine.indexer.freshness,
        coverage=coverage_rows(snapshot),
        model=engine.meaning.embedder.name,
        model_status=engine.meaning.embedder.status,
        queries_processed=engine.calls_answered,
        uptime_seconds=round(time.monotonic() - engine.started, 1),
        memory_usage_bytes=psutil.Process().memory_info().rss,
        plasticity_state=Plasticity(*engine.feedback.counts()),
        last_persist_time=timestamp(saved_at) if saved_at else None,
        active_sessions=engine.agents.present(),
        git=head and GitState(*head),
        what_is_missing=[
            f"The federated repository {sibling.name} is not loaded: {sibling.path} is gone, or the project has a "
            "folder of that name. Call federate again."
            for sibling in engine.federation.absent(context.roots)
        ],
    )
    if empty and empty.next_call:
        return answer.then(empty.next_call, "Load a project", "blocked")
    return answer.then(call("help"), "See what you can ask")
