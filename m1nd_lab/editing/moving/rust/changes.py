"""Edits to a crate's files, gathered by position and then made at once, laid out as rustfmt would."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from m1nd_lab.editing.moving.rust.crate import Crate, Path
from m1nd_lab.languages.rust.crates import STANDARD_CRATES
from m1nd_lab.languages.rust.outline import Branch, Conditions, Item, Leaf, Scope, Use

ALLOW_UNUSED = "allow(unused_imports)"
_WIDTH = 100
_GONE = "\ud800"  # Marks a deletion until the blank lines around it are settled. No decoded file holds it.
_GAP = re.compile(rf"(?:^[ \t]*\n)*^[ \t]*{_GONE}[{_GONE}\s]*(?:\n|\Z)", re.MULTILINE)


class Import(NamedTuple):
    """`name` is None for a glob."""

    path: Path
    name: str | None
    attributes: tuple[str, ...] = ()
    visibility: str = ""

    @property
    def last(self) -> str:
        if self.name is None:
            return f"{self.path[-1]}::*"
        return self.path[-1] if self.name == self.path[-1] else f"{self.path[-1]} as {self.name}"

    @property
    def prefix(self) -> str:
        return "".join(f"{part}::" for part in self.path[:-1])

    def __str__(self) -> str:
        return f"use {self.prefix}{self.last}"


def cfg(conditions: Conditions) -> tuple[str, ...]:
    return tuple(f"cfg({condition})" for condition in dict.fromkeys(conditions) if not condition.endswith("!"))


class Changes:
    def __init__(self, crate: Crate) -> None:
        self.crate = crate
        self._edits: dict[str, dict[tuple[int, int, str], None]] = defaultdict(dict)
        self._dropped: dict[Use, set[Leaf]] = defaultdict(set)
        self._joined: dict[Use, list[str]] = defaultdict(list)
        self._after: dict[Use, list[Import]] = defaultdict(list)
        self._added: dict[Scope, list[Import]] = defaultdict(list)

    def replace(self, scope: Scope, start: int, end: int, text: str) -> None:
        self._edits[self.crate.module_of(scope).file][start, end, text] = None

    def set_visibility(self, item: Item, visibility: str) -> None:
        written = re.compile(r"\s*").match(self._text(item.scope), item.head + len(item.visibility))
        self.replace(item.scope, item.head, written.end() if written else item.head, f"{visibility} ".lstrip())

    def add_attribute(self, holder: Item | Use, attribute: str) -> None:
        self.replace(
            holder.scope, holder.head, holder.head, f"#[{attribute}]\n{self._indent(holder.scope, holder.head)}"
        )

    def add_import(self, scope: Scope, new: Import) -> None:
        if new not in self._added[scope]:
            self._added[scope].append(new)

    def drop(self, leaf: Leaf) -> None:
        self._dropped[leaf.use].add(leaf)

    def respell(self, leaf: Leaf, path: Path, attributes: Sequence[str] = ()) -> None:
        use = leaf.use
        new = Import(path, leaf.name, (*use.attributes, *attributes), use.visibility)
        self.drop(leaf)
        if use.in_macro or new.attributes or use.visibility or not use.scope.is_module:
            self._after[use].append(new)
        else:
            self.add_import(use.scope, new)

    def texts(self, moved: Sequence[Item] = (), dest: Scope | None = None, position: int = 0) -> dict[str, str]:
        """The new text of each changed file. The `moved` items go to a position in `dest`, with the edits in them."""
        for scope, imports in self._added.items():
            self._place(scope, imports)
        for use in dict.fromkeys((*self._dropped, *self._joined)):
            self._rewrite(use)
        if dest is not None:
            text = self._text(dest)
            before = "" if not text[:position].strip() else "\n" * (2 - _trailing_line_ends(text[:position]))
            block = "\n\n".join(self._cut(item) for item in moved)
            self.replace(dest, position, position, before + block + ("\n\n" if text[position:].strip() else "\n"))
        files = self.crate.files
        return {file: _applied(files[file].outline.text, list(edits)) for file, edits in self._edits.items()}

    def _text(self, scope: Scope) -> str:
        return self.crate.module_of(scope).outline.text

    def _indent(self, scope: Scope, position: int) -> str:
        line = self._text(scope)[:position].rpartition("\n")[2]
        return line[: len(line) - len(line.lstrip())]

    def _cut(self, item: Item) -> str:
        edits = self._edits[self.crate.module_of(item.scope).file]
        inside = [edit for edit in edits if item.start <= edit[0] < item.end and edit[1] <= item.end]
        inside = [edit for edit in inside if not (edit[1] == item.start and edit[2].endswith("\n\n"))]
        for edit in inside:
            del edits[edit]
        edits[item.start, item.end, _GONE] = None
        shifted = [(start - item.start, end - item.start, text) for start, end, text in inside]
        return _applied(self._text(item.scope)[item.start : item.end], shifted)

    def _place(self, scope: Scope, imports: list[Import]) -> None:
        text, uses = self._text(scope), [use for use in scope.uses if not use.in_macro]
        apart = []
        for new in imports:
            kin = (use for use in uses if (use.visibility, tuple(use.attributes)) == (new.visibility, new.attributes))
            host = next((use for use in kin if new.name and self._shares_prefix(use, new)), None)
            if host is None:
                apart.append(new)
            else:
                self._joined[host].append(new.last)
        first: list[Import] = []
        beside: dict[tuple[Use, bool], list[Import]] = defaultdict(list)
        for new in apart:
            kin_uses = [use for use in uses if use.leaves and _family(use.leaves[0].path) == _family(new.path)]
            kin_uses = [use for use in kin_uses if use.visibility == new.visibility] or kin_uses
            earlier = [
                use for use in kin_uses if _order(text[use.tree.start : use.tree.end]) < _order(new.prefix + new.last)
            ]
            if earlier or kin_uses:
                beside[(earlier[-1], True) if earlier else (kin_uses[0], False)].append(new)
            elif uses:
                is_after = _family(new.path) > _family(uses[0].leaves[0].path if uses[0].leaves else ("",))
                beside[uses[-1] if is_after else uses[0], is_after].append(new)
            else:
                first.append(new)
        for (use, is_after), group in beside.items():
            indent = self._indent(scope, use.start)
            own = _family(use.leaves[0].path) if use.leaves else 0
            lines = _lines(group, indent)
            nearest = (min if is_after else max)(_family(new.path) for new in group)
            gap = ("\n" if nearest == own else "\n\n") + indent
            if is_after:
                comment = re.match(r"[ \t]*//.*", text[use.end :])
                at = use.end + (comment.end() if comment else 0)
                self.replace(scope, at, at, gap + lines)
            else:
                self.replace(scope, use.start, use.start, lines + gap)
        if first:
            at = scope.first_part
            indent, is_last = self._indent(scope, at), not text[at:].strip()
            before = "\n" * (2 - _trailing_line_ends(text)) if is_last and text.strip() else ""
            after = "\n" * _trailing_line_ends(text) if is_last and text.strip() else "\n\n" + indent
            self.replace(scope, at, at, before + _lines(first, indent) + after)

    def _shares_prefix(self, use: Use, new: Import) -> bool:
        written = self._text(use.scope)[use.tree.start : use.tree.end]
        leaf = use.tree.leaf
        prefix = use.tree.prefix if leaf is None else written.rpartition("::")[0] + "::" if leaf.name else None
        return prefix == new.prefix and bool(prefix) and "/" not in written

    def _rewrite(self, use: Use) -> None:
        text, indent = self._text(use.scope), self._indent(use.scope, use.head)
        dropped, tree = self._dropped[use], use.tree
        added = _lines(self._after[use], indent)
        if len(dropped) == len(use.leaves) and not self._joined[use]:
            self.replace(use.scope, use.start, use.end, added or _GONE)
            return
        if "/" in text[tree.start : tree.end]:  # Comments stay where they are.
            for branch in _branches(tree):
                if branch.leaf in dropped:
                    comma = re.match(r"(\s|//.*|/\*.*?\*/)*,[ \t]*", text[branch.end : tree.end])
                    self.replace(use.scope, branch.start, branch.end + (comma.end() if comma else 0), _GONE)
        else:
            if tree.leaf:
                prefix = text[tree.start : tree.end].rpartition("::")[0] + "::"
                tree = Branch(0, 0, prefix, [Branch(tree.start + len(prefix), tree.end, leaf=tree.leaf)])
            parts = [part for branch in tree.branches if (part := _kept(text, branch, dropped, indent + "    "))]
            parts = sorted(parts + self._joined[use], key=_rank) if self._joined[use] else parts
            room = _WIDTH - len(indent) - (tree.start or use.tree.start) + use.head - 1
            self.replace(use.scope, use.tree.start, use.tree.end, _group(tree.prefix, parts, indent, room))
        if added:
            self.replace(use.scope, use.end, use.end, f"\n{indent}{added}")


def _branches(tree: Branch) -> list[Branch]:
    return [tree, *(inner for branch in tree.branches for inner in _branches(branch))]


def _kept(text: str, branch: Branch, dropped: set[Leaf], indent: str) -> str:
    if not any(inner.leaf in dropped for inner in _branches(branch)):
        return text[branch.start : branch.end]
    parts = [part for inner in branch.branches if (part := _kept(text, inner, dropped, indent + "    "))]
    return _group(branch.prefix, parts, indent, _WIDTH - len(indent) - 1) if parts else ""


def _group(prefix: str, parts: list[str], indent: str, room: int) -> str:
    if len(parts) == 1 and "\n" not in parts[0]:
        is_self = parts[0].split()[0] == "self"
        return prefix.removesuffix("::") + parts[0].removeprefix("self") if is_self else prefix + parts[0]
    is_nested = any("{" in part for part in parts)
    if len(line := f"{prefix}{{{', '.join(parts)}}}") <= room and not is_nested:
        return line
    rows = [""]
    for part in parts:
        if rows[-1] and (is_nested or len(f"{indent}    {rows[-1]} {part},") >= _WIDTH):
            rows.append("")
        rows[-1] = f"{rows[-1]} {part},".lstrip()
    return prefix + "{\n" + "".join(f"{indent}    {row}\n" for row in rows) + indent + "}"


def _rank(part: str) -> tuple[int, str]:
    name = part.split()[0]
    return 0 if name == "self" else 4 if name == "*" else 3 if name.isupper() else 2 if name[0].isupper() else 1, part


def _order(tree: str) -> tuple[bool, bool, str]:
    return not tree.startswith(("self::", "super::")), not tree.startswith("crate::"), tree


def _family(path: Path) -> int:
    """Imports stand in three groups: the standard library, other crates, and this one."""
    return 0 if path[0] in STANDARD_CRATES else 2 if path[0] in ("crate", "self", "super") else 1


def _lines(imports: list[Import], indent: str) -> str:
    groups: dict[tuple[int, str, tuple[str, ...], str, str], list[str]] = defaultdict(list)
    for new in imports:
        alone = "" if new.name and len(new.path) > 1 else new.last
        groups[_family(new.path), new.prefix, new.attributes, new.visibility, alone].append(new.last)
    text, last = "", None
    for (family, prefix, attributes, visibility, _), parts in sorted(groups.items(), key=lambda g: (*g[0][:2], g[1])):
        head = f"{visibility} use ".lstrip()
        tree = _group(prefix, sorted(parts, key=_rank), indent, _WIDTH - len(indent + head) - 1)
        text += "" if last is None else ("\n" if last == family else "\n\n") + indent
        text += "".join(f"#[{attribute}]\n{indent}" for attribute in attributes) + f"{head}{tree};"
        last = family
    return text


def _trailing_line_ends(text: str) -> int:
    return min(2, len(text) - len(text.rstrip("\n")))


def _applied(text: str, edits: list[tuple[int, int, str]]) -> str:
    pieces, at = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[at:start], new]
        at = max(at, end)
    return _GAP.sub(_closed, "".join(pieces) + text[at:]).replace(_GONE, "")


def _closed(gap: re.Match[str]) -> str:
    """One blank line stays where there was any, but none at the edge of a file or a block."""
    before, after = gap.string[: gap.start()], gap.string[gap.end() :]
    is_at_edge = not before or before.endswith("{\n") or not after or after.lstrip(" \t").startswith("}")
    had_blank = any(not line.strip() for line in gap[0].splitlines())
    return "\n" if had_blank and not is_at_edge else ""
