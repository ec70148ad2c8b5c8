import os
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.graph.stated import NO_LINE
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import Text
from m1nd_lab.source.globs import is_glob
from m1nd_lab.source.roots import Place
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Prose
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.reading.access import include, need_to_read, read_text
from m1nd_lab.verbs.reading.glob import matching_paths
from m1nd_lab.wording import clipped, counted, one_line

MOST_FILES = 200


class Line(Record, frozen=True):
    file_path: str
    line: int
    text: str


class FileView(Answer, frozen=True, kw_only=True):
    file_path: str
    content: str
    total_lines: int
    offset: int
    lines_returned: int
    next_offset: int | None
    auto_ingested: bool

    def blocks(self) -> list[Block]:
        return [_code(self.file_path, self.content)] if self.content else []

    def rows(self) -> list[Line]:
        code = _code(self.file_path, self.content)
        return [Line(self.file_path, number, text) for number, text in enumerate(code.lines, code.first_line)]

    def row_fields(self) -> tuple[str, ...]:
        return "content", "offset", "lines_returned"

    def row_count(self) -> int:
        return self.lines_returned

    def page(self, start: int, stop: int) -> Self:
        end = self.offset + stop
        return replace(
            self,
            summary=_span(self.file_path, self.offset + start, stop - start, self.total_lines),
            content="\n".join(self.content.split("\n")[start:stop]),
            offset=self.offset + start,
            lines_returned=stop - start,
            next_offset=end if end < self.total_lines else None,
        )


class FileEntry(Record, frozen=True):
    """`error` says why a requested item has no content."""

    requested: str
    file_path: str | None = None
    content: str = ""
    total_lines: int | None = None
    lines_returned: int = 0
    truncated: bool = False
    summary: str | None = None
    error: str | None = None


class FileViews(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"entries": 1}

    files_read: int
    total_lines: int
    entries: list[FileEntry]

    def blocks(self) -> list[Block]:
        return [
            Prose(one_line(f"{entry.requested}: {entry.error}"))
            if entry.file_path is None
            else _code(entry.file_path, entry.content, _heading(entry))
            for entry in self.entries
        ]

    def row_count(self) -> int:
        return sum(max(1, entry.lines_returned) for entry in self.entries)

    def page(self, start: int, stop: int) -> Self:
        """The rows are lines, since one file can be longer than a whole reply."""
        entries, first = [], 0
        for entry in self.entries:
            size = max(1, entry.lines_returned)
            if first < stop and first + size > start:
                lines = entry.content.split("\n")[max(0, start - first) : stop - first] if entry.content else []
                is_cut = entry.truncated or len(lines) < entry.lines_returned
                entries.append(replace(entry, content="\n".join(lines), lines_returned=len(lines), truncated=is_cut))
            first += size
        return replace(self, entries=entries)


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    return need_to_read(context, _part_named(context, arguments["file_path"])[0]) if context.roots.loaded else None


@verb(
    example={"file_path": "{file}", "limit": 40},
    stages=("ground", "edit"),
    cues="read open source lines content",
    approval=Approval("a git-ignored file", _need),
)
def view(
    context: Context,
    file_path: PathRef,
    *,
    offset: Annotated[int, Field(ge=0)] = 0,
    limit: Annotated[int, Field(ge=1)] | None = None,
    auto_ingest: bool = True,
) -> FileView:
    """Show part of a file with line numbers.

    Reads the disk as it is now. For a notebook it shows the code cells, with lines counted through them.

    Args:
        file_path: A path. A node's id or name, `path:line` or `path:first-last` shows that part of its file.
        offset: Lines to skip.
        limit: The most lines to show; by default, to the end.
        auto_ingest: Add the file to the graph if it is absent. A git-ignored file is never added.
    """
    place, span = _part_named(context, file_path)
    if "offset" not in context.given:
        offset, limit = span[0], limit or span[1]
    text = read_text(context, place)
    lines = text.lines()[offset : None if limit is None else offset + limit]
    end, total = offset + len(lines), text.line_count
    answer = FileView(
        summary=_span(place.path, offset, len(lines), total),
        file_path=place.path,
        content=_numbered(lines, offset + 1),
        total_lines=total,
        offset=offset,
        lines_returned=len(lines),
        next_offset=end if end < total else None,
        auto_ingested=auto_ingest and bool(include(context, [place])),
        notebook_cells={place.path: list(text.cells)} if text.cells else {},
    )
    snapshot = context.snapshot
    if not lines and total:
        return answer.then(call("view", file_path=place.path, offset=max(0, total - 40)), "Read its end")
    if place.path in snapshot.files and snapshot.files[place.path].parsed:
        shown = (n for n in snapshot.in_file(place.path)[1:] if offset < snapshot.nodes[n].line <= end)
        whole = offset == 0 and end == total
        node = snapshot.in_file(place.path)[0] if whole else next(shown, snapshot.innermost(place.path, end))
        hint = f"See what depends on {snapshot.nodes[node].qualname}"
        return answer.then(call("impact", node_id=context.shortest_reference(node)), hint, "proving")
    if end < total:
        return answer.then(call("view", file_path=place.path, offset=end, limit=limit), "Read on", "proving")
    return answer.then(call("search", query=place.absolute.name), "See where it is mentioned", "proving")


