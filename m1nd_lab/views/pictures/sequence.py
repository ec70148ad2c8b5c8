"""Lifelines side by side, and the calls between them from top to bottom."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from m1nd_lab.graph.figures import Step
from m1nd_lab.graph.slice import Slice
from m1nd_lab.text.diagrams import short
from m1nd_lab.text.sequence_diagrams import has_inner, lifeline_labels, step_label
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.pictures.sheet import sheet
from m1nd_lab.wording import clipped

_ADVANCE, _TITLE_ADVANCE, _LONGEST_TITLE = 6.7, 7.25, 26
_TOP, _MARGIN, _INSET, _BAR = 78, 16, 7, 4
_HEIGHTS = {"call": 27, "note": 26, "end": 10}  # The rest are the heads of frames.
_HEAD = 24
_LEGEND = (
    "Read downwards. Frames hold branches and loops; a dashed call has a doubtful target; … marks calls not drawn."
)
Calls = tuple[str, Slice, Sequence[Step]]


@dataclass
class _Placed:
    """A step with its place. A frame spans from `x` to `far`, and down to `bottom`; a call runs from `x` to `far`."""

    step: Step
    label: str
    y: float
    x: float
    far: float
    bottom: float = 0


def draw(page: Page, number: int, data: Calls, state: BlockState) -> Markup:
    return sheet(page, number, svg, data, _LEGEND)


def svg(data: Calls, styles: str) -> tuple[Markup, float]:
    title, lifelines, steps = data
    labels = {key: clipped(label, _LONGEST_TITLE) for key, label in lifeline_labels(lifelines, steps).items()}
    widths = {key: len(label) * _TITLE_ADVANCE + 20 for key, label in labels.items()}
    xs = _columns(widths, steps)
    placed, bars, y = list[_Placed](), list[_Placed](), float(_TOP)
    frames, active = list[list[_Placed]](), list[_Placed]()  # A frame's head, and then its `else` lines.

    def edge_of(key: str | None) -> float:
        return xs[key] + _BAR * (sum(bar.step.target == key for bar in active) + (key == next(iter(xs))))

    for number, step in enumerate(steps):
        while len(active) >= step.depth:
            active.pop().bottom = y - 3
        label, x = step_label(step), edge_of(step.source)
        item = _Placed(step, label, y, x, x + len(label) * _ADVANCE + 24)
        left, right = xs[step.source] - 10, item.far + 10
        if step.kind == "call":
            if has_inner(steps, number):
                at = edge_of(step.target) - _BAR
                active.append(_Placed(step, "", y + (26 if step.source == step.target else 17), at, at))
                bars.append(active[-1])
            item.far = edge_of(step.target) if xs[step.target] <= xs[step.source] else xs[step.target] - _BAR
            left, right = (
                min(left, xs[step.target] - 10),
                right if step.source == step.target else max(x, item.far) + 14,
            )
        elif step.kind == "end":
            head, *dividers = frames.pop()
            head.bottom, left, right = y + 3, head.x - _INSET, head.far + _INSET
            for divider in dividers:
                divider.x, divider.far = head.x, head.far
        elif step.kind != "note":
            item.x, item.far = left, left + len(label) * _ADVANCE + 52
            right = item.far
            frames += [[]] * (step.kind != "else")
            frames[-1].append(item)
        for head, *_ in frames[-1:]:
            head.x, head.far = min(head.x, left), max(head.far, right)
        placed.append(item)
        y += _HEIGHTS.get(step.kind, _HEAD) + 6 * (step.kind == "call" and step.source == step.target)
    for bar in active:
        bar.bottom = y - 3
    first = next(iter(xs))
    low = min([xs[first] - widths[first] / 2, *(item.x for item in placed)]) - _MARGIN
    ends = [max(item.far, item.x + len(item.label) * _ADVANCE + 24) for item in placed]
    high = max(*ends, *(xs[key] + widths[key] / 2 for key in xs), xs[first] + len(short(title)) * _ADVANCE + 12)
    heads = [(key, labels[key], xs[key], widths[key]) for key in labels]
    box = round(low), round(high + _MARGIN - low), round(y + _MARGIN)
    return render("uml.html", "sequence", short(title), heads, bars, placed, box, styles), box[1]


def _columns(widths: dict[str | None, float], steps: Sequence[Step]) -> dict[str | None, float]:
    """Each lifeline as far left as its head and the labels of its arrows allow."""
    xs: dict[str | None, float] = {}
    for key, width in widths.items():
        x = max((xs[other] + (widths[other] + width) / 2 + 10 for other in xs), default=0.0)
        for step in steps:
            if step.kind == "call" and key in (step.source, step.target):
                other = step.target if key == step.source else step.source
                x = max(x, xs[other] + len(step_label(step)) * _ADVANCE + 36) if other in xs else x
        xs[key] = round(x)
    return xs
