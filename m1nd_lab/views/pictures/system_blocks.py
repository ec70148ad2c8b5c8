"""The system's blocks on the architecture map, and below it a list in which the owner names and ratifies them."""

from markupsafe import Markup

from m1nd_lab.investigation.callers import OWNER_NAME
from m1nd_lab.refusal import Call, call
from m1nd_lab.text.block_maps import BlockRow, Chart, renaming
from m1nd_lab.text.blocks import Tone
from m1nd_lab.text.maps import ArchitectureMap, MapBox, MapRow
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.pictures import architecture
from m1nd_lab.wording import counted

_TONES: dict[str, Tone] = {"ratified": "good", "drifted": "warn"}


def draw(page: Page, number: int, chart: Chart, state: BlockState) -> Markup:
    version, by_id = chart.store_version, {row.block_id: row for row in chart.rows}
    tiers = [MapRow(t.name, [_box(version, by_id[key]) for key in t.block_ids], apart=t.apart) for t in chart.tiers]
    figure = architecture.draw(page, number, ArchitectureMap(tiers, chart.links, with_matrix=False), state)
    unnamed = [(row.block_id, row.name) for row in chart.rows if row.is_editable and row.is_provisional]
    waiting = [row.block_id for row in chart.rows if _may_ratify(row)]
    for_all = (
        (f"Keep {counted(len(unnamed), 'generated name')}", renaming(version, unnamed))
        if unnamed
        else (f"Ratify {counted(len(waiting), 'block')}", _ratifying(version, waiting))
        if waiting
        else None
    )
    rows = [(row, _box(version, row)) for row in chart.rows]
    return figure + render("system_blocks.html", "roster", rows, for_all, page.live) if rows else Markup()


def _may_ratify(row: BlockRow) -> bool:
    return row.is_editable and not row.is_provisional


def _ratifying(version: int, block_ids: list[str]) -> Call:
    return call(
        "system_blocks_ratify", expected_store_version=version, ratifier=OWNER_NAME, block_ids=block_ids,
        ratified_via="click",
    )  # fmt: skip


def _box(version: int, row: BlockRow) -> MapBox:
    return MapBox(
        row.block_id,
        row.name,
        row.largest_files,
        counted(row.file_count, "file"),
        state=row.state if row.state in _TONES else "",
        tone=_TONES.get(row.state, "plain"),
        button=("Ratify", _ratifying(version, [row.block_id])) if _may_ratify(row) else None,
        member_count=row.file_count,
        rename=renaming(version, [(row.block_id, row.name)]) if row.is_editable else None,
    )
