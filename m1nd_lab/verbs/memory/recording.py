"""Writing a memory for a caller, which `memorize` and the verbs that leave findings share."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from m1nd_lab.documents.light import Claim, references_in
from m1nd_lab.graph.model import file_id
from m1nd_lab.investigation.callers import MAINTAINER, OWNER_NAME, is_reserved
from m1nd_lab.investigation.evidence import Tie, check, tie
from m1nd_lab.investigation.memories import DEFAULT_NAMESPACE, Draft, NotApproved, Strength, TooLarge, Weaker, Written
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import quoted


class Recorded(NamedTuple):
    """`resolved` and `unresolved` are the evidence of every claim, as the file spells it."""

    written: Written
    resolved: list[str]
    unresolved: list[str]


def memorize_as(
    context: Context,
    author: str | None,
    name: str,
    claims: Sequence[Claim],
    *,
    title: str | None = None,
    state: str = "authored",
    namespace: str = DEFAULT_NAMESPACE,
    soul_source: str | None = None,
    load: bool = True,
    made_by: str | None = None,
    approved_version: str | None = None,
) -> Recorded:
    """Write claims as the memory `name`, signed by `author` or else by the caller. Raises `Refusal`.

    A claim's evidence may be anything that names a node. `made_by` is the client through which `author` made the
    claims, if they were recorded before this call. An agent replaces the owner's memory only if that has the digest
    `approved_version`.
    """
    if context.engine.project is None:
        reason = "No project is loaded, so the memory would belong to none."
        raise Refusal("brainless_root", reason, "Load the project first.", call("ingest", path="."))
    sender = made_by or context.caller.client
    author = MAINTAINER if author == made_by == OWNER_NAME else signature_of(context, author or context.caller.author)
    files = context.snapshot.files
    claims = [replace(c, evidence=[one for given in c.evidence for one in references_in(given, files)]) for c in claims]
    ties = {given: _tie(context, given) for claim in claims for given in claim.evidence}
    spelled = {given: tied.evidence if tied else given for given, tied in ties.items()}
    claims = [
        replace(claim, evidence=list(dict.fromkeys(map(spelled.__getitem__, claim.evidence)))) for claim in claims
    ]
    kept = {tied.evidence: tied for tied in ties.values() if tied}
    client = None if sender in (OWNER_NAME, author) else sender
    draft = Draft(name, claims, list(kept.values()), author, client, title, state, namespace, soul_source)
    with refusing(context, draft):
        written = context.engine.memories.write(
            draft, lambda old: context.caller.is_owner or old.text.digest == approved_version
        )
    context.engine.memories.load([written.path], wanted=load)
    cited = [reference for claim in claims for reference in claim.evidence]
    sound = {reference for reference, tied in kept.items() if tied.node_id}
    return Recorded(written, [one for one in cited if one in sound], [one for one in cited if one not in sound])


def signature_of(context: Context, author: str) -> str:
    if context.caller.is_owner:
        return MAINTAINER if author == OWNER_NAME else author
    if is_reserved(author):
        reason = f"The name {quoted(author)} is reserved for the person at the notebook."
        raise Refusal("invalid_params", reason, "Choose another name.", call("help", tool_name=context.verb.name))
    return author


def _tie(context: Context, given: str) -> Tie | None:
    """The tie of a reference, respelled as the format has it: a path in the graph, with a line for a symbol."""
    try:
        tied = tie(context.anchors, context.in_graph(given))
    except Refusal:
        return None
    if tied is None or not tied.node_id:
        return tied and Tie(given)
    is_spelled = re.fullmatch(rf"{re.escape(tied.file_path)}:\d+(-\d+)?", given.strip())
    spelling = given.strip() if is_spelled else check(context.anchors, tied).place
    taken = tie(context.anchors, spelling)
    if tied.node_id != file_id(tied.file_path) and not (taken and taken.node_id == tied.node_id):
        spelling = tied.node_id  # Another symbol shares its line.
    return structs.replace(tied, evidence=spelling, root=context.roots.owner_of(tied.file_path).prefix)


@contextmanager
def refusing(context: Context, draft: Draft) -> Iterator[None]:
    """Turns each reason why a draft cannot be written into a refusal."""
    step = call("help", tool_name=context.verb.name)
    try:
        yield
    except NotApproved:
        reason = f"{quoted(draft.name)} is now a memory of the owner's. Nothing was written."
        finding = call("seek", query=draft.name, node_types=["claim"])
        raise Refusal("source_modified", reason, "Read it, and use another name.", finding) from None
    except Weaker as weaker:
        raise Refusal(
            "weaker_rewrite",
            f"{quoted(draft.name)} is live as {_worded(weaker.live)}, and this rewrite is {_worded(weaker.offered)}. "
            "Nothing was written.",
            f"Use another label, or state it as strongly if that is true. A person may edit or delete {weaker.path}.",
            call("seek", query=draft.name, node_types=["claim"]),
            live=weaker.live._asdict(),
            offered=weaker.offered._asdict(),
        ) from None
    except TooLarge:
        raise Refusal("invalid_params", "The memory would be larger than 5 MB.", "Split it up.", step) from None
    except OSError as error:
        raise unwritable(context.engine.memories.own.path, error) from None


def unwritable(folder: Path, error: OSError) -> Refusal:
    reason = f"The memory cannot be written in {folder}: {error.strerror}."
    return Refusal("state_unavailable", reason, "Make room there, or mend its permissions.", call("health"))


def _worded(strength: Strength) -> str:
    return strength.state + ("" if strength.confidence is None else f" with confidence {strength.confidence:g}")
