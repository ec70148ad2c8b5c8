"""What `federate` answers: the repositories, and the links between them with the evidence at both ends."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import ClassVar

from m1nd_lab.analysis.crossings import crossings
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.slice import Slice, SliceEdge, SliceNode
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Drawing, Listing, Row, Table
from m1nd_lab.text.facing import Facing, Side, facing_blocks
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import counted, label_of, place_of, spaced

_MOST_PLACES = 3


class RepoLoaded(Record, frozen=True):
    name: str
    path: str
    path_prefix: str
    node_count: int
    edge_count: int
    from_cache: bool


class RepoSkipped(Record, frozen=True):
    name: str
    reason: str


class Written(Record, frozen=True):
    file_path: str
    line: int
    text: str

    def side(self, caption: str, node_id: str) -> Side:
        return Side(caption, self.file_path, self.line, node_id, Code(self.file_path, self.line, [self.text]))


class CrossEdge(Record, frozen=True):
    """The source depends on the target. `subject` is the name, route, tool, setting or service that they share."""

    source_repo: str
    target_repo: str
    source_node: str
    target_node: str
    edge_type: str
    subject: str
    sites: int
    source_evidence: Written
    target_evidence: Written

    def facing(self) -> Facing:
        user, provider = self.source_evidence, self.target_evidence
        is_file = self.target_node == f"file::{provider.file_path}" and provider.file_path.endswith(self.subject)
        subject = "/".join(provider.file_path.split("/")[-2:]) if is_file else self.subject
        return Facing(
            f"{self.edge_type} {self.subject}: {user.file_path}:{user.line} -> {provider.file_path}:{provider.line}",
            f"{label_of(self.source_node)} uses {subject}",
            spaced(self.edge_type),
            user.side(self.source_repo, self.source_node),
            [provider.side(self.target_repo, self.target_node)],
        )


class LinkCount(Record, frozen=True):
    source_repo: str
    target_repo: str
    edge_type: str
    count: int


class Federated(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"cross_repo_edges": 1}

    repos_ingested: list[RepoLoaded]
    total_nodes: int
    total_edges: int
    cross_repo_edges: list[CrossEdge]
    cross_repo_edge_count: int
    link_counts: list[LinkCount]
    detectors: list[str]
    skipped_repos: list[RepoSkipped]

    def blocks(self) -> list[Block]:
        repos = [(r.name, r.path_prefix or "(none)", r.node_count, r.edge_count) for r in self.repos_ingested]
        links = [(c.source_repo, c.target_repo, spaced(c.edge_type), c.count) for c in self.link_counts]
        return [
            Table(("repository", "path prefix", "nodes", "edges"), repos),
            Table(("from", "to", "type", "links"), links, bars="links"),
            Listing([Row(repo.name, note=repo.reason) for repo in self.skipped_repos], "Skipped"),
            Drawing(self._most_linked()),
            *facing_blocks([edge.facing() for edge in self.cross_repo_edges]),
        ]

    def _most_linked(self) -> Slice:
        """The files at the ends of the first links."""
        pairs = [(e.source_evidence.file_path, e.target_evidence.file_path, e.edge_type) for e in self.cross_repo_edges]
        pairs = [pair for pair, _ in Counter(pairs).most_common(12)]
        paths = dict.fromkeys(path for pair in pairs for path in pair[:2])
        nodes = (SliceNode(f"file::{path}", label_of(path), "file", path, 1) for path in paths)
        return Slice(tuple(nodes), tuple(SliceEdge(f"file::{a}", f"file::{b}", kind) for a, b, kind in pairs))


def cross_edges(context: Context) -> list[CrossEdge]:
    """The types take turns, so that a cut list shows each. Within a type, product code comes first."""
    by_type: dict[str, list[CrossEdge]] = {}
    ranks, snapshot = role_ranks(context.snapshot), context.snapshot
    for edge in sorted(_cross_edges(context), key=lambda e: (ranks[snapshot.position(e.source_node)], -e.sites)):
        by_type.setdefault(edge.edge_type, []).append(edge)
    return [edge for edge in chain.from_iterable(zip_longest(*by_type.values())) if edge]


def link_counts(edges: list[CrossEdge]) -> list[LinkCount]:
    counts = Counter((edge.source_repo, edge.target_repo, edge.edge_type) for edge in edges)
    return [LinkCount(*key, count) for key, count in counts.most_common()]


def loose_ends(context: Context) -> list[str]:
    """A missing HTTP link must not be read as proof that nothing uses a route."""
    traffic = context.engine.contracts.traffic(context.index, context.progress)
    kinds = (
        (traffic.unmatched_requests, "HTTP request", "in product code matched no route"),
        (traffic.unused_routes, "route", f"{'has' if len(traffic.unused_routes) == 1 else 'have'} no known client"),
    )
    return [
        f"{counted(len(ends), noun)} {state}: {', '.join(place_of(end.path, end.line) for end in ends[:_MOST_PLACES])}"
        + (" and others." if len(ends) > _MOST_PLACES else ".")
        for ends, noun, state in kinds
        if ends
    ]


def summary_of(repos: list[RepoLoaded], edges: list[CrossEdge], detectors: list[str]) -> str:
    loaded = f"{counted(len(repos), 'repository', 'repositories')} in one graph"
    if edges:
        return f"{loaded}, with {counted(len(edges), 'link')} between them."
    return f"{loaded}; " + (f"no link found by {', '.join(detectors)}." if detectors else "links were not looked for.")


def _cross_edges(context: Context) -> Iterator[CrossEdge]:
    snapshot, edges = context.snapshot, context.snapshot.edges

    def edge(kind: str, subject: str, sites: int, *ends: tuple[int, str, int]) -> CrossEdge:
        source_repo, target_repo = (context.engine.federation.name_of(context.roots.owner_of(end[1])) for end in ends)
        user, provider = (Written(path, line, context.quote(path, line)) for _, path, line in ends)
        ids = (snapshot.nodes[end[0]].id for end in ends)
        return CrossEdge(source_repo, target_repo, next(ids), next(ids), kind, subject, sites, user, provider)

    for contract in context.engine.contracts.of(context.index, context.progress):
        yield edge(contract.type, contract.subject, 1, contract.user, contract.provider)
    for kind, row, sites in crossings(snapshot, context.roots):
        target = snapshot.nodes[edges.target[row]]
        user = int(edges.source[row]), snapshot.path_of(row), int(edges.line[row])
        yield edge(kind, target.qualname, sites, user, (int(edges.target[row]), target.file_path, target.line))
