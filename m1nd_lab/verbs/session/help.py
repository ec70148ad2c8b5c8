import difflib
import math
import re
from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.tracebacks.reading import read_traceback
from m1nd_lab.editing.moving.examples import NO_MOVE
from m1nd_lab.refusal import Call, call
from m1nd_lab.retrieval.words import count_words, stems_of
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose, Row, Table
from m1nd_lab.text.compact import answer_text
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import DECLARED, Family, Stage, Verb, by_family, public_verbs, verb
from m1nd_lab.verbs.missions.access import held_missions, mission_call
from m1nd_lab.verbs.reference import argument_rows
from m1nd_lab.verbs.session.help_methods import OWNERS_METHODS, method_for
from m1nd_lab.wording import counted, quoted

Mode = Literal["overview", "tool", "route", "recovery", "workflow"]

# Each refusal's code, with the way back and the verb that leads there.
RECOVERY = {
    "needs_ingest": ("Nothing is loaded. Load the project's folder, then repeat the call.", "ingest"),
    "unknown_node": ("Take one of the nearest names, or find the node by its purpose.", "seek"),
    "ambiguous_node": ("Repeat the call with one of the candidate ids, or with path:line.", "seek"),
    "invalid_params": ("Send the refusal's corrected call, or look up the verb's arguments.", "help"),
    "path_not_found": ("Take one of the nearest paths, or list the files.", "glob"),
    "outside_root": ("Use a path inside a loaded root, or ask to load the other folder.", "health"),
    "newer_snapshot": ("A later release saved that snapshot. Upgrade, or read the project anew.", "ingest"),
    "protected_state": ("m1nd Lab's own state is closed to verbs. Choose a source file.", "glob"),
    "generic_action_authority_required": (
        "The owner has been asked. Do not retry: pass the request_id to request_status.",
        "journal",
    ),
    "request_denied": ("The owner said no. Go on without that call, and see if they left you a note.", "attention"),
}
# Needs that another tool meets better.
_ELSEWHERE = {
    r"compil|type.?(error|check)|lint": "The compiler or type checker is the authority on this; run it.",
    r"\b(run|execute)\b.*\btests?\b": "Run the project's tests yourself; m1nd Lab never runs its code.",
    r"\b(exact|literal|string|todo|grep)\b": "For one exact string, plain text search such as grep does as well.",
}
_WORKFLOWS: dict[Stage | None, Sequence[str]] = {
    None: ("health", "seek", "view", "impact", "show"),
    "orient": ("audit", "layers", "seek"),
    "find": ("seek", "search", "view"),
    "ground": ("view", "why"),
    "diagnose": ("search", "view", "impact", "why"),
    "plan": ("seek", "impact", "batch_view"),
    "edit": ("impact", "view"),
    "review": ("impact", "why", "show"),
    "operate": ("health", "trust_selftest", "ingest"),
    "handoff": ("journal", "show"),
}


class Suggestion(Record, frozen=True):
    tool: str
    question: str
    call: Call


class Argument(Record, frozen=True):
    name: str
    accepts: str
    default: str
    meaning: str


class FamilyOfVerbs(Record, frozen=True):
    family: str
    purpose: str
    verbs: list[str]


class Guidance(Record, frozen=True):
    recommended_tools: list[str] = []
    recommended_sequence: list[str] = []
    required_inputs: list[str] = []
    missing_context: list[str] = []
    minimal_calls: list[Call] = []
    rejected_alternatives: list[str] = []
    recovery_steps: list[str] = []


class Help(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"families": 1, "suggestions": 1, "arguments": 1}

    mode: Mode
    tool: str | None = None
    found: bool = True
    details: str = ""
    arguments: list[Argument] = []
    families: list[FamilyOfVerbs] = []
    suggestions: list[Suggestion] = []
    guidance: Guidance = Guidance()
    formatted: str = ""

    def blocks(self) -> list[Block]:
        advice = [*self.guidance.recovery_steps, *self.guidance.rejected_alternatives, *self.guidance.missing_context]
        brief = self.mode == "overview"
        return [
            Prose("\n".join(filter(None, [self.details, *advice]))),
            Table(Argument.__struct_fields__, [(a.name, a.accepts, a.default, a.meaning) for a in self.arguments]),
            Table(FamilyOfVerbs.__struct_fields__, [(f.family, f.purpose, ", ".join(f.verbs)) for f in self.families]),
            Listing(
                [Row(s.tool, note=s.question, example=None if brief else s.call) for s in self.suggestions],
                title="Core verbs" if brief and self.tool is None else "",
            ),
        ]


