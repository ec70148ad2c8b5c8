from collections import Counter
from posixpath import basename, splitext
from typing import Annotated, ClassVar, Literal

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.cochange import couplings
from m1nd_lab.analysis.ghosts import coupled_pairs
from m1nd_lab.analysis.regrouping import Proposal, Regrouping, Units, regrouped
from m1nd_lab.editing.moving.movers import MOVERS
from m1nd_lab.languages.language import folder_of
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.text.compact import call_text
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.editing.transplant import rehearse
from m1nd_lab.verbs.rows import LanguageCoverage, NodeRow, coverage_rows, node_fields
from m1nd_lab.verbs.scopes import empty_scope
from m1nd_lab.wording import clipped, counted, first_of, one_line

_MOST_REHEARSALS = 6
_NODES_REHEARSED = 30_000  # A rehearsal relinks the graph, so a large project gets fewer, down to one.
_MOST_EDGES = 30
_MOST_NAMED = 8
_MANY_FILES = 5


class Interface(Record, frozen=True):
    """A use that crosses the group's border. `direction` is `in` if the group is used, and `out` if it uses."""

    source: str
    target: str
    direction: Literal["in", "out"]
    uses: int


class Candidate(Record, frozen=True):
    """`extracted_nodes` would move to `destination`, beside `joins`. `obstacle` says why no call is offered."""

    extracted_nodes: list[str]
    members: list[NodeRow]
    joins: list[NodeRow]
    lines: int
    destination: str
    destination_exists: bool
    interface_edges: list[Interface]
    total_interface_edges: int
    files_using: int
    cohesion: float
    coupling: float
    modularity_gain: float
    risk: Literal["low", "medium", "high"]
    cycle: list[str] | None
    transplant_calls: list[Call] = []
    obstacle: str | None = None

    def by_file(self) -> dict[str, list[NodeRow]]:
        paths = dict.fromkeys(member.file_path for member in self.members)
        return {path: [member for member in self.members if member.file_path == path] for path in paths}

    def short(self, path: str) -> str:
        """Everything moves within one folder, so its files need only their names."""
        return basename(path) if folder_of(path) == folder_of(self.destination) else path

    def ring(self) -> list[str]:
        return [self.short(path) for path in self.cycle or ()]

    def text(self) -> list[str]:
        joins = f", to join {_names(self.joins)}" if self.joins else ""
        return [
            f"To {'new ' * (not self.destination_exists)}{self.destination}{joins}: {counted(self.lines, 'line')}; "
            f"cohesion {self.cohesion:.2f}, coupling {self.coupling:.2f}; risk {self.risk}",
            *(f"  from {self.short(path)}: {_names(members)}" for path, members in self.by_file().items()),
            *([f"  creates a cycle: {' > '.join(self.ring())}"] if self.cycle else ()),
            *(f"  first: {call_text(step)}" for step in self.transplant_calls),
            *([f"  no call: {self.obstacle}"] if self.obstacle else ()),
        ]


class RefactorPlan(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"candidates": 1}

    candidates: list[Candidate]
    graph_modularity: float | None
    present_modularity: float | None
    num_communities: int
    coverage: list[LanguageCoverage]

    def blocks(self) -> list[Block]:
        text = "\n".join(one_line(line) for candidate in self.candidates for line in candidate.text())
        return [Picture("regrouping", self.candidates), Prose(text, in_views=False)]


@verb(example={}, stages=("plan",), cues="split extract module too large file reorganise regroup communities cohesion")
def refactor_plan(
    context: Context,
    *,
    scope: PathRef | None = None,
    max_communities: Annotated[int, Field(ge=1, le=50)] = 10,
    min_community_size: Annotated[int, Field(ge=2, le=1000)] = 3,
) -> RefactorPlan:
    """What could be split out as a module, or belongs in another?

    Finds communities among each folder's functions and types, and proposes those that beat today's files. It edits
    nothing. A `transplant_preview` call is given only after that move was tried out.

    Args:
        scope: A path prefix to stay within. Tests are left alone unless it holds nothing else.
        max_communities: The most proposals to return.
        min_community_size: The fewest definitions in a group, counting those that it would join.
    """
    snapshot, prefix = context.snapshot, context.scope(scope)
    units = Units(snapshot, prefix)
    pairs = coupled_pairs(couplings(snapshot, context.history), 0, prefix)[0]
    cochange = {(pair.first, pair.second): pair.strength for pair in pairs}
    found = regrouped(units, cochange, min_community_size, context.progress)
    proposals = found.proposals[:max_communities]
    candidates = _with_calls(context, units, proposals)
    coverage = coverage_rows(snapshot, [snapshot.in_file(path)[0] for path in snapshot.paths_under(prefix)])
    unlinked = [row.language for row in coverage if row.level == "definitions"]
    gaps = [f"Not analysed, as their calls are not resolved: {', '.join(unlinked)}."] * bool(unlinked)
    gaps += ["Constants and variables are not in the graph, so ties and cycles through them are unseen."] * bool(
        proposals
    )
    answer = RefactorPlan(
        summary=_summary(found, f" in {prefix.rstrip('/')}" if prefix else ""),
        candidates=candidates,
        graph_modularity=found.modularity,
        present_modularity=found.present_modularity,
        num_communities=found.communities,
        coverage=[row for row in coverage if row.level != "text"],
        what_is_missing=[*gaps, *context.history.gaps],
    ).capped((len(candidates), len(found.proposals), "proposals"))
    if empty := empty_scope(context, scope):
        return empty.explained(context, answer)
    if step := next((step for candidate in candidates for step in candidate.transplant_calls), None):
        return answer.then(step, "Preview the first move", "triaging")
    if proposals:
        return answer.then(context.read_call(proposals[0].moving[0]), "Read the first group", "triaging")
    if prefix:
        return answer.then(context.retry(scope=None), "Look at the whole project", "blocked")
    return answer.then(call("metrics"), "See the largest files instead", "blocked")


