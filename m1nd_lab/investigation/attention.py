"""What the person is pointing at. It ends with the kernel, as the widgets do."""

import secrets
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from m1nd_lab.store.folders import StateFolder
from m1nd_lab.store.processes import Process, publish, published


class Selected(NamedTuple):
    node_id: str
    lines: tuple[int, int] | None  # None means the whole node.


class Consoles:
    """The consoles that a browser is showing. True if the project has one, in any process: all follow one journal."""

    def __init__(self, state: StateFolder, project_key: str) -> None:
        self._state = state
        self._prefix = f"console-{project_key}"
        self._open: dict[str, Path | None] = {}

    def add(self, name: str) -> None:
        if name not in self._open:
            self._open[name] = None
            with suppress(OSError):  # A full disk must not keep a console from opening.
                self._open[name] = publish(self._state, f"{self._prefix}-{secrets.token_hex(8)}", Process())

    def discard(self, name: str) -> None:
        if file := self._open.pop(name, None):
            file.unlink(missing_ok=True)

    def clear(self) -> None:
        for name in list(self._open):
            self.discard(name)

    def __bool__(self) -> bool:
        return bool(self._open or published(self._state, f"{self._prefix}-*", Process))


class Attention:
    def __init__(self, consoles: Consoles) -> None:
        self.selection: tuple[Selected, ...] = ()
        self.has_notebook = False
        self.consoles = consoles
        self._lock = threading.Lock()

    def select(self, chosen: Selected | None, *, add: bool = False) -> None:
        """Replace the selection. With `add`, put the node in it, or take it out if it is in."""
        with self._lock:
            others = tuple(item for item in self.selection if add and chosen and item.node_id != chosen.node_id)
            self.selection = others if chosen is None or (add and chosen in self.selection) else (*others, chosen)