@verb(example={"intent": "find who calls a function"}, stages=("orient",), cues="usage tools", needs_graph=False)
def help(
    context: Context,
    tool_name: Annotated[str, Field(max_length=100)] | None = None,
    *,
    mode: Mode | None = None,
    intent: Annotated[str, Field(max_length=10_000)] | None = None,
    stage: Stage | None = None,
    path: PathRef | None = None,
    error_text: Annotated[str, Field(max_length=100_000)] | None = None,
    recent_tools: Annotated[list[str], ONE_OR_MORE] | None = None,
    max_suggestions: Annotated[int, Field(ge=1, le=20)] = 3,
    render: Literal["full", "compact", "none"] = "full",
) -> Help:
    """Which verb do I use, how, and how do I recover?

    With no arguments it lists every verb, by family.

    Args:
        tool_name: A verb to explain, or a family to list with the question of each verb. Several words are an intent.
        mode: What kind of help; inferred from the other arguments when absent.
        intent: What you want to do, in plain words.
        stage: The stage of your work, for a sequence of verbs.
        path: The file that you are working on, to use in the suggested calls.
        error_text: A refusal or an error to recover from.
        recent_tools: Verbs that you have just tried; they rank lower.
        max_suggestions: How many verbs to suggest for an intent.
        render: `compact` leaves out the explanations, and `none` also leaves `formatted` empty.
    """
    if tool_name and len(tool_name.split()) > 1 and not (intent or mode):
        tool_name, intent = None, tool_name
    given: dict[Mode, object] = {"tool": tool_name, "recovery": error_text, "route": intent, "workflow": stage}
    mode = mode or next((kind for kind, value in given.items() if value), "overview")
    guide = _Guide(context, path)
    if mode == "tool" and tool_name:
        answer = guide.tool(tool_name.strip().removeprefix("lab.").removesuffix("()"), max_suggestions)
    elif mode == "recovery" and error_text:
        answer = guide.recovery(error_text)
    elif mode == "route" and intent:
        answer = guide.route(intent, stage, recent_tools or [], max_suggestions)
    elif mode == "workflow":
        answer = guide.offer("workflow", f"A sequence for the {stage or 'usual'} stage.", _WORKFLOWS[stage])
    else:
        lacking = {"tool": "tool_name", "recovery": "error_text", "route": "intent"}.get(mode)
        answer = guide.overview([f"Mode {mode} needs {lacking}."] if lacking else [])
    if render != "full":
        answer = replace(answer, details="", arguments=[replace(item, meaning="") for item in answer.arguments])
    return replace(answer, formatted="" if render == "none" else answer_text(answer))


