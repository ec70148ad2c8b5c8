from typing import Literal

from m1nd_lab.analysis.possible import possible_uses
from m1nd_lab.analysis.risk import level_of, reason
from m1nd_lab.graph.model import file_id
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.verbs.arguments import NodeRef, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.risks import Heuristics, assessor, heuristics_of, term_table
from m1nd_lab.verbs.rows import coverage_gaps
from m1nd_lab.wording import counted


class Surface(Answer, frozen=True, kw_only=True):
    node_id: str
    file_path: str
    resolved_by: Literal["node_id", "file_path"]
    heuristic_summary: Heuristics

    def blocks(self) -> list[Block]:
        found = self.heuristic_summary
        title = f"Nearest dependent files ({len(found.top_affected)} of {found.blast_radius_files or 0:,})"
        files = [Row("", path, node_id=file_id(path)) for path in found.top_affected]
        return [term_table(found.terms), Listing(files, title)]


@verb(example={"file_path": "{file}"}, stages=("review",), cues="risky risk score explain ranked hotspot")
def heuristics_surface(
    context: Context, *, node_id: NodeRef | None = None, file_path: PathRef | None = None
) -> Surface:
    """Why is this ranked risky or important?

    Lists the terms of the risk score that `validate_plan` and `surgical_context` give: dependent files, lack of
    tests, reported defects and rising change. They add up to the score, which ranks and is no probability.

    Args:
        node_id: The node: an id, `path:line`, a unique name or `Class.method`. It wins over `file_path`.
        file_path: A file, to score all of it.
    """
    argument: Literal["node_id", "file_path"] = "node_id" if node_id else "file_path"
    if not (reference := node_id or file_path):
        raise Refusal(
            "invalid_params", "Neither node_id nor file_path is given.", "Pass one.", context.example(context.verb)
        )
    snapshot = context.snapshot
    node = snapshot.whole(context.node(reference, argument, () if node_id else ("file",)))
    risk, found = assessor(context).risk(node), snapshot.nodes[node]
    name = found.file_path if found.parent < 0 else f"{found.qualname} ({found.file_path}:{found.line})"
    gaps = [*coverage_gaps(snapshot, [node]), *context.history.gaps]
    if unknown := [term.name for term in risk.terms if term.points is None]:
        gaps.append(f"Without data, and so adding nothing: {', '.join(unknown)}. The risk may be higher.")
    if possible := possible_uses(snapshot, node, context.line):
        gaps.append(f"Not counted: {counted(len(possible), 'possible caller')}, which impact lists.")
    if node_id and file_path:
        gaps.append("file_path was not used, since node_id is given.")
    heuristics = heuristics_of(context, node, risk)
    answer = Surface(
        summary=f"{name}: {level_of(risk.score)} risk ({risk.score:.3f}); {reason(risk.terms)}."
        + heuristics.known_bugs(),
        node_id=found.id,
        file_path=found.file_path,
        resolved_by=argument,
        heuristic_summary=heuristics,
        what_is_missing=gaps,
    )
    if heuristics.antibody_hits:
        return answer.then(call("antibody_scan"), "See the matches", "proving")
    if risk.affected is None:
        return answer.then(call("search", query=found.name), "See where it is mentioned", "triaging")
    if any(term.name == "tremor" and term.points for term in risk.terms):
        step = call("timeline", node=context.shortest_reference(node), include_co_changes=False)
        return answer.then(step, "See why it keeps changing", "proving")
    return answer.then(call("impact", node_id=context.shortest_reference(node)), "See what depends on it", "proving")
