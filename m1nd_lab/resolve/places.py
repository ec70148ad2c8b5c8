"""A file says the same thing many times over. Each use is kept once, so that it is resolved once."""

from array import array

import numpy as np

from m1nd_lab.languages.facts import AS_TYPE, Facts, Site
from m1nd_lab.languages.library import Library, Overloading

# Where a use stands. `use` is a position in `Facts.sites`, and `source` one among the file's nodes.
PLACE = np.dtype([("use", "i4"), ("source", "i4"), ("line", "i4"), ("arguments", "i4")])

_MOST_ARGUMENTS = 2**15 - 1


def gather_places(facts: Facts, library: Library | None) -> bytes:
    """Leave one site of each use in the facts, and return a `PLACE` row for every site."""
    has_overloads = library is not None and library.overloading is not Overloading.NONE
    numbers: dict[tuple[int, int, str, int, int], int] = {}
    uses: list[Site] = []
    places: list[int] = []
    for site in facts.sites:
        count = site.arguments
        use = site.expression, site.relation, site.name, count if count < 2 else 2, has_overloads and site.call
        number = numbers.setdefault(use, len(uses))
        if number == len(uses):
            uses.append(site)
        places += number, site.owner + 1, site.line, -1 if count == AS_TYPE or count > _MOST_ARGUMENTS else count
    facts.sites = uses
    return array("i", places).tobytes()
