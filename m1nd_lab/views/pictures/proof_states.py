"""A bar for each folder, divided by the proof states of its nodes."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.analysis.tagging import STATES
from m1nd_lab.verbs.architecture.xray_paint import FolderStates
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page, section
from m1nd_lab.views.pictures.still import as_image

_ROW_HEIGHT, _KEY_HEIGHT = 24, 48  # As in proof_states.css, with room for a key of two lines.
_MEANINGS = {
    "bedrock": "tests or memories reach it",
    "unproven": "in use",
    "overgrowth": "no use seen",
    "erosion-candidate": "breaks a rule",
}


def draw(page: Page, number: int, folders: Sequence[FolderStates], state: BlockState) -> Markup:
    bars = render("proof_states.html", "bars", folders, {name: _MEANINGS[name] for name in STATES})
    height = _ROW_HEIGHT * len(folders) + _KEY_HEIGHT
    content = bars if page.live else as_image(bars, "proof_states", height, "Proof states by folder")
    return section(number, content)