class _Guide:
    def __init__(self, context: Context, path: str | None) -> None:
        self._context = context
        self._path = path if path in context.snapshot.files else None
        self._node: str | None = None  # What the intent names.

    def overview(self, missing: list[str]) -> Help:
        verbs = public_verbs()
        return Help(
            summary=f"{len(verbs)} verbs. tool_name explains a verb or a family, and intent finds the verb for a need.",
            mode="overview",
            details="Name a node by id, path, path:line, name or Class.method.\n"
            f"In Python, the owner also has {', '.join(OWNERS_METHODS)}.",
            families=[FamilyOfVerbs(f.name, f.purpose, [known.name for known in f.verbs]) for f in by_family(verbs)],
            suggestions=[self._suggest(known) for known in verbs if known.is_core],
            guidance=Guidance(recommended_sequence=list(_WORKFLOWS[None]), missing_context=missing),
        ).then(self._suggest(DECLARED["seek" if self._context.snapshot.files else "ingest"]).call, "Try it")

    def family(self, family: Family) -> Help:
        names = [known.name for known in family.verbs]
        return Help(
            summary=f"{family.name}, {counted(len(names), 'verb')}: {family.purpose}",
            mode="overview",
            tool=family.name,
            suggestions=[self._suggest(known) for known in family.verbs],
            guidance=Guidance(recommended_tools=names),
        ).then(call("help", tool_name=names[0]), f"Look up {names[0]}")

    def method(self, mode: Mode, name: str) -> Help:
        method = OWNERS_METHODS[name]
        answer = Help(
            summary=f"lab.{name}({method.arguments}) {method.purpose}.",
            mode=mode,
            tool=name,
            details=f"It is no verb: only the owner can call it, in Python, where help(lab.{name}) says more.",
        )
        if name == "export":
            return answer.then(call("note"), "See the board, which a report's conclusions come from")
        return answer.then(call("help"), "List the verbs")

    def tool(self, name: str, count: int) -> Help:
        verbs = {known.name: known for known in public_verbs()}
        if name not in verbs:
            if name in OWNERS_METHODS:
                return self.method("tool", name)
            for family in by_family(verbs.values()):
                if family.name == name:
                    return self.family(family)
            close = difflib.get_close_matches(name, verbs, count, cutoff=0.4)
            answer = self.offer("tool", f"There is no verb {quoted(name)}.", close)
            return replace(answer, found=False).then(call("help", tool_name=next(iter(close), None)), "Look it up")
        known, example = verbs[name], self._suggest(verbs[name]).call
        approval = f" An agent needs approval for {known.approval.when}." if known.approval else ""
        return Help(
            summary=f"{name}: {known.question}",
            mode="tool",
            tool=name,
            details=" ".join(known.details.split()) + approval,
            arguments=[Argument(*row) for row in argument_rows(known)],
            guidance=Guidance([name], [name], known.required, minimal_calls=[example]),
        ).then(*self._first_step(known, example))

    def route(self, intent: str, stage: Stage | None, recent: list[str], count: int) -> Help:
        if method := method_for(intent):
            return self.method("route", method)
        named = self._context.nodes_mentioned(intent)
        self._node = self._context.shortest_reference(named[0]) if named else None
        wanted = _stems(intent.replace(self._context.snapshot.nodes[named[0]].name, "") if named else intent)
        known = {v.name: (_stems(f"{v.name} {v.cues}"), _stems(v.question)) for v in public_verbs()}

        def fit(name: str) -> float:
            cues, question = known[name]
            shared = sum(
                (2 if stem in cues else 1) / math.sqrt(sum(stem in a | b for a, b in known.values()))
                for stem in wanted & (cues | question)
            )
            return shared * (1.5 if stage in DECLARED[name].stages else 1) * (0.5 if name in recent else 1)

        best = max(map(fit, known))
        ranked = sorted((name for name in known if fit(name) > best / 3), key=fit, reverse=True)[:count]
        summary = f"For {quoted(intent)}, use {ranked[0]}." if ranked else "No verb fits those words; seek finds code."
        answer = self.offer("route", summary, ranked or ["seek"], query=None if ranked else intent)
        better = [advice for pattern, advice in _ELSEWHERE.items() if re.search(pattern, intent.lower()[:500])]
        return replace(answer, guidance=replace(answer.guidance, rejected_alternatives=better))

    def recovery(self, error_text: str) -> Help:
        code = next((code for code in RECOVERY if code in error_text), None)
        if code:
            answer, step = (
                self.offer("recovery", f"That is the refusal {code}.", [RECOVERY[code][1]]),
                RECOVERY[code][0],
            )
        elif any(failure.frames for report in read_traceback(error_text).reports for failure in report.failures):
            answer = self.offer("recovery", "That is a traceback.", ["trace"])
            step = "Pass the whole text to trace, which names the code behind it."
            answer = (
                answer.then(call("trace", error_text=error_text), "Trace it", "triaging")
                if len(error_text) < 2000
                else answer
            )
        else:
            message = error_text.strip().rpartition("\n")[2].rpartition(": ")[2][:80]
            answer = self.offer("recovery", "That is no refusal of ours.", ["search", "seek"], query=message.strip())
            step = "Find where the project raises the message. If it came from a compiler, start at the line it names."
        return replace(answer, guidance=replace(answer.guidance, recovery_steps=[step]))

    def offer(self, mode: Mode, summary: str, names: Sequence[str], query: str | None = None) -> Help:
        suggestions = [self._suggest(DECLARED[name], query) for name in names]
        guidance = Guidance(
            recommended_tools=list(names),
            recommended_sequence=list(names) if mode == "workflow" else list(names[:1]),
            required_inputs=DECLARED[names[0]].required if names else [],
            missing_context=[] if self._context.snapshot.files else ["No project is loaded; call ingest first."],
            minimal_calls=[suggestion.call for suggestion in suggestions],
        )
        answer = Help(summary=summary, mode=mode, suggestions=suggestions, guidance=guidance)
        if not suggestions:
            return answer.then(call("help"), "List the verbs")
        return answer.then(*self._first_step(DECLARED[names[0]], suggestions[0].call))

    def _first_step(self, known: Verb, example: Call) -> tuple[Call, str]:
        if known.family == "blocks" and self._context.engine.skeletons.current():
            return call("system_blocks_snapshot"), "Start with the map and its version"
        if example["arguments"].get("symbol") == NO_MOVE[0]:
            return call("glob", pattern="**/*.{py,rs}"), "No move was found to try: only Python and Rust functions move"
        if known.after is None:
            return example, "Try it"
        if known.after == "mission_start" and (held := held_missions(self._context)):
            return mission_call(self._context, "mission_next", held[-1]), "Go on with your mission"
        before = DECLARED[known.after]
        step = self._first_step(before, self._suggest(before).call)[0]
        return step, f"Start with {step['tool']}"

    def _suggest(self, known: Verb, query: str | None = None) -> Suggestion:
        arguments = self._context.example(known)["arguments"]
        own = dict.fromkeys(("node_id", "center"), self._node or self._path) | {"target": self._node}
        own |= {"file_path": self._path, "query": query}
        return Suggestion(
            known.name, known.question, call(known.name, **{k: own.get(k) or v for k, v in arguments.items()})
        )


def _stems(text: str) -> set[str]:
    return set(stems_of([*count_words(text), *re.findall(r"\bwh[oy]\b", text.lower())]))
