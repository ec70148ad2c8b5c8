"""The receipt of a move: what travelled, what was rewritten, and what still points at the old place."""

from collections.abc import Iterator, Sequence

from m1nd_lab.editing.moving.move import SharedDependency, Unresolved
from m1nd_lab.editing.moving.zones import Zone
from m1nd_lab.editing.unsearched import Unsearched, unsearched
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Block, Code, Facts, Listing, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.editing.effects import Foreseen
from m1nd_lab.verbs.editing.move_request import PlannedMove
from m1nd_lab.wording import clipped, counted, label_of

_MOST_ROWS = 200
_ROWS_SHOWN = 12


class LeftBehind(Record, frozen=True):
    """Something stored that cites `node_id`, which is `new_node_id` after the move."""

    kind: str
    id: str
    text: str
    node_id: str
    new_node_id: str


class ProtectedZone(Record, frozen=True):
    zones: list[Zone]
    allow_protected: str


class Receipt(Record, frozen=True, kw_only=True):
    """A zero or an empty list was checked. `rustfmt` is null outside Rust, and `protected_zone` if none was entered."""

    moved_symbol: str
    source_module: str
    dest_module: str
    files_changed: list[str]
    deps_travelled: list[str]
    deps_shared: list[SharedDependency]
    imports_carried: list[str]
    referencing_files: list[str]
    refs_rewritten: int
    refs_unresolved: list[Unresolved]
    source_back_imported: bool
    moved_visibility_bumped: bool
    dependency_source: str
    state_left_behind: list[LeftBehind]
    blocks_touched: list[str] | None
    rustfmt: str | None
    protected_zone: ProtectedZone | None


def receipt_of(context: Context, planned: PlannedMove, foreseen: Foreseen) -> tuple[Receipt, list[str]]:
    """With what it leaves out."""
    moved, left = planned.moved, list(_left_behind(context, planned, foreseen))
    holders = context.engine.skeletons.holding(edit.path for edit in planned.plan.edits)
    receipt = Receipt(
        moved_symbol=planned.move.symbol,
        source_module=moved.source_module,
        dest_module=moved.dest_module,
        files_changed=[edit.path for edit in planned.plan.edits],
        deps_travelled=list(moved.deps_travelled),
        deps_shared=list(moved.deps_shared),
        imports_carried=list(moved.imports_carried),
        referencing_files=list(moved.referencing_files),
        refs_rewritten=moved.refs_rewritten,
        refs_unresolved=list(moved.refs_unresolved[:_MOST_ROWS]),
        source_back_imported=moved.source_back_imported,
        moved_visibility_bumped=moved.moved_visibility_bumped,
        dependency_source=moved.dependency_source,
        state_left_behind=left[:_MOST_ROWS],
        blocks_touched=None if holders is None else [block.block_id for block in holders],
        rustfmt=moved.rustfmt,
        protected_zone=ProtectedZone(planned.zones, planned.allow_protected) if planned.zones else None,
    )
    lengths = {"refs_unresolved": len(moved.refs_unresolved), "state_left_behind": len(left)}
    cuts = [f"{name} holds {_MOST_ROWS} of {length:,}." for name, length in lengths.items() if length > _MOST_ROWS]
    return receipt, [*moved.gaps, *unsearched_by(planned).gaps, *cuts]


def unsearched_by(planned: PlannedMove) -> Unsearched:
    snapshot = planned.move.snapshot
    return unsearched(snapshot, snapshot.files[planned.move.source].language)


def receipt_summary(opening: str, receipt: Receipt) -> str:
    parts = [counted(len(receipt.files_changed), "file"), f"{counted(receipt.refs_rewritten, 'reference')} rewritten"]
    parts += [f"{len(receipt.refs_unresolved):,} to check by hand"] * bool(receipt.refs_unresolved)
    return (
        f"{opening} {receipt.moved_symbol} from {receipt.source_module} to {receipt.dest_module}: {', '.join(parts)}."
    )


def receipt_blocks(receipt: Receipt) -> list[Block]:
    def shared(dependency: SharedDependency) -> str:
        is_widened = dependency.visibility_before != dependency.visibility_after
        return dependency.name + f" (now {dependency.visibility_after})" * is_widened

    def listing(title: str, rows: Sequence[Row]) -> Listing:
        shown = f"{_ROWS_SHOWN} of " * (len(rows) > _ROWS_SHOWN)
        return Listing(rows[:_ROWS_SHOWN], f"{title} ({shown}{len(rows):,})")

    zone = receipt.protected_zone
    facts = {
        "moves with it": ", ".join(receipt.deps_travelled),
        "imported from the source": ", ".join(map(shared, receipt.deps_shared)),
        "imports carried": "; ".join(receipt.imports_carried),
        "the source": "imports it back" * receipt.source_back_imported,
        "its visibility": "widened" * receipt.moved_visibility_bumped,
        "blocks": ", ".join(receipt.blocks_touched or ()),
        "rustfmt": receipt.rustfmt,
        "protected zone": zone and f"{', '.join(each.zone for each in zone.zones)}, for: {zone.allow_protected}",
    }
    unresolved = [
        Row("", row.file_path, row.line, note=row.kind, quote=row.code, code=Code(row.file_path, row.line, [row.code]))
        for row in receipt.refs_unresolved
    ]
    left = [
        Row(row.id, note=f"{row.kind} on {label_of(row.node_id)}", words=row.text) for row in receipt.state_left_behind
    ]
    known = {name: clipped(value, 400) for name, value in facts.items() if value}
    return [
        *([Facts(known)] if known else []),
        listing("Not rewritten", unresolved),
        listing("Still citing the old place", left),
    ]


def _left_behind(context: Context, planned: PlannedMove, foreseen: Foreseen) -> Iterator[LeftBehind]:
    """Nothing stored is rewritten, so that undoing the move makes all of it right again."""
    move, engine = planned.move, context.engine
    before, after = foreseen.before.snapshot, foreseen.after.snapshot
    old_ids = (before.nodes[node].id for node in before.in_file(move.source))
    renamed = {old: old.replace(move.source, move.dest, 1) for old in old_ids if after.position(old) is None}
    moved = {old: new for old, new in renamed.items() if after.position(new) is not None}

    def citing(kind: str, name: str, text: str, node_ids: Sequence[str | None]) -> Iterator[LeftBehind]:
        for node_id in (node_id for node_id in moved if node_id in node_ids):
            yield LeftBehind(kind, name, clipped(text, 80), node_id, moved[node_id])

    for claim in engine.memories.claims(context.anchors):
        yield from citing("memory", claim.slug, claim.claim, [cited.node_id for cited in claim.evidence])
    for note in engine.board.notes():
        yield from citing("note", note.note_id, note.text, [anchor.node_id for anchor in note.anchors])
    for trail in engine.trails.outlines():
        yield from citing("trail", trail.trail_id, trail.label, [*trail.node_ids, *trail.boosts])
    weights = engine.feedback.saved()
    for terms, node_id, _ in weights.queries:
        yield from citing("learned weight", terms, "", [node_id])
    for one, other, _ in weights.edges:
        yield from citing("learned edge weight", f"{label_of(one)} – {label_of(other)}", "", [one, other])
