import time
from typing import Annotated, Any, Self

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.editing.plans import FileDiff
from m1nd_lab.editing.underway import Relay
from m1nd_lab.investigation.authority import Request, RequestState
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Prose
from m1nd_lab.text.compact import refusal_text
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.editing.effects import diff_blocks, proposal_of
from m1nd_lab.verbs.stored import revived, stored_answer
from m1nd_lab.wording import quoted

_POLL_SECONDS = 0.1  # Another kernel may be the one that decides, so the store is polled.


class RequestStatus(Answer, frozen=True, kw_only=True):
    request_id: str
    verb: str
    state: RequestState
    reason: str | None
    result: dict[str, Any] | None
    unwritten: list[FileDiff] = []  # The edit of a request that went stale or expired, so that it is not lost.
    undone: bool = False  # The owner has taken back what the call wrote.

    def blocks(self) -> list[Block]:
        outcome = self._outcome()
        if self.undone:
            return [Prose("Its files were put back as they were before it.")]
        if isinstance(outcome, Answer):
            return [Prose(outcome.summary), *outcome.blocks()]
        return [Prose(refusal_text(outcome))] if outcome else diff_blocks(self.unwritten, in_text=True)

    def row_fields(self) -> tuple[str, ...]:
        return ("result",)

    def row_count(self) -> int:
        outcome = self._outcome()
        return outcome.row_count() if isinstance(outcome, Answer) and not self.undone else 0

    def page(self, start: int, stop: int) -> Self:
        outcome = self._outcome()
        return replace(self, result=outcome.page(start, stop).to_dict()) if isinstance(outcome, Answer) else self

    def _outcome(self) -> Answer | Refusal | None:
        return revived(self.verb, self.result) if self.result else None


@verb(
    example={"request_id": "req_0123456789abcdef"},
    after="journal",
    stages=("operate",),
    cues="approval approved permission pending denied waiting",
    needs_graph=False,
)
def request_status(
    context: Context,
    request_id: Annotated[str, Field(max_length=64)],
    *,
    wait_seconds: Annotated[float, Field(ge=0, le=60)] = 0,
) -> RequestStatus:
    """What became of a call that needed approval?

    Once the owner has approved, this holds the call's own result. A request expires after an hour, and goes stale
    if a file that it touches changes first. `undone` says that the owner has since taken its edit back.

    Args:
        request_id: The id from the refusal.
        wait_seconds: How long to wait for a decision.
    """
    deadline = time.monotonic() + wait_seconds
    relay = Relay(context.engine.underway, context.progress)
    while (request := _own_request(context, request_id)).state == "pending":
        relay(request.agent, request.effect)
        if time.monotonic() >= deadline:
            break
        time.sleep(_POLL_SECONDS)
    relay.flush()
    outcome = stored_answer(context.engine.journal, request.result_seq) if request.result_seq else None
    answer = RequestStatus(
        summary=f"{request.effect}: {request.state}." + (f" Reason: {request.reason}" if request.reason else ""),
        request_id=request_id,
        verb=request.verb,
        state=request.state,
        reason=request.reason,
        result=outcome.to_dict() if outcome else None,
    )
    if request.state == "pending" and relay.is_following:
        answer = replace(answer, summary=f"{request.effect}: approved, and still running.")
        return answer.then(context.retry(wait_seconds=30), "Wait for its result", "proving")
    if request.state == "pending":
        gaps = [] if context.engine.attention.consoles else ["No console is open, so tell the person that this waits."]
        return replace(answer, what_is_missing=gaps).then(
            context.retry(wait_seconds=30), "Wait for the owner", "blocked"
        )
    if request.state in ("expired", "stale") and (proposed := proposal_of(context.engine.authority, request_id)):
        # Sending the same text again would undo whatever changed meanwhile. An ignored file's lines are not shown.
        indexed = [file for file in proposed.files if file.file_path in context.snapshot.files]
        answer = replace(answer, unwritten=proposed.files if context.caller.is_owner else indexed)
        step = call("view", file_path=indexed[0].file_path) if indexed else call("attention")
        return answer.then(step, "Redo the edit on the file as it is now", "blocked")
    if request.state in ("expired", "stale"):
        return answer.then(call(request.verb, **request.arguments), "Ask again", "blocked")
    if (batch_id := (answer.result or {}).get("batch_id")) and batch_id in context.engine.writer.undone_ids():
        answer = replace(answer, summary=f"{request.effect}: approved, then undone by the owner.", undone=True)
    elif outcome and outcome.next_call:
        return _with_envelope_of(outcome, answer).then(outcome.next_call, "Go on from its result")
    return answer.then(call("attention"), "See what the person is looking at", "blocked")


def _with_envelope_of(outcome: Answer | Refusal, answer: RequestStatus) -> RequestStatus:
    """A text reply shows the result's blocks alone, so its doubts and cuts must stand beside them."""
    if isinstance(outcome, Refusal):
        return replace(answer, proof_state="blocked")
    return replace(
        answer,
        proof_state=outcome.proof_state,
        what_is_missing=outcome.what_is_missing,
        truncated=outcome.truncated,
        inline_summary=outcome.inline_summary,
        notebook_cells=outcome.notebook_cells,
    )


def _own_request(context: Context, request_id: str) -> Request:
    found = context.engine.authority.find(request_id)
    if found is None or not (context.caller.is_owner or found[1].principal == context.caller.principal):
        raise Refusal(
            "invalid_params",
            f"You have made no request {quoted(request_id)}.",
            "Use the request_id from your own refusal.",
            call("journal", author=context.caller.client, limit=10),
        )
    return found[0]
