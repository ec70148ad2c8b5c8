"""Bytes to text, however the file was saved."""

import codecs
import hashlib
import re
from contextlib import suppress
from functools import cached_property

from m1nd_lab.source.notebooks import Cells, code_of

MAX_TEXT_BYTES = 10 * 1024**2
MAX_NOTEBOOK_BYTES = 100 * 1024**2  # Outputs make up most of a notebook.

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODING_COMMENT = re.compile(rb"\A(?:[^\r\n]*(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_SNIFFED_BYTES = 8192


class Unreadable(Exception):
    """A file that has no text to show. The message says why."""


class Text:
    """A file's text with `\\n` line ends. For a notebook, that is its code cells, one after another."""

    def __init__(self, content: str, cells: Cells = (), kernel_language: str | None = None) -> None:
        self.content = content
        self.cells = cells
        self.kernel_language = kernel_language
        self.digest = ""  # Of the bytes on disk; set by the reader.

    @cached_property
    def line_count(self) -> int:
        return self.content.count("\n") + (bool(self.content) and not self.content.endswith("\n"))

    def lines(self) -> list[str]:
        # Not splitlines(): parsers and editors do not end a line at a form feed or U+2028.
        return self.content.split("\n")[: self.line_count]


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def size_limit(path: str) -> int:
    return MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_TEXT_BYTES


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def decode(data: bytes, *, notebook: bool = False) -> Text:
    """Decode a file's bytes, or raise `Unreadable`."""
    content = _characters(data)
    if not notebook:
        return Text(_with_plain_line_ends(content))
    try:
        sources, language = code_of(content)
    except ValueError as error:
        raise Unreadable(f"not a valid notebook: {error}") from None
    cells, parts, line = [], [], 1
    for number, source in sources:
        part = _with_plain_line_ends(source).encode(errors="replace").decode().removesuffix("\n") + "\n"
        cells.append((number, line))
        parts.append(part)
        line += part.count("\n")
    return Text("".join(parts), tuple(cells), language)


def _with_plain_line_ends(content: str) -> str:
    return content.replace("\r\n", "\n").replace("\r", "\n") if "\r" in content else content


def _characters(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    head = data[:_SNIFFED_BYTES]
    if b"\0" in head:
        return _unmarked_utf16(data, head)
    data = data.removeprefix(codecs.BOM_UTF8)
    declared = _CODING_COMMENT.match(head)
    # Valid UTF-8 is almost never an accident, whereas a coding comment often outlives a conversion.
    for encoding in ("utf-8", *([declared[1].decode()] if declared else []), "cp1252"):
        with suppress(UnicodeError, LookupError):
            return data.decode(encoding)
    return data.decode("latin-1")


def _unmarked_utf16(data: bytes, head: bytes) -> str:
    """Mostly-ASCII text in UTF-16 has a zero in every other byte, and in few of the rest."""
    half = len(head) / 2
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > 0.7 * half and min(even, odd) < 0.05 * half:
        with suppress(UnicodeError):
            content = data.decode("utf-16-le" if odd > even else "utf-16-be")
            if not re.search(r"[\x00-\x08\x0e-\x1a]", content[:_SNIFFED_BYTES]):
                return content
    raise Unreadable("binary content")
