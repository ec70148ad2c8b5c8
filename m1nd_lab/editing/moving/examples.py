"""A move that is likely to work on a project, for the verbs' examples."""

from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.languages.language import folder_of
from m1nd_lab.source.roles import role_of

MOVE_PLACEHOLDERS = ("{movable}", "{its_file}", "{other_file}")
_SPECIAL = ("__init__.py", "__main__.py", "conftest.py", "setup.py", "lib.rs", "main.rs", "mod.rs")


@per_snapshot
def easy_move(snapshot: Snapshot) -> tuple[str, str, str]:
    """A function that uses as little as possible, its file, and the one neighbour that uses it or else any."""
    folders: dict[tuple[str, str], list[str]] = {}
    for path in snapshot.files:
        if path.endswith((".py", ".rs")) and not path.endswith(_SPECIAL) and role_of(path) == "product":
            folders.setdefault((folder_of(path), path[-3:]), []).append(path)
    moves = []
    for paths in (paths for paths in folders.values() if len(paths) > 1):
        for node in (node for path in paths for node in snapshot.in_file(path)):
            found = snapshot.nodes[node]
            if found.kind == "function" and found.parent == 0 and len(snapshot.named(found.name)) == 1:
                sources = snapshot.edges.source[snapshot.incoming.of(node)].tolist()
                users = {snapshot.nodes[user].file_path for user in sources if snapshot.nodes[user].parent >= 0}
                dest = min((path for path in paths if path != found.file_path), key=lambda path: path not in users)
                cost = int(snapshot.outgoing.sizes[node]) + len(users - {dest})
                if not cost:
                    return found.name, found.file_path, dest
                moves.append((cost, found.name, found.file_path, dest))
    return min(moves)[1:] if moves else ("helper", "app.py", "helpers.py")
