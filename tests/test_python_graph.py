"""A small repository in, the complete set of edges out."""

import pytest
from repos import edges, notebook

AB = "class A:\n    def run(self): pass\nclass B:\n    def go(self): pass\n"

CALLS = {
    "two telling members give an untyped object its class": (
        {
            "m.py": """
                class Cart:
                    def total(self): pass
                    def refill(self): pass
                    def close(self): pass
                class Gift(Cart):
                    def total(self): pass
                def both(x): x.total(); x.refill()
                def one(x): x.total()
                def common(x): x.total(); x.close()
                def foreign(x): x.total(); x.refill(); x.other()
                def apart(x, y): x.total(); y.refill()
            """
        },
        {"both > Cart.total", "both > Cart.refill"},
    ),
    "usage that two classes fit, or that a wrapper passes on, gives nothing": (
        {
            "m.py": """
                class A:
                    def push(self): pass
                    def peel(self): pass
                class B:
                    def push(self): pass
                    def peel(self): pass
                class Wrapper:
                    def __init__(self, inner): self.inner = inner
                    def load(self): self.inner.load()
                    def store(self): self.inner.store()
                def f(x): x.push(); x.peel()
            """
        },
        set(),
    ),
    "generic classes and functions": (
        {
            "m.py": AB
            + "from typing import Generic, TypeVar\nT = TypeVar('T')\n"
            + "class Box(Generic[T]):\n    def get(self) -> T: pass\nclass Crate(Box[A]): pass\n"
            + "def first[U](items: list[U]) -> U: pass\n"
            + "def f(crate: Crate): crate.get().run()\ndef g(items: list[B]): first(items).go()"
        },
        {"f > Box.get", "f > A.run", "g > first", "g > B.go"},
    ),
    "a script's own imports do not hide its classes": (
        {
            "p/__init__.py": "",
            "p/a.py": "class Live: pass\nif __name__ == '__main__':\n    from .a import Live as Live",
            "p/b.py": "from .a import Live\ndef f(): Live()",
        },
        {"f > Live"},
    ),
    "a field that may hold an outside object": (
        {
            "m.py": AB
            + "import asyncio\nclass K:\n    def __init__(self, loop: asyncio.Runner, flag):\n"
            + "        self.loop = A() if flag else loop\n    def f(self): self.loop.run()"
        },
        {"K.__init__ > A"},
    ),
    "aliases and re-exports": (
        {
            "src/pkg/__init__.py": "from .core import work as job\nfrom . import core",
            "src/pkg/core.py": "def work(): pass",
            "app.py": "import pkg as p\nfrom pkg import core\ndef a(): p.job()\ndef b(): core.work()",
        },
        {"a > work", "b > work"},
    ),
    "a namesake is no callee": (
        {"a.py": "import json\ndef f(x):\n    x.save(json.loads(x))", "b.py": "def loads(): pass\ndef save(): pass"},
        set(),
    ),
    "parameters, loop variables and lambdas shadow": (
        {
            "m.py": """
                def work(): pass
                def a(work): work()
                def b(jobs): return [work() for work in jobs]
                def c(): return lambda work: work()
                def d(jobs):
                    [work for work in jobs]
                    work()
                def e():
                    work()
                    work = None
            """
        },
        {"d > work"},
    ),
    "methods do not see the class scope": (
        {"m.py": "def help_(): pass\nclass K:\n    def help_(self): pass\n    def f(self): help_()"},
        {"K.f > help_"},
    ),
    "closures see the enclosing function": (
        {"m.py": AB + "def outer():\n    a = A()\n    def inner(): a.run()\n    inner()"},
        {"outer > A", "outer.inner > A.run", "outer > outer.inner"},
    ),
    "wildcards respect __all__ and may form a cycle": (
        {
            "a.py": "from b import *\n__all__ = ['one']\ndef one(): pass\ndef two(): pass",
            "b.py": "from a import *\ndef f():\n    one(); two(); len([])",
        },
        {"f > one"},
    ),
    "the standard library wins inside a package": (
        {"pkg/__init__.py": "", "pkg/json.py": "def loads(): pass", "pkg/m.py": "import json\ndef f(): json.loads()"},
        set(),
    ),
    "a sibling project of a monorepo": (
        {
            "libs/money/pyproject.toml": "",
            "libs/money/src/money/__init__.py": "def add(): pass",
            "apps/web/main.py": "from money import add\ndef f(): add()",
        },
        {"f > add"},
    ),
    "a namespace package": (
        {"ns/a/m.py": "def work(): pass", "main.py": "import ns.a.m\ndef f(): ns.a.m.work()"},
        {"f > work"},
    ),
    "a variable holds what was last assigned": (
        {
            "m.py": AB
            + "def f():\n    x = A()\n    x.run()\n    x.go()\ndef g():\n    x = A()\n    x = B()\n    x.run()"
        },
        {"f > A", "f > A.run", "g > A", "g > B"},
    ),
    "a loop carries a later assignment back": (
        {"m.py": AB + "def f(n):\n    x = None\n    for _ in n:\n        if x: x.run()\n        x = A()"},
        {"f > A", "f > A.run"},
    ),
    "annotations, also quoted and optional": (
        {
            "m.py": AB + "from typing import Optional\n"
            "def f(a: 'A | None', b: Optional[B]):\n    a.run(); b.go()\ndef g(k: type[A]): k().run()"
        },
        {"f > A.run", "f > B.go", "g > A", "g > A.run"},
    ),
    "elements of containers": (
        {
            "m.py": AB + "def f(xs: list[A]):\n    for i, x in enumerate(xs): x.run()\n"
            "def g(d: dict[str, B]):\n    for k, v in d.items(): v.go()\n"
            "def h(t: tuple[A, B]):\n    a, b = t\n    b.go(); b.run()"
        },
        {"f > A.run", "g > B.go", "h > B.go"},
    ),
    "fields, properties and return values": (
        {
            "m.py": AB + "def make(): return B()\nclass K:\n    def __init__(self): self.a = A()\n"
            "    @property\n    def b(self): return make()\n    def f(self):\n        self.a.run(); self.b.go()"
        },
        {"make > B", "K.__init__ > A", "K.b > make", "K.f > A.run", "K.f > B.go"},
    ),
    "a fluent chain keeps the subclass": (
        {
            "m.py": "class Base:\n    def me(self): return self\nclass Sub(Base):\n    def own(self): pass\n"
            "def f(s: Sub): s.me().own()"
        },
        {"f > Base.me", "f > Sub.own"},
    ),
    "the method resolution order of a diamond": (
        {
            "m.py": """
                class Top:
                    def m(self): pass
                class Left(Top): pass
                class Right(Top):
                    def m(self): pass
                class Low(Left, Right):
                    def m(self): super().m()
            """
        },
        {"Low.m > Right.m"},
    ),
    "context managers": (
        {
            "m.py": AB + "from contextlib import contextmanager\n@contextmanager\ndef lend():\n    yield A()\n"
            "class R:\n    def __enter__(self) -> B: ...\n"
            "def f(r: R):\n    with lend() as a, r as b:\n        a.run(); b.go()"
        },
        {"lend > A", "f > lend", "f > A.run", "f > B.go"},
    ),
    "isinstance holds only where it was checked": (
        {
            "m.py": AB + "def f(x):\n    if isinstance(x, A):\n        x.run()\n"
            "def g(x):\n    if isinstance(x, A): pass\n    x.run()\n"
            "def h(x):\n    if not isinstance(x, B): return\n    x.go()"
        },
        {"f > A.run", "h > B.go"},
    ),
    "isinstance narrows an attribute, until it or its holder is assigned": (
        {
            "m.py": AB + "def f(x):\n    if isinstance(x.a.b, A):\n        x.a.b.run()\n"
            "def g(x):\n    if isinstance(x.a, A): pass\n    x.a.run()\n"
            "def h(x):\n    if not isinstance(x.a, B): return\n    x.a.go()\n"
            "def i(x, y):\n    if isinstance(x.a, A):\n        x.a = y\n        x.a.run()\n"
            "def j(x, y):\n    if isinstance(x.a, A):\n        x = y\n        x.a.run()\n"
            "def k(x, y):\n    if isinstance(x.a, A):\n        [x.a.run() for x in y]\n"
            "def l(x):\n    isinstance(x.a, A) and x.a\n    x.a.run()"
        },
        {"f > A.run", "h > B.go"},
    ),
    "members that are used under a check do not tell the type outside it": (
        {
            "m.py": "class Field:\n    def fasten(self): pass\n    def dumped(self): pass\n"
            "class Nested(Field):\n    def dumped(self): pass\n    def subset(self): pass\n"
            "class Many:\n    def f(self):\n        self.inner.fasten(); self.inner.dumped()\n"
            "    def g(self):\n        if isinstance(self.inner, Nested): self.inner.subset()"
        },
        {"Many.f > Field.fasten", "Many.f > Field.dumped", "Many.g > Nested.subset"},
    ),
    "two possible targets are not guessed between": (
        {
            "a.py": "def f(): pass",
            "b.py": "def f(): pass",
            "m.py": "try:\n    from a import f\nexcept ImportError:\n    from b import f\ndef g(): f()",
        },
        set(),
    ),
    "platform variants resolve as on Linux": (
        {
            "m.py": "import sys\nif sys.platform == 'win32':\n    def lock(): pass\nelse:\n    def lock(): pass\n"
            "def f(): lock()"
        },
        {"f > m.py:lock#2"},
    ),
    "decorators are called by what they decorate": (
        {"m.py": "def mark(f): return f\ndef route(p): return mark\n@mark\n@route('/')\ndef page(): pass"},
        {"page > mark", "page > route"},
    ),
    "recursive and self-referring code ends": (
        {"m.py": "class A(A): pass\nx = x.y\ndef f(): return g()\ndef g(): return f().h()\nA().z()"},
        {"f > g", "g > f", "m.py > A"},
    ),
    "a syntax error keeps the rest": ({"m.py": "def a(): pass\ndef b(): a()\ndef broken(:\n"}, {"b > a"}),
    "a notebook with magics": (
        {
            "lib.py": "def one(): pass\ndef two(): pass\ndef three(): pass\ndef four(): pass\ndef ls(): pass",
            "n.ipynb": notebook(
                "%matplotlib inline\n!ls \\\n  -l\nfrom lib import *",
                "%%bash\nls()",
                "x = !pwd\n%time one()",
                "two?\ntwo()",
                'x = ("(%s"\n  %three())\ny = """\n!"""\n!ls\nfour()',
            ),
        },
        {f"n.ipynb > {name}" for name in ("one", "two", "three", "four")},
    ),
}


