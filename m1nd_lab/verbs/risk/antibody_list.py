"""The stored shapes of bugs."""

import json
from typing import ClassVar

from m1nd_lab.investigation.antibodies import Antibody, ScanHistory, Severity
from m1nd_lab.refusal import call
from m1nd_lab.retrieval.shapes import Pattern
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.risk.antibody_create import SAMPLE_PATTERN
from m1nd_lab.verbs.risk.antibody_matches import in_words
from m1nd_lab.wording import counted


class StoredAntibody(Record, frozen=True):
    antibody_id: str
    name: str
    description: str | None
    severity: Severity
    enabled: bool
    author: str
    pattern: Pattern
    specificity: float
    initial_matches: int | None
    history: ScanHistory

    def row(self) -> Row:
        seen = ((self.initial_matches, "when stored"), (self.history.last_matches, "at the last scan"))
        notes = [self.severity, *["disabled"] * (not self.enabled)]
        notes += [f"{counted(number, 'match', 'matches')} {when}" for number, when in seen if number is not None]
        words = "\n".join(filter(None, (in_words(self.pattern), self.description)))
        scan = "Scan", call("antibody_scan", antibody_ids=[self.antibody_id])
        return Row(
            f"{self.antibody_id} {self.name}", note=", ".join(notes), words=words.replace("\n", ". "), button=scan
        )


class AntibodyList(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"antibodies": 1}

    antibodies: list[StoredAntibody]
    total: int
    enabled: int
    disabled: int

    def blocks(self) -> list[Block]:
        if not self.total:
            return [Prose(f"A pattern for antibody_create looks like this:\n{json.dumps(SAMPLE_PATTERN)}")]
        return [Listing([antibody.row() for antibody in self.antibodies])]


@verb(example={}, stages=("review",), cues="antibodies stored bug shapes patterns", needs_graph=False)
def antibody_list(context: Context, *, include_disabled: bool = False) -> AntibodyList:
    """Which bug shapes are stored?

    Args:
        include_disabled: Also list those that are switched off.
    """
    everyone = context.engine.antibodies.all()
    enabled = sum(antibody.enabled for antibody in everyone)
    disabled = len(everyone) - enabled
    summary = f"{counted(enabled, 'antibody', 'antibodies')} enabled" + f", {disabled} disabled" * bool(disabled)
    answer = AntibodyList(
        summary=f"{summary}." if everyone else "No antibody is stored.",
        antibodies=[_row(context, antibody) for antibody in everyone if antibody.enabled or include_disabled],
        total=len(everyone),
        enabled=enabled,
        disabled=disabled,
    )
    if enabled:
        return answer.then(call("antibody_scan"), "Look for them")
    if disabled and not include_disabled:
        return answer.then(context.retry(include_disabled=True), "List the disabled ones")
    return answer.then(call("help", tool_name="antibody_create"), "See how to store or enable one")


def _row(context: Context, found: Antibody) -> StoredAntibody:
    return StoredAntibody(
        found.antibody_id, found.name, found.description, found.severity, found.enabled, found.author, found.pattern,
        found.pattern.specificity, found.initial_matches, context.engine.antibodies.history(found.antibody_id),
    )  # fmt: skip
