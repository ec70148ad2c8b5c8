"""rename: what is rewritten, what is only listed, and what is refused."""

import codecs
import json

import pytest
from renamings import CASES

from m1nd_lab import Refusal


def texts(lab):
    return {str(file.relative_to(lab.root)): file.read_text() for file in lab.root.rglob("*") if file.is_file()}


def follow(lab, result):
    return lab.call(result.next_call["tool"], result.next_call["arguments"])


def left(result):
    return [(site.file_path, site.line, site.kind) for site in result.possible_sites]


@pytest.mark.parametrize(("symbol", "marked"), CASES.values(), ids=CASES)
def test_it_rewrites_every_use_and_nothing_else(open_lab, symbol, marked):
    lab = open_lab({path: text.replace("§", "") for path, text in marked.items()})
    old, new = ("Cart", "Basket") if "§Cart" in "".join(marked.values()) else ("area", "extent")
    result = lab.rename(symbol, new)
    lab.edit_commit(result.preview_id, confirm=True)
    marks = {f"§{old}": new, "§size": new, "area§": f"area: {new}"}
    for mark, name in marks.items():
        marked = {path: text.replace(mark, name) for path, text in marked.items()}
    assert texts(lab) == marked
    assert (result.edge_changes, left(result)) == ([], [])


UNSURE = {
    "m.py": 'class Query:\n    def _clone(self):\n        """Use _clone."""\n\n'
    "    def all(self):\n        return self._clone()\n",
    "admin.py": 'def rows(query):\n    query._clone = None\n    return query._clone(), getattr(query, "_clone")\n',
    "README.md": "Call `_clone`, not `_clone_all`.\n",
    "page.html": "{{ query._clone }}\n",
    "n.ipynb": json.dumps(
        {"cells": [{"cell_type": "code", "outputs": [{"text": "_clone"}], "source": "x = 1\nq._clone()"}]}
    ),
}


def test_what_is_not_certain_is_listed_with_code_first_and_rewritten_on_request(open_lab):
    lab = open_lab(UNSURE)
    result = lab.rename("Query._clone", "_copy")
    assert left(result) == [
        ("admin.py", 2, "unresolved"), ("admin.py", 3, "unresolved"), ("n.ipynb", 2, "notebook"),
        ("admin.py", 3, "string"), ("page.html", 1, "template"), ("m.py", 3, "comment"), ("README.md", 1, "document"),
    ]  # fmt: skip
    assert (result.proof_state, texts(lab)) == ("proving", UNSURE)
    second = follow(lab, result)
    assert (len(second.possible_sites), second.proof_state, second.next_call["tool"]) == (4, "proving", "edit_commit")

    (lab.root / "admin.py").write_text("import os\n" + UNSURE["admin.py"])
    whole = lab.rename("Query._clone", "_copy", include_possible=[site.site_id for site in result.possible_sites])
    assert whole.proof_state == "ready_to_edit"
    follow(lab, whole)
    assert [path for path, text in texts(lab).items() if "_clone" in text.replace("_clone_all", "")] == ["n.ipynb"]
    assert json.loads(texts(lab)["n.ipynb"])["cells"][0]["source"] == "x = 1\nq._copy()"


def test_an_included_namesake_brings_its_own_uses(open_lab):
    source = "class A:\n    def run(self): ...\nclass Fake:\n    def run(self): ...\nA().run()\nFake().run()\n"
    lab = open_lab({"m.py": source})
    result = lab.rename("A.run", "go")
    assert (left(result), result.next_call["tool"]) == ([("m.py", 4, "namesake")], "view")
    follow(lab, lab.rename("A.run", "go", include_possible=[result.possible_sites[0].site_id]))
    assert texts(lab)["m.py"] == source.replace("run", "go")


def test_a_java_type_takes_its_file_along_and_can_be_undone(open_lab):
    files = {"Cart.java": "public class Cart {\n  Cart() {}\n}\n", "Use.java": "class Use { Cart c = new Cart(); }\n"}
    lab = open_lab(files)
    written = follow(lab, lab.rename("Cart.java:1", "Basket"))
    assert texts(lab) == {
        path.replace("Cart", "Basket"): text.replace("Cart", "Basket") for path, text in files.items()
    }
    lab.undo(written.batch_id)
    assert texts(lab) == files


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_file_keeps_its_encoding_and_line_ends(open_lab, encoding):
    lab, source = open_lab({"m.py": ""}), 'def old():\r\n    return "café", old()\r\n'
    (lab.root / "m.py").write_bytes(codecs.encode(source, encoding))
    follow(lab, lab.rename("old", "new"))
    assert (lab.root / "m.py").read_bytes() == codecs.encode(source.replace("old", "new"), encoding)


