"""What the bulk writers share: a dry run, a version to hold the commit to, and an entry in the ledger."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field

from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.bulk_writes import LedgerChange, version_of
from m1nd_lab.investigation.tags import TagChange
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Row
from m1nd_lab.verbs.arguments import CODE_KINDS
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import label_of, quoted

Mode = Literal["dry_run", "commit"]
Status = Literal["dry_run", "committed", "aborted_conflicts"]
ExpectedVersion = Annotated[str, Field(max_length=64)]

SAMPLE = 10
_KIND_CODES = ("file", "directory", "function", "class", "struct", "enum", "type", "module")
_Answer = TypeVar("_Answer", bound=Answer)


def _kind_named(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | str):
        return value
    name = str(value).strip().lower()
    codes = {str(code): kind for code, kind in enumerate(_KIND_CODES)}
    if name.lstrip("-").isdigit() and name not in codes:
        raise ValueError(f"the codes are {', '.join(f'{code} {kind}' for code, kind in codes.items())}")
    return codes.get(name, name)


NodeType = Annotated[Annotated[str, Field(max_length=100)] | int, BeforeValidator(_kind_named)]


def require_kind(context: Context, kind: str | int | None) -> None:
    stated = {node.kind for graph in context.snapshot.stated.values() for node in graph.nodes}
    if kind is not None and kind not in (*CODE_KINDS, *_KIND_CODES, *stated):
        step = call("help", tool_name=context.verb.name)
        raise Refusal(
            "invalid_params", f"There is no node_type {quoted(str(kind))}.", f"Use {', '.join(CODE_KINDS)}.", step
        )


@dataclass(frozen=True)
class Tagging:
    """Every selected node with its tags before and after. `title` completes "… needs the owner's approval"."""

    title: str
    selected: Sequence[TagChange]

    @cached_property
    def changes(self) -> list[TagChange]:
        return [change for change in self.selected if change.before != change.after]

    @cached_property
    def outcomes(self) -> dict[str, str]:
        return {change.node_id: f"{change.before} {change.after}" for change in self.selected}

    @cached_property
    def version(self) -> str:
        return version_of(self.outcomes)


def is_outdated(context: Context, version: str) -> bool:
    return context.arguments.get("expect_version") not in (None, version)


def need_to_tag(context: Context, plan: Callable[[], Tagging]) -> Need | None:
    """An approval holds only while each file's nodes would get the tags that they would get now."""
    if (
        context.arguments["mode"] != "commit"
        or not (tagging := plan()).changes
        or is_outdated(context, tagging.version)
    ):
        return None
    by_file: dict[str, dict[str, str]] = defaultdict(dict)
    for change in tagging.changes:
        by_file[change.file_path][change.node_id] = tagging.outcomes[change.node_id]
    return Need("scoped", tagging.title, {path: version_of(outcomes) for path, outcomes in by_file.items()})


def settle(context: Context, tagging: Tagging, counts: Mapping[str, int]) -> tuple[Status, list[str]]:
    """Rehearse or commit. Returns the nodes in conflict too. The tags and their entry are one transaction."""
    engine = context.engine
    if is_outdated(context, tagging.version):
        return "aborted_conflicts", engine.bulk_writes.differing(context.arguments["expect_version"], tagging.outcomes)
    if context.arguments["mode"] == "dry_run":
        engine.bulk_writes.rehearse(tagging.version, tagging.outcomes)
        return "dry_run", []
    if tagging.changes:
        with engine.store.transaction():
            if conflicts := engine.tags.change(tagging.changes):
                return "aborted_conflicts", conflicts
            changes = [LedgerChange(change.node_id, difference(change)) for change in tagging.changes[: 2 * SAMPLE]]
            applied = {**counts, "applied": len(tagging.changes)}
            author = context.caller.author
            engine.bulk_writes.enter(context.verb.name, tagging.version, tagging.title, author, applied, changes)
    return "committed", []


def difference(change: TagChange) -> str:
    added = (f"+{tag}" for tag in change.after if tag not in change.before)
    return " ".join([*added, *(f"-{tag}" for tag in change.before if tag not in change.after)])


def change_row(change: TagChange) -> Row:
    return Row(label_of(change.node_id), change.file_path, node_id=change.node_id, note=difference(change))


def conflict_summary(conflicts: Sequence[str]) -> str:
    first = f", first at {conflicts[0]}" if conflicts else ""
    return f"Nothing was written: the selection is not as that version had it{first}."


def leading_on(
    context: Context, answer: _Answer, status: Status, version: str | None, *, selected: int, planned: int
) -> _Answer:
    """From a dry run to its commit, from a conflict to a new dry run, and from a commit to the ledger."""
    if status == "aborted_conflicts":
        return answer.then(context.retry(mode=None, expect_version=None), "Repeat the dry run", "blocked")
    if status == "dry_run" and planned:
        return answer.then(context.retry(mode="commit", expect_version=version), "Commit it", "ready_to_edit")
    if not selected:
        return answer.then(call("glob", pattern="**/*", top_k=50), "See which files there are", "blocked")
    return answer.then(call("xray_ledger", limit=5), "See what has been committed")
