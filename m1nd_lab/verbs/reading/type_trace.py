from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.possible import possible_uses
from m1nd_lab.analysis.steps import site_of
from m1nd_lab.analysis.type_uses import TypeUse, trace_type
from m1nd_lab.graph.model import TYPE_KINDS
from m1nd_lab.graph.slice import Slice, SliceEdge
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import LATER, Answer
from m1nd_lab.text.blocks import Block, Drawing, Listing, Row, Table
from m1nd_lab.verbs.arguments import NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.routes import site_code
from m1nd_lab.verbs.rows import LanguageCoverage, NodeRow, coverage_gaps, coverage_rows, node_fields
from m1nd_lab.wording import counted, label_of, place_of

Direction = Literal["forward", "reverse"]
_MOST_HOPS = 10


class Usage(NodeRow, frozen=True):
    """Going `forward`, a node that names the type `via`; in `reverse`, a type that `via` names.

    The site is the most telling of `site_count`. If the node is a constructor, `builds` is its type.
    """

    line_start: int
    direction: Direction
    relation: str
    certainty: str
    hops: int
    via: str
    builds: NodeRow | None
    site_path: str
    site_line: int
    site_count: int
    text: str


class FileUsages(Record, frozen=True):
    file_path: str
    usage_count: int
    node_ids: list[str]


class TypeTraced(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"usages": 1}

    target: NodeRow
    target_label: str
    target_type: str
    usages: list[Usage]
    by_file: list[FileUsages] | None
    total_usages: int
    total_files: int
    unresolved_same_name: int | None
    coverage: list[LanguageCoverage]

    def blocks(self) -> list[Block]:
        users, named = ([self._row(u) for u in self.usages if u.direction == way] for way in ("forward", "reverse"))
        files = [(group.file_path, group.usage_count) for group in self.by_file or ()]
        table = Table(("file", "users listed"), files, "By file", folded=True, in_text=False, bars="users listed")
        by_file = [table] if 1 < len(files) < len(self.usages) else []
        drawing = [Drawing(self._slice())]
        return [*drawing, Listing(users, "Used by"), Listing(named, "Types that it names"), *by_file]

    def ranks(self, name: str) -> Sequence[float]:
        """Imports wait, and so does all that lies further off but the type's own subtypes."""
        family, ranks = {self.target.node_id}, []
        for position, use in enumerate(self.usages):
            family |= {use.node_id} if use.relation == "inherits" and use.via in family else set()
            ranks.append(position + LATER * (use.node_id not in family and (use.hops > 1 or use.relation == "imports")))
        return ranks

    def page(self, start: int, stop: int) -> Self:
        page = super().page(start, stop)
        return replace(page, by_file=None if self.by_file is None else _by_file(page.usages))

    def _row(self, usage: Usage) -> Row:
        is_forward = usage.direction == "forward"
        used_kind = usage.kind if not is_forward else self.target_type if usage.hops == 1 else "type"
        relation = "constructs" if usage.relation == "calls" and used_kind in TYPE_KINDS else usage.relation
        site = place_of(usage.site_path, usage.site_line)
        via = self.target_label if usage.hops == 1 else label_of(usage.via)
        note = f"{relation} {via}" if is_forward else f"{via} {relation} it at {site}"
        note += f", hop {usage.hops}" * (usage.hops > 1) + f", {usage.site_count} sites" * (usage.site_count > 1)
        code = site_code(usage.site_path, usage.site_line, usage.text, via if is_forward else usage.label)
        place = (usage.site_path, usage.site_line) if is_forward else (usage.file_path, usage.line)
        return Row(usage.label, *place, usage.node_id, note, usage.text, [usage.certainty], code=code)

    def _slice(self) -> Slice:
        nodes = {self.target.node_id: self.target.drawn("focus")}
        edges: dict[tuple[str, str], SliceEdge] = {}
        for usage in self.usages:
            node, is_forward = usage.builds or usage, usage.direction == "forward"
            nodes.setdefault(node.node_id, node.drawn("dependent" if is_forward else "dependency", usage.hops))
            ends = (node.node_id, usage.via) if is_forward else (usage.via, node.node_id)
            if usage.via in nodes and usage.via != node.node_id:
                edges.setdefault(ends, SliceEdge(*ends, usage.relation, usage.certainty))
        return Slice(tuple(nodes.values()), tuple(edges.values()))


