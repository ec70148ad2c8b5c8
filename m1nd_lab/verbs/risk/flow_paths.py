"""A flow as it is shown: hop by hop, with each source line."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby, pairwise

from m1nd_lab.analysis.flows.program import LOWERING, Hop, Program
from m1nd_lab.analysis.flows.reaching import Reach
from m1nd_lab.graph.slice import Slice, SliceEdge
from m1nd_lab.refusal import Call, call
from m1nd_lab.text.blocks import Code, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.rows import NodeRow
from m1nd_lab.wording import clipped, counted, first_of

_MOST_NAMED = 3


class FlowStep(NodeRow, frozen=True):
    """`line` is that of the step, and `how` says what happens there."""

    how: str
    text: str

    def row(self, *tags: str) -> Row:
        code = Code(self.file_path, self.line, [self.text]) if self.text else None
        return Row(self.label, self.file_path, self.line, self.node_id, self.how, self.text, tags, code=code)

    def read_call(self) -> Call:
        return call("view", file_path=self.file_path, offset=max(0, self.line - 16), limit=30)


def program_of(context: Context) -> Program:
    return Program(context.snapshot, partial(context.derived, LOWERING))


def step_at(context: Context, node: int, line: int, how: str) -> FlowStep:
    found = context.snapshot.nodes[node]
    text = context.quote(found.file_path, line)
    return FlowStep(found.id, found.qualname, found.kind, found.file_path, line, clipped(how, 200), text)


def step_of(context: Context, program: Program, hop: Hop) -> FlowStep:
    return step_at(context, program.node_of(hop.routine), hop.line, hop.how)


def steps_of(context: Context, program: Program, hops: Iterable[Hop]) -> list[FlowStep]:
    """What happens on one line is one step."""
    lines = (list(same) for _, same in groupby(hops, lambda hop: (hop.routine.path, hop.line)))
    return [
        step_of(context, program, same[0]._replace(how=", ".join(dict.fromkeys(hop.how for hop in same))))
        for same in lines
    ]


def call_steps(context: Context, reach: Reach) -> list[FlowStep]:
    nodes = context.snapshot.nodes
    return [step_at(context, caller, line, f"calls {nodes[callee].qualname}") for caller, line, callee in reach.calls]


def slice_of(paths: Sequence[Sequence[FlowStep]], relation: str) -> Slice:
    """The functions on some paths. The last of each is in focus, with what happens there."""
    nodes = {step.node_id: step.drawn() for path in paths for step in reversed(path)}
    nodes |= {path[-1].node_id: path[-1].drawn("focus", note=path[-1].how) for path in reversed(paths)}
    pairs: dict[tuple[str, str], None] = {}
    for near, far in (pair for path in paths for pair in pairwise(step.node_id for step in path)):
        if (far, near) not in pairs:  # A return is no use of the caller.
            pairs[near, far] = None
    return Slice(tuple(nodes.values()), tuple(SliceEdge(near, far, relation) for near, far in pairs if near != far))


def some(names: Iterable[str]) -> str:
    return first_of(sorted(set(names)), _MOST_NAMED)


def reading_gaps(program: Program) -> list[str]:
    broken = [path for path in program.paths if program.snapshot.files[path].problem]
    gaps = [f"Left out {counted(len(program.left_out), 'file')} that could not be read: {some(program.left_out)}."]
    return gaps * bool(program.left_out) + [f"Read only as far as they parse: {some(broken)}."] * bool(broken)
