"""What the indexer keeps about each file, and the cache file that lets a project reopen at once."""

import hashlib
import sys
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from posixpath import basename

import msgspec
import numpy as np

from m1nd_lab.graph.model import FileGraph, Node, Trait, file_id, key_of, symbol_id
from m1nd_lab.indexing.extraction import Extraction
from m1nd_lab.languages.registry import LANGUAGES
from m1nd_lab.resolve.layout import RootFacts
from m1nd_lab.source.listing import Stamp
from m1nd_lab.store.folders import write_atomically

_HEADER_BYTES = 24


class Entry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """`graph` is None for a file without text, and `reason` then says why."""

    stamp: Stamp | None  # None if it cannot be trusted to show the next write.
    digest: str = ""
    graph: FileGraph | None = None
    reason: str = ""
    extraction: bytes = b""  # Packed; empty for a file that is only text.
    inputs: bytes = b""  # The keys of what its links rest on, as 32-bit integers.
    published: bytes = b""  # Its keys in the catalog, as 64-bit integers.
    settings: str | None = None  # The text of a file that import rules read.


class Saved(msgspec.Struct, array_like=True):
    roots: dict[str, RootFacts] = {}
    entries: dict[str, Entry] = {}


def file_graph(path: str, digest: str, extraction: Extraction) -> FileGraph:
    """A file's nodes, without links."""
    facts, language = extraction.facts, extraction.language or "text"
    last_line, name = max(1, extraction.line_count), basename(path)
    complexity = facts.complexity + sum(d.complexity - 1 for d in facts.definitions) if extraction.parsed else None
    nodes = [Node(file_id(path), "file", name, name, path, 1, 1, last_line, language, -1, 0, "", facts.doc, complexity)]
    spoken = LANGUAGES.get(language)
    is_variant = spoken and not (facts.is_built and spoken.platform_of(path))
    variant = Trait.VARIANT.value if is_variant else 0
    nodes += [
        Node(
            symbol_id(path, d.kind, d.qualname, d.suffix), d.kind, d.name, d.qualname, path, d.line, d.line_start,
            d.line_end, language, d.parent + 1, d.traits | variant, d.signature, d.doc, d.complexity, d.arity,
        )
        for d in facts.definitions
    ]  # fmt: skip
    keys = np.array([key_of(node.id) for node in nodes], dtype="<u8").tobytes()
    name_keys = np.array([key_of(node.name) for node in nodes], dtype="<u8").tobytes()
    return FileGraph(
        tuple(nodes), keys, name_keys, digest, extraction.line_count, extraction.parsed, extraction.cells, facts.problem
    )


@cache
def engine_version() -> str:
    """A hash of all that decides what gets cached, so that no change to it can meet a stale cache."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{sys.version_info[:2]} {version('tree-sitter-language-pack')}".encode())
    for part in ("source", "graph", "languages", "resolve", "indexing", "retrieval"):
        for file in sorted((package / part).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def load(file: Path) -> Saved:
    """What was saved by this version of the engine, or nothing."""
    with suppress(OSError, msgspec.MsgspecError):
        data = memoryview(file.read_bytes())
        header = _header(data[_HEADER_BYTES:])
        if data[:_HEADER_BYTES] == header:
            return msgspec.msgpack.decode(data[_HEADER_BYTES:], type=Saved)
    return Saved()


def save(file: Path, roots: Mapping[str, RootFacts], entries: Mapping[str, Entry]) -> bool:
    data = msgspec.msgpack.encode(Saved(dict(roots), dict(entries)))
    try:
        write_atomically(file, _header(data) + data, flush=False)
    except OSError:
        return False
    return True


def _header(data: bytes | memoryview) -> bytes:
    return f"{engine_version()}{zlib.crc32(data):08x}".encode()
