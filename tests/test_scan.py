import tomllib
from collections import Counter
from pathlib import Path

import pytest

from m1nd_lab import Refusal
from m1nd_lab.analysis.scanning.findings import FAMILIES, RULES

LANGUAGES = {"py": "python", "ts": "javascript", "go": "go", "rs": "rust", "java": "java"}
CASES = [
    (extension, case)
    for extension in LANGUAGES
    for case in tomllib.loads((Path(__file__).parent / "scans" / f"{extension}.toml").read_text())["case"]
]

LIBRARIES = {
    "py/pyproject.toml": "[build-system]\n",
    "py/shop/__init__.py": "from shop.cart import Cart\n",
    "py/shop/cart.py": """import argparse

class Cart:
    def total(self):
        return getattr(self, "_sum_" + self.kind)()

    def _sum_net(self): ...
    def _hook(self): ...
    def _forgotten(self): ...
    def refund(self):
        self.kind = "net"
        self.paid = 0
        return self

class Help(argparse.HelpFormatter):
    def _format_action(self): ...

def notify(anything):
    anything._hook()
""",
    "py/tests/test_cart.py": "from shop import Cart\n\ndef test_total():\n    Cart().total()\n",
    "examples/blog.py": "@route\ndef index(): posts()\n\ndef posts():\n    a = 1\n    a += 1\n    return a\n",
    "js/package.json": '{"main": "index.js"}',
    "js/index.js": "export function offered() {}\nexport { inner as outer } from './helpers'\nexport * from 'x'\n",
    "js/helpers/index.js": "export function inner() {}\n",
    "go/shop.go": "package shop\n\nfunc Offered() {}\n",
    "rs/Cargo.toml": '[package]\nname = "shop"\n',
    "rs/src/lib.rs": "pub fn in_crate() {}\nfeature! { pub mod net; }\nfn _compiles() {}\n",
    "jvm/pom.xml": "<project/>",
    "jvm/Till.java": "public class Till {}\n",
}

CHECKED = {
    "counter.py": """import threading

class Counter:
    def __init__(self):
        self.lock = threading.Lock()

    def add(self):
        with self.lock:
            self.n += 1
            self._wrap()
            self._clear()

    def _wrap(self):
        self.n %= 10

    def _clear(self):
        self.n -= 1

    def reset(self):
        self._clear()
""",
    "doors.py": "def open(door):\n    return door\n\ndef enter(door):\n    room = open(door)\n    room.light()\n",
    "routes.js": """function staff(req, res) { res.sendStatus(403) }
function cached(req, res, next) { next() }
app.get('/a', staff, a)
app.get('/b', staff, b)
app.get('/login', login)
app.use(staff)
app.get('/c', c)
pages.get('/a', cached, a)
pages.get('/b', cached, b)
pages.get('/c', c)
blog.post('/a', staff, a)
blog.post('/b', staff, b)
blog.get('/c', c)
""",
    "saved.py": b"\xef\xbb\xbf# caf\xc3\xa9\r\ntry:\r\n    print(1, 2)\r\nexcept:\r\n    pass\r\n",
    "tests/test_saved.py": "try:\n    print(3)\nexcept:\n    pass\n",
    "tool.rb": "puts 1\n",
}


def test_each_rule_finds_its_fault_and_leaves_the_twin_alone(open_lab):
    files, expected = {}, {}
    for number, (extension, case) in enumerate(CASES):
        assert case["old"] in case["faulty"], case
        twin = case["new"].join(case["faulty"].rsplit(case["old"], 1))
        for name, source, count in ((f"Faulty{number}", case["faulty"], 1), (f"Twin{number}", twin, 0)):
            files[path := f"{name}/{name}.{extension}"] = source.replace("NAME", name)
            expected[path, case["rule"]] = count
    result = open_lab(files).scan_all(limit_per_pattern=1000)
    found = Counter(
        (f.file_path, f.rule) for scan in result.by_pattern for f in scan.findings if f.status == "confirmed"
    )
    assert {key: files[key[0]] for key, count in expected.items() if found[key] != count} == {}
    claimed = {(name, language) for name, rule in RULES.items() for language in rule.languages if name != "exports"}
    assert {(case["rule"], LANGUAGES[extension]) for extension, case in CASES} == claimed


