"""The ways in which a move is refused, in any language. A mover raises what these return."""

from collections.abc import Sequence

from m1nd_lab.editing.moving.move import Move
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.globs import escaped


def wrong_kind(move: Move, kind: str, line: int) -> Refusal:
    """`kind` comes with its article: "a constant"."""
    reason = f"{move.symbol} is {kind} ({move.source}:{line}), and only a top-level function can move."
    return Refusal("not_movable", reason, "Move it with apply_batch.", _view(move.source, line), kind=kind)


def name_taken(move: Move, name: str, kind: str, path: str, line: int) -> Refusal:
    """`name` is the function's own, or one that it brings along. `kind` comes with its article."""
    needed = "" if name == move.symbol else f", which {move.symbol} needs,"
    reason = f"The name {name}{needed} is taken by {kind} at {path}:{line}."
    return Refusal("name_collision", reason, "Rename one of the two first.", _view(path, line))


def unsuitable_file(move: Move, reason: str, hint: str) -> Refusal:
    """For a source or destination that the language rules out, such as one in another crate or package."""
    folder, _, name = move.source.rpartition("/")
    pattern = f"{escaped(folder)}{'/' * bool(folder)}*.{name.rpartition('.')[2]}"
    return Refusal("unsuitable_file", reason, hint, call("glob", pattern=pattern, top_k=50))


def import_cycle(cycle: Sequence[str], why: str, path: str, line: int) -> Refusal:
    """`cycle` ends with the module that it starts with."""
    reason = f"The move would make the import cycle {' → '.join(cycle)}: {why}."
    hint = "Choose another destination, or first move what both need to a third module."
    return Refusal("import_cycle", reason, hint, _view(path, line), cycle=list(cycle))


def unsafe(reason: str, hint: str, path: str, line: int) -> Refusal:
    """For code that would mean something else after the move."""
    return Refusal("unsafe_move", reason, hint, _view(path, line))


def unparsed(path: str, line: int) -> Refusal:
    reason = f"{path}:{line} does not parse, so it cannot be rewritten safely."
    return Refusal("syntax_error", reason, "Mend it first.", _view(path, line))


def _view(path: str, line: int) -> Call:
    return call("view", file_path=path, offset=max(0, line - 6) or None, limit=30)
