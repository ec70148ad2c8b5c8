"""A move that works on a project, for the verbs' examples."""

from weakref import WeakKeyDictionary

from m1nd_lab.editing.moving.move import Move
from m1nd_lab.editing.moving.movers import MOVERS
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.languages.language import folder_of
from m1nd_lab.refusal import Refusal
from m1nd_lab.source.roles import role_of
from m1nd_lab.source.roots import Roots

MOVE_PLACEHOLDERS = ("{movable}", "{its_file}", "{other_file}")
_SPECIAL = ("__init__.py", "__main__.py", "conftest.py", "setup.py", "lib.rs", "main.rs", "mod.rs")
_MOST_TRIED = 6
NO_MOVE = ("FUNCTION", "ITS_FILE.py", "OTHER_FILE.py")  # Plainly to be filled in.
_FOUND: WeakKeyDictionary[Snapshot, tuple[str, str, str]] = WeakKeyDictionary()


def easy_move(snapshot: Snapshot, roots: Roots) -> tuple[str, str, str]:
    """A function, its file and a destination. Only the mover can tell whether an import cycle would come of it."""
    if snapshot not in _FOUND:
        _FOUND[snapshot] = next((move for move in _easiest(snapshot) if _works(Move(*move, snapshot, roots))), NO_MOVE)
    return _FOUND[snapshot]


def _works(move: Move) -> bool:
    try:
        MOVERS[move.snapshot.files[move.source].language](move)
    except Refusal:
        return False
    return True


def _easiest(snapshot: Snapshot) -> list[tuple[str, str, str]]:
    """Functions that use as little as possible, one of a file, each with a neighbour that uses it or else any."""
    folders: dict[tuple[str, str], list[str]] = {}
    for path in snapshot.files:
        if path.endswith((".py", ".rs")) and not path.endswith(_SPECIAL) and role_of(path) == "product":
            folders.setdefault((folder_of(path), path[-3:]), []).append(path)
    moves: list[tuple[int, str, str, str]] = []
    for paths in (paths for paths in folders.values() if len(paths) > 1):
        for node in (node for path in paths for node in snapshot.in_file(path)):
            found = snapshot.nodes[node]
            if found.kind == "function" and found.parent == 0 and len(snapshot.named(found.name)) == 1:
                sources = snapshot.edges.source[snapshot.incoming.of(node)].tolist()
                users = {snapshot.nodes[user].file_path for user in sources if snapshot.nodes[user].parent >= 0}
                dest = min((path for path in paths if path != found.file_path), key=lambda path: path not in users)
                cost = int(snapshot.outgoing.sizes[node]) + len(users - {dest})
                moves.append((cost, found.name, found.file_path, dest))
        if sum(not cost for cost, *_ in moves) >= _MOST_TRIED:
            break
    best = {move[2]: move for move in sorted(moves, reverse=True)}
    return [move[1:] for move in sorted(best.values())[:_MOST_TRIED]]
