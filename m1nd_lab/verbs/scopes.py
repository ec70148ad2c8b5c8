"""How an answer speaks of its scope. One that holds nothing is told apart from one in which nothing was found."""

from dataclasses import dataclass
from difflib import get_close_matches
from posixpath import basename, dirname
from typing import TypeVar

from msgspec.structs import replace

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import quoted

_Answer = TypeVar("_Answer", bound=Answer)


@dataclass(frozen=True)
class EmptyScope:
    """`meant` is the folder that was probably meant."""

    reason: str
    meant: str | None

    @property
    def hint(self) -> str:
        return f"Try {self.meant}" if self.meant else "Look at the whole project"

    def explained(self, context: Context, answer: _Answer) -> _Answer:
        return replace(answer, summary=self.reason).then(context.retry(scope=self.meant), self.hint, "blocked")


def scope_name(snapshot: Snapshot, prefix: str | None) -> str | None:
    """The prefix of a single file ends with a slash, which is no part of its name."""
    return prefix[:-1] if prefix and prefix.endswith("/") and prefix[:-1] in snapshot.files else prefix


def empty_scope(context: Context, scope: str | None) -> EmptyScope | None:
    """None if the scope holds an indexed file."""
    prefix = context.scope(scope)
    if not prefix or any(context.snapshot.paths_under(prefix)):
        return None
    given, folders = prefix.rstrip("/"), set[str]()
    if prefix != given:
        return EmptyScope(f"The scope {quoted(given, 120)} holds no indexed file.", None)
    for folder in {dirname(path) for path, part in context.snapshot.files.items() if part.parsed}:
        while basename(folder):
            folders.add(folder)
            folder = dirname(folder)
    namesakes = sorted((folder for folder in folders if folder.endswith(f"/{given}")), key=lambda f: (len(f), f))
    meant = next(iter(namesakes or get_close_matches(given[:300], folders, 1, 0.8)), None)
    return EmptyScope(f"There is no folder or file {quoted(given, 120)}.", meant)
