"""A progress bar for a notebook or a terminal. It appears only when work is slow, and leaves nothing behind."""

import time
from typing import Any, Self

from m1nd_lab.editing.underway import Milestone, progress_text
from m1nd_lab.views.assets import render
from m1nd_lab.views.publisher import in_kernel

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


class ProgressBar:
    def __init__(self) -> None:
        self._next_draw = time.monotonic() + _QUIET_SECONDS
        self._display: Any = None
        self._terminal: Any = None

    def __call__(self, phase: str, done: int, total: int) -> None:
        is_drawn = self._display is not None or self._terminal is not None
        if time.monotonic() >= self._next_draw or (is_drawn and isinstance(phase, Milestone)):
            (self._draw_in_cell if in_kernel() else self._draw_in_terminal)(phase, done, total)
            self._next_draw = time.monotonic() + _REDRAW_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._display is not None:
            self._display.update({"text/plain": ""}, raw=True)
        if self._terminal is not None:
            self._terminal.close()

    def _draw_in_cell(self, phase: str, done: int, total: int) -> None:
        """Plain HTML, since a widget would leave a dead reference in the saved notebook."""
        from IPython.display import display

        text = progress_text(str(phase), done, total)
        bundle = {"text/html": str(render("card.html", "progress", text, done, total)), "text/plain": text}
        if self._display is None:
            self._display = display(bundle, raw=True, display_id=True)
        else:
            self._display.update(bundle, raw=True)

    def _draw_in_terminal(self, phase: str, done: int, total: int) -> None:
        from tqdm import tqdm

        if self._terminal is None:
            self._terminal = tqdm(leave=False, disable=None, bar_format="{desc}")
        if not self._terminal.disable:
            self._terminal.total, self._terminal.n = total, done
            self._terminal.bar_format = "{desc} {bar:30} {n}/{total} files" if total else "{desc}"
            self._terminal.set_description_str(phase)
