import dataclasses
from collections.abc import Mapping
from itertools import groupby
from typing import Annotated, ClassVar

from msgspec.structs import asdict, replace
from pydantic import Field

from m1nd_lab.analysis.excerpts import Connected, Tie, connected_files, excerpt_lines
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Block, Code, Listing, Prose
from m1nd_lab.verbs.arguments import NodeRef, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.editing.surgical_context import IGNORED_FILE, MOST_ROWS, Radius, SurgicalContext, gather
from m1nd_lab.wording import clipped, counted

_LONGEST_LINE = 300


class ConnectedFile(Record, frozen=True):
    """Each line of `source_excerpt` starts with its number and a tab. `truncated` means that some had no room."""

    file_path: str
    relation_type: Tie
    edge_weight: float
    source_excerpt: str
    excerpt_lines: int
    site_lines: list[int]
    truncated: bool

    def blocks(self) -> list[Code]:
        """One block for all its runs of lines."""
        numbered = [line.partition("\t") for line in self.source_excerpt.split("\n") if line]
        title = f"{self.file_path} ({self.relation_type}{', cut' * self.truncated})"
        runs = []
        for _, group in groupby(enumerate(numbered), key=lambda pair: int(pair[1][0]) - pair[0]):
            run = {int(number): text for _, (number, _, text) in group}
            marked = {line: () for line in self.site_lines if line in run}
            runs.append(Code(self.file_path, min(run), list(run.values()), marked))
        return [Code(run.path, run.first_line, run.lines, run.marked, title, runs[1:], folded=True) for run in runs[:1]]


class ConnectedContext(SurgicalContext, frozen=True, kw_only=True):
    paged: ClassVar[Mapping[str, float]] = {"connected_files": 0.6, **SurgicalContext.paged, "omitted_files": 1}

    connected_files: list[ConnectedFile]
    omitted_files: list[str]
    omitted_count: int
    total_lines: int

    def blocks(self) -> list[Block]:
        primary = [
            Listing(block.rows, block.title, folded=True) if isinstance(block, Listing) else block
            for block in super().blocks()
        ]
        excerpts = [block for file in self.connected_files for block in file.blocks()]
        left_out = [Prose.of_lines([f"Left out ({self.omitted_count:,}): {', '.join(self.omitted_files)}"])]
        excerpts[:1] = [dataclasses.replace(first, folded=False) for first in excerpts[:1]]
        return [*primary, *excerpts, *left_out * bool(self.omitted_files)]


@verb(
    example={"file_path": "{file}"},
    stages=("plan",),
    cues="prepare context before editing connected files excerpts sites",
    approval=IGNORED_FILE,
)
def surgical_context_v2(
    context: Context,
    file_path: PathRef,
    *,
    symbol: NodeRef | None = None,
    radius: Radius = 1,
    include_tests: bool = True,
    max_connected_files: Annotated[int, Field(ge=0, le=50)] = 5,
    max_lines_per_file: Annotated[int, Field(ge=1, le=1000)] = 60,
    proof_focused: bool = False,
) -> ConnectedContext:
    """What must I see before editing this file, with the source of connected files?

    Adds excerpts to `surgical_context`: around each site in a caller or test, and the start of each definition that it
    uses. The best caller, callee and test get the first slots.

    Args:
        file_path: The file to edit.
        symbol: A name or id in that file. The source and the neighbours narrow to it.
        radius: How many hops of callers and callees to take.
        include_tests: List the tests, and the callers in test files.
        max_connected_files: The most files to quote. The rest are named.
        max_lines_per_file: The most lines to quote from each.
        proof_focused: Quote only the best direct caller, callee and test, with fewer lines around each site.
    """
    primary, focus, neighbours = gather(context, file_path, symbol, radius, include_tests)
    # With a symbol the file's other parts are not shown yet, so it may be connected to itself.
    files = chosen = connected_files(context.snapshot, primary.file_path, neighbours)
    if proof_focused:
        best = {file.tie: file.path for file in reversed(files) if file.hops == 1}
        chosen = [file for file in files if file.path in best.values()]
    quoted = [_quoted(context, file, max_lines_per_file, proof_focused) for file in chosen[:max_connected_files]]
    omitted = [file.path for file in files if file.path not in {row.file_path for row in quoted}]
    lines = sum(row.excerpt_lines for row in quoted)
    cells = {row.file_path: list(context.snapshot.files[row.file_path].cells) for row in quoted}
    answer = ConnectedContext(
        **asdict(primary),
        connected_files=quoted,
        omitted_files=omitted[:MOST_ROWS],
        omitted_count=len(omitted),
        total_lines=primary.lines_returned + lines,
    )
    notes = [primary.inline_summary, f"Quotes {len(quoted):,} of {len(files):,} connected files." * bool(omitted)]
    notes += ["Some excerpts are cut to max_lines_per_file."] * any(row.truncated for row in quoted)
    quotes = f" Quotes {counted(lines, 'line')} of {counted(len(quoted), 'connected file')}." * bool(files)
    if focus is not None:
        step = call("validate_plan", actions=[{"action_type": "modify", "file_path": primary.file_path}])
        answer = answer.then(step, "Add the other files that you will edit, and check the plan", "proving")
    return replace(
        answer,
        summary=primary.summary + quotes,
        truncated=any(notes),
        inline_summary=" ".join(filter(None, notes)) or None,
        notebook_cells=primary.notebook_cells | {path: found for path, found in cells.items() if found},
    )


def _quoted(context: Context, file: Connected, most: int, is_tight: bool) -> ConnectedFile:
    numbers, is_cut = excerpt_lines(context.snapshot, file, most, is_tight=is_tight)
    lines = [f"{n}\t{clipped(text, _LONGEST_LINE)}" for n in numbers for text in context.lines(file.path, n, n)]
    sites = sorted({line for neighbour in file.neighbours for line in neighbour.lines} & set(numbers))
    return ConnectedFile(file.path, file.tie, round(file.weight, 3), "\n".join(lines), len(lines), sites, is_cut)
