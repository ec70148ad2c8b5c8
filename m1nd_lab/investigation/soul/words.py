"""Where the project's files write a word, for the names that have no node."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from m1nd_lab.documents.universal import is_document
from m1nd_lab.graph.snapshot import Snapshot

_LONGEST_LEAD = 120
# What stands before a variable's name where it is defined: modifiers, a type, or its owner.
_LEAD = re.compile(r"\s*(?:[\w<>\[\]*&.,?]+[ .])*[$@*]*")
_ASSIGNED = re.compile(r"(?:\s*:[^=\n]+| [\w.*\[\]]+)?\s*:?=(?![=>])|\??: *[\w\[\]., |]+;?$", re.MULTILINE)


class Words:
    """Documents do not count, since they go on naming what the code has dropped."""

    def __init__(self, snapshot: Snapshot, content: Callable[[str], str]) -> None:
        self._snapshot = snapshot
        self._content = content
        self._writers: dict[str, list[str]] = {}

    def writers(self, word: str) -> list[str]:
        """The files that have it in their text or their path."""
        if word not in self._writers:
            whole = re.compile(rf"\b{word}\b")
            self._writers[word] = [path for path, text in self._texts.items() if word in text and whole.search(text)]
        return self._writers[word]

    def definers(self, word: str, among: Iterable[str] | None = None) -> list[str]:
        """The files in which it is a variable, a constant, a field, a setting or a parameter."""
        paths = self.writers(word) if among is None else [path for path in among if path in self.writers(word)]
        return [path for path in paths if self._assigns(path, word) or self._takes(path, word)]

    def _assigns(self, path: str, word: str) -> bool:
        text = self._texts[path]
        for found in re.finditer(rf"\b{word}\b", text):
            lead = text[max(0, found.start() - _LONGEST_LEAD) : found.start()].rpartition("\n")[2]
            if lead.split() == ["#define"] or (_ASSIGNED.match(text, found.end()) and _LEAD.fullmatch(lead)):
                return True
        return False

    def _takes(self, path: str, word: str) -> bool:
        lists = (n.signature.partition("(")[2] for n in self._snapshot.files[path].nodes if n.kind == "function")
        return word[0].islower() and any(re.search(rf"(?:^|, ?)[*$]*{word}\b(?![(.])", one) for one in lists)

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {path: f"{path}\n{self._content(path)}" for path in self._snapshot.files if not is_document(path)}
