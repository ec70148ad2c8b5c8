"""Types with their members, as Mermaid or DOT."""

from collections.abc import Sequence

from m1nd_lab.graph.figures import Members
from m1nd_lab.graph.slice import Slice
from m1nd_lab.text.diagrams import dot_opening, for_dot, for_mermaid, labels_of, mermaid_arrows, names_of, short

_MERMAID_ARROWS = {"inherits": "<|--", "implements": "<|.."}
_MERMAID_MODIFIERS = {"abstract": "*", "static": "$", None: ""}
_DOT_ARROWS = {
    "inherits": "dir=back, arrowtail=empty",
    "implements": "dir=back, arrowtail=empty, style=dashed",
    "uses": "arrowhead=vee, style=dashed, color=gray50",
}


def classes_to_mermaid(graph: Slice, members: Sequence[Members], direction: str, *, relations: bool) -> str:
    names = names_of(graph)
    lines = ["classDiagram", f"  direction {'TB' if direction == 'TD' else direction}"]
    for node, label, own in zip(graph.nodes, labels_of(graph), members, strict=True):
        body = [f"<<{node.kind}>>"] * (node.kind != "class")
        for member in own.shown:
            name = member.label.removesuffix("()")
            body.append(for_mermaid(short(name)) + member.label[len(name) :] + _MERMAID_MODIFIERS[member.modifier])
        # Mermaid puts a line among the methods only if it has parentheses.
        body += [f"and {own.left_out} more(…)"] * bool(own.left_out)
        lines.append(f'  class {names[node.node_id]}["{for_mermaid(label)}"]' + " {" * bool(body))
        lines += [*(f"    {line}" for line in body), "  }"] * bool(body)
    for edge, label in mermaid_arrows(graph.edges):
        source, target, arrow = names[edge.source], names[edge.target], _MERMAID_ARROWS.get(edge.relation)
        # A base is written first, which puts it on top.
        link = f"{target} {arrow} {source}" if arrow else f"{source} ..> {target}"
        lines.append(f"  {link}" + f" : {label}" * bool(relations and label))
    # The grammar of class diagrams takes no hyphen in a style, so no `stroke-width`.
    lines += [f"  style {names[node.node_id]} stroke:darkorange" for node in graph.nodes if node.role == "focus"]
    return "\n".join(lines if graph.nodes else ["flowchart TD"])  # A class diagram may not be empty.


def classes_to_dot(graph: Slice, members: Sequence[Members], direction: str, *, relations: bool) -> str:
    names = names_of(graph)
    lines = dot_opening(direction)
    for node, label, own in zip(graph.nodes, labels_of(graph), members, strict=True):
        title = f"«{node.kind}»\\n" * (node.kind != "class") + for_dot(label) + "\\n"
        body = "".join(f"{for_dot(short(line))}\\l" for line in own.lines())
        text, emphasis = title + "\\n" * bool(body) + body, ", penwidth=3" * (node.role == "focus")
        lines.append(f'  {names[node.node_id]} [label="{text}", shape=box{emphasis}];')
    for edge in graph.edges:
        ends = (edge.source, edge.target) if edge.relation == "uses" else (edge.target, edge.source)
        caption = f', label="{edge.relation}"' * relations
        lines.append(f"  {names[ends[0]]} -> {names[ends[1]]} [{_DOT_ARROWS[edge.relation]}{caption}];")
    return "\n".join([*lines, "}"])
