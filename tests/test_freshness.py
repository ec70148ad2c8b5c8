"""An updated graph equals a rebuilt one, and losing the cache loses nothing."""

import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from repos import SHOP, edges, whole_graph, write

from m1nd_lab import Lab
from m1nd_lab.indexing import workers
from m1nd_lab.source.watching import Watcher

MODULES = ["a", "b", "pkg.__init__", "pkg.a", "pkg.sub.c", "src.b"]
STATEMENTS = [
    "from {module} import {name}",
    "from {module} import {name} as {other}",
    "from {module} import *",
    "from . import a, {name}",
    "import {module} as {name}",
    "__all__ = ['{name}']",
    "{name} = {other}()",
    "{name} = {other}.{method}",
    "def {name}(): return {other}()",
    "def {name}(p: {other}): return p.{method}().{second}()",
    "def {name}():\n    v = {other}()\n    for _ in v:\n        v = v.{method}()\n    return v",
    "class {name}:\n    def {method}(self): return {other}()",
    "class {name}({other}):\n    def {method}(self): return super().{second}()",
    "class {name}({other}):\n    def __init__(self): self.{method} = {other}()",
    "class {name}:\n    @property\n    def {method}(self): return self.{second}()",
    "{name}().{method}().{second}()",
    "{name}.{other}().{method}.{second}()",
]


def statement(chance):
    name, other = chance.sample(["X", "Y", "Z", "f"], 2)
    module = chance.choice(MODULES).removesuffix(".__init__")
    methods = {"method": chance.choice("mn"), "second": chance.choice("mn")}
    return chance.choice(STATEMENTS).format(module=module, name=name, other=other, **methods)


def mutate(root, sources, chance):
    path, other = (f"{module.replace('.', '/')}.py" for module in chance.sample(MODULES, 2))
    roll = chance.random()
    if path not in sources:
        sources[path] = [statement(chance) for _ in range(6)]
    elif roll < 0.2 and len(sources) > 1:
        moved = sources.pop(path)
        write(root, {path: None})
        if roll < 0.1:
            return
        path, sources[other] = other, moved
    else:
        sources[path][chance.randrange(6)] = statement(chance)
    write(root, {path: "\n".join(sources[path]) + "\n"})


@pytest.fixture(params=["watcher", "sweep"])
def either_way(request, monkeypatch):
    if request.param == "sweep":
        monkeypatch.setattr(Watcher, "start", lambda *_: None)


@pytest.mark.parametrize("seed", range(int(os.environ.get("M1ND_SEEDS", 4))))
def test_random_edits_moves_and_deletions_equal_a_rebuild(open_lab, tmp_path, seed):
    chance, sources, root = random.Random(seed), {}, tmp_path / "random"
    for _ in range(12):
        mutate(root, sources, chance)
    lab = open_lab(root)
    for step in range(25):
        mutate(root, sources, chance)
        if step % 8 == 7:
            lab.close()
            lab = open_lab(root)
        with Lab(root, state_dir=tmp_path / f"rebuilt{step}", auto_refresh=False) as rebuilt:
            assert whole_graph(lab) == whole_graph(rebuilt), sources


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("path", ["a.js", "new.js"])
@pytest.mark.parametrize("form", ["minified", "binary"])
def test_a_file_that_stops_being_parsed_and_comes_back_equals_a_rebuild(open_lab, tmp_path, path, form):
    source = "export function f() {}\n"
    content = {"minified": "function a(b){return b};" * 4000, "binary": "\0" * 99}
    lab = open_lab({"a.js": source, "b.js": "import { f } from './a.js'\nfunction g() { f() }\n"})
    for step, text in enumerate((content[form], source)):
        write(lab.root, {path: text.encode()})
        assert whole_graph(lab) == whole_graph(open_lab(lab.root, state_dir=tmp_path / f"rebuilt{step}"))


def test_a_write_that_ended_is_in_the_next_answer(open_lab):
    lab = open_lab({"m.py": "def f00(): pass"})
    for number in range(30):  # Of one size, and faster than the file clock ticks.
        write(lab.root, {"m.py": f"def f{number:02}(): pass"})
        assert lab.nodes().name.tolist() == ["m.py", f"f{number:02}"]


@pytest.mark.usefixtures("either_way")
def test_folders_that_appear_move_and_are_replaced(open_lab):
    lab = open_lab({"a/m.py": ""}, git=True)

    def files():
        first = set(lab.nodes().file_path)
        assert set(lab.nodes().file_path) == first  # After this call, a new watcher is trusted.
        return first

    write(lab.root, {"b/deep/n.py": ""})
    assert files() == {"a/m.py", "b/deep/n.py"}
    shutil.rmtree(lab.root / "a")
    (lab.root / "b").rename(lab.root / "a")
    assert files() == {"a/deep/n.py"}
    write(lab.root, {"a/late.py": ""})
    assert files() == {"a/deep/n.py", "a/late.py"}
    write(lab.root, {".gitignore": "deep/\n"})
    assert files() == {"a/late.py"}
    write(lab.root, {".gitignore": "", ".git/info/exclude": "late.py\n"})
    assert files() == {"a/deep/n.py"}


