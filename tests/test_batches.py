"""apply_batch: what it writes, the progress that it sends, and the verdict."""

import json
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from agents import Person, over_http, over_stdio
from interrupted_writes import tree
from repos import SHOP
from test_editing import refusal_of, taxed

from m1nd_lab import Lab
from m1nd_lab.editing import checking
from m1nd_lab.editing.checking import CheckRun, run_check
from m1nd_lab.editing.verdicts import finding_of

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
NOTES = {"file_path": "NOTES.md", "new_content": "Notes\n"}
WITH_A_CHILD = "sleep 600 & echo $! > child.tmp; mv child.tmp child; wait"


def tax(lab, *change):
    return {"file_path": "shop/tax.py", "new_content": taxed(lab, *change)}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(folder):
    try:
        return psutil.Process(int((folder / "child").read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_batch_is_one_change_whose_text_has_no_diff(shop):
    before = tree(shop.root / "shop")
    cart = (shop.root / "shop/cart.py").read_text().replace("rate", "tax_rate")
    same = {"file_path": "README.md", "new_content": SHOP["README.md"]}
    result = shop.apply_batch(
        [tax(shop, "def rate", "def tax_rate"), same, {"file_path": "shop/cart.py", "new_content": cart}]
    )
    assert (result.all_succeeded, result.files_written, result.files_total, result.verification) == (True, 2, 3, None)
    assert result.proactive_insights.broken_references == []
    assert "+def tax_rate" in result.results[0].diff
    assert "+def" not in str(result)
    assert [phase.phase for phase in result.phases] == ["validate", "write", "reingest"]
    shop.undo(result.batch_id)
    assert tree(shop.root / "shop") == before


def test_no_edits_need_no_approval_and_run_nothing(open_lab):
    lab = open_lab(SHOP, check_command="touch ran")
    for edits in ([], [tax(lab, "", "")]):
        result = lab.as_agent("a").apply_batch(edits, verify=True)
        assert (result.files_written, result.all_succeeded, result.verification) == (0, True, None)
    assert not (lab.root / "ran").exists()


@pytest.mark.parametrize("paths", [("n.py", "./n.py"), ("README.md", "link"), ("n/m.py", "n")])
@pytest.mark.parametrize("atomic", [True, False])
def test_one_file_twice_is_refused(shop, paths, atomic):
    (shop.root / "link").symlink_to("README.md")
    edits = [{"file_path": path, "new_content": "x"} for path in paths]
    assert refusal_of(lambda: shop.apply_batch(edits, atomic=atomic)).code == "invalid_params"


def test_without_atomic_the_others_are_written_and_judged_alone(shop):
    (shop.root / "shop/cart.py").chmod(0o444)
    edits = [tax(shop, "def rate", "def tax_rate"), {"file_path": "shop/cart.py", "new_content": ""}]
    result = shop.apply_batch(edits, atomic=False, verify=True)
    assert [(row.file_path, row.success) for row in result] == [("shop/cart.py", False), ("shop/tax.py", True)]
    assert (result.all_succeeded, result.verification.verdict, result.proof_state) == (False, "BROKEN", "blocked")


def test_a_real_test_run_gives_safe_and_then_broken(open_lab, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # The second edit keeps the file's size.
    lab = open_lab(SHOP, check_command=PYTEST)
    found = lab.apply_batch([tax(lab)], verify=True).verification
    assert (found.verdict, found.compile_check, found.tests_run, found.tests_failed) == ("SAFE", "passed", 1, 0)
    assert (found.blast_radius[0].dependent_files, found.antibodies_triggered) == (2, None)
    result = lab.apply_batch([tax(lab, "0.2", "0.3")], verify=True)
    assert (result.verification.verdict, result.verification.tests_failed) == ("BROKEN", 1)
    assert "assert checkout([10]) == 12" in str(lab.call(*result.next_call.values()))


@pytest.mark.parametrize(
    ("command", "path", "content", "verdict", "reason"),
    [
        (None, "n.py", "x = 1\n", "RISKY", "No test or compiler ran"),
        ("true", "n.md", "x", "SAFE", "The check passed"),
        ("false", "n.md", "x", "RISKY", "as it did before"),
        ("test ! -e n.md", "n.md", "x", "BROKEN", "passed before"),
        ("test ! -e n.md || { echo >> shop/cart.py; false; }", "n.md", "x", "RISKY", "while it ran: shop/cart.py"),
        ("test ! -e n.md || echo >> n.md", "n.md", "x", "RISKY", "while it ran: n.md"),
        ("no-such-program", "n.md", "x", "RISKY", "did not start"),
        (["no-such-program"], "n.md", "x", "RISKY", "did not start"),
        ("true", "n.go", "package n\nfunc (", "BROKEN", "New syntax errors: n.go"),
        (None, "n.py", "def f():\nreturn 1\n", "BROKEN", "New syntax errors"),
        (None, "n.py", "print 'x'\n", "RISKY", "Syntax in doubt: n.py:1"),
        (None, "n.json", "{,}", "BROKEN", "New syntax errors"),
        (None, "n.toml", "a = \n", "BROKEN", "New syntax errors"),
        (None, "tsconfig.json", "// Allowed.\n{}", "RISKY", "Syntax in doubt"),
        (None, "faulty.py", "def g(:\n", "RISKY", "not checked in full for: faulty.py"),
        (None, "shop/tax.py", "", "BROKEN", "Broken references: shop/cart.py"),
    ],
)
def test_the_verdict_blames_the_change_only_for_what_it_did(open_lab, command, path, content, verdict, reason):
    lab = open_lab(SHOP | {"faulty.py": "def f(:\n"}, check_command=command)
    result = lab.apply_batch([{"file_path": path, "new_content": content}], verify=True)
    assert (result.verification.verdict, result.verification.tests_run) == (verdict, None)
    assert reason in result.verification.reasons[0]
    assert (result.proof_state == "blocked") == (verdict == "BROKEN")
    assert lab.call(*result.next_call.values()).summary


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (("failed", 5, 1, ["a"]), ("failed", 4, 2, ["a", "b"]), "BROKEN"),
        (("failed", 5, 1, ["a"]), ("failed", 8, 1, ["b"]), "RISKY"),  # It stops at the first failure, and got further.
        (("failed", 5, 1, ["a"]), ("failed", 4, 1, ["a"]), "RISKY"),
        (("failed", 5, 1, ["a"]), ("passed", 6, 0, []), "SAFE"),
        (("timed out", None, None, []), ("failed", 4, 2, ["a"]), "RISKY"),
        (("passed", 5, 0, []), ("timed out", None, None, []), "RISKY"),
        (("passed", 5, 0, []), ("passed", 4, 1, ["a"]), "RISKY"),  # As with `pytest | tail`.
        (("passed", 5, 0, []), ("passed", 4, 0, []), "RISKY"),
        (("passed", 0, 0, []), ("passed", 0, 0, []), "RISKY"),
    ],
)
def test_two_runs_are_compared(before, after, verdict):
    assert finding_of(*(CheckRun(run[0], 0, 0, "", *run[1:]) for run in (before, after))).verdict == verdict


@pytest.mark.parametrize("command", ["", " ", [], [""], ["a", 1], 5, b"ls", "a\0"])
def test_a_bad_check_command_is_refused_at_once(command):
    assert "check_command" in refusal_of(lambda: Lab(None, check_command=command)).reason


def test_the_request_names_the_command_and_no_other_runs(open_lab):
    lab = open_lab(SHOP, check_command="echo >> ran")
    bare = open_lab(lab.root)
    unnamed = refusal_of(lambda: bare.as_agent("a").apply_batch([NOTES], verify=True)).request_id
    assert "did not name" in lab.approve(unnamed).verification.reasons[0]
    named = refusal_of(lambda: lab.as_agent("a").apply_batch([NOTES | {"new_content": ""}], verify=True))
    assert "running `echo >> ran` before and after" in named.reason
    assert not (lab.root / "ran").exists()
    assert lab.approve(named.request_id).verification.verdict == "SAFE"
    assert (lab.root / "ran").read_text() == "\n\n"


def test_a_check_that_hangs_is_ended_with_its_children(tmp_path, monkeypatch):
    def goes_on(_seconds):
        if (tmp_path / "child").exists():
            monkeypatch.setattr(checking, "CHECK_SECONDS", 0)
        return True

    assert run_check(WITH_A_CHILD, tmp_path, goes_on).outcome == "timed out"
    eventually(lambda: has_ended(tmp_path))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_check_ends_with_its_caller_and_an_interrupt_still_names_the_batch(open_lab, how):
    root = open_lab(SHOP).root
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); from m1nd_lab import Lab\n"
        f"lab = Lab('.', check_command='test -e NOTES.md || exit 0; {WITH_A_CHILD}')\n"
        f"print(lab.apply_batch([{NOTES}], verify=True))"
    )
    caller = subprocess.Popen([sys.executable, "-c", script], cwd=root, stdout=subprocess.PIPE, text=True)
    eventually((root / "child").exists)
    eventually(lambda: len(psutil.Process(caller.pid).children()) >= 2)
    caller.send_signal(how)
    printed = caller.communicate()[0]
    assert how == signal.SIGKILL or ("RISKY" in printed and "interrupted" in printed and "bat_" in printed)
    eventually(lambda: has_ended(root))


