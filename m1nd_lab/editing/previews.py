"""Plans that were shown and not yet written. They are stored, since a request for one can outlast a kernel."""

import secrets
import time
from typing import Any

from msgspec.structs import replace

from m1nd_lab.editing.plans import Plan
from m1nd_lab.investigation.callers import Caller
from m1nd_lab.refusal import Call
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

PREVIEW_SECONDS = 300
_KEPT_PREVIEWS = 200


class Preview(Record, frozen=True):
    """`made_by` is the call that makes it anew. `details` is whatever that verb's commit needs."""

    preview_id: str
    principal: str
    expires: float
    plan: Plan
    made_by: Call
    details: dict[str, Any]
    batch_id: str | None = None  # Set once it has been written.


class Previews:
    def __init__(self, store: Store) -> None:
        self._previews = Shelf(store, "preview", Preview)

    def add(self, caller: Caller, plan: Plan, made_by: Call, details: dict[str, Any] | None = None) -> str:
        preview_id, expires = f"pre_{secrets.token_hex(6)}", time.time() + PREVIEW_SECONDS
        with self._previews.locked():
            self._previews.put(preview_id, Preview(preview_id, caller.principal, expires, plan, made_by, details or {}))
            self._previews.trim(_KEPT_PREVIEWS)
        return preview_id

    def find(self, preview_id: str, caller: Caller) -> Preview | None:
        """An agent has only its own, and the owner has all."""
        found = self._previews.get(preview_id)
        return found if found and (caller.is_owner or found.principal == caller.principal) else None

    def keep_for(self, preview_id: str, seconds: float) -> None:
        self._previews.update(preview_id, lambda kept: replace(kept, expires=max(kept.expires, time.time() + seconds)))

    def mark_written(self, preview_id: str, batch_id: str) -> None:
        def emptied(kept: Preview) -> Preview:
            return replace(kept, batch_id=batch_id, plan=replace(kept.plan, edits=[]))

        self._previews.update(preview_id, emptied)
