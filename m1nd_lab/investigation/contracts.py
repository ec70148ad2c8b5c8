"""Contracts between linked roots, as a layer over the code graph. A lab with one root never pays for it."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from m1nd_lab.analysis.contracts.constants import Constants
from m1nd_lab.analysis.contracts.http import Traffic, api_traffic
from m1nd_lab.analysis.contracts.model import Contract, Sources
from m1nd_lab.analysis.contracts.services import service_contracts
from m1nd_lab.analysis.contracts.tools import mcp_contracts
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.indexing.derived import Derivation, Derivations
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.languages.endpoints import LANGUAGES, Endpoints, endpoints
from m1nd_lab.source.decoding import Text

_ENDPOINTS = Derivation("Reading routes", endpoints, Endpoints)


class _Joined(NamedTuple):
    contracts: list[Contract]
    traffic: Traffic
    snapshot: Snapshot | None


class Contracts:
    def __init__(self, derivations: Derivations, read: Callable[[Index, str], Text]) -> None:
        self._derivations = derivations
        self._read = read
        self._lock = threading.Lock()

    def of(self, index: Index, progress: Progress) -> list[Contract]:
        return self._joined(index, progress).contracts

    def traffic(self, index: Index, progress: Progress) -> Traffic:
        return self._joined(index, progress).traffic

    def joined(self, index: Index, progress: Progress) -> Index:
        snapshot = self._joined(index, progress).snapshot
        return index if snapshot is None else replace(index, snapshot=snapshot)

    def _joined(self, index: Index, progress: Progress) -> _Joined:
        if not any(root.is_linked for root in index.roots.loaded):
            return _Joined([], Traffic([], [], []), None)
        with self._lock:
            if not (known := _known(index.snapshot)):
                found, traffic = self._find(index, progress)
                edges = dict.fromkeys((c.user.node, c.provider.node, c.type, c.user.line) for c in found)
                known.append(_Joined(found, traffic, index.snapshot.with_contracts(list(edges)) if edges else None))
            return known[0]

    def _find(self, index: Index, progress: Progress) -> tuple[list[Contract], Traffic]:
        def read(path: str) -> Text:
            return self._read(index, path)

        snapshot, roots = index.snapshot, index.roots
        paths = [p for p, part in snapshot.files.items() if part.language in LANGUAGES and roots.owner_of(p).is_linked]
        files = self._derivations.of(_ENDPOINTS, snapshot, paths, read, progress)
        constants, imports = Constants(snapshot, roots, files), {path: file.imports for path, file in files.items()}
        calls = {path: constants.completed(path) for path in files}
        sources = Sources(snapshot, roots, calls, imports, cache(Anchors(snapshot, read).content))
        traffic = api_traffic(sources)
        return list(dict.fromkeys((*traffic.contracts, *mcp_contracts(sources), *service_contracts(sources)))), traffic


@per_snapshot
def _known(snapshot: Snapshot) -> list[_Joined]:
    return []
