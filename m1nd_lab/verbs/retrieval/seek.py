import math
import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Literal

import msgspec
import numpy as np
from pydantic import Field

from m1nd_lab.analysis.tagging import state_rank
from m1nd_lab.graph.model import Relation
from m1nd_lab.investigation.documents import PASSAGE_KINDS
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.retrieval.bias import NO_BIAS, Bias, by_position
from m1nd_lab.retrieval.envelope import trusted_score
from m1nd_lab.retrieval.queries import read_query
from m1nd_lab.retrieval.ranking import MIN_SCORE, Hit, Matches, Ranking, match, rank
from m1nd_lab.retrieval.recency import recency_of
from m1nd_lab.text.answer import ProofState
from m1nd_lab.verbs.arguments import NodeTypes, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.retrieval.recalled import Recalled, recall
from m1nd_lab.verbs.retrieval.sought import Connections, ScoreBreakdown, SeekHit, Sought, Sufficiency, TrustEnvelope
from m1nd_lab.wording import clipped, counted, quoted

Query = Annotated[str, Field(max_length=100_000)]

STRONG_SCORE = 0.4
_MOST_HITS = 500
_EXCERPT_LINES = 6
_LONGEST_LINE = 200
_LONGEST_CLAIM = 1000


@verb(
    example={"query": "{name}"},
    stages=("find", "orient", "plan"),
    cues="find locate implemented handles responsible purpose concept feature logic meaning",
)
def seek(
    context: Context,
    query: Query,
    *,
    top_k: Annotated[int, Field(ge=1, le=_MOST_HITS)] = 20,
    scope: PathRef | None = None,
    node_types: NodeTypes | None = None,
    min_score: Annotated[float, Field(ge=0, le=1)] = MIN_SCORE,
    graph_rerank: bool = True,
    token_budget: Annotated[int, Field(ge=1)] | None = None,
    conformance_aware: bool = True,
) -> Sought:
    """Where is the code that does this?

    Ranks symbols and files by their words and, where a model is loaded, by meaning, so a match needs no shared word.
    Tests, examples, built copies and further hits in one file rank lower, and recently committed files a little higher.
    `learn`, `warmup` and runtime heat shift the ranking. Memories and notes rank among the code, and documents
    below it unless the query asks for docs.

    Args:
        query: A name, a phrase, a question or a whole bug report.
        top_k: The most results to return.
        scope: A path prefix to stay within.
        node_types: The kinds to return: file, function, class, struct, enum, interface, type (an alias), module, claim,
            note, section, or a JSON graph's own.
        min_score: The lowest score to return.
        graph_rerank: Let centrality reorder hits of similar relevance.
        token_budget: Keep the best results whose data fit, at four characters a token.
        conformance_aware: Break ties by the states of `xray_paint`: bedrock first, and what breaks a rule last.
    """
    require_words(context, query, "query", "Say what the code does.")
    ranking, found = _ranked_with_passages(context, query, scope, node_types, top_k, use_graph=graph_rerank)
    found = _soundest_first(context, found) if conformance_aware else found
    good = [hit for hit in found if hit.score >= min_score]
    results = [_hit(context, hit) if isinstance(hit, Hit) else _passage_hit(hit) for hit in good[:top_k]]
    fitting, best = _within(results, token_budget), next(iter(good), None)
    if isinstance(best, Recalled):
        ranking = replace(ranking, missing_words=best.hit.missing_words)
    is_strong = bool(good) and good[0].score >= STRONG_SCORE and not ranking.missing_words and not results[0].stale
    reason = None if fitting else _why_empty(ranking, min_score, over_budget=bool(results))
    if scores := {hit.node_id: hit.score for hit in fitting if context.snapshot.position(hit.node_id) is not None}:
        context.engine.feedback.record_seek(context.caller.author, query, ranking.model, scores)
    gaps = model_gaps(context, ranking)
    if isinstance(best, Hit) and ranking.missing_words and len(ranking.words) <= 8:
        gaps.append(f"The best hit's file lacks the words: {', '.join(ranking.missing_words)}.")
    by_meaning = ""
    if good and not _lexical(good[0]):
        by_meaning = ", by feedback" if good[0].learned > 0 else ", by meaning alone"
    envelope = _envelope(context, ranking, good[0] if fitting else None)
    said = f" Calibrated verdict: {envelope.verdict}." * envelope.calibrated
    if stale := sum(bool(hit.stale) for hit in fitting):
        said += f" Stale: {counted(stale, 'claim')}."
    if envelope.reason == "envelope_contradicted":
        gaps.append("Later feedback contradicts the calibration, so no verdict is `act` until calibrate_envelope runs.")
    answer = Sought(
        summary=f"Nothing for {quoted(query)}: {reason}."
        if reason
        else f"{counted(len(fitting), 'hit')} for {quoted(query)}{by_meaning}; the best is {fitting[0].label}.{said}",
        results=fitting,
        total_candidates_scanned=ranking.candidates,
        embeddings_used=ranking.model is not None,
        sufficiency=Sufficiency("strong" if is_strong else "partial" if good else "none", ranking.missing_words),
        trust_envelope=envelope,
        filtering_reason=reason,
        what_is_missing=gaps,
    ).capped((len(fitting), len(results), "hits, to fit token_budget"))
    if fitting:
        step = (
            (context.read_call(good[0].node), "Read the best hit")
            if isinstance(good[0], Hit)
            else good[0].read_call(context)
        )
        return answer.then(*step, "proving" if is_strong else "triaging")
    if results or not ranking.candidates:
        return answer.then(context.retry(scope=None, node_types=None, token_budget=None), "Drop the limits", "blocked")
    if found and min_score > MIN_SCORE:
        return answer.then(context.retry(min_score=None), "Accept lower scores", "blocked")
    return answer.then(*exact_search(query))


