"""Remembering answers that cross files, with what each one read.

Two things make an updated graph equal a rebuilt one. Each answer knows its inputs, so an edit finds every file
that it can affect. And every question on a cycle gets its fallback, so no answer depends on which was asked first.
"""

import zlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_Answer = TypeVar("_Answer")


def input_key(*parts: str) -> int:
    """Name an input. Two inputs that share a key only cause needless work."""
    return zlib.crc32("\0".join(parts).encode(errors="replace"))


class _Entry:
    __slots__ = ("answer", "asked", "inputs", "is_open", "lowest", "on_cycle")

    def __init__(self, answer: Any, order: int) -> None:
        self.answer = answer
        self.inputs: list[int] = []
        self.asked: list[_Entry] = []
        self.lowest = order  # As in Tarjan's algorithm: the earliest open question that this one leads back to.
        self.is_open = True
        self.on_cycle = False


class Memo:
    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}
        self._open: list[tuple[Hashable, _Entry]] = []
        self._count = 0
        self._current = _Entry(None, 0)

    def read(self, *parts: str) -> None:
        self._current.inputs.append(input_key(*parts))

    def read_after(self, prefix: int, last_part: str) -> None:
        """As `read`, given the key of the other parts followed by an empty one."""
        self._current.inputs.append(zlib.crc32(last_part.encode(errors="replace"), prefix))

    def read_key(self, key: int) -> None:
        self._current.inputs.append(key)

    def ask(self, fallback: _Answer, compute: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
        key = (compute.__name__, *arguments)
        asker = self._current
        entry = self._entries.get(key) or self._compute(key, fallback, compute, arguments)
        asker.asked.append(entry)
        if entry.is_open:
            asker.on_cycle = True
            asker.lowest = min(asker.lowest, entry.lowest)
        answer: _Answer = entry.answer
        return answer

    def take_inputs(self) -> set[int]:
        """Everything read, directly or not, since the last call."""
        inputs: set[int] = set()
        pending, seen = [self._current], set[_Entry]()
        while pending:
            entry = pending.pop()
            inputs.update(entry.inputs)
            for asked in entry.asked:
                if asked not in seen:
                    seen.add(asked)
                    pending.append(asked)
        self._current = _Entry(None, 0)
        return inputs

    def clear(self) -> None:
        for entry in self._entries.values():
            entry.asked.clear()
        self._entries.clear()

    def _compute(self, key: Hashable, fallback: Any, compute: Callable[..., Any], arguments: tuple[Any, ...]) -> _Entry:
        self._count += 1
        asker, order, depth = self._current, self._count, len(self._open)
        entry = self._current = self._entries[key] = _Entry(fallback, order)
        self._open.append((key, entry))
        try:
            answer = compute(*arguments)
        except Exception:  # The question may be asked again, with more stack or more files.
            for abandoned, _ in self._open[depth:]:
                del self._entries[abandoned]
            del self._open[depth:]
            asker.asked.append(entry)
            raise
        finally:
            self._current = asker
        if not entry.on_cycle:
            entry.answer = answer
        if entry.lowest == order:
            for _, member in self._open[depth:]:
                member.is_open = False
            del self._open[depth:]
        return entry
