"""Ranking claims, notes and sections for a query, on the same scale as code."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from m1nd_lab.documents.outline import Outline, Passage
from m1nd_lab.retrieval.lexical import Term
from m1nd_lab.retrieval.models import Embedder
from m1nd_lab.retrieval.ranking import credit_for_meaning
from m1nd_lab.retrieval.words import count_words, stems_of

_FULL_MATCH = 0.7  # Below a symbol that the query names, and above most other code.
_TELLING_WORDS = 6
_SHORT_PASSAGE = 40  # In a longer one, a word counts fully only if it recurs.
_HEADING_WEIGHT = 0.4  # Of a word that only the document's name or the section's has.
_NAME_WEIGHT = 0.75  # The same for a claim, whose document is about little else.


class PassageHit(NamedTuple):
    """`document` is a position among those that were ranked."""

    document: int
    passage: Passage
    relevance: float
    lexical: float
    similarity: float | None
    missing_words: list[str]


class PassageWords:
    """The words of one document's passages. The document, and a section without text of its own, only lend theirs."""

    def __init__(self, outline: Outline) -> None:
        self.passages: list[Passage] = []
        self.presence: list[dict[str, float]] = []  # How fully each passage has each stem, up to 1.
        self._words: list[Counter[str]] = []
        self._vectors: np.ndarray | None = None
        heading = ""
        for passage in outline.passages[1:]:
            if passage.kind == "section":
                heading = passage.label
                if not passage.text:
                    continue
            words = count_words(f"{passage.label} {passage.text}")
            counts, usual = Counter(stems_of(list(words.elements()))), max(1, words.total() / _SHORT_PASSAGE)
            weight = _NAME_WEIGHT if passage.kind == "claim" else _HEADING_WEIGHT
            lent = dict.fromkeys(stems_of(list(count_words(f"{outline.passages[0].label} {heading}"))), weight)
            own = {stem: min(1, 2 * count / (count + usual)) for stem, count in counts.items()}
            titled = dict.fromkeys(stems_of(list(count_words(heading))) if passage.kind == "section" else (), 1.0)
            self.presence.append(lent | own | titled)
            self.passages.append(passage)
            self._words.append(words)

    def vectors(self, embedder: Embedder) -> np.ndarray:
        if self._vectors is None:
            known = sorted({word for words in self._words for word in words}) or [""]
            table, rows = embedder.embed(known), {word: row for row, word in enumerate(known)}
            sums = np.array([table[[rows[word] for word in words]].sum(axis=0) for words in self._words])
            self._vectors = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-9)
        return self._vectors


def match_passages(
    documents: Sequence[PassageWords], query: Sequence[Term], embedder: Embedder | None
) -> list[PassageHit]:
    """Every passage that has a word of the query, or is close to it in meaning."""
    if not query:
        return []
    perfect, hits = _telling(word.weight for word in query), []
    direction = _direction(embedder, {word.word: word.weight for word in query}) if embedder else None
    for number, words in enumerate(documents):
        cosines = words.vectors(embedder) @ direction if embedder and direction is not None and words.passages else None
        by_meaning = None if cosines is None else credit_for_meaning(cosines, np.array(list(map(len, words.presence))))
        for position, (passage, presence) in enumerate(zip(words.passages, words.presence, strict=True)):
            share = _telling(word.weight * presence[word.stem] for word in query if word.stem in presence) / perfect
            cosine = None if cosines is None else float(cosines[position])
            credit = 0.0 if by_meaning is None else float(by_meaning[position])
            # The power keeps one word out of many from making a hit.
            lexical = _FULL_MATCH * share**1.5
            if relevance := 1 - (1 - lexical) * (1 - credit):
                missing = [word.word for word in query if word.stem not in presence]
                hits.append(PassageHit(number, passage, relevance, lexical, cosine, missing))
    return hits


def _telling(weights: Iterable[float]) -> float:
    return sum(sorted(weights, reverse=True)[:_TELLING_WORDS])


def _direction(embedder: Embedder, weights: Mapping[str, float]) -> np.ndarray | None:
    known = [word for word in weights if embedder.knows(word)]
    if not known:
        return None
    direction: np.ndarray = np.array([weights[word] for word in known], dtype=np.float32) @ embedder.embed(known)
    return direction / max(float(np.linalg.norm(direction)), 1e-9)
