"""`lab.record()`: real code runs in this process, and the graph gains what it did."""

import cProfile
import importlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from repos import write

from m1nd_lab import Lab, Refusal
from m1nd_lab.verbs.stored import stored_answer

PLANT = {
    "plant/__init__.py": "",
    "plant/parts.py": """\
import functools
from contextlib import contextmanager


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)

    return wrapper


class Pump:
    def start(self):
        return 1

    @logged
    def flush(self):
        return 2

    @functools.cached_property
    def size(self):
        return 3

    def jam(self):
        raise ValueError("jammed")


class Fan:
    def start(self):
        return 4


def drips():
    try:
        yield 1
        yield 2
    finally:
        pass


@contextmanager
def opened():
    yield


async def spin():
    return 5
""",
    "plant/works.py": """\
import threading

from plant import parts


def run(machine):
    return machine.start()


def idle(machine):
    return machine.start()


def clean(machine):
    return machine.flush() + machine.size


def many(machines):
    later = lambda machine: machine.start()
    return [
        machine.start() for machine in machines
    ], apply(later, machines[0])


def apply(action, value):
    return action(value)


def first(items):
    return next(items)


def leak():
    with parts.opened():
        return first(parts.drips())


def aside(machine):
    thread = threading.Thread(target=run, args=(machine,))
    thread.start()
    thread.join()


def force(machine):
    machine.jam()


async def turn(action):
    return await action()
""",
    "checks/test_plant.py": """\
from plant import parts, works


def test_run():
    machine = getattr(parts, "Fan")()
    assert works.run(machine) == machine.start()
""",
}


@pytest.fixture
def load(monkeypatch):
    """Import the plant from a folder, and forget it after the test."""

    def loader(root):
        monkeypatch.syspath_prepend(root)
        return importlib.import_module("plant.parts"), importlib.import_module("plant.works")

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield loader
    for name in [name for name in sys.modules if name.partition(".")[0] in ("plant", "test_plant")]:
        del sys.modules[name]


def observed(lab):
    edges = lab.edges().query("certainty == 'observed'")
    return {
        (row.source.rpartition("::")[2], row.line, row.target.rpartition("::")[2], row.resolved_by)
        for row in edges.itertuples()
    }


def test_calls_are_held_to_the_lines_that_made_them(open_lab, load):
    lab = open_lab(PLANT)
    parts, works = load(lab.root)
    with lab.record() as run:
        works.clean(parts.Pump())
        works.many([parts.Pump(), parts.Pump()])
        works.leak()
        works.aside(parts.Fan())
        with pytest.raises(StopIteration):
            works.turn(parts.spin).send(None)
    assert observed(lab) == {
        ("clean", 15, "logged.wrapper", "run"),
        ("logged.wrapper", 8, "Pump.flush", "run"),
        ("clean", 15, "Pump.flush", "wrapped_run"),
        ("clean", 15, "Pump.size", "wrapped_run"),
        ("many", 21, "Pump.start", "run"),
        ("many", 19, "Pump.start", "run"),  # The lambda's call is its writer's, and `apply` does not call `many`.
        ("many", 22, "apply", "run"),
        ("leak", 34, "opened", "wrapped_run"),
        ("leak", 35, "first", "run"),  # `first` only reads the generator.
        ("run", 7, "Fan.start", "run"),  # In another thread.
        ("turn", 49, "spin", "run"),
    }
    counts = {row.label: (row.invocation_count, row.error_count) for row in run}
    assert [counts[name] for name in ("Pump.start", "many", "drips", "opened")] == [(3, 0), (1, 0), (1, 0), (1, 0)]
    assert (run.threads, run.new_calls[0].label, run.new_calls[0].count) == (2, "many", 2)
    assert "logged.wrapper" not in {row.label for row in lab.impact("Pump.flush", direction="reverse")}
    assert stored_answer(lab._engine.journal, run.seq).summary == run.summary
    assert lab.call(run.next_call["tool"], run.next_call["arguments"]).promoted_callers == 2
    assert "own time" in run.save(lab.root.parent / "run.html").read_text()


