"""What the person is pointing at. It ends with the kernel, as the widgets do."""

import threading
from typing import NamedTuple


class Selected(NamedTuple):
    node_id: str
    lines: tuple[int, int] | None  # None means the whole node.


class Attention:
    def __init__(self) -> None:
        self.selection: tuple[Selected, ...] = ()
        self.has_notebook = False
        self.consoles: set[str] = set()  # The console views that a browser is showing.
        self._lock = threading.Lock()

    def select(self, chosen: Selected | None, *, add: bool = False) -> None:
        """Replace the selection. With `add`, put the node in it, or take it out if it is in."""
        with self._lock:
            others = tuple(item for item in self.selection if add and chosen and item.node_id != chosen.node_id)
            self.selection = others if chosen is None or (add and chosen in self.selection) else (*others, chosen)
