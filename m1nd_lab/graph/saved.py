"""The file that `persist` writes: JSON, plain or gzipped, that every later release must read.

These records are the format, and share nothing with the engine's own. They spell relations and traits as words, so
the engine may renumber them. A released record only ever gains fields, at its end and with defaults.
"""

import gzip
import io
import re
import zlib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

FORMAT = "m1nd-lab-snapshot"
VERSION = 1
_GZIP_MARK = b"\x1f\x8b"
_MOST_BYTES = 2 * 1024**3
_HEAD_BYTES = 4096
_MARK_BYTES = 128

_Count = Annotated[int, Meta(ge=0, lt=2**31)]
_Weight = Annotated[float, Meta(gt=0)]


class UnreadableSnapshot(Exception):
    """The message says what is wrong with the file."""


class NewerSnapshot(UnreadableSnapshot):
    """A later release wrote it."""


class SavedNode(Struct, array_like=True, gc=False):
    id: str
    kind: str
    name: str
    qualname: str
    line: _Count
    line_start: _Count
    line_end: _Count
    parent: _Count | None  # Position among the nodes of its file.
    traits: list[str] = []
    signature: str = ""
    doc: str = ""
    complexity: _Count | None = None
    arity: tuple[_Count, _Count | None] | None = None


class SavedEdge(Struct, array_like=True, gc=False):
    """`source` counts through the file's nodes; `target` and `receiver` count through those of all files."""

    source: _Count
    target: _Count
    relation: str
    line: _Count
    resolved_by: str
    receiver: _Count | None = None


class SavedSite(Struct, array_like=True, gc=False):
    """A site that no edge explains."""

    source: _Count
    name: str
    relation: str
    line: _Count
    doubt: str
    arguments: Annotated[int, Meta(ge=0, lt=2**15)] | None = None
    assigns: bool = False


class SavedFile(Struct, omit_defaults=True):
    path: str
    language: str
    sha256: str
    lines: _Count
    parsed: bool
    nodes: list[SavedNode]  # The file's own comes first.
    edges: list[SavedEdge] = []
    open_sites: list[SavedSite] = []
    external_calls: _Count = 0
    cells: list[tuple[_Count, _Count]] = []
    problem: str | None = None


class SavedGraph(Struct):
    """A stated graph. Nodes are id, label, kind, tags, first and last line; edges are ends, relation, weight, line."""

    path: str
    sha256: str
    namespace: str | None
    nodes: list[tuple[str, str, str, tuple[str, ...], _Count, _Count]]
    edges: list[tuple[str, str, str, float, _Count]]


class SavedWeights(Struct):
    """What feedback taught: for a query's word stems and a node's id, and for the edge between two ids."""

    queries: list[tuple[str, str, _Weight]] = []
    edges: list[tuple[str, str, _Weight]] = []


class _Header(Struct):
    format: str
    version: int


class SavedSnapshot(_Header):
    saved_at: str
    roots: dict[str, str]  # Each root's folder, by the prefix of its paths.
    files: list[SavedFile]
    graphs: list[SavedGraph] = []
    skipped: dict[str, str] = {}
    definitions_only: list[str] = []  # Languages whose calls were not resolved.
    weights: SavedWeights | None = None


def encode(saved: SavedSnapshot, *, compressed: bool) -> bytes:
    data = msgspec.json.encode(saved) + b"\n"
    return gzip.compress(data, compresslevel=4, mtime=0) if compressed else data


def read(file: Path) -> SavedSnapshot:
    """Raises `UnreadableSnapshot`."""
    data = _content(file)
    try:
        header = msgspec.json.decode(data, type=_Header)
        if header.format != FORMAT or header.version < 1:
            raise UnreadableSnapshot("it is no snapshot")
        if header.version > VERSION:
            raise NewerSnapshot(f"it has format {header.version}, and this m1nd Lab reads up to format {VERSION}")
        return msgspec.json.decode(data, type=SavedSnapshot)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise UnreadableSnapshot(f"it is damaged: {error}" if is_snapshot(file) else "it is no snapshot") from None


def is_snapshot(file: Path) -> bool:
    """Whether a file starts as a snapshot of any version does."""
    try:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
        if head.startswith(_GZIP_MARK):  # Unlike `gzip`, this gives the start of a stream that was cut short.
            head = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16).decompress(head, _MARK_BYTES)
    except (OSError, zlib.error):
        return False
    return bool(re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"format"\s*:\s*"%s"' % FORMAT.encode(), head))


def is_compressed(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_GZIP_MARK)) == _GZIP_MARK


def _content(file: Path) -> bytes:
    try:
        if not file.is_file():
            raise UnreadableSnapshot("it is not a regular file")
        content = io.BytesIO()
        with gzip.open(file) if is_compressed(file) else file.open("rb") as stream:
            while content.tell() < _MOST_BYTES and (chunk := stream.read(1024**2)):
                content.write(chunk)
        return content.getvalue().removeprefix(b"\xef\xbb\xbf")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableSnapshot(f"it is damaged: {error}") from None
    except OSError as error:
        raise UnreadableSnapshot(f"it cannot be read: {error.strerror}") from None