def test_a_library_keeps_its_public_names_and_what_may_be_called(open_lab):
    lab = open_lab(LIBRARIES)
    assert [f.label for f in lab.scan("dead_code").findings] == ["Cart._forgotten"]
    assert [f.label for f in lab.scan("test_coverage").findings] == ["Cart.refund"]
    assert lab.scan("test_coverage", scope="examples").findings == []
    assert {f.file_path: f.message for f in lab.scan("api_surface").findings} == {
        "py/shop/__init__.py": "exports Cart",
        "js/index.js": "exports offered, outer, * from 'x'",
        "go/shop.go": "its package exports Offered",
        "rs/src/lib.rs": "exports in_crate, net",
        "jvm/Till.java": "its package exports Till",
    }
    (lab.root / "py/pyproject.toml").unlink()
    lab.ingest(lab.root)
    assert lab.scan("api_surface", scope="py").findings == []
    assert {f.label for f in lab.scan("dead_code").findings} == {"Cart._forgotten", "Cart.refund", "notify"}


def test_the_graph_scopes_and_own_patterns(open_lab):
    lab = open_lab(CHECKED)

    def found(pattern, **arguments):
        return [(f.file_path, f.line, f.status) for f in lab.scan(pattern, **arguments).findings]

    assert found("concurrency") == [("counter.py", 17, "confirmed"), ("counter.py", 14, "mitigated")]
    assert "mitigated (every caller holds a lock: Counter.add)" in str(lab.scan("concurrency"))
    assert {status for *_, status in found("concurrency", graph_validate=False)} == {"confirmed"}
    assert found("resource_cleanup") == [("doors.py", 5, "false_positive")]
    assert found("auth_boundary") == [("routes.js", 7, "mitigated")]
    assert found("error_handling") == [("saved.py", 4, "confirmed")]
    assert found("error_handling", scope="tests") == [("tests/test_saved.py", 3, "confirmed")]
    assert lab.scan("error_handling", severity_min=0.9).next_call["arguments"]["severity_min"] == 0

    empty = lab.scan("dependency_injection")
    assert "fixed_address, setting_in_logic" in empty.summary and empty.what_is_missing == ["No rule for ruby."]
    assert [scan.pattern for scan in lab.scan_all().by_pattern] == list(FAMILIES)
    hidden = lab.scan_all(severity_min=1)
    assert hidden.summary.endswith("below severity_min.") and "dead code" not in str(hidden)
    assert lab.scan_all(graph_validate=False).next_call["arguments"]["graph_validate"] is False

    assert found("(except_clause)", limit=1) == [("saved.py", 4, "confirmed")]
    assert found('((identifier) @name (#match? @name "^ligh?t$"))') == [("doors.py", 6, "confirmed")]
    for pattern in ("dead_cod", "", "(no_such_node)", "(call", '((identifier) @a (#match? @a "["))', "(_ (#odd? @a))"):
        with pytest.raises(Refusal, match="is no family") as refused:
            lab.scan(pattern)
        assert "dead_code" in refused.value.hint
    with pytest.raises(Refusal):
        lab.scan_all(patterns=["everything"])

    pytest.importorskip("ast_grep_py")
    assert found("print($A, $B)") == [("saved.py", 3, "confirmed")]
    with pytest.raises(Refusal):
        lab.scan("print($A")


@pytest.mark.parametrize(
    ("listing", "names"), [("", {"get", "Client", "main"}), ("__all__ = ['get', 'LIMIT']\n", {"get", "LIMIT"})]
)
def test_a_package_exports_what_it_lists_and_takes_by_star(open_lab, listing, names):
    files = {
        "pyproject.toml": "[build-system]\n",
        "web/__init__.py": f"from ._api import *\ndef main(): pass\n{listing}",
        "web/_api.py": "from ._client import *\nLIMIT = 1\ndef get(): pass\n",
        "web/_client.py": "__all__ = ['Client']\nclass Client: pass\nclass Inner: pass\n",
    }
    (found,) = (f for f in open_lab(files).scan("api_surface").findings if f.rule == "exports")
    assert set(found.message.removeprefix("exports ").split(", ")) | {"LIMIT"} == names | {"LIMIT"}
    assert "LIMIT" in found.message or not listing


def test_what_is_called_by_convention_is_not_dead(open_lab):
    python = """
        import cmd
        class Quitting:
            def do_quit(self): pass
        class Shell(Quitting, cmd.Cmd): pass
        class Sink:
            def flush(self): pass
            def h_a(self): pass
            def idle(self): pass
            def go(self, kind): getattr(self, "h_" + kind)()
        class Plugin: pass
        class Extra(Plugin): pass
        def pytest_configure(config): pass
        Sink().go(Plugin.__subclasses__())
    """
    files = {
        "m.py": python,
        "a.js": "class J {\n  toJSON() {}\n}\nnew J()\n",
        "V.java": "class V {\n  public int hashCode() { return 1; }\n  public static void main(String[] a) {}\n}\n",
    }
    assert [finding.label for finding in open_lab(files).scan("dead_code").findings] == ["Sink.idle"]
