"""Near-copies: definitions whose syntax trees differ in few places, once names and literals are set aside."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from m1nd_lab.analysis.copy_index import candidate_pairs, runs_of
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.languages.registry import LANGUAGES
from m1nd_lab.languages.shapes import CALLED, CODES, FIRST_INNER, NAME, SEEN_NAME, Shape, word_of

FEWEST_RUNS = 32  # A body with fewer different runs is short, or a list of lines that are all alike.
PAIRS_PER_GROUP = 3
_FEWEST_LINES = 3
_SHORT = 100  # In codes.
_CALLEE_WEIGHT = 0.15  # Small enough that a copy with every callee renamed still passes the default threshold.
_MOST_CELLS = 4e10  # Of edit-distance tables, in all.
_CELLS_PER_PAIR = 150_000  # What a comparison costs besides its table.
_ALWAYS_COMPARED = 20_000
_PROMISING = 0.55  # Beyond those, a candidate must share this many runs, as a part of the threshold.
_LIKELY = 0.6
_REPORT_EVERY = 5000


@dataclass(frozen=True)
class Piece:
    node: int
    text: str  # A character for each code.
    codes: np.ndarray
    words: np.ndarray
    lines: np.ndarray

    @cached_property
    def callees(self) -> frozenset[int]:
        return frozenset(self.words[self.codes == CALLED].tolist())


class Match(NamedTuple):
    one: Piece
    other: Piece
    similarity: float
    structure: float
    callee_overlap: float | None  # Null if neither calls anything.

    def is_verbatim(self, own_name: str) -> bool:
        """Whether no name or literal differs, apart from the first side's own name."""
        words = self.one.words
        return self.structure == 1 and bool(((words == self.other.words) | (words == word_of(own_name))).all())

    def shared_callees(self, shape: Shape) -> list[str]:
        """`shape` is that of either side's file."""
        shared = self.one.callees & self.other.callees
        return [name for name in shape.called if word_of(name) in shared]


class Listed(NamedTuple):
    match: Match
    members: list[int]  # Of its group: the nodes that a chain of matches joins.
    turn: int  # How many pairs of its group come before it.


@dataclass(frozen=True)
class Copies:
    listed: list[Listed]
    pairs: int
    groups: int
    analysed: int
    trivial: int
    nearest: Match | None  # The best below the threshold, if nothing reaches it.
    uncompared: int  # Likely candidates that the limit on work left out.


def find_copies(
    snapshot: Snapshot,
    shapes: Mapping[str, Shape],
    kinds: Collection[str],
    threshold: float,
    progress: Callable[[str, int, int], None],
) -> Copies:
    alphabet = _alphabet(shapes.values())
    found = [entry for path, shape in shapes.items() for entry in _pieces(snapshot, path, shape, kinds, alphabet)]
    kept = sorted(filter(None, found), key=lambda entry: (entry[0].text, entry[0].words[::-1].tobytes()))
    pieces, trivial = [piece for piece, _ in kept], len(found) - len(kept)
    if len(pieces) < 2:
        return Copies([], 0, 0, len(pieces), trivial, None, 0)
    lengths = np.array([len(piece.text) for piece in pieces])
    languages = [snapshot.nodes[piece.node].language for piece in pieces]
    families = np.unique([LANGUAGES[name].family for name in languages], return_inverse=True)[1]
    ones, others, shares = candidate_pairs([runs for _, runs in kept], lengths, families)
    cells = np.cumsum(lengths[ones] * lengths[others] * (1 - shares) + _CELLS_PER_PAIR)
    promising = max(_ALWAYS_COMPARED, int((shares >= _PROMISING * threshold).sum()))
    count = min(len(ones), promising, int(np.searchsorted(cells, _MOST_CELLS)) + 1)
    matches: list[Match] = []
    nearest = None
    for done, (one, other) in enumerate(zip(ones[:count].tolist(), others[:count].tolist(), strict=True)):
        if done % _REPORT_EVERY == 0:
            progress("Comparing", done, count)
        least = threshold if matches else nearest.similarity if nearest else 0
        match = _compared(snapshot, pieces[one], pieces[other], least)
        if match and match.similarity >= threshold:
            matches.append(match)
        elif match and (nearest is None or match.similarity > nearest.similarity):
            nearest = match
    matches = _outermost(snapshot, matches)
    listed, groups = _in_turns(snapshot, matches)
    uncompared = int((shares[count:] >= _LIKELY).sum())
    return Copies(listed, len(matches), groups, len(pieces), trivial, None if matches else nearest, uncompared)


def _alphabet(shapes: Iterable[Shape]) -> np.ndarray:
    """A character for each code. The commonest get the lowest, for which edit distances are fastest."""
    counts = np.bincount(np.frombuffer(b"".join(shape.codes for shape in shapes), dtype="<u2"), minlength=CODES)
    counts[SEEN_NAME] = counts[NAME]
    alphabet = np.argsort(np.argsort(-counts, kind="stable")).astype("<u2")
    alphabet[CALLED] = alphabet[NAME]
    return alphabet


