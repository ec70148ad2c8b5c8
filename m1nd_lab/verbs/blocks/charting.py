"""Blocks in layers, with the import lines between them."""

from collections.abc import Sequence

from msgspec.structs import replace

from m1nd_lab.analysis.clustering import product_lines
from m1nd_lab.analysis.layering import layering_of
from m1nd_lab.analysis.packages import links_between
from m1nd_lab.investigation.skeleton.membership import files_of
from m1nd_lab.investigation.skeleton.records import Sockets, SystemBlock
from m1nd_lab.text.block_maps import BlockRow, Chart, Tier
from m1nd_lab.verbs.architecture.layered import MOST_LAYERS, MOST_LINKS, dependencies_in, map_link
from m1nd_lab.verbs.blocks.access import repository_files
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import clipped

_MEMBERS_SHOWN, _FILES_SHOWN, _LINES_SHOWN = 3, 12, 5
_AGAINST = "It runs against the other links, and closes a cycle."


def rows_of(context: Context, blocks: Sequence[SystemBlock]) -> list[BlockRow]:
    files = repository_files(context)
    return [
        BlockRow(
            block.block_id, block.name, block.purpose, block.state, block.is_provisional,
            block.is_live and not block.is_ratified, len(files_of(block, files)),
            [member.path for member in block.membership[:_MEMBERS_SHOWN]], len(block.membership),
            block.candidate_meta.graph_cohesion if block.candidate_meta else None,
        )
        for block in blocks
    ]  # fmt: skip


def chart_of(context: Context, blocks: Sequence[SystemBlock], version: int, *, is_stored: bool = True) -> Chart:
    """Links count product code only. A file that several blocks hold counts for the smallest."""
    files, graph, lines = repository_files(context), context.snapshot.files, product_lines(context.snapshot)
    held = {block.block_id: sorted(files_of(block, files) & graph.keys()) for block in blocks if block.is_live}
    largest_first = sorted(held, key=lambda block_id: -len(held[block_id]))
    block_of = {path: block_id for block_id in largest_first for path in held[block_id] if path in lines}
    links = links_between(block_of, dependencies_in(context, block_of))
    sizes = {block_id: sum(lines.get(path, 0) for path in paths) for block_id, paths in held.items()}
    layering = layering_of(sizes, links, MOST_LAYERS, 0)
    tiers = [Tier(f"level {level}", block_ids) for level, block_ids in enumerate(layering.layers)]
    tiers += [
        Tier("utilities", layering.utilities, apart=True),
        Tier("unlinked", [block_id for block_id in layering.unconnected if sizes[block_id]], apart=True),
        Tier("supporting", [block_id for block_id in held if not sizes[block_id]], apart=True),
    ]
    against = {(link.source, link.target) for link in layering.violations}
    drawn = [map_link(link, _AGAINST * ((link.source, link.target) in against)) for link in links[:MOST_LINKS]]

    def shown(row: BlockRow, block: SystemBlock) -> BlockRow:
        largest = sorted(held.get(row.block_id, ()), key=lambda path: (-lines.get(path, 0), -graph[path].line_count))
        row = replace(row, largest_files=largest[:_FILES_SHOWN], sockets=_in_words(block.sockets))
        return replace(row, is_editable=row.is_editable and is_stored)

    rows = list(map(shown, rows_of(context, blocks), blocks))
    return Chart(version, rows, tiers, [replace(link, lines=link.lines[:_LINES_SHOWN]) for link in drawn])


def _in_words(sockets: Sockets) -> str:
    """A socket may be any JSON. An object is called by its `name`, or else by its values."""

    def name(socket: object) -> str:
        if isinstance(socket, dict):
            return str(socket.get("name") or " ".join(map(str, socket.values())))
        return str(socket)

    sides = ("Takes", sockets.inputs), ("Gives", sockets.outputs), ("Reaches out to", sockets.external)
    return " ".join(f"{verb} {clipped(', '.join(map(name, side)), 120)}." for verb, side in sides if side)
