"""Repositories for the tests of diagrams."""

import json

ORDERS = {
    "orders.py": """
        class Store:
            def put(self, item): ...
        class Disk(Store):
            def put(self, item): ...
        class Order:
            def __init__(self):
                log()
            @property
            def size(self): ...
            @staticmethod
            def blank(): ...
            @log(second())
            def place(self, store: Store, items, other, at=first()):
                if not items:
                    return
                log(price(items))
                if self.a:
                    first()
                elif self.b:
                    second()
                else:
                    walk(items)
                for item in rows():
                    store.put(item)
                other.blank(lambda: first())
        def log(*_): ...
        def price(items): ...
        def first(): ...
        def second(): ...
        def rows():
            yield first()
        def walk(items):
            return items and walk(items[1:])
    """
}

NAMES = [
    "end", "class", "style", "click", "direction LR", 'say "hi"', "List<Map<K, V>>", "operator<<", "a~b~", "x;y#z;",
    "<img src=x onerror=alert(1)>", "</script><b>", "%%{init: {}}%%", "`a` **b** _c_", "{a|b}", "$$x$$", "a\\", "é → ü",
    "&amp;", "a\nb", "style:#f;", "1. x",
]  # fmt: skip
_METHODS = "".join(f"  {json.dumps(name)}() {{ return 1; }}\n" for name in NAMES)
_BRANCHES = "".join(f"    if (x === {json.dumps(name, ensure_ascii=False)}) this.end();\n" for name in NAMES[1:])
AWKWARD = {
    "end; <b>#1.js": f"export function loop() {{}}\nexport class end {{\n{_METHODS}}}\n",
    "app.js": f"""import {{ loop }} from "./end; <b>#1.js";
class $note_ {{ end() {{ loop(); }} static #hidden() {{}} }}
class participant extends $note_ {{
  alt(x) {{\n{_BRANCHES}  }}
}}
""",
    "box.cpp": """
        template <typename T> struct Box {
            virtual ~Box() {}
            virtual int end() = 0;
            bool operator<(const Box& other) { return end() < 1 ? end() : 0; }
            int operator()(int a) { return a; }
            int operator[](int a) { return a; }
        };
        struct Crate : Box<int> { int end() { return 1; } };
    """,
    "graph.json": json.dumps(
        {
            "nodes": [{"id": f"n{n}", "label": name, "type": "class"} for n, name in enumerate(NAMES)],
            "edges": [{"source": "n0", "target": f"n{n}", "relation": name} for n, name in enumerate(NAMES) if n],
        }
    ),
}


def awkward_diagrams(lab):
    """Every kind, around every name that could break one, and with nothing to draw."""
    lab.ingest("graph.json", adapter="json", mode="merge")
    stated = next(node for node in lab.nodes().id if node.endswith("n0"))
    calls = [
        *((kind, {"center": center}) for kind in ("graph", "class") for center in (stated, "end; <b>#1.js", "box.cpp")),
        *(("sequence", {"center": center}) for center in ("participant.alt", "box.cpp:4", "loop")),
        ("class", {"center": "participant", "show_pagerank": True, "direction": "LR", "show_relations": False}),
        *((kind, more) for kind in ("graph", "class", "sequence") for more in ({}, {"node_types": ["enum"]})),
    ]
    return [lab.diagram(kind=kind, max_nodes=200, **arguments) for kind, arguments in calls]
