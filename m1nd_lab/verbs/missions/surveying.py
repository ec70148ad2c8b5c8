"""What goes into a delegation packet beside its anchors: dependents, memories, and what could not be determined."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter

from m1nd_lab.analysis.impact import MAX_HOPS
from m1nd_lab.analysis.possible import possible_uses
from m1nd_lab.analysis.runners import Command
from m1nd_lab.analysis.steps import site_of
from m1nd_lab.graph.model import Trait
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.retrieval.words import count_words, stems_of
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.missions.briefing import DependentRow, MemoryRow
from m1nd_lab.verbs.missions.mapping import TaskMap
from m1nd_lab.verbs.rows import coverage_gaps
from m1nd_lab.wording import counted, place_of

MOST_MEMORIES = 5
_MAP_LESSON = re.compile(r"dlg_\w+ map: ")  # How `debrief` names what it keeps of stray paths.
_STALE_DAYS = 30
_DAY_MS = 86_400_000
_LISTED_HOPS = 2
_MOST_CHECKED = 5
_MOST_FOR_PACKAGES = 500


def dependents_of(context: Context, found: TaskMap, limit: int) -> tuple[list[DependentRow], int]:
    """The product code nearest to the change, and how much there is. An import alone says less than a use."""
    snapshot, outside = context.snapshot, outside_product(context.snapshot)
    near = [one for one in found.reached if one.hops <= _LISTED_HOPS and not outside[one.node]]
    used_in = {int(snapshot.file_of[one.node]) for one in near if snapshot.nodes[one.node].parent >= 0}
    near = [one for one in near if one.node not in used_in]
    direct = sum(one.hops == 1 for one in near)
    rows = []
    # Indirect ones are listed only to fill a short list.
    for one in near[: min(limit, max(direct, 8))]:
        node, site = snapshot.nodes[one.node], site_of(snapshot, one.row, one.implied)
        line, via = site.line if site.file_path == node.file_path else node.line, snapshot.nodes[one.previous].qualname
        rows.append(DependentRow(node.id, node.qualname, node.kind, node.file_path, line, one.hops, site.relation, via))
    return rows, len(near)


def memories_for(context: Context, task: str, found: TaskMap) -> tuple[list[MemoryRow], int]:
    """Claims score 1 for citing an anchor, 0.5 for its file, and the share of the task's words that they hold."""
    nodes = [context.snapshot.nodes[anchor.node] for anchor in found.anchors]
    ids, files, wanted = {node.id for node in nodes}, {node.file_path for node in nodes}, _stems(task)
    scored: list[tuple[tuple[float, bool, int], MemoryRow]] = []
    lessons = scored.copy()
    for claim in context.engine.memories.claims(context.anchors):
        shared = wanted & _stems(f"{claim.memory} {claim.claim} {claim.text}")
        cited = max((1 if c.node_id in ids else 0.5 * (c.file_path in files) for c in claim.evidence), default=0)
        if cited or len(shared) >= max(min(2, len(wanted)), min(4, len(wanted) / 3), 1):
            days = None if claim.age_ms is None else claim.age_ms // _DAY_MS
            is_old = (claim.age_ms or 0) > _STALE_DAYS * _DAY_MS
            row = MemoryRow(
                claim.claim, claim.text, "medulla" if claim.tier == "medulla" else "project", claim.origin_brain,
                claim.source_agent, claim.source_client, days, claim.stale or is_old,
            )  # fmt: skip
            rank = -(cited + len(shared) / max(1, len(wanted))), row.stale, -(claim.created_ms or 0)
            (lessons if _MAP_LESSON.match(claim.memory) else scored).append((rank, row))
    # Where earlier work strayed says less than any finding, so the best such lesson only fills a free place.
    best = [*sorted(scored, key=itemgetter(0)), *sorted(lessons, key=itemgetter(0))[:1]]
    return [row for _, row in best[:MOST_MEMORIES]], len(best)


def files_to_test(context: Context, found: TaskMap) -> list[str]:
    """The chosen tests. Go runs whole packages, and cheaply, so there each package that is reached counts."""
    nodes = [context.snapshot.nodes[one.node] for one in found.reached[:_MOST_FOR_PACKAGES]]
    return list(dict.fromkeys([*found.tests, *(node.file_path for node in nodes if node.language == "go")]))


def gaps_of(context: Context, found: TaskMap, commands: Sequence[Command]) -> Iterator[str]:
    """Each is worded as a duty of the receiver."""
    snapshot, core = context.snapshot, [anchor for anchor in found.anchors if anchor.is_core]
    if not core:
        yield "No indexed code is expected to change, so find its users and tests yourself."
    elif all(anchor.origin == "retrieved" for anchor in core):
        yield "The anchors come from the task's words alone; confirm the place before you edit."
    for anchor in core[:_MOST_CHECKED]:
        node = snapshot.nodes[anchor.node]
        uses = possible_uses(snapshot, anchor.node, context.line)
        uses = [use for use in uses if not outside_product(snapshot)[use.source]] or uses
        if uses:
            places = ", ".join(place_of(snapshot.nodes[use.source].file_path, use.line) for use in uses[:2])
            yield f"Check {counted(len(uses), 'unresolved use')} that may mean {node.qualname}, starting with {places}."
        if node.traits & (Trait.DECORATED | Trait.IMPLICIT):
            yield f"{node.qualname} may be called without being named; look for such uses."
    yield from coverage_gaps(snapshot, [anchor.node for anchor in core])[:_MOST_CHECKED]
    tested = set(files_to_test(context, found))
    if core and not found.reaching:
        yield f"No test reaches this code within {MAX_HOPS} static calls; check that one covers it, or add one."
    elif left := [path for path in found.reaching if path not in tested]:
        yield f"The commands leave out {counted(len(left), 'further test file')} that may reach it, such as {left[0]}."
    if not commands:
        yield "No test configuration was recognised; find out how this project runs its tests."
    elif not all(command.basis for command in commands):
        yield "No configuration names the test runner, so the command is a guess; check it."


def _stems(text: str) -> set[str]:
    return set(stems_of(list(count_words(text))))
