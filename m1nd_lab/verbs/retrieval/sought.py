"""What `seek` answers."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from m1nd_lab.documents.light import repeats
from m1nd_lab.graph.model import file_id
from m1nd_lab.investigation.claims import Tier
from m1nd_lab.investigation.evidence import Cited
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import LATER, Answer
from m1nd_lab.text.blocks import Block, Code, Listing, Row
from m1nd_lab.verbs.memory.remembered import ago, author_of, evidence_note
from m1nd_lab.wording import clipped, label_of

_SHOWN_OF_CLAIM = 400
_FEWEST_FIRST, _MOST_FIRST, _CLOSE_TO_BEST = 5, 10, 0.6


class ScoreBreakdown(Record, frozen=True):
    """`prior` is what the file's role and better hits in the same file leave of the score.

    `temporal_recency` is 1 for a file of the latest commit, and null without git history. `learned`, `primed` and
    `heat` are what feedback, `warmup` and runtime heat add to the score.
    """

    lexical: float
    embedding_similarity: float | None
    graph_activation: float | None
    temporal_recency: float | None
    prior: float
    learned: float = 0.0
    primed: float = 0.0
    heat: float = 0.0


class Connections(Record, frozen=True):
    dependents: int
    dependencies: int


class SeekHit(Record, frozen=True, omit_defaults=True):
    """Only a claim has the fields from `source_agent` on. It is `stale` if code that it cites has changed."""

    node_id: str
    label: str
    node_type: str
    score: float
    score_breakdown: ScoreBreakdown
    intent_summary: str
    file_path: str
    line: int
    line_start: int
    line_end: int
    excerpt: str
    connections: Connections
    source_agent: str | None = None
    source_client: str | None = None
    authored_ms_ago: int | None = None
    stale: bool | None = None
    tier: Tier | None = None
    origin_brain: str | None = None
    evidence: list[Cited] | None = None


class Sufficiency(Record, frozen=True):
    """`strong` means a high score, in a file that has every word of the query."""

    verdict: Literal["strong", "partial", "none"]
    missing_words: list[str]


class TrustEnvelope(Record, frozen=True):
    """Whether to act on the best hit. Only `calibrate_envelope` makes `act` possible, from the score `tau` on."""

    verdict: Literal["act", "reverify", "abstain", "unprovable"]
    calibrated: bool = False
    reason: str = "envelope_uncalibrated"
    tau: float | None = None


class Sought(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"results": 1}

    results: list[SeekHit]
    total_candidates_scanned: int
    embeddings_used: bool
    sufficiency: Sufficiency
    trust_envelope: TrustEnvelope
    filtering_reason: str | None

    def ranks(self, name: str) -> Sequence[float]:
        """Hits that score far below the best wait for the cursor."""
        least = _CLOSE_TO_BEST * self.results[0].score if self.results else 0
        is_first = (n < _FEWEST_FIRST or (n < _MOST_FIRST and hit.score >= least) for n, hit in enumerate(self.results))
        return [position + LATER * (not first) for position, first in enumerate(is_first)]

    def blocks(self) -> list[Block]:
        return [Listing([_row(hit) for hit in self.results])]


def bias_note(learned: float, primed: float, heat: float) -> str:
    parts = {"feedback": learned, "warmup": primed, "heat": heat}
    return ", ".join(f"{name} {part:+.2f}" for name, part in parts.items() if round(part, 2))


def _passage_row(hit: SeekHit) -> Row:
    """A memory's path is long and says nothing, so its label stands for it."""
    what = {"project": "memory", "medulla": f"memory of {label_of(hit.origin_brain or 'another project')}"}
    note = "STALE " * bool(hit.stale) + what.get(hit.tier or "", hit.node_type)
    note += f" by {author_of(hit.source_agent, hit.source_client)}" * bool(hit.source_agent)
    note += "" if hit.authored_ms_ago is None else f", {ago(hit.authored_ms_ago)}"
    cited = sorted(hit.evidence or (), key=lambda one: not one.is_stale)
    cites = f" [{', '.join(map(evidence_note, cited[:2]))}{', …' * (len(cited) > 2)}]" * bool(cited)
    path, tags = hit.file_path if hit.tier == "document" else None, [hit.node_type, *["stale"] * bool(hit.stale)]
    title = "" if hit.intent_summary.startswith(hit.label.rstrip("…")) and path else hit.label
    line, words = hit.line if path else None, (clipped(hit.intent_summary, _SHOWN_OF_CLAIM) + cites).strip()
    if title and repeats(title, hit.intent_summary):
        title, words = clipped(hit.intent_summary, _SHOWN_OF_CLAIM), cites.strip()
    return Row(title, path, line, hit.node_id, note, tags=tags, score=hit.score, words=words)


def _row(hit: SeekHit) -> Row:
    if hit.tier:
        return _passage_row(hit)
    is_signature = hit.label.rpartition(".")[2] in hit.intent_summary.partition("(")[0].split()[1:3]
    doc = "" if is_signature else clipped(hit.intent_summary.partition(". ")[0], 100)
    code = Code(hit.file_path, hit.line, hit.excerpt.rstrip().split("\n")) if hit.excerpt.strip() else None
    line = None if hit.node_id == file_id(hit.file_path) else hit.line
    note = bias_note(hit.score_breakdown.learned, hit.score_breakdown.primed, hit.score_breakdown.heat)
    return Row(hit.label, hit.file_path, line, hit.node_id, note, doc, [hit.node_type], hit.score, code)
