"""Keeping live widgets up to date. Every update goes through one lock, or the browser can end up stale."""

import logging
import secrets
import sys
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from markupsafe import Markup

from m1nd_lab.verbs.engine import Engine
from m1nd_lab.views.assets import render, styles

if TYPE_CHECKING:
    from m1nd_lab.views.widget import LabWidget

_POLL_SECONDS = 0.15  # Other processes write to the journal too. Calls that come faster share one repaint.

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class LiveView(Protocol):
    def slots(self) -> Mapping[str, Markup]: ...

    def act(self, message: Mapping[str, Any]) -> None: ...


class Publisher:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._lock = threading.RLock()
        self._widgets: dict[LabWidget, LiveView] = {}
        self._following: set[LabWidget] = set()
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def widget(self, view: LiveView, *, follows_journal: bool = False) -> "LabWidget":
        from m1nd_lab.views.widget import LabWidget

        with self._lock:
            widget = LabWidget(self._state(view), f"m1-twin-{secrets.token_hex(6)}", lambda sent: self._act(view, sent))
            self._widgets[widget] = view
            self.engine.attention.has_notebook = True
            if follows_journal:
                self._following.add(widget)
                if self._thread is None:
                    self._thread = threading.Thread(target=self._follow, name="m1nd-publisher", daemon=True)
                    self._thread.start()
        return widget

    def drop(self, widget: "LabWidget") -> None:
        with self._lock:
            self._widgets.pop(widget, None)
            self._following.discard(widget)
        widget.close()

    def close(self) -> None:
        self._stopped.set()
        if self._thread:
            self._thread.join()

    def _act(self, view: LiveView, message: Mapping[str, Any]) -> None:
        with self._lock:
            view.act(message)
            for widget, shown in self._widgets.items():
                widget.view = self._state(shown)

    def _follow(self) -> None:
        while not self._stopped.wait(_POLL_SECONDS):
            try:
                with self._lock:
                    for widget in self._following:
                        widget.view = self._state(self._widgets[widget])
            except Exception:  # An error here would be printed into whichever cell ran last.
                _log.exception("Could not update a live view")

    def _state(self, view: LiveView) -> dict[str, Any]:
        slots = [[name, str(content)] for name, content in view.slots().items()]
        # A widget is told only of the selected nodes that it shows, so that a click does not resend every widget.
        ids = (item.node_id for item in self.engine.attention.selection)
        return {
            "slots": slots,
            "selected": [id_ for id_ in ids if any(Markup.escape(id_) in html for _, html in slots)],
        }


def in_kernel() -> bool:
    """Whether a notebook may be listening. IPython is not imported just to find out."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "kernel", None) is not None


def display_with_twin(widget: "LabWidget", twin: Markup, text: str) -> None:
    """Show a static copy, and then the widget that hides it. Without widget state, only the copy can be shown."""
    from IPython.display import display

    display({"text/html": str(render("card.html", "twin", widget.twin, styles(), twin)), "text/plain": text}, raw=True)
    bundle, metadata = widget._repr_mimebundle_() or ({}, {})
    display(bundle | {"text/plain": ""}, metadata=metadata, raw=True)
