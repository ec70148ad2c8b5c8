"""One version of one document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from m1nd_lab.documents.canonical import Canonical
from m1nd_lab.documents.light_graph import light_outline
from m1nd_lab.documents.notes import notes_outline
from m1nd_lab.documents.outline import Outline
from m1nd_lab.documents.universal import canonical_of, universal_outline
from m1nd_lab.graph.stated import stated_name
from m1nd_lab.investigation.claims import Tier
from m1nd_lab.investigation.memory_files import LightFile
from m1nd_lab.retrieval.passages import PassageWords

Adapter = Literal["light", "memory", "universal"]


@dataclass(frozen=True, eq=False)
class Document:
    """One version of a file, with all that follows from its text alone. `path` is as the graph spells it."""

    path: str
    file: LightFile
    adapter: Adapter
    tier: Tier
    node_id: str

    @cached_property
    def outline(self) -> Outline:
        return _ADAPTERS[self.adapter](self)

    @cached_property
    def canonical(self) -> Canonical:
        return canonical_of(self.file.path.name, self.file.text.content)

    @cached_property
    def words(self) -> PassageWords:
        return PassageWords(self.outline)

    @cached_property
    def names(self) -> frozenset[str]:
        """Whatever a reference to it, or to a part of it, can be."""
        ids = (*(p.id for p in self.outline.passages), *(m.fallback for m in self.outline.mentions if m.fallback))
        # A heading such as "Install" must not answer for a function that is missing.
        labels = (stated_name(p.label) for p in self.outline.passages if p.kind in ("claim", "document"))
        return frozenset((self.path, *ids, *labels))


_ADAPTERS: Mapping[Adapter, Callable[[Document], Outline]] = {
    "light": lambda d: light_outline(d.file.light, d.node_id, d.file.slug, d.file.text.line_count),
    "memory": lambda d: notes_outline(d.file.text.lines(), d.node_id, d.file.path.name),
    "universal": lambda d: universal_outline(d.canonical, d.node_id, d.file.path.name, d.file.text.line_count),
}