OLD = "def old():\n    return 1\n"
METHOD = "class A:\n    def old(self): ...\n"
REFUSED = {
    "a keyword": ({"m.py": OLD}, "old", "class", "invalid_name"),
    "no name": ({"m.py": OLD}, "old", "a-b", "invalid_name"),
    "blank": ({"m.py": OLD}, "old", "", "invalid_name"),
    "a keyword of Go": ({"m.go": "package m\nfunc old() {}\n"}, "old", "chan", "invalid_name"),
    "the same": ({"m.py": OLD}, "old", "old", "nothing_to_change"),
    "a file": ({"m.py": OLD}, "m.py", "new", "not_renamable"),
    "a sibling": ({"m.py": f"{OLD}def new(): ...\n"}, "old", "new", "name_clash"),
    "a global": ({"m.py": f"new = 1\n{OLD}"}, "old", "new", "name_clash"),
    "a loop's": ({"m.py": f"{OLD}for new in (): ...\n"}, "old", "new", "name_clash"),
    "a function's global": ({"m.py": f"{OLD}def f():\n    global new\n    new = 1\n"}, "old", "new", "name_clash"),
    "an unpacked one": ({"m.js": "function old() {}\nconst {x} = y;\n"}, "old", "x", "name_clash"),
    "another spelling": ({"m.py": f"{OLD}def fi(): ...\n"}, "old", "\ufb01", "invalid_name"),
    "a module": ({"m.py": f"import os\n{OLD}"}, "old", "os", "name_clash"),
    "an importer's": ({"m.py": OLD, "u.py": "from m import old\nfrom os import sep\n"}, "old", "sep", "name_clash"),
    "a parameter": ({"m.py": f"{OLD}def f(new):\n    return old()\n"}, "old", "new", "name_clash"),
    "a later local": ({"m.py": f"{OLD}def f():\n    old()\n    new = 1\n"}, "old", "new", "name_clash"),
    "a comprehension": ({"m.py": f"{OLD}x = [old() for new in ()]\n"}, "old", "new", "name_clash"),
    "a builtin": ({"m.py": f"{OLD}def f():\n    return len([])\n"}, "old", "len", "name_clash"),
    "a wildcard": ({"m.py": OLD, "u.py": "from m import *\nlen([])\n"}, "old", "len", "name_clash"),
    "an heir's": ({"m.py": f"{METHOD}class B(A):\n    def new(self): ...\n"}, "old", "new", "name_clash"),
    "a slot": ({"m.py": f"{METHOD}    __slots__ = ('a',\n        'new')\n"}, "old", "new", "name_clash"),
    "a field": ({"m.py": f"{METHOD}    def f(self):\n        self.new = 1\n"}, "old", "new", "name_clash"),
    "the package's": ({"a.go": "package m\nfunc old() {}\n", "b.go": "package m\nvar x = 1\n"}, "old", "x",
                      "name_clash"),
    "a block's": ({"m.ts": "function old() {}\nfunction f() { const x = 1; old(); }\n"}, "old", "x", "name_clash"),
    "a special method": ({"m.py": "class A:\n    def __len__(self): ...\n"}, "__len__", "size", "not_renamable"),
    "a constructor": ({"m.py": "class A:\n    def __init__(self): ...\n"}, "__init__", "make", "not_renamable"),
    "an outside override": (
        {"A.java": "class A implements Runnable { @Override public void run() {} }"}, "run", "go", "not_renamable",
    ),
    "an outside trait": ({"m.rs": "struct A;\nimpl x::Task for A { fn run() {} }\n"}, "run", "go", "not_renamable"),
    "no longer exported": (
        {"go.mod": "module m\n", "a/a.go": "package a\nfunc Old() {}\n",
         "b.go": 'package b\nimport "m/a"\nvar x = a.Old\n'},
        "Old", "old", "invalid_name",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("files", "symbol", "name", "code"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_changes_nothing_and_leads_on(open_lab, files, symbol, name, code):
    lab = open_lab(files)
    with pytest.raises(Refusal) as refused:
        lab.rename(symbol, name)
    assert (refused.value.code, texts(lab)) == (code, files)
    assert follow(lab, refused.value).summary


def test_an_unknown_site_is_refused(open_lab):
    lab = open_lab({"m.py": OLD})
    with pytest.raises(Refusal, match="no site") as refused:
        lab.rename("old", "new", include_possible=["s0"])
    assert follow(lab, refused.value).preview_id


DOUBTED = {
    "outside the project": {
        "m.py": "import threading\nclass A(threading.Thread):\n    def do_it(self): ...\nA().do_it()\n"
    },
    "marked with app.route": {"m.py": "import app\n@app.route('/')\ndef do_it(): ...\ndo_it()\n"},
    "No resolved code uses it": {"m.py": "def do_it(): ...\n"},
    "from parts": {"m.py": "class A:\n    def do_it(self, x):\n        getattr(self, f'do_{x}')\nA().do_it(1)\n"},
}


@pytest.mark.parametrize("doubt", DOUBTED)
def test_a_tie_that_the_graph_cannot_see_keeps_it_from_being_ready(open_lab, doubt):
    result = open_lab(DOUBTED[doubt]).rename("do_it", "work")
    assert (result.proof_state, doubt in " ".join(result.what_is_missing)) == ("proving", True)