def _summary(found: Regrouping, where: str) -> str:
    among = f"{counted(found.units, 'top-level definition')}{where}"
    if found.modularity is None:
        return f"Nothing to regroup: of {among}, none uses another in its folder."
    if not found.proposals:
        return f"Among {among}, no split beats the present files."
    return f"Among {among}, {counted(len(found.proposals), 'regrouping')} would beat the present files."


def _with_calls(context: Context, units: Units, proposals: list[Proposal]) -> list[Candidate]:
    """Each candidate gets at most its first move, since whether the next one works depends on that."""
    candidates: list[Candidate] = []
    rehearsals = min(_MOST_REHEARSALS, max(1, _NODES_REHEARSED // max(1, len(context.snapshot.nodes))))
    for proposal in proposals:
        taken = {candidate.destination for candidate in candidates}
        candidate = _candidate(units, proposal, proposal.destination or _new_path(units, proposal, taken))
        # What uses none of the others can go without leaving an import behind.
        order = sorted(proposal.moving, key=lambda unit: sum((unit, other) in units.ties for other in proposal.moving))
        nodes = [context.snapshot.nodes[unit] for unit in order]
        functions = [node for node in nodes if node.kind == "function" and node.parent == 0]
        obstacle = None
        if nodes[0].language in MOVERS and not functions:
            obstacle = "transplant moves only top-level functions."
        elif nodes[0].language in MOVERS and not candidate.destination_exists:
            obstacle = "create the file, then ask again."
        elif nodes[0].language in MOVERS:
            obstacle = "not tried, as those above took every try. Narrow the scope."
            for node in functions[: min(2, rehearsals)]:
                rehearsals -= 1
                asked = {"symbol": node.name, "source_file": node.file_path, "dest_file": candidate.destination}
                try:
                    rehearse(context, asked)
                except Refusal as refusal:
                    obstacle = clipped(refusal.reason, 200)
                    candidate = replace(candidate, risk="high") if refusal.code == "import_cycle" else candidate
                else:
                    candidate, obstacle = (
                        replace(candidate, transplant_calls=[call("transplant_preview", **asked)]),
                        None,
                    )
                    break
        candidates.append(replace(candidate, obstacle=obstacle))
    return candidates


def _new_path(units: Units, proposal: Proposal, taken: set[str]) -> str:
    """Named after the member with the most ties. If that file exists and defines nothing, it was made for this."""
    files, moving = units.snapshot.files, set(proposal.moving)
    ties = Counter(unit for pair in units.ties if moving.issuperset(pair) for unit in pair)
    best = max(proposal.moving, key=lambda unit: ties[unit])
    hub, stem = units.snapshot.nodes[best], units.module_name(best)
    ending = ".py" if hub.language == "python" else splitext(hub.file_path)[1]
    while (path := f"{folder_of(hub.file_path)}{stem}{ending}") in taken or (path in files and files[path].nodes[1:]):
        stem += "_2"
    return path


def _candidate(units: Units, proposal: Proposal, destination: str) -> Candidate:
    nodes, members, moving = units.snapshot.nodes, set(proposal.members), set(proposal.moving)
    touching = {pair: uses for pair, uses in units.ties.items() if not moving.isdisjoint(pair)}
    crossing = sorted((pair for pair in touching if not members.issuperset(pair)), key=lambda p: (-touching[p], p))
    linked = {frozenset(pair) for pair in units.ties if members.issuperset(pair)}
    using = {units.path(user) for user, used in units.uses if used in moving and user not in moving} - {destination}
    cycle = units.cycle_after(moving, destination)
    return Candidate(
        [nodes[unit].id for unit in proposal.moving],
        [NodeRow(*node_fields(nodes[unit])) for unit in proposal.moving],
        [NodeRow(*node_fields(nodes[unit])) for unit in proposal.joined],
        units.lines(moving),
        destination,
        destination in units.snapshot.files,
        [
            Interface(nodes[user].id, nodes[used].id, "in" if used in moving else "out", touching[user, used])
            for user, used in crossing[:_MOST_EDGES]
        ],
        len(crossing),
        len(using),
        round(2 * len(linked) / max(1, len(members) * (len(members) - 1)), 3),
        round(len(crossing) / max(1, len(touching)), 3),
        round(proposal.gain, 4),
        "high" if cycle else "medium" if len(using) >= _MANY_FILES else "low",
        cycle,
    )


def _names(rows: list[NodeRow]) -> str:
    return first_of((row.label for row in rows), _MOST_NAMED)