def _pieces(
    snapshot: Snapshot, path: str, shape: Shape, kinds: Collection[str], alphabet: np.ndarray
) -> Iterator[tuple[Piece, np.ndarray] | None]:
    """Each wanted definition of a file with its runs, or None for a trivial one."""
    nodes = [node for node in snapshot.in_file(path) if snapshot.nodes[node].kind in kinds]
    if not nodes:
        return
    codes, words, lines = (
        np.frombuffer(data, dtype=kind)
        for data, kind in ((shape.codes, "<u2"), (shape.words, "<u4"), (shape.lines, "<u4"))
    )
    # A piece goes from leaf to leaf, since the inner nodes that start on its first line may belong to its parent.
    leaves = np.flatnonzero(codes < FIRST_INNER)
    spans = np.array([(snapshot.nodes[node].line, snapshot.nodes[node].line_end + 1) for node in nodes])
    previous, plain = _previous_uses(codes, words), alphabet[codes]
    for node, (first, stop) in zip(nodes, np.searchsorted(lines[leaves], spans).tolist(), strict=True):
        span = slice(leaves[first], leaves[stop - 1] + 1) if first < stop else slice(0, 0)
        if span.stop - span.start < FEWEST_RUNS or lines[span.stop - 1] - lines[span.start] < _FEWEST_LINES - 1:
            yield None
            continue
        runs = runs_of(plain[span])
        if len(runs) < FEWEST_RUNS:
            yield None
            continue
        # Whether a name is new or used again survives any consistent renaming, and tells lookalikes apart.
        own = plain[span].copy()
        own[previous[span] >= span.start] = alphabet[SEEN_NAME]
        yield Piece(node, own.tobytes().decode("utf-16-le"), codes[span], words[span], lines[span]), runs


def _previous_uses(codes: np.ndarray, words: np.ndarray) -> np.ndarray:
    """For each name, where the file last had it. Otherwise -1."""
    names = np.flatnonzero(codes <= CALLED)
    names = names[np.argsort(words[names], kind="stable")]
    again = words[names[1:]] == words[names[:-1]]
    previous = np.full(len(codes), -1)
    previous[names[1:][again]] = names[:-1][again]
    return previous


def _compared(snapshot: Snapshot, one: Piece, other: Piece, least: float) -> Match | None:
    structure = Levenshtein.normalized_similarity(one.text, other.text, score_cutoff=max(0, least - 0.001))
    if not structure:
        return None
    one, other = (one, other) if one.node < other.node else (other, one)
    if snapshot.file_of[one.node] == snapshot.file_of[other.node] and other.lines[0] <= one.lines[-1]:
        return None
    either = len(one.callees | other.callees)
    overlap = len(one.callees & other.callees) / either if either else None
    apart = 0 if overlap is None else 1 - overlap
    # Short bodies resemble each other by chance, so their differences count up to twice unless the callees agree.
    doubt = apart * (1 - structure) if len(one.text) < _SHORT else 0
    similarity = max(0, structure - doubt) * (1 - _CALLEE_WEIGHT * apart)
    return Match(one, other, round(similarity, 3), structure, overlap)


def _outermost(snapshot: Snapshot, matches: Sequence[Match]) -> list[Match]:
    """Without inner functions whose holders are in one group with each other, or with them."""
    groups = _groups(matches)

    def is_inside_a_match(match: Match) -> bool:
        one, other = snapshot.parent(match.one.node), snapshot.parent(match.other.node)
        around = [id(groups[parent]) for parent in {one, other} if parent in groups]
        return len({*around, id(groups[match.one.node])}) <= len(around)

    return [match for match in matches if not is_inside_a_match(match)]


def _groups(matches: Sequence[Match]) -> dict[int, list[int]]:
    """For each matched node, the one list that all the members of its group share."""
    groups: dict[int, list[int]] = {}
    for match in matches:
        small, large = sorted((groups.setdefault(p.node, [p.node]) for p in (match.one, match.other)), key=len)
        if small is not large:
            large += small
            groups |= dict.fromkeys(small, large)
    return groups


def _in_turns(snapshot: Snapshot, matches: Sequence[Match]) -> tuple[list[Listed], int]:
    """Product code first. There, every group's best pair comes before any group's second."""
    outside, groups = outside_product(snapshot).tolist(), _groups(matches)

    def tier(match: Match) -> int:
        return int(outside[match.one.node]) + int(outside[match.other.node])

    turns: Counter[int] = Counter()
    rounds: dict[tuple[int, int], list[Listed]] = defaultdict(list)
    for match in sorted(matches, key=lambda m: (tier(m), -m.similarity, -len(m.one.text), m.one.node, m.other.node)):
        members = groups[match.one.node]
        turn = turns[members[0]]
        if turn < PAIRS_PER_GROUP:
            turns[members[0]] += 1
            rounds[tier(match), turn].append(Listed(match, members, turn))
    return [listed for key in sorted(rounds) for listed in rounds[key]], len(turns)
