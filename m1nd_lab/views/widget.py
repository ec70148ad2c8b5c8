"""The one widget class. The kernel sends it HTML by slot, and it sends clicks back."""

from collections.abc import Callable, Mapping
from typing import Any

import anywidget
import traitlets

from m1nd_lab.views.assets import script, styles


class LabWidget(anywidget.AnyWidget):
    _esm = script()
    _css = str(styles())

    # One trait, so that each update is one message: {"slots": [[name, html], ...], "selected": [id, ...]}.
    view = traitlets.Dict().tag(sync=True)
    twin = traitlets.Unicode().tag(sync=True)  # The class of the static copy that this widget hides.

    def __init__(self, view: Mapping[str, Any], twin: str, on_action: Callable[[Mapping[str, Any]], None]) -> None:
        super().__init__(view=view, twin=twin)
        self._on_action = on_action
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: Mapping[str, Any], _buffers: object) -> None:
        try:
            self._on_action(message)
        finally:
            self.send({"done": True})
