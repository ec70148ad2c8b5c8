"""A match of an antibody as a row, and a pattern in words."""

from m1nd_lab.investigation.antibodies import Antibody, Severity
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.retrieval.shapes import Found, Match, Pattern, PatternEdge, PatternNode
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import label_of, quoted

SIMILARITY = 0.7


class Location(Record, frozen=True):
    file_path: str
    line: int
    text: str

    def read_call(self) -> Call:
        return call("view", file_path=self.file_path, offset=max(0, self.line - 11), limit=30)


class AntibodyMatch(Record, frozen=True):
    """`doubts` are what lowered `confidence` from 1."""

    antibody_id: str
    antibody_name: str
    severity: Severity
    bound_nodes: dict[str, str]
    confidence: float
    doubts: list[str]
    location: Location

    def row(self) -> Row:
        (_, subject), *others = self.bound_nodes.items()
        note = "; ".join([*(f"{role} = {label_of(node_id)}" for role, node_id in others), *self.doubts])
        at = self.location
        return Row(label_of(subject), at.file_path, at.line, subject, note, at.text, score=self.confidence)


def match_row(context: Context, antibody: Antibody, match: Match) -> AntibodyMatch:
    pattern, nodes = antibody.pattern, context.snapshot.nodes
    bound = {pattern.nodes[role].role: nodes[node].id for role, node in zip(pattern.bound, match.nodes, strict=True)}
    location = Location(match.file_path, match.line, context.quote(match.file_path, match.line))
    return AntibodyMatch(
        antibody.antibody_id, antibody.name, antibody.severity, bound, match.confidence, match.doubts, location
    )


def stored(context: Context, antibody_ids: list[str]) -> list[Antibody]:
    known = {antibody.antibody_id: antibody for antibody in context.engine.antibodies.all()}
    for unknown in (antibody_id for antibody_id in antibody_ids if antibody_id not in known):
        step = call("antibody_list", include_disabled=True)
        raise Refusal("invalid_params", f"There is no antibody {quoted(unknown)}.", "List the stored ones.", step)
    return [known[antibody_id] for antibody_id in dict.fromkeys(antibody_ids)]


def unfit_roles(found: Found) -> str:
    """Why a pattern cannot match, or cannot fail to. Empty if some node fits each role."""
    roles = ", ".join(map(_described, found.unfit))
    return roles and f"No node fits {roles}. Only the project's own symbols are nodes, and no library's."


def in_words(pattern: Pattern) -> str:
    """Such as `user (function) calls take ("acquire"); never: user calls give ("release")`."""
    unnamed = dict(enumerate(pattern.nodes))

    def name(role: int) -> str:
        return _described(unnamed.pop(role)) if role in unnamed else pattern.nodes[role].role

    def said(edge: PatternEdge) -> str:
        return f"{name(edge.source_idx)} {edge.relation or 'uses'} {name(edge.target_idx)}"

    parts = [*map(said, pattern.edges), *(f"never: {said(edge)}" for edge in pattern.negative_edges)]
    return "; ".join([*parts, *map(_described, unnamed.values())])


def _described(node: PatternNode) -> str:
    parts = [
        node.node_type,
        node.label_contains and quoted(node.label_contains),
        *(f"#{t}" for t in node.required_tags),
    ]
    return node.role + (f" ({' '.join(filter(None, parts))})" if any(parts) else "")
