"""The finder of memories and notes whose code has changed under them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from m1nd_lab.indexing.indexer import Index
from m1nd_lab.investigation.anchors import Anchors, anchors_of
from m1nd_lab.investigation.board import Board
from m1nd_lab.investigation.documents import Documents
from m1nd_lab.investigation.watching.alerts import MOST_SITES, STALE_EVIDENCE, Problem, Site
from m1nd_lab.investigation.watching.baseline import Change
from m1nd_lab.refusal import Call, call
from m1nd_lab.wording import quoted


class _Stale(NamedTuple):
    node_id: str
    site: Site


@dataclass(frozen=True)
class StaleWritings:
    documents: Documents
    board: Board
    index: Callable[[], Index]

    def __call__(self, change: Change, standing: Sequence[Problem]) -> Iterator[Problem]:
        """What was stale before the watch began is news only once the code that it cites changes again."""
        if not change.edited and not standing:
            return
        known, anchors = {problem.key for problem in standing}, anchors_of(change.after)
        for name, subject, stale, step in (*self._claims(anchors), *self._notes(anchors)):
            key, sites = f"{STALE_EVIDENCE} {name}", [one.site for one in stale]
            if stale and (key in known or any(_is_touched(change, anchors, one) for one in stale)):
                marks = sorted({f"{one.node_id} {one.site.note}" for one in stale})
                yield Problem(
                    key, STALE_EVIDENCE, "warning", f"{subject} cites code that has changed.", sites[0].file_path,
                    sites[:MOST_SITES], len(sites), step, marks,
                )  # fmt: skip

    def _claims(self, anchors: Anchors) -> Iterator[tuple[str, str, list[_Stale], Call]]:
        for claim in self.documents.claims(anchors, self.documents.all(self.index()), settle=False):
            stale = [
                _stale(anchors, cited.node_id or "", cited.file_path or "", cited.label or cited.reference)
                for cited in claim.evidence
                if cited.is_stale
            ]
            step = call("cross_verify", check=["evidence_freshness"])
            yield claim.node_id, f"The claim {quoted(claim.claim)} of the memory {quoted(claim.memory)}", stale, step

    def _notes(self, anchors: Anchors) -> Iterator[tuple[str, str, list[_Stale], Call]]:
        """Nobody relies on a note that was refuted or answered."""
        for note in (note for note in self.board.notes() if note.state in ("open", "confirmed")):
            stale = [
                _stale(anchors, anchor.node_id, anchor.file_path, anchor.label)
                for anchor in note.anchors
                if anchors.standing(anchor) != "fresh" and anchor.node_id.startswith("file::")
            ]
            yield note.note_id, f"{note.note_id} {quoted(note.text)}", stale, call("note")


def _stale(anchors: Anchors, node_id: str, path: str, label: str) -> _Stale:
    today = anchors.now(node_id, path)
    return _Stale(node_id, Site(path, today.line if today else None, label, "changed" if today else "gone"))


def _is_touched(change: Change, anchors: Anchors, stale: _Stale) -> bool:
    path = stale.site.file_path
    if path not in change.edited:
        return False
    if path not in change.before.contents or change.before.contents[path] == change.after.contents.get(path):
        return True  # Its earlier text is not kept.
    was, now = (side.now(stale.node_id, path) for side in (anchors_of(change.before), anchors))
    return (was and was.digest) != (now and now.digest)
