"""Text to words: identifiers are split, so that `parseHTTPHeader` meets "http header"."""

import re
import threading
from collections import Counter
from functools import lru_cache
from itertools import chain

import Stemmer

IDENTIFIER = re.compile(r"[^\W\d]\w*")

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*")
_LONGEST_WORD = 48
_FILLERS = frozenset(
    """a an and any are as at be been being but by can could did do does doing for from had has have how i if in into
    is it its me my no not of on onto or our should so such than that the their them then there these they this those
    to was we were what when where whether which while who why will with would you your
    def elif else false none null return self true""".split()  # noqa: SIM905
)
_stemmers = threading.local()  # A stemmer must not be shared between threads.


@lru_cache(maxsize=300_000)
def words_in(identifier: str) -> tuple[str, ...]:
    """The lower-case parts of an identifier and, if it has several, the whole of it."""
    parts = _WORD.findall(identifier) if identifier.isascii() else identifier.split("_")
    words = [part.lower() for part in parts]
    whole = ["".join(words)] if len(words) > 1 else []
    return tuple(word for word in (*words, *whole) if 1 < len(word) <= _LONGEST_WORD and word not in _FILLERS)


def count_words(text: str) -> Counter[str]:
    return Counter(chain.from_iterable(map(words_in, IDENTIFIER.findall(text))))


def stems_of(words: list[str]) -> list[str]:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    stems: list[str] = _stemmers.english.stemWords(words)
    # `hasher` should meet "hashed", and `parser` "parsing".
    return [stem[:-2] if len(stem) > 5 and stem.endswith("er") else stem for stem in stems]
