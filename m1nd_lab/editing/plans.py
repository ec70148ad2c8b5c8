"""What a writer means to do to the files, worked out before any byte changes."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import Unreadable, digest, is_notebook, size_limit, with_plain_line_ends
from m1nd_lab.source.encodings import characters_of
from m1nd_lab.source.ignoring import VERSION_CONTROL
from m1nd_lab.source.line_changes import changed_regions, hunks, with_ends
from m1nd_lab.source.notebooks import code_of
from m1nd_lab.source.reading import read_bytes
from m1nd_lab.source.rewriting import Unwritable, rewritten
from m1nd_lab.source.roots import Place, Roots, namesakes_call
from m1nd_lab.store.record import Record

MOST_FILES = 2000
MOST_BYTES = 100 * 1024**2
ABSENT = "no file"


class FileEdit(Record, frozen=True):
    """`path` is as the graph spells it, and `file` is where that leads. None stands for a file that is absent."""

    path: str
    file: str
    old: bytes | None
    new: bytes | None
    mode: int | None = None  # The permissions that it gets if it has to be made.

    @property
    def base_hash(self) -> str:
        return ABSENT if self.old is None else digest(self.old)


class FileDiff(Record, frozen=True):
    """`base_hash` is the SHA-256 of the file before, and null for a new file."""

    file_path: str
    base_hash: str | None
    lines_added: int
    lines_removed: int
    diff: str


class Plan(Record, frozen=True):
    """Edits that belong together. `title` completes the sentence "… needs the owner's approval"."""

    title: str
    edits: list[FileEdit]
    description: str | None = None
    unchanged: list[str] = []  # The paths that hold their new content already.


def plan_of(title: str, edits: Sequence[FileEdit], description: str | None = None) -> Plan:
    """Edits that change nothing are left out."""
    kept = [edit for edit in edits if edit.old != edit.new]
    size = sum(len(edit.old or b"") + len(edit.new or b"") for edit in kept)
    if len(kept) > MOST_FILES or size > MOST_BYTES:
        reason = f"One change may have {MOST_FILES:,} files, of {MOST_BYTES // 1024**2} MB before and after in all."
        raise Refusal("limit_reached", reason, "Split it into several.", call("help", tool_name="apply_batch"))
    return Plan(title, kept, description, [edit.path for edit in edits if edit.old == edit.new])


def writable_place(roots: Roots, given: str) -> Place:
    """The place of a path after resolving links. Refuses one that no writer may touch."""
    place = roots.locate(given)
    file, list_files = place.absolute, namesakes_call("")
    # Windows and macOS ignore case, and Windows ignores dots and spaces at the end of a name.
    names = {
        name.rstrip(". ").casefold() for name in (*place.relative.split("/"), *given.replace("\\", "/").split("/"))
    }
    folders = (folder for folder in file.parents if folder.is_relative_to(place.root.path))
    if names & VERSION_CONTROL or any(map(_is_git_folder, folders)):
        reason = f"{given!r} lies in the state of version control."
        raise Refusal("protected_state", reason, "Choose a source file.", list_files)
    nearest = next(folder for folder in file.parents if os.path.lexists(folder))
    if not place.relative or os.path.isdir(file) or given.endswith(("/", "\\")) or not os.path.isdir(nearest):
        reason = (
            f"{given!r} is a folder." if os.path.isdir(nearest) else f"{nearest.name} is a file, and holds no other."
        )
        raise Refusal("not_a_file", reason, "Name a file.", list_files)
    return place


def edit_of(place: Place, content: str, old: bytes | None = None) -> FileEdit:
    """Give a file this text. Pass the `old` bytes that the text was made from, so that a later change is caught."""
    read = call("view", file_path=place.path) if os.path.isfile(place.absolute) else call("help", tool_name="apply")
    try:
        old = bytes_now(place.absolute) if old is None else old
        new = rewritten(old, content)
    except Unreadable as error:
        step = call("glob", pattern="**/*", top_k=50)
        raise Refusal("unreadable", f"{place.path} cannot be edited: {error}.", "Choose a text file.", step) from None
    except Unwritable as error:
        hint = "Write the character as an escape, or convert the file to UTF-8 first."
        raise Refusal("invalid_params", f"{place.path} keeps its encoding, and {error}.", hint, read) from None
    if len(new) > size_limit(place.path):
        reason = f"{place.path} would be larger than {size_limit(place.path) // 1024**2} MB."
        raise Refusal("limit_reached", reason, "Write a file of this size with another tool.", read)
    if is_notebook(place.path) and not _is_notebook(content):
        hint = "view shows only its code cells. Give the whole JSON, or edit it in JupyterLab."
        raise Refusal("invalid_params", f"{place.path} is a notebook, and the new content is not.", hint, read)
    return FileEdit(place.path, os.fspath(place.absolute), old, new)


def edit_of_parts(place: Place, parts: Sequence[tuple[str, str]]) -> FileEdit:
    """Replace each old text by its new one, in turn. Each must be in the file once."""
    try:
        old = bytes_now(place.absolute)
    except Unreadable:
        return edit_of(place, "")  # Which refuses, and says why.
    content = text_of(old)
    for before, after in (map(with_plain_line_ends, pair) for pair in parts):
        first = content.find(before)
        if first < 0 or content.find(before, first + 1) >= 0:
            reason = f"old_text is in {place.path} more than once." if first >= 0 else f"{place.path} lacks old_text."
            step = call("search", query=before.strip().partition("\n")[0][:200] or before, scope=place.path)
            raise Refusal("invalid_params", reason, "Give text that is there exactly once.", step)
        content = content.replace(before, after)
    return edit_of(place, content, old)


def bytes_now(file: Path) -> bytes | None:
    """None if there is no such file. Raises `Unreadable`."""
    return read_bytes(file)[0] if os.path.lexists(file) else None


def text_of(data: bytes | None) -> str:
    """A file's own text with plain line ends. For a notebook that is its JSON."""
    read = characters_of(data or b"")
    return with_plain_line_ends(read.content) if read else (data or b"").decode(errors="replace")


def diff_of(edit: FileEdit) -> FileDiff:
    old, new = with_ends(text_of(edit.old)), with_ends(text_of(edit.new))
    regions = changed_regions(old, new)
    names = [
        "/dev/null" if data is None else _quoted(f"{side}/{edit.path}")
        for side, data in (("a", edit.old), ("b", edit.new))
    ]
    lines = [f"--- {names[0]}", f"+++ {names[1]}", *hunks(old, new, regions)] if regions else []
    return FileDiff(
        edit.path, None if edit.old is None else edit.base_hash, sum(len(region.new) for region in regions),
        sum(len(region.old) for region in regions), "".join(f"{line}\n" for line in lines),
    )  # fmt: skip


def _quoted(name: str) -> str:
    return name if name.isprintable() and '"' not in name else json.dumps(name, ensure_ascii=False)


def _is_git_folder(folder: Path) -> bool:
    """As git tells one, since a `.git` file or link can put it under any name."""
    return os.path.isfile(folder / "HEAD") and all(os.path.isdir(folder / name) for name in ("objects", "refs"))


def _is_notebook(content: str) -> bool:
    try:
        code_of(content.removeprefix("\ufeff"))
    except ValueError:
        return False
    return True