def test_a_pinned_graph_waits_for_ingest(open_lab):
    lab = open_lab(SHOP, auto_refresh=False)
    write(lab.root, {"shop/tax.py": "def other(): pass"})
    assert "Cart.total > rate" in edges(lab)
    assert lab.ingest(lab.root, incremental=True).files_parsed == 1
    assert "Cart.total > rate" not in edges(lab)


class CountingExecutor(ThreadPoolExecutor):
    files = 0
    interrupt_at = None

    def submit(self, function, jobs):
        self.files += len(jobs)
        if self.interrupt_at == self.files:
            raise KeyboardInterrupt
        return super().submit(function, jobs)


def test_content_that_was_parsed_once_is_not_parsed_again(open_lab):
    with CountingExecutor() as executor:
        first = open_lab(SHOP, executor=executor)
        copy = open_lab(SHOP, executor=executor)
        assert (executor.files, whole_graph(copy)) == (5, whole_graph(first))


def test_tests_that_are_parsed_during_linking_give_the_same_graph(open_lab, monkeypatch):
    files = SHOP | {
        "shop/odd.py": "from tests.z_helpers import make\ndef odd(): make().total()",
        "tests/a_test.py": "from tests.z_helpers import make\ndef test(): make().total()",
        "tests/z_helpers.py": "from shop import Cart\ndef make(): return Cart([])",
        "tests/binary.py": b"\0\1\2" * 50,
        "tests/use_binary.py": "from tests.binary import a\na()",
    }
    monkeypatch.setattr(workers, "_BATCH_BYTES", 1)
    overlapped = open_lab(files)
    assert {"odd > Cart.total", "test > Cart.total"} <= edges(overlapped)
    assert whole_graph(overlapped) == whole_graph(open_lab(files))  # From the cache, so that nothing is late.


def test_languages_that_are_parsed_during_linking_give_the_same_graph(open_lab, monkeypatch):
    files = SHOP | {
        "go.mod": "module shop",
        "a.go": "package shop\nfunc Pay() { var c Card; c.Charge() }",
        "b.go": "package shop\ntype Card struct{}",
        "c.go": "package shop\nfunc (c Card) Charge() {}",
        "A.kt": "package till\nfun ring() { Till().open() }",
        "Till.java": "package till; class Till { void open() {} }",
        "Binary.java": b"\0\1\2" * 50,
        "a.c": '#include "shop/__init__.py"\nint main() { return weigh(); }',
        "b.c": "int weigh() { return 0; }",
    }
    monkeypatch.setattr(workers, "_BATCH_BYTES", 1)
    overlapped = open_lab(files)
    assert {"Pay > Card.Charge", "ring > Till.open", "main > weigh"} <= edges(overlapped)
    assert whole_graph(overlapped) == whole_graph(open_lab(files))


def test_an_interrupted_update_is_made_up_by_the_next_call(open_lab):
    with CountingExecutor() as executor:
        lab = open_lab(SHOP, executor=executor)
        lab.health()
        write(lab.root, {"shop/tax.py": "def other(): pass"})
        executor.interrupt_at = executor.files + 1
        with pytest.raises(KeyboardInterrupt):
            lab.health()
        assert lab.impact("other").source == "file::shop/tax.py::fn::other"


def test_a_damaged_cache_is_rebuilt_and_the_journal_stays(open_lab, tmp_path):
    lab = open_lab(SHOP)
    lab.seek("tax")
    expected = whole_graph(lab)
    lab.close()
    for file in (tmp_path / "state/cache").iterdir():
        file.write_bytes(b"\xff" * 100 + file.read_bytes()[100:-50])
    again = open_lab(lab.root)
    assert whole_graph(again) == expected
    assert again.journal()[0].verb == "seek"


def test_workers_start_from_an_unguarded_script_and_import_nothing_of_the_project(tmp_path):
    filler = "".join(f"def f{n}():\n    return f{n + 1}()\n" for n in range(3000))
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    root = write(tmp_path / "big", {f"m{n}.py": f"# {n}\n{filler}" for n in range(8)} | {"argparse.py": trap})
    write(
        tmp_path, {"script.py": "from m1nd_lab import Lab\nprint(len(Lab('.').edges().query('relation == \"calls\"')))"}
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py"], cwd=root, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{8 * 2999}\n", "")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("added", ["new.py", ".hidden/new.py"])
def test_viewing_an_unindexed_file_leaves_the_rest_of_a_pinned_graph(open_lab, added):
    lab = open_lab({"a.py": "def old(): pass\n", "gone.py": "def gone(): pass\n"}, auto_refresh=False)
    write(lab.root, {"a.py": "def edited(): pass\n", "gone.py": None, "b.py": "", added: "def new(): pass\n"})
    assert lab.view(added).auto_ingested
    assert set(lab.nodes().name) == {"a.py", "old", "gone.py", "gone", "new.py", "new"}
    lab.ingest(".", mode="refresh")
    assert set(lab.nodes().name) == {"a.py", "edited", "b.py", "new.py", "new"}
