"""Which rows of codes are worth comparing: MinHash over their short runs, in bands."""

from collections.abc import Sequence

import numpy as np

_RUN = 4
_BANDS, _HASHES_PER_BAND = 21, 3
_NEIGHBOURS = 4  # Within a bucket, each row meets only the next few by length, so a crowded bucket stays linear.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 20_000


def runs_of(codes: np.ndarray) -> np.ndarray:
    """Each different run of four 16-bit codes, as one number."""
    packed = np.ascontiguousarray(codes, dtype="<u2")
    runs = np.sort(np.ndarray(max(0, len(packed) - _RUN + 1), dtype="<u8", buffer=packed.data, strides=(2,)))
    distinct: np.ndarray = runs[np.concatenate(([True], runs[1:] != runs[:-1]))] if len(runs) else runs
    return distinct


def candidate_pairs(
    runs: Sequence[np.ndarray], lengths: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs within one class, likeliest first, with the estimated share of runs that they have in common.

    Rows of equal length meet in the order given, so equal rows should stand together.
    """
    count, signatures = len(runs), _signatures(runs)
    found = []
    # The last band is empty, so that it pairs rows by length alone and a nearest pair always exists.
    for band in range(_BANDS + 1):
        bucket = classes.astype(np.uint64)
        for column in signatures[:, band * _HASHES_PER_BAND : (band + 1) * _HASHES_PER_BAND].T:
            bucket = bucket * _MIXER + column
        order = np.lexsort((lengths, bucket))
        for step in range(1, _NEIGHBOURS + 1):
            one, other = order[:-step], order[step:]
            together = (bucket[one] == bucket[other]) & (classes[one] == classes[other])
            found.append((np.minimum(one, other) * count + np.maximum(one, other))[together])
    keys = np.sort(np.concatenate(found))
    one, other = np.divmod(keys[np.diff(keys, prepend=-1) > 0], count)
    shares = np.zeros(len(one))
    for start in range(0, len(one), _BATCH):
        batch = slice(start, start + _BATCH)
        shares[batch] = (signatures[one[batch]] == signatures[other[batch]]).mean(axis=1)
    shares *= np.minimum(lengths[one], lengths[other]) / np.maximum(lengths[one], lengths[other])
    order = np.argsort(-shares, kind="stable")
    return one[order], other[order], shares[order]


def _signatures(runs: Sequence[np.ndarray]) -> np.ndarray:
    mixed = np.concatenate(runs) * _MIXER
    hashes = ((mixed ^ (mixed >> np.uint64(29))) * _MIXER >> np.uint64(32)).astype(np.uint32)
    starts = np.cumsum([0, *map(len, runs[:-1])])
    factors = (np.arange(1, _BANDS * _HASHES_PER_BAND + 1, dtype=np.uint64) ** 3 * _MIXER >> np.uint64(32)) | 1
    return np.stack([np.minimum.reduceat(hashes * factor, starts) for factor in factors.astype(np.uint32)], axis=1)
