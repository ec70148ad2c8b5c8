"""A contract, and the sources that are searched for one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.languages.endpoints import Imported, Invocation
from m1nd_lab.source.roles import role_of
from m1nd_lab.source.roots import Roots

ContractType = Literal["api_contract", "mcp_contract", "shared_config", "deployment_dep"]


class End(NamedTuple):
    """A node, and the line that is the evidence. That line may be in another file, as a route's is."""

    node: int
    path: str
    line: int


class Contract(NamedTuple):
    """`user` relies on what `provider` offers. `subject` is the route, tool, setting or service."""

    type: ContractType
    subject: str
    user: End
    provider: End


@dataclass(frozen=True)
class Sources:
    snapshot: Snapshot
    roots: Roots
    invocations: Mapping[str, Sequence[Invocation]]
    imports: Mapping[str, Mapping[str, Imported]]
    content: Callable[[str], str]

    def root_of(self, path: str) -> str:
        return self.roots.owner_of(path).prefix

    def is_product(self, path: str) -> bool:
        return role_of(path.removeprefix(self.root_of(path))) == "product"

    def around(self, path: str, line: int) -> End:
        return End(self.snapshot.innermost(path, line), path, line)

    def annotated(self, path: str, annotation: Invocation) -> int | None:
        """The definition that an annotation stands before."""
        nodes = self.snapshot.nodes
        later = [node for node in self.snapshot.in_file(path)[1:] if nodes[node].line >= annotation.last_line]
        return min(later, key=lambda node: nodes[node].line, default=None)

    def handler(self, path: str, call: Invocation) -> End:
        """What a call names last, if the graph knows it, and else the code that makes the call."""
        around, nodes = self.around(path, call.line), self.snapshot.nodes
        written = call.arguments[-1].value if call.arguments and call.arguments[-1].form == "other" else ""
        named = [
            node
            for node in targets_of(self.snapshot, path, range(call.line, call.last_line + 1), Relation.REFERENCES)
            if nodes[node].parent >= 0 and nodes[node].name in written
        ]
        return around._replace(node=max(named, key=lambda n: written.rfind(nodes[n].name))) if named else around


def targets_of(snapshot: Snapshot, path: str, lines: Sequence[int], relation: Relation) -> list[int]:
    edges, rows = snapshot.edges, snapshot.outgoing.of_all(snapshot.in_file(path))
    rows = rows[edges.relation[rows] == relation].tolist()
    return list(dict.fromkeys(int(edges.target[row]) for row in rows if edges.line[row] in lines))
