"""Storing the shape of a known bug, and switching it off, on or away."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, StringConstraints, model_validator

from m1nd_lab.graph.model import Relation
from m1nd_lab.investigation.antibodies import MOST_MATCHES, MOST_STORED, Antibody, Severity
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.callers import OWNER_NAME
from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.retrieval.shapes import Found, Pattern, PatternEdge, PatternNode, Shapes
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose
from m1nd_lab.verbs.arguments import CODE_KINDS, TagList
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, Fields, verb
from m1nd_lab.verbs.risk.antibody_matches import SIMILARITY, AntibodyMatch, in_words, match_row, stored, unfit_roles
from m1nd_lab.wording import clipped, counted, one_line, quoted

Action = Literal["create", "disable", "enable", "delete"]
_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
_Kind = Annotated[_Words, StringConstraints(to_lower=True)]

SAMPLE_PATTERN = {
    "nodes": [
        {"role": "user", "node_type": "function"},
        {"role": "take", "label_contains": "acquire"},
        {"role": "give", "label_contains": "release"},
    ],
    "edges": [{"source_idx": 0, "target_idx": 1, "relation": "calls"}],
    "negative_edges": [{"source_idx": 0, "target_idx": 2, "relation": "calls"}],
}
_MOST_NODES, _MOST_EDGES = 12, 20
_LEAST_SPECIFICITY = 0.15
_BROAD = 20  # Matches.
_SHOWN = 5


class NodeFields(Fields):
    role: _Words
    node_type: _Kind | None = None
    required_tags: TagList = []
    label_contains: _Words | None = None


class EdgeFields(Fields):
    source_idx: int
    target_idx: int
    relation: _Kind | None = None


class PatternFields(Fields):
    nodes: Annotated[list[NodeFields], Field(min_length=1, max_length=_MOST_NODES)]
    edges: Annotated[list[EdgeFields], Field(max_length=_MOST_EDGES)] = []
    negative_edges: Annotated[list[EdgeFields], Field(max_length=_MOST_EDGES)] = []

    @model_validator(mode="after")
    def _holds_together(self) -> "PatternFields":
        edges = [*self.edges, *self.negative_edges]
        if len(edges) > _MOST_EDGES:
            raise ValueError(f"it has more than {_MOST_EDGES} edges")
        for index in (end for edge in edges for end in (edge.source_idx, edge.target_idx)):
            if not 0 <= index < len(self.nodes):
                raise ValueError(f"the index {index} is out of range, as nodes go from 0 to {len(self.nodes) - 1}")
        if len({node.role for node in self.nodes}) < len(self.nodes):
            raise ValueError("two nodes have the same role")
        if any(edge in self.edges for edge in self.negative_edges):
            raise ValueError("an edge is both required and negative, so nothing can match")
        return self


class AntibodyChanged(Answer, frozen=True, kw_only=True):
    """`initial_matches` is null if the trial scan did not finish, and for any action but `create`."""

    paged: ClassVar = {"sample": 1}

    antibody_id: str
    action: Action
    success: bool = True
    shape: str
    specificity: float
    initial_matches: int | None = None
    warning: str | None = None
    sample: list[AntibodyMatch] = []

    def blocks(self) -> list[Block]:
        said = "\n".join(one_line(line) for line in (self.shape, self.warning) if line)
        return [Prose(said), Listing([match.row() for match in self.sample], "First matches")]


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    action = arguments["action"]
    for antibody in (one for one in context.engine.antibodies.all() if one.author == OWNER_NAME):
        is_meant = (
            antibody.name == arguments["name"]
            if action == "create"
            else antibody.antibody_id == arguments["antibody_id"]
        )
        if is_meant and action != "enable":
            doing = {"create": "Replacing", "disable": "Disabling", "delete": "Deleting"}[action]
            return Need("scoped", f"{doing} the owner's antibody {quoted(antibody.name)}")
    return None


@verb(
    example={"name": "Acquired and never released", "pattern": SAMPLE_PATTERN},
    after="antibody_list",
    stages=("diagnose", "review"),
    cues="antibody remember bug shape pattern recur again immune",
    writes="store",
    approval=Approval("replacing, disabling or deleting an antibody of the owner's", _need),
)
def antibody_create(
    context: Context,
    *,
    action: Action = "create",
    antibody_id: Annotated[str, Field(max_length=40)] | None = None,
    name: _Words | None = None,
    description: Annotated[str, Field(max_length=2000)] | None = None,
    severity: Severity = "warning",
    pattern: PatternFields | None = None,
) -> AntibodyChanged:
    """Store or manage the shape of a known bug.

    A new one is tried on the project at once. From then on `antibody_scan`, `apply_batch`'s verification and the
    daemon look for it.

    Args:
        action: What to do.
        antibody_id: The one to disable, enable or delete.
        name: What the bug is, in a few words.
        description: Why it is a bug, and how to mend it.
        severity: How bad a match is.
        pattern: Up to 12 `nodes`, each a `role` with any of `node_type`, `required_tags` and `label_contains`. Up to
            20 `edges` that must exist and `negative_edges` that must not, each with `source_idx` and `target_idx` into
            `nodes` and a `relation`: calls, imports, references, inherits, overrides, contains or member_of.
    """
    if action != "create":
        return _managed(context, action, antibody_id)
    if name is None or pattern is None or antibody_id is not None:
        reason = "A new antibody takes a name and a pattern, and no antibody_id."
        hint = "To change one, delete it and create another."
        raise Refusal("invalid_params", reason, hint, call("help", tool_name="antibody_create"))
    shape, engine = _checked(context, pattern), context.engine
    found = Shapes(context.snapshot, engine.tags.all(), similarity=SIMILARITY).find(shape, MOST_MATCHES)
    total = len(found.matches) if found.is_whole else None
    antibody = engine.antibodies.add(
        Antibody("", name, description, severity, shape, context.caller.author, now_ms(), total)
    )
    if antibody is None:
        step = call("antibody_list", include_disabled=True)
        raise Refusal("limit_reached", f"{MOST_STORED} antibodies are stored already.", "Delete one first.", step)
    matches = counted(len(found.matches), "match", "matches") + " or more" * (not found.is_whole)
    answer = AntibodyChanged(
        summary=f"Stored {antibody.antibody_id}, {quoted(name)}: {matches} now; specificity {shape.specificity:.2f}.",
        antibody_id=antibody.antibody_id,
        action=action,
        shape=in_words(shape),
        specificity=shape.specificity,
        initial_matches=total,
        warning=_warning(found),
        sample=[match_row(context, antibody, match) for match in found.matches[:_SHOWN]],
    )
    if len(found.matches) > _SHOWN:
        return answer.then(call("antibody_scan", antibody_ids=[antibody.antibody_id]), "See the matches", "triaging")
    if answer.sample:
        return answer.then(answer.sample[0].location.read_call(), "Check that the first match is the bug", "proving")
    return answer.then(call("antibody_list"), "See all that are stored")


def _managed(context: Context, action: Action, antibody_id: str | None) -> AntibodyChanged:
    if antibody_id is None:
        step = call("antibody_list", include_disabled=True)
        raise Refusal("invalid_params", f"To {action} one, antibody_id is needed.", "List the stored ones.", step)
    (antibody,) = stored(context, [antibody_id])
    if action == "delete":
        context.engine.antibodies.delete(antibody_id)
    else:
        context.engine.antibodies.switch(antibody_id, on=action == "enable")
    unused = [name for name in ("name", "description", "severity", "pattern") if name in context.given]
    return AntibodyChanged(
        summary=f"{action.capitalize()}d {antibody_id}, {quoted(antibody.name)}.",
        antibody_id=antibody_id,
        action=action,
        shape=in_words(antibody.pattern),
        specificity=antibody.pattern.specificity,
        what_is_missing=[f"Not used, since only create takes them: {', '.join(unused)}."] * bool(unused),
    ).then(call("antibody_list", include_disabled=True), "See all that are stored")


def _checked(context: Context, given: PatternFields) -> Pattern:
    edges, negative = ([PatternEdge(**dict(edge)) for edge in own] for own in (given.edges, given.negative_edges))
    pattern = Pattern([PatternNode(**dict(node)) for node in given.nodes], edges, negative)
    step, graphs = call("help", tool_name="antibody_create"), context.snapshot.stated.values()
    kinds = [*CODE_KINDS, *sorted({node.kind for graph in graphs for node in graph.nodes})]
    relations = [relation.label for relation in Relation if relation is not Relation.STATED]
    relations += sorted({edge.relation.lower() for graph in graphs for edge in graph.edges})
    for field, used, known in (
        ("node_type", [node.node_type for node in pattern.nodes], kinds),
        ("relation", [edge.relation for edge in (*edges, *negative)], relations),
    ):
        if unknown := next((word for word in used if word and word not in known), None):
            hint = f"Use {clipped(', '.join(known), 400)}."
            raise Refusal("invalid_params", f"pattern: there is no {field} {quoted(unknown)}.", hint, step)
    if pattern.specificity < _LEAST_SPECIFICITY:
        reason = f"The pattern is too broad: its specificity is {pattern.specificity:.2f}, under {_LEAST_SPECIFICITY}."
        raise Refusal("invalid_params", reason, "Add a node_type, a label_contains or an edge.", step)
    return pattern


def _warning(found: Found) -> str | None:
    if found.timed_out:
        return (
            "The trial scan ran out of time, as later ones will. Name a rare node, and tie each role to it by an edge."
        )
    broad = "So many matches suggest that it is too broad." * (len(found.matches) > _BROAD)
    return f"{broad} {unfit_roles(found)}".strip() or None
