"""reStructuredText as Sphinx reads it, by its indentation. Docutils keeps no line for a role, and knows no domain."""

import re
from collections.abc import Iterator
from textwrap import dedent

from m1nd_lab.documents.canonical import Block, Reference

_ADORNMENT = re.compile(r"([=\-~^\"'`#*+:._])\1+")
_DIRECTIVE = re.compile(r"\.\. +(?:(\w+):)?([\w-]+):: *(.*)")
_OPTION = re.compile(r":[\w-]+:(?: |$)")
_ITEM = re.compile(r"(?:[-*+]|#\.|\d{1,3}\.) +")
_INLINE = re.compile(r"``(.{1,300}?)``|(?::(?:py:|js:|c:|cpp:)?([\w:-]{1,30}):)?`([^`]{1,300})`(_{0,2})", re.DOTALL)
_TITLED = re.compile(r"(.*?)\s*<([^<>]+)>", re.DOTALL)
_CODE = ("code-block", "code", "sourcecode", "console", "doctest", "testcode", "testsetup", "parsed-literal")
_UNREAD = ("toctree", "raw", "math", "graphviz", "image", "highlight", "index", "meta")
_KINDS = {
    "function": "func",
    "decorator": "func",
    "class": "class",
    "exception": "exc",
    "module": "mod",
    "method": "meth",
    "classmethod": "meth",
    "staticmethod": "meth",
    "attribute": "attr",
    "property": "attr",
    "data": "data",
}
_ROLES = (*_KINDS.values(), "obj", "const", "deco", "type", "struct")


def looks_like_rst(content: str) -> bool:
    """For a `.txt` file: it has an underlined title and some other markup."""
    has_title = re.search(r"(?m)^\S.*\n[=\-~]{3,}$", content)
    return bool(has_title and re.search(r"(?m)^\.\. |``\w|:\w+:`|::$", content))


def rst_blocks(content: str) -> list[Block]:
    return list(_Reading(content).blocks())


class _Reading:
    def __init__(self, content: str) -> None:
        self._lines = [line.rstrip() for line in content.expandtabs().split("\n")]
        self._at = 0
        self._styles: list[tuple[str, bool]] = []
        self._module = ""
        self._classes: list[tuple[int, str]] = []  # Each with the indentation of its directive.

    def blocks(self) -> Iterator[Block]:
        while self._at < len(self._lines):
            line = self._lines[self._at]
            if not line:
                self._at += 1
                continue
            self._classes = [held for held in self._classes if held[0] < _indent(line)]
            if line.lstrip().startswith(".. ") or line.strip() == "..":
                yield from self._explicit(line)
            elif heading := self._heading():
                yield heading
            else:
                yield from self._paragraph()

    def _line(self, offset: int) -> str:
        return self._lines[self._at + offset] if self._at + offset < len(self._lines) else ""

    def _heading(self) -> Block | None:
        has_overline = bool(_ADORNMENT.fullmatch(self._line(0)))
        title, under = self._line(has_overline), self._line(has_overline + 1)
        is_title = title and (has_overline or not _indent(title))
        if not (is_title and _ADORNMENT.fullmatch(under) and len(under) >= min(len(title), 4)):
            return None
        if (style := (under[0], has_overline)) not in self._styles:
            self._styles.append(style)
        first, self._at = self._at + 1, self._at + has_overline + 2
        text, references = self._inline(title, first + has_overline)
        return Block("heading", text, first, self._at, self._styles.index(style) + 1, references)

    def _explicit(self, line: str) -> Iterator[Block]:
        """The body of most directives is prose, which is left for the next round."""
        directive, number = _DIRECTIVE.fullmatch(line.strip()), self._at + 1
        self._at += 1
        if directive is None or directive[2] in _UNREAD:
            self._indented(_indent(line))
            return
        name, argument = directive[2], directive[3]
        while _OPTION.match(self._line(0).strip()) and _indent(self._line(0)) > _indent(line):
            self._at += 1
            self._indented(_indent(self._line(-1)), up_to_blank=True)
        if name in _CODE:
            yield from self._code(_indent(line))
        elif name == "currentmodule":
            self._module = "" if argument == "None" else argument
        elif kind := _KINDS.get(name.removeprefix("auto")):
            written = argument.partition("(")[0].strip()
            reference = Reference(written, number, "directive", kind, () if kind == "mod" else self._within())
            yield Block("paragraph", f"{name.removeprefix('auto')} `{argument}`", number, number, 0, (reference,))
            self._module = written if kind == "mod" else self._module
            self._classes += [(_indent(line), written)] * (kind in ("class", "exc"))
        elif name in ("literalinclude", "include"):
            yield Block("paragraph", f"`{argument}`", number, number, 0, (Reference(argument, number, "link"),))
        elif argument:
            text, references = self._inline(argument, number)
            yield Block("paragraph", text, number, number, 0, references)

    def _paragraph(self) -> Iterator[Block]:
        first, opening = self._at, self._lines[self._at]
        self._at += 1
        while (line := self._line(0).lstrip()) and not (_ITEM.match(line) or line.startswith(".. ")):
            self._at += 1
        source = "\n".join(self._lines[first : self._at])
        if opening.lstrip().startswith(">>>"):
            yield Block("code", dedent(source), first + 1, self._at)
            return
        text, references = self._inline(source, first + 1)
        if any(map(str.isalnum, text)):
            item = _ITEM.match(text)
            yield Block(
                "paragraph", re.sub("::$", ":", text[item.end() if item else 0 :]), first + 1, self._at, 0, references
            )
        if source.endswith("::"):
            item = _ITEM.match(self._line(-1).lstrip())
            yield from self._code(_indent(self._line(-1)) + (item.end() if item else 0))

    def _code(self, indent: int) -> Iterator[Block]:
        if filled := [number for number in self._indented(indent) if self._lines[number]]:
            text = dedent("\n".join(self._lines[filled[0] : filled[-1] + 1]))
            yield Block("code", text, filled[0] + 1, filled[-1] + 1)

    def _indented(self, indent: int, *, up_to_blank: bool = False) -> range:
        """Pass the lines that are indented further."""
        first = self._at
        while self._at < len(self._lines) and (_indent(line) > indent if (line := self._line(0)) else not up_to_blank):
            self._at += 1
        return range(first, self._at)

    def _within(self) -> tuple[str, ...]:
        return tuple(filter(None, (self._module, *(name for _, name in self._classes))))

    def _inline(self, source: str, first_line: int) -> tuple[str, tuple[Reference, ...]]:
        references: list[Reference] = []
        line, counted_to = first_line, 0

        def plain(found: re.Match[str]) -> str:
            nonlocal line, counted_to
            line, counted_to = line + source.count("\n", counted_to, found.start()), found.start()
            literal, role, text, is_link = found.groups()
            titled = None if literal else _TITLED.fullmatch(text)
            target = " ".join((literal or (titled[2] if titled else text)).split())
            if is_link or (role and role not in (*_ROLES, "file", "code")):
                references.extend([Reference(target, line, "link")] * bool(is_link and titled))
                return titled[1] if titled else text
            if role not in _ROLES:
                references.append(Reference(target, line))
            elif not target.startswith("!"):  # With this mark, the author says that nothing answers to the name.
                references.append(Reference(target.lstrip("~"), line, "role", role, self._within()))
            return f"`{target.lstrip('~!.') if role else target}`"

        return " ".join(_INLINE.sub(plain, source).split()), tuple(references)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