@verb(example={"files": ["{file}"]}, stages=("ground", "plan"), cues="read several many multiple files together")
def batch_view(
    context: Context,
    files: Annotated[list[PathRef], Field(min_length=1, max_length=MOST_FILES), ONE_OR_MORE],
    *,
    max_lines_per_file: Annotated[int, Field(ge=1)] = 100,
    summary_mode: bool = True,
    auto_ingest: bool = True,
) -> FileViews:
    """Show several files at once.

    An item that cannot be read gets an entry with the reason, and the rest are still read. Globs expand in path
    order, to 200 files in all. An agent reads a git-ignored file here only under a grant.

    Args:
        files: Paths or globs.
        max_lines_per_file: How much of each file's start to show.
        summary_mode: List each file's top-level symbols.
        auto_ingest: Add files to the graph if they are absent.
    """
    wanted: dict[str, tuple[str, Place | str]] = {}
    for requested in files:
        for found in _expand(context, requested):
            wanted.setdefault(found.path if isinstance(found, Place) else requested, (requested, found))
    chosen = list(wanted.values())[:MOST_FILES]
    texts = [found if isinstance(found, str) else _read_if_allowed(context, found) for _, found in chosen]
    readable = [found for (_, found), text in zip(chosen, texts, strict=True) if isinstance(text, Text)]
    if auto_ingest:
        include(context, [place for place in readable if isinstance(place, Place)])
    entries = []
    for (requested, found), text in zip(chosen, texts, strict=True):
        if isinstance(found, str) or isinstance(text, str):
            entries.append(FileEntry(requested, error=str(text)))
            continue
        lines, outline = text.lines()[:max_lines_per_file], _outline(context, found.path) if summary_mode else None
        is_cut = len(lines) < text.line_count
        entries.append(
            FileEntry(requested, found.path, _numbered(lines, 1), text.line_count, len(lines), is_cut, outline)
        )
    shown, total = sum(entry.lines_returned for entry in entries), sum(entry.total_lines or 0 for entry in entries)
    failed = len(entries) - len(readable)
    answer = FileViews(
        summary=f"{counted(len(readable), 'file')} read" + (f", and {failed} not." if failed else "."),
        files_read=len(readable),
        total_lines=total,
        entries=entries,
    ).capped((len(chosen), len(wanted), "files"), (shown, total, "lines"))
    if cut := next((entry for entry in entries if entry.truncated), None):
        return answer.then(call("view", file_path=cut.file_path, offset=cut.lines_returned), "Read on", "proving")
    if indexed := next((entry.file_path for entry in entries if entry.file_path in context.snapshot.files), None):
        return answer.then(call("impact", node_id=indexed), "See what depends on the first", "proving")
    return answer.then(call("glob", pattern="**/*", top_k=50), "See what is indexed", "blocked")


def _part_named(context: Context, reference: str) -> tuple[Place, tuple[int, int | None]]:
    """The file that a reference names, with the offset and limit of its node if it is no path."""
    place = context.locate(reference)
    if os.path.exists(place.absolute):
        return place, (0, None)
    found = context.nodes_named(reference)
    if not found and context.is_past_the_end(reference):
        context.node(reference, "file_path")  # Refuses, and says how long the file is.
    if not found or (":" not in reference and context.snapshot.nodes[found[0]].parent < 0):
        return place, (0, None)
    node = context.snapshot.nodes[context.node(reference, "file_path")]
    if node.line == NO_LINE or node.file_path in context.index.closed:
        return context.locate(node.file_path), (0, None)
    at_line = re.search(r":(\d+)(?::\d+|-(\d+))?$", reference)
    if not at_line:
        return context.locate(node.file_path), (node.line_start - 1, node.line_end - node.line_start + 1)
    first, last = int(at_line[1]), int(at_line[2] or 0)
    if 0 < first <= last:
        return context.locate(node.file_path), (first - 1, last - first + 1)
    span = context.read_call(found[0], first)["arguments"]
    return context.locate(node.file_path), (span["offset"], span["limit"])


def _expand(context: Context, requested: str) -> Sequence[Place | str]:
    """The files that an item means, or the reason why it means none."""
    try:
        place = context.locate(requested.removeprefix("file::"))
        if os.path.lexists(place.absolute) or not is_glob(requested):
            return [place]
        return [context.locate(path) for path in matching_paths(context, requested)] or ["No indexed file matches."]
    except ValueError as error:
        return [f"The pattern is malformed: {error}."]
    except Refusal as refusal:
        return [f"{refusal.code}: {refusal.reason}"]


def _read_if_allowed(context: Context, place: Place) -> Text | str:
    need = None if context.caller.is_owner else need_to_read(context, place)
    if need and not context.engine.authority.allows(context.caller, context.verb.name, need):
        return f"{need.effect} needs the owner's approval; ask for it with view."
    try:
        return read_text(context, place)
    except Refusal as refusal:
        return refusal.reason


def _outline(context: Context, path: str) -> str | None:
    snapshot = context.snapshot
    if path not in snapshot.files or not snapshot.files[path].parsed:
        return None
    symbols = [snapshot.nodes[child] for child in snapshot.children(snapshot.in_file(path)[0])]
    return ", ".join(f"{symbol.name}:{symbol.line}" for symbol in symbols)


def _heading(entry: FileEntry) -> str:
    outline = f": {clipped(entry.summary, 400)}" if entry.summary else ""
    return f"{entry.file_path} ({counted(entry.total_lines or 0, 'line')}){outline}"


def _span(path: str, offset: int, count: int, total: int) -> str:
    if count:
        return f"{path}, lines {offset + 1} to {offset + count} of {total}."
    return f"{path} has {counted(total, 'line')}, so offset {offset} is past its end." if total else f"{path} is empty."


def _numbered(lines: Sequence[str], first: int) -> str:
    return "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, first))


def _code(path: str, content: str, title: str = "") -> Code:
    numbered = [line.partition("\t") for line in content.split("\n")] if content else []
    return Code(path, int(numbered[0][0]) if numbered else 1, [text for _, _, text in numbered], title=title)
