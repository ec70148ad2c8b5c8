"""What a verb returns in Python."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Diagram
from m1nd_lab.text.budget import DEFAULT_CHARACTERS
from m1nd_lab.text.compact import answer_text
from m1nd_lab.views import exports
from m1nd_lab.views.explorer import explorer_page
from m1nd_lab.views.navigator import navigator_for
from m1nd_lab.views.page import Page
from m1nd_lab.views.pane import Pane
from m1nd_lab.views.publisher import Publisher, display_with_twin, in_kernel
from m1nd_lab.wording import clipped

if TYPE_CHECKING:
    from pathlib import Path

    import networkx
    import pandas

    from m1nd_lab.views.widget import LabWidget

_LONGEST_PRINTED = 2000


class Result:
    """A verb's answer. Its fields are attributes, iterating gives its main rows, and a notebook shows its view.

    Example:
        >>> hits = lab.seek("where are passwords hashed")
        >>> hits.summary, hits[0].file_path
        >>> lab.impact(hits[0]).to_pandas()
    """

    def __init__(self, verb: str, answer: Answer, publisher: Publisher) -> None:
        self._verb = verb
        self._answer = answer
        self._publisher = publisher
        self._widget: LabWidget | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return every field as plain JSON data."""
        return self._answer.to_dict()

    def to_pandas(self) -> "pandas.DataFrame":
        """Return the main rows as a DataFrame, or the fields as one row if the result has no rows."""
        return exports.frame_of(self._answer)

    def to_networkx(self) -> "networkx.DiGraph":
        """Return the result's slice of the graph, keyed by node id. An edge runs from a user to what it uses."""
        return exports.network_of(exports.slice_in(self._verb, self._answer))

    def to_mermaid(self) -> str:
        """Return the slice as Mermaid source, with the nodes that its view labels."""
        return exports.mermaid_of(self._verb, self._answer)

    def save(self, path: str | os.PathLike[str]) -> "Path":
        """Write the result to a file, and return its path.

        Args:
            path: Its ending picks the format: `.html`, `.json`, `.csv` or `.txt`, and for a result that holds a
                slice also `.svg`, `.mmd` or `.dot`. A result whose view has a map or a chart can save that as `.svg`.
        """
        return exports.save(path, self._verb, self._answer)

    def save_explorer(self, path: str | os.PathLike[str]) -> "Path":
        """Write the result's whole slice, unfolded, as an `.html` page to search and click through. Return its path."""
        graph = exports.slice_in(self._verb, self._answer)
        return exports.write(path, {".html": lambda: explorer_page(graph, self._answer.summary)})

    @property
    def widget(self) -> "LabWidget":
        """The live view, built on first use."""
        if self._widget is None:
            self._widget = self._new_widget(mermaid_follows=False)
        return self._widget

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._answer.__struct_encode_fields__:
            return self._answer[name]
        if name not in self._answer.__struct_fields__:
            fields = ", ".join(self._answer.__struct_encode_fields__[len(Answer.__struct_fields__) :])
            raise AttributeError(f"This {self._verb} result has no field {name!r}. Its own fields are {fields}.")
        return getattr(self._answer, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._answer.__struct_fields__]

    def __getitem__(self, key: int | slice | str) -> Any:
        return self._answer[key] if isinstance(key, str) else self._answer.rows()[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._answer.rows())

    def __len__(self) -> int:
        return len(self._answer.rows())

    def __bool__(self) -> bool:
        """False only for a search that found nothing, or the like."""
        return bool(len(self)) or self._answer.proof_state != "blocked"

    def __str__(self) -> str:
        return "\n".join(map(_printable, answer_text(self._answer).split("\n")))

    def __repr__(self) -> str:
        return clipped(str(self), DEFAULT_CHARACTERS)

    def _ipython_display_(self) -> None:
        if not in_kernel():
            print(repr(self))
            return
        from IPython.display import display

        mermaid, page = self._mermaid(), Page(self._answer)
        page.draws_diagrams = not mermaid
        self._widget = self._widget or self._new_widget(mermaid_follows=bool(mermaid))
        display_with_twin(self._widget, page.card(self._verb), repr(self))
        if mermaid:
            display({"text/vnd.mermaid": mermaid, "text/plain": ""}, raw=True)

    def _new_widget(self, *, mermaid_follows: bool) -> "LabWidget":
        if navigator := navigator_for(self._publisher.engine, "root", self._answer):
            return self._publisher.widget(navigator, follows_journal=True)
        pane = Pane(self._publisher.engine, "root", self._verb, self._answer)
        pane.mermaid_follows = mermaid_follows
        return self._publisher.widget(pane)

    def _mermaid(self) -> str | None:
        """The verb's own Mermaid source, but for a sequence's: Mermaid draws that over its own lifelines."""
        diagrams = (block for block in self._answer.blocks() if isinstance(block, Diagram) and block.slice.nodes)
        drawn = (block for block in diagrams if not (block.picture and block.picture.name == "sequence"))
        return next((block.source for block in drawn if block.format == "mermaid"), None)


class StillResult(Result):
    """A result that belongs to no lab, such as a benchmark's summary. Its view needs no kernel, and has no widget."""

    def __init__(self, title: str, answer: Answer) -> None:
        self._verb = title
        self._answer = answer

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/html": exports.still_card(self._verb, self._answer), "text/plain": repr(self)}, raw=True)


def _printable(line: str) -> str:
    """One line of a minified bundle can stall a notebook. A call stays whole, since half of one is no use."""
    if len(line) <= _LONGEST_PRINTED or line.startswith(("next: ", "more: ")):
        return line
    return f"{line[:_LONGEST_PRINTED]}… [{len(line) - _LONGEST_PRINTED:,} more characters; the fields hold them]"