@pytest.mark.parametrize(("files", "expected"), CALLS.values(), ids=CALLS)
def test_calls(open_lab, files, expected):
    assert edges(open_lab(files)) == expected


def test_every_other_relation(shop):
    assert edges(shop, "inherits") == {"GiftCart > Cart"}
    assert edges(shop, "overrides") == {"GiftCart.total > Cart.total"}
    assert edges(shop, "references") == {"receipt > Cart"}
    assert {"cart.py > tax.py", "cart.py > rate", "checkout.py > Cart"} <= edges(shop, "imports")
    assert {"cart.py > Cart", "Cart > Cart.total"} <= edges(shop, "contains")


def test_registries_constraints_and_updates(open_lab):
    source = """
        from abc import ABC
        from typing import TypeVar
        class Registry:
            def register(self, job): return job
            def run(self): pass
        registry = Registry()
        @registry.register
        class Job:
            def run(self): pass
        class Shape(ABC):
            def area(self): pass
        @Shape.register
        class Dot:
            @property
            def area(self): pass
            @area.setter
            def area(self, value): pass
        T = TypeVar("T", Job, "Dot")
        def grow(dot: Dot): dot.area += 1
    """
    lab = open_lab({"m.py": source})
    assert {edge.partition(" > ")[2] for edge in edges(lab, "overrides")} == {"Shape.area"}
    assert {"m.py > Job", "m.py > Dot", "grow > m.py:Dot.area#setter"} <= edges(lab, "references")


