"""A sequence of calls as Mermaid, or as a numbered tree in DOT, which has no lifelines."""

import re
from collections.abc import Sequence

from m1nd_lab.graph.figures import Step
from m1nd_lab.graph.slice import Slice
from m1nd_lab.text.diagrams import dot_opening, for_dot, for_mermaid, labels_of, short

UNKNOWN = "unknown"
_LONGEST_LABEL = 56
# Text in a sequence is not Markdown, so conditions can stay legible.
_MERMAID_MARKUP = re.compile(r"[#;<%$`\\]|:(?!= )|&(?![& ])|[^\S ]")
# Mermaid wraps the head of a frame even in the middle of an escape, so there these take their full-width forms.
_FRAME_MARKUP = re.compile(r"[#;]|%(?=%)|\$(?=\$)|<(?=[\w/!?])")
_TO_FULL_WIDTH = 0xFEE0


def lifeline_labels(lifelines: Slice, steps: Sequence[Step]) -> dict[str | None, str]:
    """By id, in the order drawn. Unresolved calls go to `None`."""
    labels: dict[str | None, str] = dict(zip((n.node_id for n in lifelines.nodes), labels_of(lifelines), strict=True))
    return labels | ({None: UNKNOWN} if any(step.kind == "call" and not step.target for step in steps) else {})


def step_label(step: Step) -> str:
    """A long label loses its middle, since the marks are at the end."""
    half = _LONGEST_LABEL // 2
    return short(step.label if len(step.label) <= _LONGEST_LABEL else f"{step.label[:half]}…{step.label[1 - half :]}")


def has_inner(steps: Sequence[Step], number: int) -> bool:
    """Whether a call is followed by what its callee does."""
    return number + 1 < len(steps) and steps[number + 1].depth > steps[number].depth


def sequence_to_mermaid(title: str, lifelines: Slice, steps: Sequence[Step]) -> str:
    labels = lifeline_labels(lifelines, steps)
    if not labels:
        return "sequenceDiagram"
    names = {key: f"n{number}" for number, key in enumerate(labels)}
    lines = ["sequenceDiagram", *(f"  participant {names[key]} as {_text(label)}" for key, label in labels.items())]
    lines.append(f"  Note over n0: {_text(short(title))}")
    active, frames = list[str](), 1
    for number, step in enumerate(steps):
        while len(active) >= step.depth:
            lines.append(f"{'  ' * frames}deactivate {active.pop()}")
        frames -= step.kind in ("else", "end")
        label = _text(step_label(step))
        if step.kind == "call":
            arrow = ("-->>" if step.doubtful else "->>") + "+" * has_inner(steps, number)
            line = f"{names[step.source]}{arrow}{names[step.target]}: {label}"
            active += [names[step.target]] * has_inner(steps, number)
        elif step.kind == "note":
            line = f"Note over {names[step.source]}: {label}"
        else:
            head = _FRAME_MARKUP.sub(lambda match: chr(ord(match[0]) + _TO_FULL_WIDTH), step_label(step))
            line = f"{step.kind} {head}"
        lines.append("  " * frames + line.rstrip())
        frames += step.kind in ("alt", "opt", "loop", "else")
    return "\n".join(lines + [f"  deactivate {name}" for name in reversed(active)])


def sequence_to_dot(title: str, lifelines: Slice, steps: Sequence[Step]) -> str:
    labels = lifeline_labels(lifelines, steps)
    lines = [*dot_opening("LR"), "  node [shape=box, style=rounded];", "  labeljust=l;"]
    lines += [f'  start [label="{for_dot(short(title))}", penwidth=3];'] * bool(labels)
    callers, arrows, calls = ["start"], [], 0
    for number, step in enumerate(steps):
        label, name = for_dot(step_label(step)), f"n{number}"
        lines += ["  }"] * (step.kind in ("else", "end"))
        if step.kind == "call":
            calls += 1
            callers[step.depth :] = [name]
            lines.append(f'  {name} [label="{calls}. {for_dot(labels[step.target])}\\n{label}"];')
            arrows.append(f"  {callers[step.depth - 1]} -> {name}{' [style=dashed]' * step.doubtful};")
        elif step.kind == "note":
            lines.append(f'  {name} [label="{label}{f" (after {calls})" * bool(calls)}", shape=note, style=""];')
            arrows.append(f"  {callers[step.depth - 1]} -> {name} [style=dotted, arrowhead=none];")
        elif step.kind != "end":
            lines.append(f'  subgraph cluster_{number} {{ label="{step.kind}: {label}"; style=dashed;')
    return "\n".join([*lines, *arrows, "}"])


def _text(text: str) -> str:
    return for_mermaid(text, _MERMAID_MARKUP)
