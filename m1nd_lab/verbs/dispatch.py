"""The one path that every call takes: validate, authorise, refresh, run, journal."""

import difflib
import re
import time
from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from typing import Any

import msgspec
from msgspec.structs import replace

from m1nd_lab.indexing.update import Progress, no_progress
from m1nd_lab.investigation.authority import MOST_PENDING_PER_AGENT, Need
from m1nd_lab.investigation.callers import Caller, is_reserved
from m1nd_lab.investigation.journal import Outcome, Reading
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.text.answer import Answer, mentions, source_shown
from m1nd_lab.text.budget import fit
from m1nd_lab.verbs.arguments import Common, InvalidArguments, explain, given_arguments, own_arguments, validate
from m1nd_lab.verbs.catalog import PUBLIC_VERBS, VERBS
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Verb
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.verbs.missions.steering import steered
from m1nd_lab.verbs.session.ingest import needs_ingest
from m1nd_lab.verbs.steadiness import run_steadily
from m1nd_lab.verbs.stored import stored_answer
from m1nd_lab.wording import clipped, counted, quoted

AUTHORITY_REQUIRED = "generic_action_authority_required"
_JOURNALED_NODES = 20
_LONGEST_REPEATED_ARGUMENTS = 150


class StaleApproval(Exception):
    """What a call would touch is no longer what the owner approved."""

    def __init__(self, was: Mapping[str, str], now: Mapping[str, str]) -> None:
        self.paths = [path for path in {**was, **now} if was.get(path) != now.get(path)]


def dispatch(
    engine: Engine,
    caller: Caller,
    name: str,
    arguments: Mapping[str, Any],
    *,
    progress: Progress = no_progress,
    default_budget: int | None = None,
    approved: Need | None = None,
    on_journaled: Callable[[int], None] = lambda seq: None,
) -> Answer:
    """Run a verb and return its answer, cut to the budget. Raises `Refusal`. Either way the call is journaled."""
    require_open(engine)
    started = time.perf_counter()
    name, arguments = unwrapped(name, arguments)

    def record(summary: str, outcome: Outcome, result: Any = None, node_ids: list[str] | None = None) -> int:
        elapsed = round(1000 * (time.perf_counter() - started), 1)
        seq = engine.journal.append(
            caller, clipped(name, 60), arguments, summary,
            outcome=outcome, node_ids=node_ids or (), elapsed_ms=elapsed, result=result,
        )  # fmt: skip
        on_journaled(seq)
        return seq

    try:
        context = Context(engine, caller, _find(name, caller), progress)
        checked = _validate(context, arguments)
        caller = context.caller = caller.signing(checked.agent_id)
        arguments = context.given = given_arguments(checked)
        if checked.cursor:
            answer, start = _stored(context, checked.cursor)
            arguments = {"cursor": checked.cursor}
            seq = record(f"Continued the reply to call {answer.seq}.", "ok")
        else:
            context.arguments, context.approved = own_arguments(checked), approved
            _authorise(context)
            answer, node_ids = _run(context)
            try:
                seq, start = record(answer.summary, "ok", answer, node_ids), 0
            except Refusal as refusal:
                if context.verb.writes != "source":
                    raise
                # A refusal would say that nothing changed.
                return replace(answer, what_is_missing=[f"Done, but not journaled. {refusal}", *answer.what_is_missing])
            answer = replace(answer, seq=seq, elapsed_ms=round(1000 * (time.perf_counter() - started), 1))
    except Refusal as refusal:
        outcome: Outcome = "pending" if "request_id" in refusal.details else "refused"
        refusal.details["seq"] = record(refusal.reason, outcome, refusal.to_dict())
        if waiting := _note_waiting(engine, caller):
            refusal.details["note_waiting"] = waiting
        raise
    except StaleApproval:
        raise
    except Exception as error:
        record(f"Failed with {type(error).__name__}: {clipped(str(error), 200)}", "error")
        raise
    engine.calls_answered += 1
    budget = checked.max_output_chars or default_budget
    paging = checked.model_dump(include={"reply", "max_output_chars"}, exclude_defaults=True)
    answer = replace(answer, note_waiting=_note_waiting(engine, caller))
    is_brief = budget is not None and not paging and not checked.cursor and "top_k" not in arguments
    resume = partial(continuation, engine, name, answer, paging=paging)
    page = fit(answer, checked.reply, budget, start, resume, is_brief=is_brief)
    if not approved:  # An approved call's source reaches its agent through `request_status`.
        engine.journal.record_readings(_readings(context, seq, page))
    return page


def require_open(engine: Engine) -> None:
    if engine.is_closed:
        raise Refusal("lab_closed", "This lab has been closed.", "Open it again with Lab(path).")


