"""What ties a symbol to its name from outside the graph. A certain tie forbids the rename, and any other is a doubt."""

import re
import unicodedata
from collections.abc import Iterator
from posixpath import basename, splitext

from m1nd_lab.editing.renaming.certain import Uses
from m1nd_lab.editing.renaming.conventions import conventions_touched
from m1nd_lab.editing.renaming.family import kin_of
from m1nd_lab.graph.model import TYPE_KINDS, Node, Relation, Trait
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.indexing.versions import Version
from m1nd_lab.languages.facts import Facts
from m1nd_lab.languages.name_rules import NAME_RULES
from m1nd_lab.languages.registry import LANGUAGES

_PLAIN_DECORATORS = re.compile(
    r"(?:\w+\.)*(?:property|cached_property|setter|getter|deleter|staticmethod|classmethod|abstractmethod|overload"
    r"|[Oo]verride|final|dataclass|wraps|cache|lru_cache|contextmanager|asynccontextmanager|Deprecated|Nullable"
    r"|Nonnull|SuppressWarnings|SafeVarargs|FunctionalInterface|inline|derive|cfg|cfg_attr|allow|doc|must_use)"
)
_EMPTY_BASES = re.compile(r"\b(?:object|ABC|Generic|Protocol|Serializable|Cloneable|Send|Sync|Sized)\b")


class Unrenamable(Exception):
    """`code` is the refusal's, and `place` says where to look."""

    def __init__(self, code: str, reason: str, hint: str, place: tuple[str, int] | None = None) -> None:
        super().__init__(reason)
        self.code, self.reason, self.hint, self.place = code, reason, hint, place


def require_valid(symbol: Node, new_name: str) -> None:
    rules, name = NAME_RULES[symbol.language], symbol.name
    is_member = bool(symbol.traits & Trait.MEMBER)
    is_free_word = is_member and symbol.language in ("javascript", "typescript", "php")  # `promise.catch` is fine.
    problem = None
    if not rules.is_valid(new_name):
        problem = f"is no name in {symbol.language}"
    elif rules.is_reserved(new_name.lower() if symbol.language == "php" else new_name) and not is_free_word:
        problem = f"is reserved in {symbol.language}"
    elif is_member and rules.is_called_by_runtime(new_name):
        problem = f"has a meaning of its own in {symbol.language}"
    elif new_name.startswith("#") != name.startswith("#"):
        problem = "would change whether the member is private"
    elif symbol.language == "python" and new_name.startswith("__") and not name.startswith("__"):
        problem = "would be mangled inside classes"
    elif symbol.language == "python" and (read_as := unicodedata.normalize("NFKC", new_name)) != new_name:
        problem = f"would be read as {read_as!r}"
    elif symbol.language == "ruby" and symbol.kind != "function" and not re.fullmatch(r"[A-Z]\w*", new_name):
        problem = "is no constant in ruby"
    if problem:
        raise Unrenamable("invalid_name", f"{new_name!r} {problem}.", "Choose another name.")


def require_free(snapshot: Snapshot, family: list[int]) -> None:
    """Refuse a name that the language, or a type from outside the project, has fixed."""
    for node in family:
        symbol = snapshot.nodes[node]
        rules, is_member = NAME_RULES[symbol.language], symbol.traits & Trait.MEMBER
        if symbol.kind != "function" or symbol.traits & Trait.CONSTRUCTOR:
            continue
        place = symbol.file_path, symbol.line
        is_entry = not is_member and symbol.name in ("main", "init") and symbol.language in ("go", "c", "cpp", "rust")
        if is_entry or not rules.is_valid(symbol.name) or (is_member and rules.is_called_by_runtime(symbol.name)):
            reason = f"{symbol.language} itself calls {symbol.qualname} by that name."
            raise Unrenamable(
                "not_renamable", reason, "Add a function under the new name, and call it from this one.", place
            )
        if symbol.traits & Trait.OVERRIDING and len(family) == 1:
            reason = f"{symbol.qualname} overrides a member from outside the project, which fixes its name."
            raise Unrenamable(
                "not_renamable", reason, "Add a method under the new name, and call it from this one.", place
            )


def doubts_about(version: Version, uses: Uses, new_name: str) -> Iterator[str]:
    snapshot, symbol = uses.snapshot, uses.symbol
    members = [snapshot.nodes[node] for node in uses.family]
    if uses.is_member:
        yield from _outside_bases(version, uses)
    yield from conventions_touched(symbol, new_name)
    if symbol.language == "python" and not uses.is_member:
        yield from _later_wildcards(version, uses, new_name)
    if marks := sorted({mark for member in members for mark in _decorators(version, member)}):
        yield f"It is marked with {', '.join(marks[:3])}, which may register it under its name."
    if any(member.traits & Trait.IMPLICIT for member in members):
        yield "The language may call it without its name being written."
    elif not uses.own_lines and not uses.ambiguous:
        yield "No resolved code uses it, so a framework, a test runner or another project may find it by name."
    if symbol.kind in (*TYPE_KINDS, "module") and symbol.language in ("php", "ruby") and is_named_like_its_file(symbol):
        yield f"An autoloader may need {symbol.file_path} to be named after it, and the file is not moved."
    yield from _built_names(version, uses)
    broken = [path for path in uses.sources if uses.is_code(uses.sources[path]) and snapshot.files[path].problem]
    if broken:
        yield f"Not fully parsed, so not fully checked: {', '.join(broken[:3])}."


