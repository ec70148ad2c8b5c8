"""Who may use a file's variables and constants. The graph has no nodes for them, so this goes by the text."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from m1nd_lab.graph.snapshot import Snapshot

_DECLARED = re.compile(
    r"\s*(?:#define\s+(\w+)|(?:\w+\s+)*?(?:const|var|let|val|static)\s+(?:mut\s+)?(\w+)\s*[=:;]"
    r"|(\w+)[\w :.*\[\]]*=(?!=))"
)
_LONGEST_LINE = 400
_MOST_NAMES = 500


class Mention(NamedTuple):
    node: int
    line: int
    name: str


def variable_mentions(
    snapshot: Snapshot, declaring: Iterable[str], users: Iterable[str], content: Callable[[str], str]
) -> Iterator[Mention]:
    """The first line of each of `users` that spells a name which a file of its language declares at its top level."""
    files = [path for path in dict.fromkeys(declaring) if snapshot.files[path].parsed]
    names = sorted({name for path in files for name in _top_level_names(snapshot, path, content(path))})
    if not names:
        return
    spelled = re.compile(rf"\b(?:{'|'.join(names[:_MOST_NAMES])})\b")
    languages = {snapshot.files[path].language for path in files}
    for path in dict.fromkeys(users):
        if path not in files and snapshot.files[path].language in languages:
            text = content(path)
            if found := spelled.search(text):
                line = text.count("\n", 0, found.start()) + 1
                yield Mention(snapshot.innermost(path, line), line, found[0])


def _top_level_names(snapshot: Snapshot, path: str, text: str) -> Iterator[str]:
    nodes = snapshot.files[path].nodes[1:]
    inside = {line for node in nodes if node.parent == 0 for line in range(node.line_start, node.line_end + 1)}
    for number, line in enumerate(text.split("\n"), 1):
        if number not in inside and (found := _DECLARED.match(line[:_LONGEST_LINE])):
            name = found[1] or found[2] or found[3]
            if len(name) > 2 and not name.startswith("__") and name not in ("const", "var", "let", "export", "type"):
                yield name