def test_an_edge_names_its_site_and_its_evidence(shop):
    calls = shop.edges().query("relation == 'calls' and file_path == 'shop/checkout.py'")
    assert calls[["target", "line", "certainty", "resolved_by"]].values.tolist() == [
        ["file::shop/cart.py::class::Cart", 6, "exact", "import"],
        ["file::shop/cart.py::fn::Cart.total", 6, "inferred", "type"],
        ["file::shop/cart.py::fn::Cart.total", 10, "inferred", "type"],
    ]


def test_unresolved_holds_unknown_calls_but_not_external_ones(shop):
    assert shop.unresolved().to_dict("records") == [
        {"source": "file::shop/checkout.py::fn::refund", "name": "total", "file_path": "shop/checkout.py", "line": 14}
    ]


def test_ids_are_unique_and_lines_are_the_implementations(open_lab):
    source = """
        from typing import overload
        class K:
            @overload
            def f(self, x: int): ...
            @overload
            def f(self, x: str): ...
            def f(self, x): pass
            @property
            def p(self): return 1
            @p.setter
            def p(self, value): pass
            # About something else.
        def use(k: K):
            k.p = k.p
    """
    lab = open_lab({"m.py": source})
    assert lab.nodes()[["id", "line", "line_start", "line_end"]].values.tolist()[1:5] == [
        ["file::m.py::class::K", 2, 2, 11],
        ["file::m.py::fn::K.f", 7, 7, 7],
        ["file::m.py::fn::K.p", 9, 8, 9],
        ["file::m.py::fn::K.p#setter", 11, 10, 11],
    ]
    assert edges(lab, "references") == {"use > K", "use > m.py:K.p", "use > m.py:K.p#setter"}


def test_notebook_lines_count_through_code_cells(open_lab):
    lab = open_lab({"n.ipynb": notebook("# Title", "a = 1\nb = 2", "\ndef f(): pass")})
    assert lab.nodes().query("name == 'f'").line.item() == 4
    assert "n.ipynb:4 (cell 3, line 2)" in str(lab.search("def f"))


@pytest.mark.parametrize(
    "source",
    ["x = " + "[" * 3000 + "]" * 3000, "x = " + " + ".join(["y"] * 20_000), "x = y" + ".z()" * 3000],
    ids=["nesting", "operators", "chain"],
)
def test_extreme_code_costs_at_most_its_own_statement(open_lab, source):
    assert "b > a" in edges(open_lab({"m.py": f"def a(): pass\n{source}\ndef b(): a()\n"}))
