"""Asking the person for an approval through the agent's host, when no console could show the request."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import accumulate
from typing import Any

from mcp import types

from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.authority import INTERRUPTED, Request
from m1nd_lab.investigation.callers import Caller
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.compact import call_text
from m1nd_lab.verbs import approvals
from m1nd_lab.verbs.dispatch import AUTHORITY_REQUIRED
from m1nd_lab.verbs.editing.effects import Proposal, proposal_of
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.verbs.stored import stored_answer
from m1nd_lab.wording import clipped, counted, one_line, quoted

QUESTION = "approval"
_LONGEST_CALL = 4000
_LONGEST_DIFF = 6000
_MOST_PATHS = 20


def question_for(engine: Engine, refusal: Refusal) -> types.InputRequiredResult | None:
    """The question that could lift a refusal, unless the person can decide in a console."""
    is_waiting = refusal.code == AUTHORITY_REQUIRED and "request_id" in refusal.details
    found = engine.authority.find(refusal.request_id) if is_waiting and not engine.attention.consoles else None
    if found is None:
        return None
    form = types.ElicitRequestFormParams(
        message=_message(found[0], proposal_of(engine.authority, found[0].request_id)),
        requested_schema={"type": "object", "properties": {}},
    )
    return types.InputRequiredResult(
        input_requests={QUESTION: types.ElicitRequest(params=form)}, request_state=found[0].request_id
    )


def decide(
    engine: Engine, caller: Caller, request_id: str, responses: Mapping[str, Any], progress: Progress
) -> str | None:
    """Carry out the person's answer, and return the cursor to the call's result. Raises `Refusal` if there is none.

    None means that the caller has no such request here.
    """
    found = engine.authority.find(request_id)
    if found is None or found[1].principal != caller.principal:
        return None
    response = responses.get(QUESTION)
    action = response.action if isinstance(response, types.ElicitResult) else "cancel"
    with suppress(Refusal):  # The request tells what came of it, also if a console was quicker.
        if action == "accept":
            approvals.approve(engine, request_id, progress, via="elicitation")
        elif action == "decline":
            approvals.deny(engine, request_id, "", via="elicitation")
    request = (engine.authority.find(request_id) or found)[0]
    if request.result_seq is None:
        raise _not_run(request)
    if isinstance(outcome := stored_answer(engine.journal, request.result_seq), Refusal):
        raise outcome
    return f"{request.result_seq}.0"


def _message(request: Request, proposal: Proposal | None) -> str:
    """What an agent wrote stays on its line, so that it cannot pose as our words."""
    step, paths = call_text({"tool": request.verb, "arguments": request.arguments}), list(request.touches)
    lines = [f"{request.agent} asks for your approval in m1nd Lab.", f"Effect: {request.effect}."]
    if paths:
        more = f" and {counted(len(paths) - _MOST_PATHS, 'other')}" if len(paths) > _MOST_PATHS else ""
        lines.append(f"Touches: {', '.join(paths[:_MOST_PATHS])}{more}")
    lines += _change(proposal) if proposal else [f"Call: {clipped(step, _LONGEST_CALL)}"]
    if len(step) > _LONGEST_CALL and not proposal:
        lines.append(f"That is the start of {len(step):,} characters. lab.requests() in a notebook has them all.")
    lines.append(f"Accept runs this call once. Decline denies it. Cancel leaves it waiting as {request.request_id}.")
    return "\n".join(map(one_line, lines))


def _change(proposal: Proposal) -> list[str]:
    """Each line of the diff starts with its sign, so none can pose as ours either."""
    lines = [proposal.summary, *(f"Note: {clipped(gap, 200)}" for gap in proposal.what_is_missing[:5])]
    lines += [f"The agent's reason: {quoted(proposal.description, 500)}"] if proposal.description else []
    diff = [one_line(line) for file in proposal.files for line in file.diff.split("\n")[:-1]]
    whole = sum(size <= _LONGEST_DIFF for size in accumulate(len(line) + 1 for line in diff))
    if whole == len(diff):
        return [*lines, *diff]
    cut = f"The diff is cut: only {whole:,} of its {len(diff):,} lines are shown. Accept writes all of it."
    return [*lines, *diff[:whole], f"{cut} To read it first, cancel and open lab.console() in a notebook."]


def _not_run(request: Request) -> Refusal:
    if request.state == "denied":
        reason = f"The owner denied this: {request.effect}. {request.reason or ''}".strip()
        return Refusal("request_denied", reason, "Do not ask again; go on without it.", call("attention"))
    if request.state == "pending":
        return Refusal(
            AUTHORITY_REQUIRED,
            f"{request.effect} needs the owner's approval, and the question got no answer.",
            f"Request {request.request_id} still waits. Tell the person, who can approve it in a notebook or have "
            "you repeat the call.",
            call("request_status", request_id=request.request_id),
            request_id=request.request_id,
        )
    reason = f"Request {request.request_id} is {request.state}" + (f": {request.reason}." if request.reason else ".")
    if request.reason == INTERRUPTED:
        return Refusal("kernel_lost", reason, "Check the journal before you repeat it.", call("journal", limit=5))
    code = "source_modified" if request.state == "stale" else AUTHORITY_REQUIRED
    return Refusal(code, reason, "Repeat the call to ask again.", call(request.verb, **request.arguments))