def is_named_like_its_file(symbol: Node) -> bool:
    return splitext(basename(symbol.file_path))[0].replace("_", "").lower() == symbol.name.replace("_", "").lower()


def _later_wildcards(version: Version, uses: Uses, new_name: str) -> Iterator[str]:
    """The names that a module from outside gives are unknown, and they replace those bound above it."""
    snapshot = uses.snapshot
    for path in sorted({uses.symbol.file_path, *(path for path, _ in uses.own_lines)} & uses.sources.keys()):
        stars = [n for n, line in enumerate(version.lines(path), 1) if re.match(r"\s*from \S+ import \*", line)]
        own = set(snapshot.edges.line[snapshot.outgoing.of(snapshot.in_file(path)[0])].tolist())
        first = min([uses.sources[path].found[0].line, *own.intersection(stars)])
        for line in (line for line in stars if line > first and line not in own):
            yield f"The wildcard import at {path}:{line} may bring another {new_name}."
            return


def _decorators(version: Version, symbol: Node) -> Iterator[str]:
    for line in version.lines(symbol.file_path)[symbol.line_start - 1 : symbol.line]:
        mark = re.match(r"\s*(?:@|#\[|\[)([\w.]+)", line)
        if mark and not _PLAIN_DECORATORS.fullmatch(mark[1]):
            yield mark[1]


def _outside_bases(version: Version, uses: Uses) -> Iterator[str]:
    snapshot, name = uses.snapshot, uses.symbol.name
    for node in uses.family:
        member = snapshot.nodes[node]
        if not snapshot.related(node, Relation.OVERRIDES) and (
            member.traits & Trait.OVERRIDING or (member.language == "rust" and _is_for_a_trait(version, node))
        ):
            yield f"{member.qualname} overrides something that is not in the graph, and must keep that one's name."
            return
    if uses.symbol.language == "go" and name[0].isupper():
        yield "An exported method may satisfy an interface from outside the project, or be found by reflection."
    if uses.symbol.language == "rust":
        return
    kin = sorted(kin_of(snapshot, uses.family))
    if not kin:
        yield "It belongs to no named type, so whatever is given its object may call it by name."
    elif open_types := [snapshot.nodes[one].name for one in kin[:200] if _has_outside_base(version, one)]:
        yield f"{', '.join(open_types[:3])}: a base from outside the project may use the old or the new name."


def _facts(version: Version, path: str) -> Facts:
    return LANGUAGES[version.snapshot.files[path].language].extract("\n".join([*version.lines(path), ""]))


def _is_for_a_trait(version: Version, method: int) -> bool:
    facts = _facts(version, version.snapshot.nodes[method].file_path)
    definition = facts.definitions[method - int(version.snapshot.file_of[method]) - 1]
    return bool(facts.scopes[definition.holder].bases)


def _has_outside_base(version: Version, node: int) -> bool:
    snapshot, symbol = version.snapshot, version.snapshot.nodes[node]
    definitions = _facts(version, symbol.file_path).definitions
    written = next((len(one.bases) for one in definitions if (one.name, one.line) == (symbol.name, symbol.line)), 0)
    resolved = int((snapshot.edges.relation[snapshot.outgoing.of(node)] == Relation.INHERITS).sum())
    return written > resolved + len(_EMPTY_BASES.findall(symbol.signature))


def _built_names(version: Version, uses: Uses) -> Iterator[str]:
    """Such as `"visit_" + kind`, in the files of the symbol and of the types that it is related to."""
    snapshot, name = uses.snapshot, uses.symbol.name
    cuts = [cut.end() for cut in re.finditer(r"(?<=\w)_|[a-z](?=[A-Z])", name)]
    if not cuts:
        return
    starts = "|".join(re.escape(name[:cut]) for cut in cuts)
    ends = "|".join(re.escape(name[cut - (name[cut - 1] == "_") :]) for cut in cuts)
    built = re.compile(
        rf"""["'`](?:{starts})(?:["']\s*[+.]|[$#]?\{{|%s)"""
        rf"""|(?:\+\s*["']|["'`](?:%s|[$#]?\{{\w*\}}))(?:{ends})["'`]"""
    )
    nodes = {*uses.family, *kin_of(snapshot, uses.family)}
    for path in sorted({snapshot.nodes[node].file_path for node in nodes}):
        for number, line in enumerate(version.lines(path), 1):
            if built.search(line):
                yield f"{path}:{number} may put the name together from parts."
                return
