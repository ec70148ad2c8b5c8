"""Changing tags in bulk."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from m1nd_lab.analysis.tagging import tags_of
from m1nd_lab.graph.snapshot import in_scope
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.tags import TagChange
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.verbs.architecture import bulk
from m1nd_lab.verbs.architecture.bulk import SAMPLE, ExpectedVersion, Mode, NodeType, Status, Tagging
from m1nd_lab.verbs.arguments import PathRef, TagList
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, Fields, verb
from m1nd_lab.wording import clipped, counted

_MOST_ON_A_NODE = 64
_DOING = {"add": "Adding {} to", "remove": "Removing {} from", "set": "Replacing with {} the tags of"}


class NodeSelector(Fields):
    filter_tags: TagList = []
    node_type: NodeType | None = None
    path_prefix: PathRef | None = None


class RetagCounts(Record, frozen=True):
    selected: int
    planned: int
    skipped_noop: int
    conflicts: int
    applied: int


class Retagged(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"planned_sample": 1, "conflicts_sample": 1}

    status: Status
    version: str
    counts: RetagCounts
    planned_sample: list[TagChange]
    conflicts_sample: list[str]

    def blocks(self) -> list[Block]:
        if self.status == "aborted_conflicts":
            rows = [Row(node_id, node_id=node_id) for node_id in self.conflicts_sample]
            return [Listing(rows, f"In conflict ({self.counts.conflicts:,})")]
        title = f"The first {len(self.planned_sample)}" * (len(self.planned_sample) < self.counts.planned)
        return [Listing([bulk.change_row(change) for change in self.planned_sample], title)]


def _tagging(context: Context) -> Tagging:
    def plan() -> Tagging:
        selector, op, tags = (context.arguments[name] for name in ("selector", "op", "tags"))
        if not tags and op != "set":
            hint, step = "Name a tag. To clear all tags, use op=set.", call("help", tool_name="xray_retag")
            raise Refusal("invalid_params", f"There are no tags to {op}.", hint, step)
        bulk.require_kind(context, selector.node_type)
        snapshot, stored, prefix = context.snapshot, context.engine.tags.all(), context.scope(selector.path_prefix)
        wanted, selected = {tag.casefold() for tag in selector.filter_tags}, []
        for position, node in enumerate(snapshot.nodes):
            is_chosen = selector.node_type in (None, node.kind) and in_scope(node.file_path, prefix)
            if is_chosen and (not wanted or wanted & tags_of(snapshot, stored, position)):
                before = list(stored.get(node.id, ()))
                selected.append(TagChange(node.id, node.file_path, before, _after(before, op, tags)))
        if full := next((c for c in selected if len(c.after) > max(_MOST_ON_A_NODE, len(c.before))), None):
            reason = f"{full.node_id} would have more than {_MOST_ON_A_NODE} tags."
            raise Refusal("limit_reached", reason, "Remove some first.", call("xray_ledger"))
        doing = _DOING[op].format(clipped(", ".join(tags), 200) or "nothing")
        changed = counted(sum(change.before != change.after for change in selected), "node")
        return Tagging(f"{doing} {changed}" + (f" in {prefix.rstrip('/')}" if prefix else ""), selected)

    return context.once(_tagging, plan)


def _after(before: list[str], op: str, tags: list[str]) -> list[str]:
    """Tags that differ only in case are one tag, spelt as it was first."""
    had, given = ({tag.casefold(): tag for tag in reversed(own)} for own in (before, tags))
    kept = {"add": had.keys() | given.keys(), "remove": had.keys() - given.keys(), "set": set(given)}[op]
    return sorted((given | had)[key] for key in kept)


def _need(context: Context, _arguments: Mapping[str, Any]) -> Need | None:
    return bulk.need_to_tag(context, lambda: _tagging(context))


@verb(
    example={"selector": {"path_prefix": "{file}"}, "op": "add", "tags": ["reviewed"]},
    stages=("operate",),
    cues="tag tags label mark nodes bulk untag",
    writes="store",
    approval=Approval("a commit", _need),
)
def xray_retag(
    context: Context,
    selector: NodeSelector,
    op: Literal["add", "remove", "set"],
    tags: TagList,
    *,
    mode: Mode = "dry_run",
    expect_version: ExpectedVersion | None = None,
) -> Retagged:
    """Change tags in bulk.

    Tags are kept by node id, outside the repository, and outlast edits and restarts. `activate` shows them, and
    perspective lenses and antibodies select by them.

    Args:
        selector: The nodes that have any of `filter_tags`, are of `node_type` (a name or its code) and lie under
            `path_prefix`. A part that is left out holds for all.
        op: `set` replaces all of a node's tags, its proof state too.
        tags: The tags. `set` with none clears them.
        mode: A dry run writes nothing.
        expect_version: The `version` of a dry run. If the selection has changed since, nothing is written.
    """
    tagging = _tagging(context)
    selected, planned = len(tagging.selected), len(tagging.changes)
    status, conflicts = bulk.settle(context, tagging, {"selected": selected, "skipped_noop": selected - planned})
    if status == "aborted_conflicts":
        summary = bulk.conflict_summary(conflicts)
    elif not selected:
        why = "folders are no nodes, so use path_prefix" * (selector.node_type == "directory")
        summary = f"No node is selected: {why or 'none meets every part of the selector'}."
    else:
        done = "Would retag" if status == "dry_run" else "Retagged"
        summary = f"{done} {planned:,} of {counted(selected, 'selected node')}"
        summary += "; the others need no change." if 0 < planned < selected else "." if planned else ": none needs it."
    answer = Retagged(
        summary=summary,
        status=status,
        version=tagging.version,
        counts=RetagCounts(selected, planned, selected - planned, len(conflicts), planned * (status == "committed")),
        planned_sample=tagging.changes[:SAMPLE],
        conflicts_sample=conflicts[:SAMPLE],
    )
    return bulk.leading_on(context, answer, status, tagging.version, selected=selected, planned=planned)