def test_what_was_seen_counts_until_its_code_changes(open_lab, load):
    lab = open_lab(PLANT, git=True)
    parts, works = load(lab.root)
    cold, review = lab.seek("start"), lab.review().summary
    assert lab.why("run", "Fan.start").direction != "forward"
    with lab.record():
        for _ in range(50):
            works.run(parts.Fan())
    hit = lab.impact("Fan.start", direction="reverse")
    assert (hit[0].label, hit[0].site_line, hit[0].certainty, hit[0].times_observed) == ("run", 7, "observed", 50)
    assert "run" not in {row.label for row in hit.possible_callers}
    assert "idle" in {row.label for row in hit.possible_callers}
    assert "run" in {row.label for row in lab.impact("Pump.start").possible_callers}
    assert "==>" in hit.to_mermaid()
    assert 'class="m1-arrow m1-observed"' in hit.save(lab.root.parent / "hit.svg").read_text()
    assert lab.why("run", "Fan.start").summary == "run depends on Fan.start, in 1 hop (1 observed)."
    assert lab.review().summary == review

    before, hot = ({row.label: row for row in hits} for hits in (cold, lab.seek("start")))
    assert hot["Fan.start"].score_breakdown.heat > 0 == hot["Pump.start"].score_breakdown.heat
    assert hot["Fan.start"].score > before["Fan.start"].score
    assert {row.label for row in lab.activate("start") if row.heat} <= {"Fan.start", "run"}
    assert any(row.heat for row in lab.activate("start"))

    write(lab.root, {"plant/works.py": "# Moved.\n" + PLANT["plant/works.py"]})
    with Lab(lab.root) as other:
        assert observed(other) == {("run", 8, "Fan.start", "run")}
    with lab.record():  # The module that is loaded still has the old line numbers.
        works.run(parts.Fan())
    assert (lab.impact("Fan.start")[0].site_line, lab.impact("Fan.start")[0].times_observed) == (8, 51)

    write(lab.root, {"plant/parts.py": PLANT["plant/parts.py"].replace("return 4", "return 40")})
    assert "observed" not in str(lab.review().to_dict())
    assert "lapsed" in lab.impact("Fan.start").what_is_missing[-1]
    assert not any(row.score_breakdown.heat for row in lab.seek("start") if row.label == "Fan.start")
    with lab.record() as stale:
        works.run(parts.Fan())
    assert (stale.outdated_files, observed(lab)) == (["plant/parts.py"], set())
    assert "lapsed" not in str(lab.impact("Fan.start"))


def test_a_thread_that_was_running_already_is_recorded_or_said_to_be_missed(open_lab, load):
    lab = open_lab(PLANT)
    parts, works = load(lab.root)
    with ThreadPoolExecutor(1) as early, ThreadPoolExecutor(1) as late:
        early.submit(int).result()
        with lab.record() as run:
            early.submit(works.run, parts.Fan()).result()
            late.submit(works.idle, parts.Fan()).result()
        late.submit(works.idle, parts.Fan()).result()
        assert late.submit(sys.getprofile).result() is None
    callers = {edge[0] for edge in observed(lab)}
    assert (callers, "before the block" in str(run)) in (({"idle", "run"}, False), ({"idle"}, True))


def test_a_block_that_raises_keeps_what_it_saw_and_gives_the_profiler_back(open_lab, load):
    lab = open_lab(PLANT)
    parts, works = load(lab.root)
    profiler = cProfile.Profile()
    with profiler:
        with pytest.raises(ValueError, match="jammed"), lab.record() as run:
            works.force(parts.Pump())
        works.idle(parts.Fan())
    assert "idle" in {getattr(entry.code, "co_name", "") for entry in profiler.getstats()}
    assert (sys.getprofile(), threading.getprofile()) == (None, None)
    assert (run.raised, [row.label for row in run.failing_nodes]) == ("ValueError", ["Pump.jam", "force"])
    assert observed(lab) == {("force", 45, "Pump.jam", "run")}

    with lab.record(replace=True) as empty, pytest.raises(Refusal, match="already"):
        lab.record().__enter__()
    assert (empty.proof_state, observed(lab)) == ("blocked", set())
    with pytest.raises(Refusal, match="no verb"):
        lab.as_agent("a").call("record", {"trace_id": "x"})


def test_a_pytest_run_is_recorded_though_pytest_rewrites_its_assertions(open_lab, load, monkeypatch):
    lab = open_lab(PLANT | {"checks/test_plant.py": "\ufeff" + PLANT["checks/test_plant.py"].replace("\n", "\r\n")})
    load(lab.root)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    with lab.record() as run:
        assert pytest.main([str(lab.root / "checks"), "-qs", "-p", "no:cacheprovider", "--rootdir", str(lab.root)]) == 0
    assert {("test_run", 6, "run", "run"), ("test_run", 6, "Fan.start", "run")} < observed(lab)
    assert not run.outdated_files


def test_it_says_when_another_copy_ran(open_lab, load, tmp_path):
    lab = open_lab({f"src/{path}": text for path, text in PLANT.items()})
    parts, works = load(write(tmp_path / "site-packages", PLANT))
    with lab.record() as run:
        works.run(parts.Fan())
    assert (run.other_copies, observed(lab)) == ([str(tmp_path / "site-packages/plant")], set())
    assert "Another copy of the project ran" in run.summary
