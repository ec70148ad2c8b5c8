import time
from contextlib import suppress
from typing import Annotated, ClassVar

import msgspec
from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.cochange import FEWEST_SHARED, couplings, static_links
from m1nd_lab.analysis.ghosts import Pair, coupled_pairs
from m1nd_lab.analysis.pace import Window, start_of
from m1nd_lab.graph.model import file_id
from m1nd_lab.graph.snapshot import Snapshot, in_scope
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import call
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Cell, Listing, Row, Table
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.history.past import SHORT_ID, day_of, during, overview, why_none, widened
from m1nd_lab.wording import counted, quoted

_SETTING = "ghost_edges"
_MOST_STORED = 5000
_SAMPLES = 3


class GhostEdge(Record, frozen=True):
    """`confidence_forward` is the share of the source's commits that touch the target.

    Without `links_known`, the graph holds no edges for one of the two files, so the code may well link them.
    """

    source: str
    target: str
    support: int
    confidence_forward: float
    confidence_backward: float
    lift: float
    strength: float
    sample_commits: list[str]
    links_known: bool

    @property
    def paths(self) -> tuple[str, str]:
        return self.source.removeprefix("file::"), self.target.removeprefix("file::")

    def row(self) -> Row:
        shares = f"{self.confidence_forward:.0%} and {self.confidence_backward:.0%} of theirs"
        note = f"{self.support:,} commits ({shares}), lift {self.lift:.1f}, as in {self.sample_commits[0][:SHORT_ID]}"
        return Row(" + ".join(self.paths), node_id=self.source, note=note + ", links unknown" * (not self.links_known))

    def cells(self) -> tuple[Cell, ...]:
        shares = f"{self.confidence_forward:.0%}, {self.confidence_backward:.0%}"
        return *self.paths, self.support, shares, self.strength, "none" if self.links_known else "unknown"


class GhostEdges(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"ghost_edges": 1}

    depth: Window
    ghost_edges: list[GhostEdge] = []
    commits_parsed: int = 0
    co_change_pairs_injected: int = 0
    ghost_edges_found: int = 0
    new_pairs: int = 0
    statically_linked_pairs: int = 0

    def blocks(self) -> list[Block]:
        edges, columns = self.ghost_edges, ("file", "changed with", "commits", "of theirs", "strength", "links")
        return [
            Listing([edge.row() for edge in edges], in_views=False),
            Table(columns, [edge.cells() for edge in edges], node_ids=[edge.source for edge in edges], in_text=False),
        ]


def stored_ghost_edges(store: Store) -> list[GhostEdge]:
    """The pairs that earlier calls kept, strongest first. Their files may since have gone."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(store.setting(_SETTING, []), list[GhostEdge])
    return []


@verb(
    example={},
    stages=("diagnose", "review"),
    cues="hidden coupling temporal implicit dependencies change together without import link",
    writes="store",
    approval=Approval("every call", lambda *_: Need("scoped", "Storing the pairs of files that change together")),
)
def ghost_edges(
    context: Context,
    *,
    depth: Window = "all",
    scope: PathRef | None = None,
    top_k: Annotated[int, Field(ge=1, le=500)] = 50,
) -> GhostEdges:
    """Which files change together without a static link?

    A pair needs three shared commits that make up half of one file's. Merges and bulk commits do not count. The
    pairs are stored apart from the static edges, in place of those that an earlier call found in this scope.

    Args:
        depth: How far back from now to look. `all` is up to 10,000 commits.
        scope: A path prefix that at least one file of each pair has.
        top_k: The most pairs to return. The others are stored too.
    """
    snapshot, history, now, prefix = context.snapshot, context.history, time.time(), context.scope(scope)
    model = couplings(snapshot, history)
    answer = GhostEdges(summary="", depth=depth, what_is_missing=list(history.gaps))
    if not model.commits:
        cause = "every commit is a bulk commit or touches no indexed file" if history.commits else why_none(history)
        answer = replace(answer, summary=f"No pair can be found, since {cause}.")
        return answer.then(*overview(), "blocked")
    if scope and not any(snapshot.paths_under(prefix)):
        answer = replace(answer, summary=f"No indexed file starts with {quoted(scope)}.")
        return answer.then(context.retry(scope=None), "Look at every file", "triaging")
    pairs, read = coupled_pairs(model, start_of(depth, now), prefix)
    if not read:
        latest = model.commits[-1].time
        answer = replace(answer, summary=f"No usable commit {during(depth)}; the latest is of {day_of(latest)}.")
        return answer.then(widened(context, "depth", latest, now), "Look further back", "triaging")

    links = static_links(snapshot)
    edges = [_edge(snapshot, pair) for pair in pairs if pair.second not in links.get(pair.first, ())]
    kept, new = _keep(context, edges, prefix)
    commits = f"{counted(read, 'commit')} {during(depth)}"
    if edges:
        lead = " and ".join(edges[0].paths)
        summary = f"{counted(len(edges), 'pair')} changed together without a static link, led by {lead} ({commits})."
    elif pairs:
        summary = f"No ghost edge: every coupled pair ({len(pairs):,}) has a static edge ({commits})."
    elif read < FEWEST_SHARED:
        summary = f"Too few commits: {commits}, and a pair must share {FEWEST_SHARED}."
    else:
        summary = f"No ghost edge: no two files share enough of the {commits}."
    gaps = list(history.gaps)
    if unknown := sum(not edge.links_known for edge in edges):
        gaps.append(f"Links are unknown for {counted(unknown, 'pair')}, since the graph holds no edges for a file.")
    answer = replace(
        answer,
        summary=summary,
        ghost_edges=edges[:top_k],
        commits_parsed=read,
        co_change_pairs_injected=kept,
        ghost_edges_found=len(edges),
        new_pairs=new,
        statically_linked_pairs=len(pairs) - len(edges),
        what_is_missing=gaps,
    ).capped((min(len(edges), top_k), len(edges), "pairs"))
    if edges:
        return answer.then(call("timeline", node=edges[0].source, depth=depth), "Read what ties them", "proving")
    if depth != "all":
        return answer.then(context.retry(depth="all"), "Look further back", "triaging")
    step = call("predict", changed_node=file_id(model.most_changed(1, len(model.commits))[0]))
    return answer.then(step, "See the weaker ties of the most changed file", "triaging")


def _edge(snapshot: Snapshot, pair: Pair) -> GhostEdge:
    return GhostEdge(
        file_id(pair.first), file_id(pair.second), len(pair.commits), round(pair.forward, 3), round(pair.backward, 3),
        round(pair.lift, 2), round(pair.strength, 3), pair.commits[:_SAMPLES],
        snapshot.level(pair.first) == snapshot.level(pair.second) == "calls",
    )  # fmt: skip


def _keep(context: Context, edges: list[GhostEdge], scope: str | None) -> tuple[int, int]:
    """Replace the stored pairs of a scope. Gives how many of these were stored, and how many of those are new."""
    store, files = context.engine.store, context.snapshot.files
    before = stored_ghost_edges(store)
    outside = [edge for edge in before if all(path in files and not in_scope(path, scope) for path in edge.paths)]
    after = sorted([*edges, *outside], key=lambda edge: (-edge.strength, edge.paths))[:_MOST_STORED]
    store.set_setting(_SETTING, msgspec.to_builtins(after))
    kept = {edge.paths for edge in after} & {edge.paths for edge in edges}
    return len(kept), len(kept - {edge.paths for edge in before})
