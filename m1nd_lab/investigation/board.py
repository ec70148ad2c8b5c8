"""The shared board of findings, hypotheses and questions, and the messages that its entries send."""

import time
from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from m1nd_lab.investigation.anchors import Anchor
from m1nd_lab.investigation.callers import OWNER_NAME, Caller
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

NoteKind = Literal["finding", "hypothesis", "question", "dead_end"]
NoteState = Literal["open", "confirmed", "refuted", "answered"]

_EVERYONE = ""
_UNREAD = (
    "FROM messages WHERE recipient IN (?1, ?2, '') "
    # Agents that share a client are told apart by their `agent_id`.
    "AND (client != ?1 OR (recipient = ?2 AND author != ?2)) AND id > "
    "coalesce((SELECT last_read FROM inboxes WHERE inboxes.client = ?1 AND inboxes.recipient = messages.recipient), 0)"
)


class Remark(Record, frozen=True):
    """One step in an entry's history."""

    time: str
    author: str
    client: str
    state: NoteState
    text: str | None
    cited: list[str] | None = None  # The labels of the nodes that replaced the entry's own.

    def in_words(self, state_before: NoteState) -> str:
        marked = f"Marked {self.state}." * (self.state != state_before)
        cited = f"Cited {', '.join(self.cited)}." if self.cited else ""
        return " ".join(filter(None, [marked, cited, self.text]))


class Note(Record, frozen=True):
    note_id: str
    kind: NoteKind
    text: str
    state: NoteState
    author: str
    client: str
    to: str | None
    created: str
    anchors: list[Anchor]
    history: list[Remark]


class Message(Record, frozen=True):
    """A new entry for its addressee, or a remark on one for those who wrote or got it."""

    note_id: str
    author: str
    client: str
    text: str


class Board:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._notes = Shelf(store, "note", Note)

    def notes(self) -> list[Note]:
        return self._notes.all()

    def find(self, note_id: str) -> Note | None:
        return self._notes.get(note_id)

    def add(
        self, caller: Caller, kind: NoteKind, text: str, state: NoteState, anchors: Sequence[Anchor], to: str | None
    ) -> Note:
        """What the owner addresses to nobody goes to every agent."""
        with self._notes.locked():
            note_id, now = f"note_{self._notes.next_number()}", timestamp(time.time())
            first = Remark(now, caller.author, caller.client, state, None)
            note = Note(note_id, kind, text, state, caller.author, caller.client, to, now, list(anchors), [first])
            if to or caller.is_owner:
                self._send(caller, note_id, to or _EVERYONE, text)
            return self._notes.put(note_id, note)

    def remark(
        self,
        caller: Caller,
        note_id: str,
        state: NoteState | None,
        text: str | None,
        anchors: Sequence[Anchor] | None,
        to: str | None,
    ) -> Note | None:
        """Add to an entry's history. Its own text never changes; new anchors replace the old."""

        def changed(note: Note) -> Note:
            cited = None if anchors is None else [anchor.label for anchor in anchors]
            step = Remark(timestamp(time.time()), caller.author, caller.client, state or note.state, text, cited)
            said = step.in_words(note.state) or note.text
            named = sorted({note.author, note.to or note.author, to or note.author} - {caller.author})
            for recipient in [_EVERYONE] if note.client == OWNER_NAME and not note.to else named:
                self._send(caller, note_id, recipient, said)
            kept = note.anchors if anchors is None else list(anchors)
            return replace(note, state=step.state, anchors=kept, history=[*note.history, step])

        return self._notes.update(note_id, changed)

    def unread_from_owner(self, caller: Caller) -> int:
        sql = f"SELECT count(*) {_UNREAD} AND client = ?3"
        return int(self._store.query(sql, caller.client, caller.author, OWNER_NAME)[0][0])

    def collect(self, caller: Caller, limit: int) -> list[Message]:
        """The oldest messages that a caller has not had. Marks are per client, so none can swallow another's."""
        with self._store.transaction() as database:
            sql = f"SELECT * {_UNREAD} ORDER BY id LIMIT ?3"
            rows = database.execute(sql, (caller.client, caller.author, limit)).fetchall()
            marks = [(caller.client, row["recipient"], row["id"]) for row in rows]
            database.executemany("INSERT OR REPLACE INTO inboxes VALUES (?, ?, ?)", marks)
        return [Message(row["note_id"], row["author"], row["client"], row["text"]) for row in rows]

    def _send(self, caller: Caller, note_id: str, recipient: str, text: str) -> None:
        with self._store.transaction() as database:
            row = note_id, caller.author, caller.client, recipient, text
            database.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?)", row)
