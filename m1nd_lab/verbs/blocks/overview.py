"""The map as an answer shows it."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar, TypeVar

from m1nd_lab.investigation.skeleton.membership import owners_of
from m1nd_lab.investigation.skeleton.records import BlockStore
from m1nd_lab.refusal import call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.block_maps import BlockRow, Chart, renaming
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.verbs.blocks.access import repository_files
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import clipped, counted, one_line, quoted


class Mapped(Answer, frozen=True, kw_only=True):
    """An answer that shows the map."""

    paged: ClassVar = {"overview": 1, "charts": 1}

    store_version: int | None
    block_count: int
    overview: list[BlockRow] = []
    charts: list[Chart] = []  # At most one. As a row, it can be cut from a reply.

    def ranks(self, name: str) -> Sequence[float]:
        """What only the view shows goes last."""
        return [rank + 1e6 * (name == "charts") for rank in super().ranks(name)]

    def blocks(self) -> list[Block]:
        picture = [Picture("system_blocks", chart) for chart in self.charts]
        return [*picture, Prose("\n".join(map(_line, self.overview)), in_views=False)]


def _line(row: BlockRow) -> str:
    """A generated name says no more than the id, and the summary has counted the candidates."""
    name = "" if row.is_provisional else f" {quoted(row.name, 120)}"
    state, more = f"{row.state}, " * (row.state != "candidate"), row.member_count - len(row.members)
    members = " ".join(row.members) + f" +{more}" * bool(more)
    return one_line(f"{row.block_id}{name} - {state}{counted(row.file_count, 'file')}: {members}")


_Mapped = TypeVar("_Mapped", bound=Mapped)


def standing(store: BlockStore) -> str:
    states = Counter(block.state for block in store.blocks)
    if len(states) == 1:
        return f"Version {store.store_version} has {counted(len(store.blocks), f'{store.blocks[0].state} block')}."
    tally = ", ".join(f"{count} {state}" for state, count in states.most_common())
    return f"Version {store.store_version} has {counted(len(store.blocks), 'block')}{': ' * bool(tally)}{tally}."


def gaps_of(context: Context, store: BlockStore) -> list[str]:
    files, gaps = repository_files(context), []
    owners = owners_of(store.live, files)
    if provisional := sum(block.is_provisional for block in store.live):
        gaps.append(f"{counted(provisional, 'generated name')} must be kept or changed before ratifying.")
    if unmapped := [path for path in files.paths if path not in owners]:
        gaps.append(f"In no block: {counted(len(unmapped), 'file')}, such as {clipped(unmapped[0], 120)}.")
    shared = {path for b in store.live for m in b.membership if m.role == "shared" for path in files.matching(m.path)}
    if seams := sorted(path for path, held in owners.items() if len(held) > 1 and path not in shared):
        example = f"{clipped(seams[0], 120)} ({', '.join(owners[seams[0]])})"
        gaps.append(f"In several blocks: {counted(len(seams), 'file')}, such as {example}.")
    return gaps


def led_on(answer: _Mapped, store: BlockStore) -> _Mapped:
    """Ratifying is never the suggested step of a call: it is the owner's decision."""
    for block in (block for block in store.live if block.is_provisional):
        step = renaming(store.store_version, [(block.block_id, block.name)])
        return answer.then(step, f"Keep the name {block.name}", "triaging")
    if not store.has_ratified:
        return answer.then(call("help", tool_name="system_blocks_ratify"), "How to ratify", "proving")
    step = call("system_blocks_reconcile", expected_store_version=store.store_version)
    return answer.then(step, "Compare it with the files", "proving")