def require_words(context: Context, text: str, argument: str, hint: str) -> None:
    if not text.strip():
        # The example of a verb that writes would store something that the caller never meant.
        step = (
            context.example(context.verb)
            if context.verb.writes == "none"
            else call("help", tool_name=context.verb.name)
        )
        raise Refusal("invalid_params", f"The {argument} is blank.", hint, step)


def seek_call(context: Context, query: str) -> Call:
    """As the same agent, so that its priming holds."""
    return call("seek", query=query, agent_id=context.caller.signature)


def exact_search(query: str) -> tuple[Call, str, ProofState]:
    """The step after a query that matched nothing."""
    return call("search", query=query.strip()[:200]), "Look for the exact text", "blocked"


def bias_for(context: Context, query: str) -> Bias:
    """Everyone's feedback on this query, the caller's own priming, and runtime heat."""
    engine, snapshot = context.engine, context.snapshot
    weights, priming = engine.feedback.weights_for(query), engine.priming.of(context.caller.author)
    heat = engine.observations.of(context.anchors).boosts
    return Bias(by_position(snapshot, weights), by_position(snapshot, priming), heat)


def model_gaps(context: Context, found: Matches | Ranking) -> list[str]:
    status = context.engine.meaning.embedder.status
    return [] if found.model else [f"Ranked by words alone; the model is {status}."]


def ranked(
    context: Context,
    query: str,
    paths: Sequence[str],
    kinds: Collection[str] = (),
    *,
    use_graph: bool = True,
    bias: Bias = NO_BIAS,
) -> Ranking:
    """Rank the nodes of these files."""
    return rank(matched(context, query, paths, kinds, use_graph=use_graph), recency(context), bias)


def recency(context: Context) -> np.ndarray | None:
    return recency_of(context.snapshot, context.engine.historian.ages(context.roots))


def matched(
    context: Context,
    query: str,
    paths: Sequence[str] | None = None,
    kinds: Collection[str] = (),
    *,
    use_graph: bool = True,
) -> Matches:
    """Score the nodes of these files, or of all."""
    engine, snapshot = context.engine, context.snapshot
    engine.meaning.embedder.start()
    allowed = np.ones(len(snapshot.nodes), dtype=bool)
    if paths is not None and len(paths) < len(snapshot.files):
        allowed = np.isin(snapshot.file_of, [snapshot.in_file(path)[0] for path in paths])
    if kinds:
        allowed &= np.array([node.kind in kinds for node in snapshot.nodes])
    tables = engine.lexicon.tables(snapshot, context.text, context.progress)
    roots = {root.path.as_posix(): root.prefix for root in context.roots.loaded}
    asked = read_query(snapshot, query, cache(lambda path: context.lines(path, 1, sys.maxsize)), roots)
    return match(tables, engine.meaning, asked, allowed, use_graph=use_graph)


def seek_scores(context: Context, query: str) -> dict[str, float]:
    """The score of each hit of a plain `seek`, by id and best first."""
    plain = Context(context.engine, context.caller, context.verb, context.progress)  # It names no document.
    hits = _ranked_with_passages(plain, query, None, None, _MOST_HITS, use_graph=True)[1]
    return {
        plain.snapshot.nodes[hit.node].id if isinstance(hit, Hit) else hit.hit.passage.id: round(hit.score, 4)
        for hit in hits
        if hit.score >= MIN_SCORE
    }


def _ranked_with_passages(
    context: Context, query: str, scope: str | None, node_types: list[str] | None, top_k: int, *, use_graph: bool
) -> tuple[Ranking, list[Hit | Recalled]]:
    snapshot, prefix = context.snapshot, context.scope(scope)
    kinds = [name.strip().lower() for name in node_types or ()]
    context.kinds([kind for kind in kinds if kind not in PASSAGE_KINDS])
    # A document is found by its sections, and must not be found again as a file.
    documents = snapshot.stated.keys() - context.index.stated.graphs.keys()
    documents |= {
        path for path, source in context.engine.documents.sources.all().items() if source.adapter == "universal"
    }
    paths = [path for path in snapshot.paths_under(prefix) if path not in documents]
    matches = matched(context, query, paths, kinds, use_graph=use_graph)
    ranking = rank(matches, recency(context), bias_for(context, query))
    recalled, passages = recall(context, matches, query, prefix, kinds, top_k)
    found: list[Hit | Recalled] = [*ranking.hits, *recalled]
    found.sort(key=lambda hit: -round(hit.score, 6))
    return replace(ranking, candidates=ranking.candidates + passages), found


