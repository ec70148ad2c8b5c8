"""What makes a receipt acceptable, and what makes it stale."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from m1nd_lab.investigation.skeleton.records import Receipt, ReceiptType, Requirement, Scope, SystemBlock

_CLOCK_SKEW = timedelta(minutes=5)
_OF_A_RUN = ("command", "cwd", "exit_status", "started_at", "ended_at")


def check_evidence(receipt: Receipt, now: datetime) -> None:
    """Raise ValueError if a receipt does not carry what its type needs."""
    evidence = receipt.evidence
    if not evidence.artifact_hash.strip():
        raise ValueError("evidence.artifact_hash is empty")
    if not evidence.evidence_refs or not all(map(str.strip, evidence.evidence_refs)):
        raise ValueError("evidence.evidence_refs is empty, or holds a blank")
    lacking = [name for name in _OF_A_RUN if evidence[name] is None or not str(evidence[name]).strip()]
    if receipt.type == "test" and lacking:
        raise ValueError(f"a test receipt needs evidence.{', evidence.'.join(lacking)}")
    started, end = _time(evidence.started_at, "evidence.started_at"), _time(evidence.ended_at, "evidence.ended_at")
    _time(receipt.validity.expires_on, "validity.expires_on")
    if started and end and end < started:
        raise ValueError("evidence.ended_at is before started_at")
    if any(time and time > now + _CLOCK_SKEW for time in (started, end)):
        raise ValueError("the evidence's times lie in the future (one without a zone is read as UTC)")


def scope_difference(earned: Scope, today: Scope) -> str | None:
    if earned.block_id != today.block_id:
        return f"it was earned on the block {earned.block_id!r:.200}"
    for name in ("boundary_version", "contract_version"):
        if earned[name] != today[name]:
            return f"it was earned on {name} {earned[name]}, which is now {today[name]}"
    return "the block has another set of files" if earned.resolution_hash not in (None, today.resolution_hash) else None


def why_stale(receipt: Receipt, scope: Scope, content_hash: str, now: datetime) -> str | None:
    if difference := scope_difference(receipt.scope, scope):
        return difference
    if (expiry := _time(receipt.validity.expires_on, "validity.expires_on")) and expiry <= now:
        return f"it expired on {receipt.validity.expires_on}"
    if receipt.content_hash is None:
        return "it came with a seed, and is tied to no content"
    return None if receipt.content_hash == content_hash else "a file of the block has been edited"


def own_conditions(block: SystemBlock) -> set[str]:
    """The free words of `stales_on`, in the block's contract and in its receipts."""
    contract = block.receipt_contract
    entries = [entry for entry in (*contract.required, *contract.optional) if isinstance(entry, Requirement)]
    lists = [entry.stales_on for entry in entries] + [receipt.validity.stales_on for receipt in block.receipts]
    return {condition for conditions in lists for condition in conditions}


def ended(receipt: Receipt) -> datetime:
    """A receipt without a time counts as older than any with one."""
    return _time(receipt.evidence.ended_at, "evidence.ended_at") or datetime.min.replace(tzinfo=UTC)


def has_failed(receipt: Receipt) -> bool:
    return bool(receipt.evidence.exit_status)


def lacking_types(block: SystemBlock, proven: Iterable[ReceiptType]) -> list[ReceiptType]:
    met = set(proven)
    return [name for name in block.receipt_contract.needed() if name not in met]


def _time(text: str | None, name: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text) if text else None
    except ValueError:
        raise ValueError(f"{name} {text!r:.60} is no ISO 8601 time") from None
    return time and time.replace(tzinfo=time.tzinfo or UTC)
