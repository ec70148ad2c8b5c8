"""Bytes to text, however the file was saved."""

import hashlib
from functools import cached_property

from m1nd_lab.source.encodings import characters_of
from m1nd_lab.source.notebooks import Cells, code_of

MAX_TEXT_BYTES = 10 * 1024**2
MAX_NOTEBOOK_BYTES = 100 * 1024**2  # Outputs make up most of a notebook.
DOS_END = "\x1a"  # DOS tools end a file with Ctrl-Z.


class Unreadable(Exception):
    """A file that has no text to show. The message says why."""


class Text:
    """A file's text with `\\n` line ends. For a notebook, that is its code cells, one after another."""

    def __init__(
        self, content: str, cells: Cells = (), kernel_language: str | None = None, doubt: str | None = None
    ) -> None:
        self.content = content
        self.cells = cells
        self.kernel_language = kernel_language
        self.doubt = doubt  # Why the content may be wrong or incomplete.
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


def text_digest(text: str) -> str:
    return digest(text.encode(errors="replace"))


def encodable(text: str) -> str:
    """Without the lone surrogates that JSON and file names can carry, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def decode(data: bytes, *, notebook: bool = False) -> Text:
    """Decode a file's bytes, or raise `Unreadable`."""
    characters = characters_of(data)
    if characters is None:
        raise Unreadable("binary content")
    content = characters.content.removesuffix(DOS_END)
    if not notebook:
        return Text(with_plain_line_ends(content), doubt=characters.doubt)
    try:
        sources, language, doubt = code_of(content)
    except ValueError as error:
        raise Unreadable(f"not a valid notebook: {error}") from None
    cells, parts, line = [], [], 1
    for number, source in sources:
        part = encodable(with_plain_line_ends(source)).removesuffix("\n") + "\n"
        cells.append((number, line))
        parts.append(part)
        line += part.count("\n")
    return Text("".join(parts), tuple(cells), language, doubt or characters.doubt)


def with_plain_line_ends(content: str) -> str:
    return content.replace("\r\n", "\n").replace("\r", "\n") if "\r" in content else content
