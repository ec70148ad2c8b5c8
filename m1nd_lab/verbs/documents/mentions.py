"""A mention of code, with the sentence that holds it."""

import re

from m1nd_lab.investigation.document_ties import Tie
from m1nd_lab.investigation.document_versions import Document
from m1nd_lab.refusal import Call, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.facing import Side
from m1nd_lab.wording import clipped

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])")
_AROUND = 160


class Mentioned(Record, frozen=True):
    document_path: str
    section: str
    line: int
    written: str
    sentence: str

    @property
    def place(self) -> str:
        return f"{self.document_path}:{self.line}"

    def reading(self) -> Call:
        return call("view", file_path=self.document_path, offset=max(0, self.line - 4), limit=10)

    def side(self) -> Side:
        return Side(
            self.section, self.document_path, self.line, words=self.sentence.replace("`", ""), marked=self.written
        )


def mentioned(document: Document, tie: Tie) -> Mentioned:
    written, sentences = tie.reference.written, _SENTENCE_END.split(tie.block.text)
    if tie.reference.markup != "link" and "/" not in written:
        written = written.lstrip(".~")  # Sphinx's marks, which readers do not see.
    holders = (sentence for wanted in (f"`{written}`", written) for sentence in sentences if wanted in sentence)
    sentence = next(holders, tie.block.text)
    start = max(0, sentence.find(written) - _AROUND)
    start = start and max(start, sentence.find(" ", start - 1, start + _AROUND) + 1)  # Not in mid-word.
    sentence = "…" * bool(start) + clipped(sentence[start:], 2 * _AROUND + len(written))
    return Mentioned(document.path, tie.section.label, tie.reference.line, written, sentence)
