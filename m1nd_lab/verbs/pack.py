"""The agent pack: what every agent is told, and the ways of working that prompts and benchmark rounds offer.

In a line, `{a,b}` names a choice of verbs.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.declaration import by_family

_VERBS_NAMED = re.compile(r"\{([\w,]+)\}")

_INSTRUCTIONS = (
    "m1nd Lab keeps an always fresh graph of this repository, shared with a person in a notebook.",
    "Find code with {seek} (by purpose) or {search} (exact text), read with {view}, and call {impact} before a change.",
    "Name a node by path, path:line, name or Class.method. Possible callers share only a name: read them.",
    "A reply's next: and more: lines work as given. {help} lists all verbs; send unlisted ones through call.",
    'Every tool takes reply="json", max_output_chars and agent_id (a signature).',
    "{attention} gives the person's selection and notes; {show} puts a result before them.",
)
_TOOLS = (
    "You have m1nd Lab: MCP tools over a graph of this repository's code. {help} lists its verbs. Send one that "
    'your tool list lacks through the tool named "call".',
)
_LOOP = (
    *_TOOLS,
    "Work in this loop:",
    "- Check the ground. {trust_selftest}, with your working folder as scope, tells whether the graph is of this "
    "project and up to date. If it is not, make the call that it gives.",
    "- Doubt an absence. Before you say that something does not exist, follow the empty answer's next call, and look "
    "for the exact text with {search}.",
    "- Get your bearings with {audit,search,seek,activate}. Stop asking once you know which files to read.",
    "- Read all of a reply: its proof state, and what it says is missing. A possible caller is only a shared name.",
    "- Prove each claim by the source, a test or the compiler. The graph only tells you where to look.",
    "- Before an edit, learn what it reaches with {impact,validate_plan,surgical_context_v2}. After it, run {review}.",
    "- Log evidence as you go: {note} takes a finding, a hypothesis or a dead end, with the code that it is about.",
    "- Keep what a later session will need with {memorize}, citing the code that shows it.",
)
_SHORT_AUDIT = (
    *_TOOLS,
    "This task is small and local, so more graph work would cost more than it returns.",
    "- Call {short_audit} once, with the task as its query.",
    "- Read the places that it names, and from there on work directly: source, tests, compiler.",
    "- Go back to the graph only if the task turns out to cross files that you cannot follow by reading.",
)
_MISSION = (
    *_LOOP,
    "Run that loop as a mission:",
    "- Open it with {mission_start}, choosing the mode and the smallest budget that could do.",
    "- Ask {mission_next} for each move. If you take another, say why in a dissent event.",
    "- Report with {mission_event} what you did outside m1nd Lab, such as a test run or a file read.",
    "- Put each claim to {mission_verify} with the lines that show it. A graph answer alone does not pass.",
    "- In a bug hunt, end with a sweep by direct reading: boundaries, edge cases and the files not yet opened. Log it.",
    "- If someone else must go on, call {mission_handoff}. Finish with {mission_close}, naming what you did not check.",
)
_CURATOR = (
    *_TOOLS,
    "Keep the project's soul file, its hand-off document, true:",
    "- Run {soul_check} for the claims that have gone stale.",
    "- Work each one out again from today's source. Do not merely move its line number.",
    "- Record each corrected claim with {memorize}, with soul_source set to its path#section.",
    "- Name everything that you remove, with why and where it went. Declared text you may only propose to remove.",
    "- Run {soul_check} again, and report what is still stale.",
    "- Have another agent pass your report to {soul_check} as verify_curator_report. You may not grade it yourself.",
)
_MEASURING = (
    *_LOOP,
    "Keep track of time:",
    "- Read a clock before and after each step, and write down the time that it took, Te. Never guess Te.",
)
_ESTIMATING = (
    *_MEASURING,
    "- At each major decision, name the phase: GEN (writing), IO (reading and running), DBG (debugging) or PAR "
    "(parallel work). Guess how long a person would need, Tp, and estimate your own time as Tc = alpha * Tp, with an "
    "alpha that you state for that phase. Choose by Tc: a check that is too slow for a person may be cheap for you.",
)
_RECALIBRATING = (
    *_ESTIMATING,
    "- After each estimated step, set that phase's alpha to its total Te over its total Tp, and use it from then on. "
    "Report the final alphas.",
)


@dataclass(frozen=True)
class Mode:
    """A way of working."""

    name: str
    purpose: str
    lines: Sequence[str]
    has_routes: bool = False

    def text(self, task: str = "") -> str:
        parts = [_spelled(self.lines), _route_table() if self.has_routes else ""]
        return "\n\n".join(filter(None, [*parts, task.strip() and f"The task:\n{task.strip()}"]))


MODES = (
    Mode("direct", "Work without m1nd Lab, as a benchmark's control.", ()),
    Mode("m1nd-basic", "Only say that the tools are there.", _TOOLS),
    Mode("m1nd-trained", "Investigate in a loop: check, orient, prove, record.", _LOOP),
    Mode("m1nd-short-audit", "For a small, local task: one look at the graph, then read.", _SHORT_AUDIT),
    Mode("m1nd-mission-control", "The loop as a mission, with a budget and verified claims.", _MISSION),
    Mode("m1nd-full-spec", "Every verb, by the question that it answers.", _TOOLS, has_routes=True),
    Mode("m1nd-curator", "Bring the project's soul file up to date.", _CURATOR),
    Mode("m1nd-temponizer", "The loop, measuring the time of each step.", _MEASURING),
    Mode("m1nd-temponizer-compact", "The loop, measuring time and estimating it at major decisions.", _ESTIMATING),
    Mode("m1nd-temponizer-full", "The loop, with time estimates that are recalibrated by phase.", _RECALIBRATING),
)


def instructions() -> str:
    """What a server tells each client. Every session pays for it."""
    return _spelled(_INSTRUCTIONS)


def offered_modes() -> dict[str, Mode]:
    return {mode.name: mode for mode in MODES}


def _route_table() -> str:
    lines = ["Choose a verb by its question. Required arguments are in brackets, and * means it may need approval."]
    for family in by_family(PUBLIC_VERBS):
        lines += ["", f"## {family.name}: {family.purpose}"]
        lines += [f"- `{v.name}`({', '.join(v.required)}){'*' * bool(v.approval)} {v.question}" for v in family.verbs]
    return "\n".join(lines)


def _spelled(lines: Sequence[str]) -> str:
    def choice(braces: re.Match[str]) -> str:
        *others, last = (f"`{name}`" for name in braces[1].split(","))
        return f"{', '.join(others)} or {last}" if others else last

    return _VERBS_NAMED.sub(choice, "\n".join(lines))
