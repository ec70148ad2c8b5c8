"""Which files add what to namespaces and to types, known without opening their facts."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from m1nd_lab.graph.model import key_of

BASES = "<bases>"  # In place of a member's name: the extension adds base types.


def namespace_key(family: str, namespace: str, name: str) -> int:
    return key_of(f"in {family} {namespace}\0{name}")


def existence_key(family: str, namespace: str) -> int:
    return key_of(f"namespace {family} {namespace}")


def namespace_keys(family: str, namespace: str) -> Iterator[int]:
    """The existence keys of a namespace and of those around it."""
    return (existence_key(family, name) for name in accumulate(namespace.split("."), "{}.{}".format))


def extension_key(family: str, type_name: str, name: str) -> int:
    return key_of(f"extends {family} {type_name}\0{name}")


def requirement_key(family: str, method: str) -> int:
    return key_of(f"requires {family} {method}")


def member_key(family: str, name: str) -> int:
    return key_of(f"declares {family} {name}")


def input_of(key: int) -> int:
    return key & 0xFFFFFFFF


class Catalog:
    """Takes each file's keys as 64-bit integers."""

    def __init__(self, keys: Mapping[str, bytes]) -> None:
        self._keys = keys

    def files(self, key: int) -> list[str]:
        """In path order."""
        paths, _, owners = self._table
        return [paths[owner] for owner in owners[self._span(key)].tolist()]

    def count(self, key: int) -> int:
        span = self._span(key)
        return int(span.stop - span.start)

    def has(self, key: int) -> bool:
        return self.count(key) > 0

    def _span(self, key: int) -> slice:
        keys, wanted = self._table[1], np.uint64(key)
        return slice(keys.searchsorted(wanted), keys.searchsorted(wanted, "right"))

    @cached_property
    def _table(self) -> tuple[list[str], NDArray[np.uint64], NDArray[Any]]:
        paths = sorted(self._keys)
        keys = np.frombuffer(b"".join(self._keys[path] for path in paths), dtype="<u8")
        owners = np.repeat(np.arange(len(paths)), [len(self._keys[path]) // 8 for path in paths] or 0)
        order = np.argsort(keys, kind="stable")
        return paths, keys[order], owners[order]
