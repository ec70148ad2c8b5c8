"""The text of an HTML page, without its scripts and navigation."""

import re
from html.parser import HTMLParser
from typing import Literal
from urllib.parse import unquote

from m1nd_lab.documents.canonical import Block, Reference

_UNREAD = ("script", "style", "template", "svg", "nav", "title", "noscript")
_CODE = ("code", "tt", "kbd", "samp")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BREAKS = (
    *("p", "div", "li", "dt", "dd", "tr", "pre", "blockquote", "section", "article", "main", "header", "footer"),
    *("aside", "table", "caption", "figcaption", "summary", "ul", "ol", "dl", "hr", "body", *_HEADINGS),
)
# Python's parser raises on these, which a browser takes for a comment and for no character.
_MARKED_SECTION = re.compile(r"<!(?=\[(?!CDATA\[))")
_ENDLESS_NUMBER = re.compile(r"&#\d{100,};?")


def html_blocks(content: str) -> list[Block]:
    reading = _Reading()
    reading.feed(_ENDLESS_NUMBER.sub("\ufffd", _MARKED_SECTION.sub("<! ", content)))
    # A browser drops a tag or comment that never ends. The parser would read the rest again from each `<` in it.
    if not reading.rawdata.startswith("<"):
        reading.close()
    reading.end_block()
    return reading.blocks


class _Reading(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._opened = ""  # The tag of the block that is being read.
        self._parts: list[str] = []
        self._references: list[Reference] = []
        self._first = self._last = self._unread = 0
        self._span_start: int | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unread += tag in _UNREAD
        if self._unread:
            return
        if self._is_break(tag):
            self.end_block()
            self._opened = tag
        elif tag in _CODE and self._opened != "pre" and self._span_start is None:
            self._span_start = len(self._parts)
        elif tag == "a" and (target := dict(attrs).get("href")):
            self._references.append(Reference(unquote(target), self.getpos()[0], "link"))
        elif tag in ("td", "th", "br", "p") and self._first:
            self._parts.append(" | " if tag in ("td", "th") else "\n")

    def handle_endtag(self, tag: str) -> None:
        if self._unread:
            self._unread -= tag in _UNREAD
        elif self._is_break(tag):
            self.end_block()
        elif tag in _CODE and self._span_start is not None:
            if written := " ".join("".join(self._parts[self._span_start :]).split()):
                self._parts[self._span_start :] = [f"`{written}`"]
                self._references.append(Reference(written, self.getpos()[0]))
            self._span_start = None

    def handle_data(self, data: str) -> None:
        if not self._unread:
            self._parts.append(data)
            if data.strip():
                line = self.getpos()[0]
                self._first = self._first or line + data[: len(data) - len(data.lstrip())].count("\n")
                self._last = line + data.rstrip().count("\n")

    def end_block(self) -> None:
        if self._first:
            level = int(self._opened[1]) if self._opened in _HEADINGS else 0
            kind: Literal["heading", "paragraph", "code", "table"] = (
                "heading"
                if level
                else "code"
                if self._opened == "pre"
                else "table"
                if self._opened == "tr"
                else "paragraph"
            )
            text = "".join(self._parts)
            text = text.strip("\n") if kind == "code" else " ".join(text.split()).rstrip("\u00b6 ")
            self.blocks.append(Block(kind, text, self._first, self._last, level, tuple(self._references)))
        self._opened, self._parts, self._references, self._first, self._span_start = "", [], [], 0, None

    def _is_break(self, tag: str) -> bool:
        """A table's row stays one block, though its cells hold paragraphs."""
        return tag in _BREAKS and not (tag == "p" and self._opened == "tr")