@verb(
    example={"target": "{type}"},
    stages=("ground", "plan"),
    cues="type class struct interface enum annotation field parameter instantiated subclass inherit extends implements",
)
def type_trace(
    context: Context,
    target: NodeRef,
    *,
    direction: Literal["forward", "reverse", "both"] = "forward",
    max_hops: Annotated[int, Field(ge=1, le=_MOST_HOPS)] = 4,
    top_k: Annotated[int, Field(ge=1, le=5000)] = 50,
    group_by_file: bool = True,
) -> TypeTraced:
    """Where is this type used?

    Lists the code that names it: in an annotation or a field (`references`), to construct it (`calls`), as a base or
    in an import. A further hop passes only through a type whose bases, body or constructor name the last one. For
    the callers of its methods, use impact.

    Args:
        target: The type, by name or id.
        direction: `forward` for its users, `reverse` for the types that it and its members name.
        max_hops: The most hops from the type.
        top_k: The most rows to return, nearest first.
        group_by_file: Also group those rows by the file of their node.
    """
    snapshot = context.snapshot
    node = snapshot.whole(context.node(target, "target", preferred_kinds=TYPE_KINDS))
    symbol = snapshot.nodes[node]
    ways: list[Direction] = ["forward", "reverse"] if direction == "both" else [direction]
    traces = {way: trace_type(snapshot, node, max_hops, users=way == "forward") for way in ways}
    # The two directions take turns, so that many users cannot crowd out the few types that it names.
    turns = sorted((rank, way, use) for way, trace in traces.items() for rank, use in enumerate(trace.uses))
    kept = sorted(turns[:top_k], key=lambda turn: turn[1])
    usages = [_usage(context, way, use) for _, way, use in kept]
    files = {snapshot.nodes[use.node].file_path for *_, use in turns}
    unresolved = len(possible_uses(snapshot, node, context.line)) if "forward" in traces else None

    gaps = coverage_gaps(snapshot, [node])
    if symbol.kind not in TYPE_KINDS:
        gaps.append(f"{symbol.qualname} is no type, and only code that names it is listed; impact follows callers.")
    if unresolved:
        gaps.append(f"{counted(unresolved, 'unresolved site')} may mean it as well; impact lists those.")
    if any(trace.goes_further for trace in traces.values()):
        gaps.append(f"The trace goes on beyond {counted(max_hops, 'hop')}.")
    findings = ", and ".join(_finding(way, trace.uses, unresolved) for way, trace in traces.items())
    where = f", in {counted(len(files), 'file')}" if files else ""
    answer = TypeTraced(
        summary=f"{symbol.qualname} ({place_of(symbol.file_path, symbol.line)}) {findings}{where}.",
        target=NodeRow(*node_fields(symbol)),
        target_label=symbol.qualname,
        target_type=symbol.kind,
        usages=usages,
        by_file=_by_file(usages) if group_by_file else None,
        total_usages=len(turns),
        total_files=len(files),
        unresolved_same_name=unresolved,
        coverage=coverage_rows(snapshot, [node]),
        what_is_missing=gaps,
    ).capped((len(usages), len(turns), "rows"))
    if usages:
        line = usages[0].site_line if usages[0].direction == "forward" else None
        return answer.then(context.read_call(kept[0][2].node, line), f"Read {usages[0].label}", "proving")
    if unresolved:
        return answer.then(call("impact", node_id=symbol.id), "See the unresolved sites", "triaging")
    if direction == "reverse":
        return answer.then(context.retry(direction="forward"), "See where it is used", "blocked")
    return answer.then(call("search", query=symbol.name, case_sensitive=True), "Look for its name in text", "blocked")


def _finding(way: Direction, uses: list[TypeUse], unresolved: int | None) -> str:
    direct = f"({sum(use.hops == 1 for use in uses):,} direct)"
    if way == "reverse":
        return f"leads to {counted(len(uses), 'type')} {direct}" if uses else "names no resolved type of the project"
    if uses:
        return f"has {counted(len(uses), 'user')} {direct}"
    return f"has no resolved use, with {counted(unresolved or 0, 'unresolved site')} of its name"


def _usage(context: Context, way: Direction, use: TypeUse) -> Usage:
    nodes, site = context.snapshot.nodes, site_of(context.snapshot, use.rows[0])
    builds = None if use.onward is None or use.onward == use.node else NodeRow(*node_fields(nodes[use.onward]))
    text = context.quote(site.file_path, site.line)
    return Usage(
        *node_fields(nodes[use.node]), nodes[use.node].line_start, way, site.relation, site.certainty, use.hops,
        nodes[use.via].id, builds, site.file_path, site.line, len(use.rows), text,
    )  # fmt: skip


def _by_file(usages: list[Usage]) -> list[FileUsages]:
    groups = defaultdict(list)
    for usage in usages:
        groups[usage.file_path].append(usage.node_id)
    return sorted((FileUsages(path, len(ids), ids) for path, ids in groups.items()), key=lambda g: -g.usage_count)