def unwrapped(name: str, arguments: Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
    """The call inside `call {verb, arguments}`. Arguments set beside the two are passed on."""
    inner = arguments.get("arguments") or {}
    if name != "call" or not isinstance(arguments.get("verb"), str) or not isinstance(inner, Mapping):
        return name, arguments
    return arguments["verb"], {
        key: value for key, value in arguments.items() if key not in ("verb", "arguments")
    } | dict(inner)


def _find(name: str, caller: Caller) -> Verb:
    verb = VERBS.get(name)
    if name == "call":
        step = call("call", verb="help", arguments={})
        raise Refusal(
            "invalid_params", "call takes a verb's name and an object of arguments.", "help lists the verbs.", step
        )
    if verb is None or (verb.reach == "widgets" and not caller.is_owner):
        close = difflib.get_close_matches(name[:60], [known.name for known in PUBLIC_VERBS], 3)
        raise Refusal(
            "invalid_params",
            f"There is no verb {clipped(name, 60)!r}.",
            f"Did you mean {' or '.join(close)}?" if close else "help lists the verbs.",
            call("help", tool_name=close[0] if close else None),
        )
    return verb


def _validate(context: Context, arguments: Mapping[str, Any]) -> Common:
    verb = context.verb
    try:
        checked = validate(verb, arguments)
    except InvalidArguments as invalid:
        raise explain(verb, arguments, invalid, context.example(verb)) from None
    if not context.caller.is_owner and is_reserved(checked.agent_id or ""):
        raise Refusal(
            "invalid_params",
            f"agent_id {quoted(checked.agent_id or '')} is reserved for the person at the notebook.",
            "Choose another name, or leave it out.",
            call(verb.name, **given_arguments(checked)),
        )
    return checked


def _authorise(context: Context) -> None:
    verb, caller, authority, approved = context.verb, context.caller, context.engine.authority, context.approved
    need = verb.approval.need(context, context.arguments) if verb.approval and not caller.is_owner else None
    if approved and need and need.touches != approved.touches:
        raise StaleApproval(approved.touches, need.touches)
    if need is None or approved or authority.allows(caller, verb.name, need):
        return
    request_id = authority.ask(caller, verb.name, context.given, need, need.on_request() if need.on_request else None)
    if request_id is None:
        raise Refusal(
            AUTHORITY_REQUIRED,
            f"{need.effect} needs the owner's approval, and {MOST_PENDING_PER_AGENT} of your requests already wait.",
            "Ask the person to decide those first.",
            call("journal", author=caller.client),
        )
    raise Refusal(
        AUTHORITY_REQUIRED,
        f"{need.effect} needs the owner's approval.",
        f"Request {request_id} waits in the notebook's console. Retrying will not help: collect the outcome with "
        "request_status.",
        call("request_status", request_id=request_id, wait_seconds=30),
        request_id=request_id,
    )


def _run(context: Context) -> tuple[Answer, list[str]]:
    if context.verb.needs_graph and not context.snapshot.files:
        raise needs_ingest(context.index)
    answer = steered(context, run_steadily(context, context.arguments))
    shown = list(mentions(answer.blocks()))
    index = context.engine.indexer.current
    if index.restored_from and context.verb.needs_graph and context.verb.refreshes:
        pinned = f"The graph is a snapshot of {index.restored_from} until the next ingest; quoted lines are today's."
        answer = replace(answer, what_is_missing=[*answer.what_is_missing, pinned])
    files = index.snapshot.files
    cells = {path: list(files[path].cells) for path, _ in shown if path and path in files and files[path].cells}
    node_ids = list(islice(dict.fromkeys(node_id for _, node_id in shown if node_id), _JOURNALED_NODES))
    return replace(answer, notebook_cells=cells | answer.notebook_cells), node_ids


def _note_waiting(engine: Engine, caller: Caller) -> str | None:
    unread = 0 if caller.is_owner else engine.board.unread_from_owner(caller)
    return f"unread: {counted(unread, 'note')} from the owner; call attention." if unread else None


def _readings(context: Context, seq: int, page: Answer) -> list[Reading]:
    """Each has the digest of the version that was shown, which may not be the latest any more."""
    engine, shown = context.engine, list(source_shown(page.blocks()))
    if not shown:
        return []
    graphs = engine.indexer.current.snapshot, context.snapshot  # Only the first has a file that the call included.
    digests = {code.path: g.files[code.path].digest for g in graphs for code in shown if code.path in g.files}
    if page.seq and page.seq != seq:
        digests |= {r.file_path: r.digest for r in engine.journal.readings(since=page.seq - 1) if r.seq == page.seq}
    return [
        Reading(seq, code.path, code.first_line, code.first_line + len(code.lines) - 1, digests[code.path])
        for code in shown
        if code.path in digests
    ]


def _stored(context: Context, cursor: str) -> tuple[Answer, int]:
    """The answer that a cursor points into. It is its caller's own, since it may hold what only they may read."""
    parts, journal = re.fullmatch(r"(\d{1,18})\.(\d{1,9})", cursor), context.engine.journal
    if parts and journal.was_made_by(int(parts[1]), context.caller):
        answer = stored_answer(journal, int(parts[1]))
        if isinstance(answer, context.verb.answer_type) and int(parts[2]) <= answer.row_count():
            return answer, int(parts[2])
    raise Refusal(
        "invalid_params",
        f"The cursor {cursor!r} continues no {context.verb.name} reply of yours that is still stored.",
        "Make the call again without a cursor.",
        call("help", tool_name=context.verb.name),
    )


def continuation(engine: Engine, name: str, answer: Answer, row: int, paging: Mapping[str, Any]) -> Call:
    """The call that gives a stored answer from a row on."""
    verb, event = VERBS[name], engine.journal.event(answer.seq or 0)
    paging = {**paging, "cursor": f"{answer.seq}.{row}"}
    if event and event.author != event.client:  # Coverage and missions go by the signature.
        paging["agent_id"] = event.author
    # Hosts check a tool's required arguments, so they are repeated although a continuation ignores them.
    required = {name: event.arguments.get(name) for name in verb.required} if event else {}
    if len(msgspec.json.encode(required)) > _LONGEST_REPEATED_ARGUMENTS:
        return call("call", verb=verb.name, arguments=paging)
    return call(verb.name, **required, **paging)