def _soundest_first(context: Context, found: list[Hit | Recalled]) -> list[Hit | Recalled]:
    """Orders only the hits whose reported scores are equal."""
    nodes, tags = context.snapshot.nodes, context.engine.tags.all()

    def order(hit: Hit | Recalled) -> tuple[float, int]:
        return -round(hit.score, 4), state_rank(tags.get(nodes[hit.node].id, ()) if isinstance(hit, Hit) else ())

    return sorted(found, key=order) if tags else found


def _lexical(hit: Hit | Recalled) -> float:
    return hit.lexical if isinstance(hit, Hit) else hit.hit.lexical


def _envelope(context: Context, ranking: Ranking, best: Hit | Recalled | None) -> TrustEnvelope:
    if isinstance(best, Recalled):
        return TrustEnvelope("reverify", reason="best_hit_is_not_code")
    tau = trusted_score(context.engine.store, ranking.model)
    without_hit: Literal["abstain", "unprovable"] = "abstain" if ranking.candidates else "unprovable"
    if isinstance(tau, str):
        return TrustEnvelope(without_hit if best is None else "reverify", reason=tau)
    if best is None:
        return TrustEnvelope(without_hit, True, "no_hit", tau)
    # Feedback, priming and heat may take `act` away but not give it, or a caller could earn it by asking.
    if round(best.score - max(0.0, best.learned) - best.primed - best.heat, 4) >= tau:
        return TrustEnvelope("act", True, "reaches_tau", tau)
    return TrustEnvelope("reverify", True, "below_tau", tau)


def _hit(context: Context, hit: Hit) -> SeekHit:
    snapshot, edges = context.snapshot, context.snapshot.edges
    node = snapshot.nodes[hit.node]
    lines = context.lines(node.file_path, node.line, min(node.line_end, node.line + _EXCERPT_LINES - 1))
    users, used = (
        len(np.unique(ends[rows[edges.relation[rows] != Relation.CONTAINS]]))
        for ends, rows in (
            (edges.source, snapshot.incoming.of(hit.node)),
            (edges.target, snapshot.outgoing.of(hit.node)),
        )
    )
    parts = (hit.lexical, hit.similarity, hit.centrality, hit.recency, hit.prior, hit.learned, hit.primed, hit.heat)
    return SeekHit(
        node.id, node.qualname, node.kind, round(hit.score, 4),
        ScoreBreakdown(*(None if part is None else round(float(part), 3) for part in parts)),  # type: ignore[arg-type]
        node.doc or node.signature, node.file_path, node.line, node.line_start, node.line_end,
        "\n".join(clipped(line, _LONGEST_LINE) for line in lines), Connections(users, used),
    )  # fmt: skip


def _passage_hit(found: Recalled) -> SeekHit:
    (_, passage, _, lexical, similarity, _), claim = found.hit, found.claim
    similarity = None if similarity is None else round(similarity, 3)
    hit = SeekHit(
        passage.id, passage.label, passage.kind, round(found.score, 4),
        ScoreBreakdown(round(lexical, 3), similarity, None, None, round(found.prior, 3), round(found.learned, 3)),
        clipped(passage.text, _LONGEST_CLAIM), found.document.path, passage.line_start, passage.line_start,
        passage.line_end, clipped(passage.text, _LONGEST_CLAIM), Connections(0, len(claim.evidence) if claim else 0),
    )  # fmt: skip
    if claim is None:
        return msgspec.structs.replace(hit, tier=found.document.tier)
    return msgspec.structs.replace(
        hit, source_agent=claim.source_agent, source_client=claim.source_client, authored_ms_ago=claim.age_ms,
        stale=claim.stale, tier=claim.tier, origin_brain=claim.origin_brain, evidence=claim.evidence,
    )  # fmt: skip


def _within(results: list[SeekHit], token_budget: int | None) -> list[SeekHit]:
    spent = np.cumsum([math.ceil(len(msgspec.json.encode(hit)) / 4) for hit in results])
    return results if token_budget is None else results[: int((spent <= token_budget).sum())]


def _why_empty(ranking: Ranking, min_score: float, *, over_budget: bool) -> str:
    if over_budget:
        return "not even the best hit fits token_budget"
    if not ranking.candidates:
        return "scope and node_types removed every node"
    best = f" (the best scores {ranking.hits[0].score:.2f})" if ranking.hits else ""
    return f"none of {counted(ranking.candidates, 'node')} reaches min_score {min_score:g}{best}"
