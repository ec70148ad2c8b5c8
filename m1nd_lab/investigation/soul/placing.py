"""Which file a sentence puts a name in."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal

# The file defines the name, or has it in its text. "perhaps" is for words that may mean something else.
Bond = Literal["defines", "has", "perhaps"]

_LISTING = re.compile(r",|,? ?(?:and|or|&)")
_FILLER = r"(?:(?:is|are|now|still|both|all|only|also|the|an?|function|method|class|constant|type)s? )*"
_NAME_FIRST: dict[Bond, re.Pattern[str]] = {
    "defines": re.compile(
        rf"{_FILLER}(?:(?:lives?|sits?|resides?|defined|declared|implemented|located) (?:in|at|under)|(?:has )?moved to"
        r"|(?:is|are)(?: now| still)? (?:in|at))"
    ),
    "has": re.compile(rf"\(|[(,]? ?{_FILLER}(?:(?:used|called|found|set) )?(?:in|at|inside)"),
    "perhaps": re.compile(r"(?!.*\b(?:not|no|never|was|were|moved|used to)\b)(?:\w+ ){0,4}(?:in|at|by|from)"),
}
_FILE_FIRST: dict[Bond, re.Pattern[str]] = {
    "defines": re.compile(rf"{_FILLER}(?:defines|declares|implements) {_FILLER}"),
    "has": re.compile(rf"(?:: |'s |{_FILLER}(?:has|holds|contains|exports|provides|calls|uses) ){_FILLER}"),
}


def placings(
    spans: Sequence[str], gaps: Sequence[str], places: Collection[str]
) -> Iterator[tuple[str, list[str], Bond]]:
    """Each other span with the places that it is said to be in. `gaps` are the words between one span and the next."""
    lists, links = [list(spans[:1])], []
    for span, gap in zip(spans[1:], gaps, strict=True):
        if _LISTING.fullmatch(gap.strip()) and (span in places) == (lists[-1][0] in places):
            lists[-1].append(span)
        else:
            lists.append([span])
            links.append(gap.strip().lower())
    for before, link, after in zip(lists, links, lists[1:], strict=False):
        if (is_file_first := before[0] in places) == (after[0] in places):
            continue
        names, files = (after, before) if is_file_first else (before, after)
        patterns, words = (_FILE_FIRST, f"{link} ") if is_file_first else (_NAME_FIRST, link)
        if bond := next((bond for bond, pattern in patterns.items() if pattern.fullmatch(words)), None):
            yield from ((name, files, bond) for name in names)
