from typing import ClassVar

from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose, Row
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.retrieval.seek import Query, require_words, seek
from m1nd_lab.verbs.session.trust_selftest import Verdict, trust_selftest
from m1nd_lab.wording import clipped, counted, spaced

_MOST_PLACES = 4
_ROOM_FOR_PLACES = 450  # Characters of paths and names, so that long ones cannot swell the answer.
_ADVICE = "Now read these directly and run their tests: a ranking is a lead, not proof."


class PlaceToRead(Record, frozen=True):
    label: str
    file_path: str
    line: int
    score: float


class ShortAudit(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"places": 1}

    schema: str = "m1nd-short-audit-helper-v0"
    verdict: Verdict
    places: list[PlaceToRead] = []
    advice: str

    def blocks(self) -> list[Block]:
        rows = [Row(place.label, place.file_path, place.line, score=place.score) for place in self.places]
        return [Listing(rows), Prose(self.advice)]


@verb(
    example={"query": "{name}"},
    stages=("orient",),
    cues="quick brief cheap orientation short audit",
    needs_graph=False,
)
def short_audit(context: Context, query: Query, *, scope: PathRef | None = None) -> ShortAudit:
    """Can I trust the graph, and where do I start reading?

    One short answer for a small task: the verdict of `trust_selftest`, and up to four of the best hits of `seek`.

    Args:
        query: The task or question, in a few words.
        scope: The folder or file to stay within.
    """
    require_words(context, query, "query", "Say what you are looking for.")
    trust = trust_selftest(context, scope=scope)
    verdict = spaced(trust.verdict).capitalize()
    gaps = [] if trust.ok else [clipped(trust.summary, 200)]
    if trust.verdict == "wrong_workspace_binding" or not context.snapshot.files:
        advice = "Read the files directly, or load their project first."
        answer = ShortAudit(summary=f"{verdict}: {clipped(trust.summary, 200)}", verdict=trust.verdict, advice=advice)
        return answer.then(trust.next_call or call("help"), "Take the first step to recover", "blocked")
    sought = seek(context, query, top_k=_MOST_PLACES, scope=scope)
    gaps += [clipped(gap, 120) for gap in sought.what_is_missing[:2]]
    places: list[PlaceToRead] = []
    for hit in sought.results:
        place = PlaceToRead(clipped(hit.label, 60), hit.file_path, hit.line, round(hit.score, 2))
        if places and sum(len(kept.label + kept.file_path) for kept in (*places, place)) > _ROOM_FOR_PLACES:
            break
        places.append(place)
    if places:
        match = "a strong" if sought.sufficiency.verdict == "strong" else "only a partial"
        summary = f"{counted(len(places), 'place')} to read; the first, {places[0].label}, is {match} match."
    else:
        summary = "nothing is indexed in this scope." if not sought.total_candidates_scanned else "no code matches."
    answer = ShortAudit(
        summary=f"{verdict}: {summary}",
        verdict=trust.verdict,
        places=places,
        advice=_ADVICE if places else "Search the text directly: no match here does not prove that there is none.",
        what_is_missing=gaps,
    )
    if not trust.ok and trust.next_call:
        return answer.then(trust.next_call, "Take the first step to recover", "triaging" if places else "blocked")
    return answer.then(sought.next_call or call("help"), sought.next_step_hint or "Go on", sought.proof_state)
