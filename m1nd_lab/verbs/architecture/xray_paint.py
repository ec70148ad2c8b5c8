"""Tagging every node with its proof state."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from m1nd_lab.analysis.manifest import Conformance
from m1nd_lab.analysis.tagging import STATE_TAG, STATES, State, proof_states
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.tags import TagChange
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Picture, Row
from m1nd_lab.verbs.architecture import bulk
from m1nd_lab.verbs.architecture.bulk import Mode, Status, Tagging
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.manifests import (
    ManifestFields,
    Source,
    conformance_of,
    manifest_of,
    need_for_manifest,
    unmatched_names,
)
from m1nd_lab.verbs.rows import NodeRow, node_fields
from m1nd_lab.wording import counted

_MOST_FOLDERS = 14
_MOST_SHOWN = 5
_SHOWN: dict[State, str] = {"erosion-candidate": "Breaks a rule", "overgrowth": "Nothing here uses"}


class PaintCounts(Record, frozen=True):
    """The four states add up to `scanned`. `planned` counts the nodes whose tags would change."""

    scanned: int
    bedrock: int
    unproven: int
    overgrowth: int
    erosion_candidate: int
    planned: int
    applied: int


class FolderStates(Record, frozen=True):
    folder: str
    states: dict[State, int]


class PaintedNode(NodeRow, frozen=True):
    state: State


class Painted(Answer, frozen=True, kw_only=True):
    """`sample` has the longest symbols of the two states that call for a look, and `folders` the largest folders."""

    paged: ClassVar = {"sample": 1}

    status: Status
    version: str
    manifest_source: Source
    counts: PaintCounts
    proof_coverage: float | None
    folders: list[FolderStates]
    sample: list[PaintedNode]

    def blocks(self) -> list[Block]:
        def listing(state: State, total: int) -> Listing:
            rows = [
                Row(n.label, n.file_path, n.line, n.node_id, tags=[n.kind]) for n in self.sample if n.state == state
            ]
            return Listing(rows, _SHOWN[state] + f" ({len(rows)} of {total:,})" * (len(rows) < total))

        listings = (
            listing("erosion-candidate", self.counts.erosion_candidate),
            listing("overgrowth", self.counts.overgrowth),
        )
        return [*[Picture("proof_states", self.folders)] * bool(self.folders), *listings]


class _Painting(NamedTuple):
    tagging: Tagging
    states: dict[int, State]
    conformance: Conformance
    source: Source


def _painting(context: Context) -> _Painting:
    def plan() -> _Painting:
        arguments, snapshot, stored = context.arguments, context.snapshot, context.engine.tags.all()
        rules, source = manifest_of(context, arguments["manifest"], arguments["manifest_path"])
        paths, conformance = (
            list(snapshot.paths_under(context.scope(arguments["scope"]))),
            conformance_of(context, rules),
        )
        eroding = {node for breach in conformance.breaches(paths) for node in conformance.parties(breach)}
        claims = [claim for claim in context.engine.memories.claims(context.anchors) if not claim.stale]
        ids = {cited.node_id for claim in claims for cited in claim.evidence if cited.node_id}
        everywhere = proof_states(snapshot, eroding, [n for n in map(snapshot.position, ids) if n is not None])
        states, selected = {}, []
        for position in (position for path in paths for position in snapshot.in_file(path)):
            node = snapshot.nodes[position]
            before = list(stored.get(node.id, ()))
            after = [tag for tag in before if not tag.startswith(STATE_TAG)]
            if state := everywhere[position]:
                states[position] = state
                after = sorted([*after, STATE_TAG + state])
            selected.append(TagChange(node.id, node.file_path, before, after))
        title = f"Painting the proof state of {counted(len(states), 'node')}"
        return _Painting(Tagging(title, selected), states, conformance, source)

    return context.once(_painting, plan)


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    to_read = need_for_manifest(context, arguments)
    if to_read and arguments["mode"] == "commit":  # The rules may not be read yet, so all in scope may change.
        paths = dict.fromkeys(context.snapshot.paths_under(context.scope(arguments["scope"])), "")
        return Need("scoped", f"{to_read.effect} and painting proof states by it", {**paths, **to_read.touches})
    return to_read or bulk.need_to_tag(context, lambda: _painting(context).tagging)


@verb(
    example={},
    stages=("review",),
    cues="paint proof state bedrock overgrowth unproven untested unreferenced",
    writes="store",
    approval=Approval("a commit, or a git-ignored manifest_path", _need),
)
def xray_paint(
    context: Context,
    *,
    scope: PathRef | None = None,
    manifest: ManifestFields | None = None,
    manifest_path: PathRef | None = None,
    mode: Mode = "dry_run",
) -> Painted:
    """Tag every node with its proof state.

    Each gets one `xray:state:` tag, the first that fits: `erosion-candidate` (it breaks a rule), `bedrock` (a test
    reaches it in the graph, or a fresh memory cites it), `unproven` (it is used, or is an entry point), `overgrowth`.
    Tests, and files without resolved calls, get none. The tags stay as they are until the next paint.

    Args:
        scope: Paint only under this path prefix. Tests and uses count from everywhere.
        manifest: The rules, as for `xray_orient`. Without it or `manifest_path`, `xray.manifest.json` in the root.
        manifest_path: A JSON file with the rules.
        mode: A dry run writes nothing.
    """
    tagging, states, conformance, source = _painting(context)
    tally, scanned, planned = Counter(states.values()), len(states), len(tagging.changes)
    status, conflicts = bulk.settle(context, tagging, {"scanned": scanned} | {state: tally[state] for state in STATES})
    coverage = round(tally["bedrock"] / scanned, 4) if scanned else None
    if conflicts:
        summary = f"Nothing was written: the tags of {conflicts[0]} changed meanwhile."
    elif coverage is None:
        summary = "Nothing to paint: the scope holds no code with resolved calls, other than tests."
    else:
        others = ", ".join(f"{tally[state]:,} {state}" for state in STATES[1:] if tally[state])
        share = min(coverage, 0.99) if others else coverage  # It must not round to all.
        summary = f"{share:.0%} of {counted(scanned, 'node')} are bedrock{'; ' * bool(others)}{others}. "
        summary += f"{'Would retag' if status == 'dry_run' else 'Retagged'} {planned:,}."
    gaps = unmatched_names(conformance)
    gaps += ["No rule was checked, since no manifest gives one."] * (not conformance.manifest.names)
    gaps += ["Overgrowth may be public API, or be called by reflection."] * bool(tally["overgrowth"])
    answer = Painted(
        summary=summary,
        status=status,
        version=tagging.version,
        manifest_source=source,
        counts=PaintCounts(
            scanned, tally["bedrock"], tally["unproven"], tally["overgrowth"], tally["erosion-candidate"], planned,
            planned * (status == "committed"),
        ),
        proof_coverage=coverage,
        folders=_folders(context, states),
        sample=_sample(context, states),
        what_is_missing=gaps,
    )  # fmt: skip
    return bulk.leading_on(context, answer, status, None, selected=scanned, planned=planned)


def _folders(context: Context, states: Mapping[int, State]) -> list[FolderStates]:
    """Cut at the first depth that tells a few folders apart."""
    files = Counter((context.snapshot.nodes[node].file_path, state) for node, state in states.items())
    folders: dict[str, Counter[State]] = {}
    for depth in range(1, 2 + max((path.count("/") for path, _ in files), default=0)):
        folders = {}
        for (path, state), number in files.items():
            folders.setdefault("/".join(path.split("/")[:-1][:depth]) or ".", Counter())[state] += number
        if 2 * max((tally.total() for tally in folders.values()), default=0) <= len(states):
            break
    largest = sorted(folders.items(), key=lambda item: (-item[1].total(), item[0]))[:_MOST_FOLDERS]
    return [FolderStates(folder, {state: tally[state] for state in STATES}) for folder, tally in largest]


def _sample(context: Context, states: Mapping[int, State]) -> list[PaintedNode]:
    nodes, outside = context.snapshot.nodes, outside_product(context.snapshot)

    def rank(node: int) -> tuple[bool, bool, int]:
        return bool(outside[node]), nodes[node].parent < 0, nodes[node].line_start - nodes[node].line_end

    order = sorted(states, key=rank)
    return [
        PaintedNode(*node_fields(nodes[node]), state)
        for state in _SHOWN
        for node in [node for node in order if states[node] == state][:_MOST_SHOWN]
    ]