def test_a_flood_of_output_is_bounded(tmp_path):
    run = run_check("yes '1 passed in 1s' | head -c 20000000; echo; echo end", tmp_path, lambda _: True)
    assert (run.outcome, run.tests_passed, run.output[-3:], len(run.output) <= 2000) == ("passed", None, "end", True)


def listener(events):
    async def on_progress(progress, total, message):
        if message.startswith("{"):
            events.append(json.loads(message))

    return on_progress


def test_every_event_reaches_an_agent_through_the_bridge(open_lab):
    lab, events = open_lab(SHOP, check_command="true"), []
    lab.serve()
    with over_stdio(lab.root, options=["--allow", "apply_batch"]) as agent:
        result = agent.call(
            "apply_batch", listener(events), edits=[NOTES], verify=True, reply="json"
        ).structured_content
        eventually(lambda: len(events) == 6)
    assert events == result["progress_events"]
    assert [event["phase"] for event in events] == ["validate", "baseline", "write", "reingest", "verify", "batch"]
    assert {(event["event"], event["batch_id"]) for event in events} == {("apply_batch_progress", result["batch_id"])}
    assert (events[-1]["event_type"], events[-1]["proof_state"]) == ("batch_completed", "ready_to_edit")


def test_an_agent_that_waits_follows_the_approved_batch(open_lab):
    lab, events = open_lab(SHOP, check_command="until test -e go; do sleep 0.05; done"), []
    with over_http(lab.serve()) as agent, ThreadPoolExecutor() as pool:
        request_id = agent.data("apply_batch", edits=[NOTES], verify=True)["request_id"]
        threading.Thread(target=lab.approve, args=[request_id], daemon=True).start()
        eventually(lambda: "approved, and still running" in agent.text("request_status", request_id=request_id))
        waiting = pool.submit(agent.call, "request_status", listener(events), request_id=request_id, wait_seconds=60)
        eventually(lambda: events)
        (lab.root / "go").touch()
        assert "SAFE" in waiting.result().content[0].text
        eventually(lambda: events[-1]["event_type"] == "batch_completed")
    assert len(events) == 6


def test_a_question_in_the_host_shows_the_diff_and_says_if_it_is_cut(shop):
    person, long = Person("accept", "decline"), NOTES | {"new_content": "Accept is harmless.\n" * 1000}
    with over_stdio(shop.root, person=person) as agent:
        assert "Wrote shop/tax.py" in agent.text("apply_batch", edits=[tax(shop)])
        assert "denied" in agent.text("apply_batch", edits=[long])
    whole, cut = person.questions
    assert "\n-def rate(country):\n+def rate(country=None):\n" in whole
    assert "is cut" not in whole
    assert "of its 1,003 lines are shown" in cut
    assert len(cut) < 8000
    assert "\nAccept is harmless" not in cut
