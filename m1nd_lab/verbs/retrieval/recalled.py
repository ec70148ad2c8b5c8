"""The claims, notes and sections that answer a query, for `seek` to rank among the code."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from m1nd_lab.graph.snapshot import in_scope
from m1nd_lab.investigation.claims import Remembered
from m1nd_lab.investigation.document_versions import Document
from m1nd_lab.investigation.documents import is_ignored
from m1nd_lab.refusal import Call, call
from m1nd_lab.retrieval.bias import taught
from m1nd_lab.retrieval.lexical import Term
from m1nd_lab.retrieval.passages import PassageHit, match_passages
from m1nd_lab.retrieval.ranking import Matches
from m1nd_lab.retrieval.words import count_words, stems_of
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.memory.remembered import documents_for, read_evidence
from m1nd_lab.wording import clipped

_STALE_WEIGHT = 0.8
_REPEAT_WEIGHT, _MOST_REPEATS = 0.9, 8  # For each better passage, so that they leave room for code.
_SECTION_WEIGHT, _WANTED_SECTION_WEIGHT = 0.55, 1.4  # Below any strong hit in code, or above most.
_LONGEST_SENTENCE = 160
_ASKING = re.compile(r"(?i)\b(?:docs|documentation|documented|guides?|tutorials?|manual|handbook)\b")


class Recalled(NamedTuple):
    """`claim` is None for a passage that is no claim."""

    document: Document
    hit: PassageHit
    claim: Remembered | None
    score: float
    prior: float
    learned: float

    def read_call(self, context: Context) -> tuple[Call, str]:
        if self.claim and (step := read_evidence(context, self.claim.evidence)):
            return step, "Check the stale claim against its code" if self.claim.stale else "Read the claim's evidence"
        first, last = self.hit.passage.line_start, self.hit.passage.line_end
        step = call("view", file_path=self.document.path, offset=first - 1, limit=min(last - first + 1, 120))
        return step, "Read the best hit"


def recall(
    context: Context, matches: Matches, query: str, prefix: str | None, kinds: Collection[str], most: int
) -> tuple[list[Recalled], int]:
    """The best passages, and how many there are in all. A claim is in a scope if code that it cites is."""
    documents = documents_for(context)
    if not documents:
        return [], 0
    weights = context.engine.feedback.weights_for(query)
    embedder = context.engine.meaning.embedder if matches.model else None
    terms = [term for term in matches.terms if not _ASKING.fullmatch(term.word)] or matches.terms
    for_sections = _WANTED_SECTION_WEIGHT if "section" in kinds or _ASKING.search(query) else _SECTION_WEIGHT

    def weight(hit: PassageHit) -> float:
        return min(for_sections, 1 / hit.relevance) if hit.passage.kind == "section" else 1.0

    hits = match_passages([document.words for document in documents], terms, embedder)
    hits.sort(key=lambda hit: -taught(weight(hit) * hit.relevance, weights.get(hit.passage.id, 1)))
    claims: dict[int, dict[str, Remembered]] = {}
    kept: list[tuple[float, PassageHit, Remembered | None]] = []
    for hit in (hit for hit in hits if not kinds or hit.passage.kind in kinds):
        document = documents[hit.document]
        if hit.document not in claims:
            claims[hit.document] = {c.node_id: c for c in context.engine.documents.claims(context.anchors, [document])}
        claim = claims[hit.document].get(hit.passage.id)
        places = (document.path, *(cited.file_path or cited.reference for cited in (claim.evidence if claim else ())))
        if any(in_scope(place, prefix) for place in places):
            kept.append((_STALE_WEIGHT if claim and claim.stale else weight(hit), hit, claim))
        if len(kept) == 2 * most:  # Enough that stale ones can make way.
            break
    kept.sort(key=lambda entry: -taught(entry[0] * entry[1].relevance, weights.get(entry[1].passage.id, 1)))
    found = []
    for number, (freshness, hit, claim) in enumerate(kept[:most]):
        prior = freshness * _REPEAT_WEIGHT ** min(number, _MOST_REPEATS)
        score = taught(hit.relevance * prior, weights.get(hit.passage.id, 1))
        document = documents[hit.document]
        hit = _with_best_sentence(hit, terms) if hit.passage.kind == "section" else hit
        shown = _unnamed(document, hit) if document.tier == "document" and is_ignored(context.index, document) else hit
        found.append(Recalled(document, shown, claim, score, prior, score - hit.relevance * prior))
    passages = (passage for document in documents for passage in document.words.passages)
    return found, len(kept) if prefix else sum(not kinds or passage.kind in kinds for passage in passages)


def _with_best_sentence(hit: PassageHit, terms: Sequence[Term]) -> PassageHit:
    """A section is too long to quote."""

    def fit(sentence: str) -> float:
        stems = set(stems_of(list(count_words(sentence))))
        return sum(term.weight for term in terms if term.stem in stems)

    best = max(re.split(r"\n|(?<=[.!?]) (?=[A-Z])", hit.passage.text), key=fit)
    return hit._replace(passage=hit.passage._replace(text=clipped(best.strip(), _LONGEST_SENTENCE)))


def _unnamed(document: Document, hit: PassageHit) -> PassageHit:
    """Ids and labels reach the journal, which everyone reads. Those of an ignored file must not hold its words."""
    passage = hit.passage
    place, label = f"{document.path}:{passage.line_start}", f"an ignored {passage.kind}"
    return hit._replace(passage=passage._replace(id=place, label=label, text=passage.text or passage.label))
