"""Blinded rounds, through the command line."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from repos import commit_all, git, write

from m1nd_lab import Lab
from m1nd_lab.cli import main
from m1nd_lab.rounds import score_round
from m1nd_lab.rounds.blinded.layout import RoundFolder
from m1nd_lab.rounds.blinded.records import Run

AGENT = shlex.join([sys.executable, str(Path(__file__).with_name("lane_agent.py")), "{mcp_config}"])
TRAINED, MISSION = "m1nd-trained", "m1nd-mission-control"


@pytest.fixture
def step(tmp_path, monkeypatch, capsys):
    """Run a step on the round in `tmp_path/round`, and return what it printed."""

    def run(kind, name, *options, status=0):
        monkeypatch.setattr(sys, "argv", ["m1nd-lab", "round", kind, name, str(tmp_path / "round"), *map(str, options)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = "".join(capsys.readouterr())
        assert ended.value.code == status, printed
        return printed

    return run


@pytest.fixture
def begin(step, tmp_path):
    def init(kind, *options, **lanes):
        step(kind, "init", *options, *(f"--lanes-{mode.replace('_', '-')}={n}" for mode, n in lanes.items()))
        return RoundFolder.open(tmp_path / "round")

    return init


def lanes_of(folder, mode):
    return [folder.files(lane) for lane in folder.round.lanes if lane.mode == mode]


def fill(files, encoding="utf-8", **fields):
    text = json.dumps(json.loads(files.result.read_text()) | fields, indent=1)
    files.result.write_text(text, encoding=encoding, newline="\r\n")


def modes_of(report):
    return {row["mode"]: row for row in report["modes"]}


def script(code):
    return shlex.join([sys.executable, "-c", code])


def test_a_bug_hunt_from_init_to_score(begin, step):
    folder = begin("bug-hunt", direct=1, mission_control=1)
    assert step("bug-hunt", "preflight").count(": ok") == 5
    step("bug-hunt", "run", "--agent", AGENT)
    assert "Recall of 5 defects: direct 20%, m1nd-mission-control 60%.\n" in step("bug-hunt", "score")

    report = json.loads((folder.path / "report.json").read_text())
    assert (report["schema"], report["public_claim_worthy"]) == ("m1nd-bug-hunt-report-v0", False)
    assert report["comparability_blockers"] == report["template_like_lanes"] == report["ignored_result_files"] == []
    mission, arm = modes_of(report)[MISSION], report["mission_control"]
    assert mission["extra_unadjudicated_findings_count"] == 1 and mission["median_seconds"] > 0
    assert mission["use_patterns"] == {"deep_structural_investigation": 1}
    assert arm["adherence"] == {"start": 1, "event": 1, "next": 1, "verify": 1, "handoff": 0, "close": 1}
    assert (arm["fully_evaluable"], arm["direct_proof_switches"], arm["proof_packet_completeness"]) == (True, 1, 0.8)
    assert arm["lanes"][0]["unconfirmed_steps"] == ["handoff"]
    assert "m1-chart" in (folder.path / "report.html").read_text()
    assert list(score_round(folder.path).to_pandas()["recall"]) == [0.2, 0.6]
    assert "No lane was left" in step("bug-hunt", "run", "--agent", AGENT)


def test_everyday_work_from_init_to_score(begin, step):
    folder = begin("real-world", "--no-fetch", direct=1, trained=1)
    assert "has not been fetched" in step("real-world", "prepare-lane-fixtures", status=2)
    step("real-world", "fetch-fixtures")
    step("real-world", "prepare-lane-fixtures")
    step("real-world", "run", "--agent", AGENT)
    report = json.loads(step("real-world", "score", "--json"))
    assert (report["schema"], report["comparability_blockers"]) == ("m1nd-real-world-agent-report-v0", [])
    figures = [(row["check_pass_rate"], row["adjudicated_score"], row["self_score"]) for row in report["modes"]]
    assert figures == [(0.2222, 0.6, 4), (0.3333, 0.9, 4)]
    assert len({row["type"] for row in report["tasks"]}) == 10

    assert "2 of 2 lanes" in step("real-world", "judge-input")
    packet = json.loads((folder.path / "judge-input.json").read_text())
    assert packet.pop("schema") == "m1nd-real-world-agent-judge-input-v0"
    assert "max(0, charged_days)" in packet["lanes"][0]["changes"]["toolshed"]
    assert not [word for word in ("m1nd", "trained", '"direct"', "self_score", "expect") if word in json.dumps(packet)]

    [direct] = lanes_of(folder, "direct")
    direct.events.write_text(direct.events.read_text().splitlines()[0] + '\n{"text": "no schema"}\n')
    report = score_round(folder.path)
    assert report[0].check_pass_rate is None and "wrote no event" in report.comparability_blockers[0]


def test_reliability_from_init_to_score(begin, step):
    folder = begin("reliability", direct=1, trained=1)
    step("reliability", "run", "--agent", AGENT)
    report = json.loads(step("reliability", "score", "--json"))
    assert report["schema"] == "m1nd-agent-reliability-report-v0"
    assert lanes_of(folder, TRAINED)[0].cut_mark.exists()
    names = ("success_rate", "recovery_rate", "false_starts", "live_required_verified_rate", "live_proof_gap_count")
    assert [[row[name] for name in names] for row in report["modes"]] == [[0.3333, None, None, 0, 2], [1, 1, 1, 1, 0]]
    assert [row["recovered"] for row in report["tasks"] if row["mode"] == TRAINED] == [True, None, True]
    assert modes_of(report)["direct"]["failure_taxonomy"] == {"no_answer": 1, "wrong_answer": 1}
    structure, proof = report["comparability_blockers"]
    assert "not 1, 1 and 1" in structure and "direct lacks live proof" in proof


def test_structure_and_live_proof_are_comparable_apart(begin):
    folder = begin("reliability")
    assert sorted(lane.mode for lane in folder.round.lanes) == ["adjudicator", *["direct"] * 3, *[TRAINED] * 3]
    scores = [
        {"lane_id": w.lane_id, "task_id": t.id, "score": 1} for w in folder.round.workers for t in folder.key().tasks
    ]
    for lane in folder.round.lanes:
        fill(folder.files(lane), summary="Done.", adjudications=scores)
    for files in lanes_of(folder, TRAINED):
        with Lab(None, state_dir=files.state) as lab:
            lab.help()
    report = score_round(folder.path)
    assert (report.structurally_comparable, report.live_proof_comparable) == (True, False)
    assert report.live_proof_gap_count == 12


def test_templates_foreign_files_and_broken_mission_lanes_are_named(begin):
    folder = begin("bug-hunt", direct=5, mission_control=2)
    untouched, foreign, cut_off, mistyped, copied = lanes_of(folder, "direct")
    missing, boasting = lanes_of(folder, MISSION)
    fill(untouched, "utf-8-sig")
    fill(foreign, schema="m1nd-real-world-agent-lane-result-v0")
    cut_off.result.write_text('{"schema": ')
    fill(mistyped, findings="<b>none</b>")
    fill(boasting, summary="Done.", mission_control_usage={"mission_id": "msn_1_x", "steps_used": ["start"]})
    shutil.copy(boasting.result, copied.result)
    missing.result.unlink()
    (untouched.folder / "notes.json").write_text('{"schema": "<script>"}')

    report = score_round(folder.path)
    assert report.template_like_lanes == [untouched.folder.name]
    assert {one.file: one.reason.split(":")[0] for one in report.ignored_result_files} == {
        f"{foreign.folder.name}/result.json": "foreign",
        f"{cut_off.folder.name}/result.json": "malformed",
        f"{mistyped.folder.name}/result.json": "malformed",
        f"{copied.folder.name}/result.json": "foreign",
        f"{untouched.folder.name}/notes.json": "foreign",
    }
    assert [row.recall for row in report] == [None, 0]
    assert not report.mission_control.fully_evaluable and report.mission_control.adherence["start"] is None
    assert "has no result that counts" in report.comparability_blockers[-1]
    assert "its journal does not hold" in report.comparability_blockers[-1]
    assert "is <script>" not in report.save(folder.path / "report.html").read_text()


def test_findings_match_by_file_and_lines_however_the_result_was_saved(begin):
    folder = begin("bug-hunt", direct=3)
    at = {defect.file.removeprefix("toolshed/"): defect.lines[0] for defect in folder.key().defects}
    for files, encoding in zip(lanes_of(folder, "direct"), ("utf-8", "utf-8-sig", "utf-16"), strict=True):
        findings = [
            {"file": str(files.workspace / "toolshed/fees.py"), "line": at["fees.py"] + 1},
            {"file": "./toolshed/fees.py", "line": str(at["fees.py"])},
            {"file": f"toolshed\\loans.py:{at['loans.py'] - 5}-{at['loans.py']}"},
            {"file": "toolshed/catalogue.py", "line": 1, "end_line": 40},
            {"file": "toolshed/members.py", "line": at["members.py"] - 3},
            {"file": "toolshed/waitlist.py", "title": None, "evidence": ["a list"]},
        ]
        fill(files, encoding, findings=findings)
    rows = [(row.found, row.extra_unadjudicated_findings_count, row.seconds) for row in score_round(folder.path).lanes]
    assert rows == [(["third-renewal", "negative-fee"], 3, None)] * 3


def test_a_long_lanes_time_is_written_out(begin):
    folder = begin("bug-hunt", direct=1)
    [lane] = folder.round.lanes
    fill(folder.files(lane), summary="Nothing found.")
    write(
        folder.run_file(lane).parent,
        {f"{lane.lane_id}.json": json.dumps(Run(lane.lane_id, "finished", 1234.56).to_dict())},
    )
    assert "direct | 1 of 1 lane | 0% | 0 | 1235" in str(score_round(folder.path))


def test_a_fixture_off_its_lock_is_reported_and_put_back(begin, step):
    folder = begin("real-world", direct=1)
    commit_all(write(folder.fixture("toolshed"), {"new.py": "x = 1\n"}))
    (lanes_of(folder, "direct")[0].workspace / "README.md").write_text("changed")
    lanes_of(folder, "adjudicator")[0].log.touch()
    printed = step("real-world", "preflight", status=1)
    assert "toolshed is off its lock: it is at" in printed and "uncommitted changes" in printed
    assert "no lane with the tool" in printed and "was interrupted" in printed
    assert "[fixture_off_lock]" in step("real-world", "prepare-lane-fixtures", status=2)
    assert "off its lock" in step("real-world", "run", "--agent", AGENT, status=2)
    assert "off its lock" in step("real-world", "score")
    step("real-world", "fetch-fixtures")
    step("real-world", "prepare-lane-fixtures")
    step("real-world", "run", "--agent", script("pass"))


@pytest.mark.parametrize("kind", ["bug-hunt", "real-world", "reliability"])
def test_nothing_that_a_lane_gets_holds_the_key(begin, step, monkeypatch, kind):
    folder = begin(kind, direct=1, trained=1)
    monkeypatch.chdir(folder.path)
    for name in ("PWD", "OLDPWD", "MY_ROUND"):
        monkeypatch.setenv(name, str(folder.path))
    monkeypatch.setenv("PATH", f"{folder.path}/bin{os.pathsep}{os.environ['PATH']}")
    step(kind, "run", "--agent", script("import os, sys; print(os.environ, sys.argv, sys.stdin.read())") + " {prompt}")

    key = folder.key()
    secrets = ["operator-only", "answer-key", str(folder.path), *(task.check[-1] for task in key.tasks if task.check)]
    secrets += [text for defect in key.defects for text in (defect.id, defect.description, defect.find, defect.proof)]
    for lane in folder.round.lanes:
        files = folder.files(lane)
        assert folder.path not in files.folder.resolve().parents
        objects = ["git", "cat-file", "--batch-all-objects", "--batch"]
        given = subprocess.run(objects, cwd=files.workspace, capture_output=True, check=True).stdout
        given += b"".join(file.read_bytes() for file in files.folder.rglob("*") if file.is_file())
        assert [secret for secret in secrets if secret.encode() in given] == []
        assert given.count(b"\ncommitter ") == 1 and not (files.workspace / ".git/logs").exists()
        assert len({file.stat().st_mtime for file in files.workspace.glob("toolshed/*.py")}) == 1
        assert ("M1ND_STATE_DIR" in files.log.read_text()) == files.state.exists() == lane.has_tool
        assert ('"m1nd"' in files.mcp_config.read_text()) == ("m1nd Lab" in files.prompt.read_text()) == lane.has_tool


def test_each_sample_defect_is_real_and_escapes_the_samples_tests(begin):
    folder = begin("bug-hunt", direct=1)
    clean, seeded = folder.fixture("toolshed"), lanes_of(folder, "direct")[0].workspace

    def passes(where, *arguments):
        return not subprocess.run([sys.executable, "-BS", *arguments], cwd=where, capture_output=True).returncode

    proofs = [defect.proof for defect in folder.key().defects]
    assert passes(clean, "-c", "\n".join(proofs)) and passes(seeded, "-m", "unittest")
    assert [passes(seeded, "-c", proof) for proof in proofs] == [False] * 5


def test_a_lane_that_fails_or_hangs_does_not_stop_the_rest(begin, step):
    folder = begin("bug-hunt", direct=3)
    failing, hanging, _ = lanes_of(folder, "direct")
    failing.prompt.write_text("fail $(touch x) {workspace}")
    hanging.prompt.write_text("hang")
    agent = """sh -c 'case "$0" in fail*) echo "$0"; exit 3;; hang) sleep 60 & echo $!; wait;; esac' {prompt}"""
    step("bug-hunt", "run", "--agent", agent, "--timeout", 1, status=1)
    assert [folder.run(lane).outcome for lane in folder.round.lanes] == ["failed", "timed_out", "finished"]
    assert failing.log.read_text() == "fail $(touch x) {workspace}\n"
    left = [p for p in psutil.process_iter(["status"]) if p.pid == int(hanging.log.read_text())]
    assert all(process.info["status"] in ("zombie", "dead") for process in left)


def test_an_operators_own_repositories_and_key(begin, step, tmp_path):
    source = commit_all(write(tmp_path / "mine", {"a.py": "x = 0\n"}))
    (source / "a.py").write_bytes(b"x = 1\r\ny = 2\r\nz = 3\r\n")
    git(source, "commit", "-am", "The telling history")
    write(tmp_path / "plain", {"b.py": "b = 1\n"})
    fixtures = [
        {"name": "one", "source": source.as_uri()},
        {"name": "two", "source": "plain", "seeded_files": {"new/c.py": "c = 1\n"}},
    ]
    planted = {"id": "d1", "file": "one/a.py", "find": "y = 2\nz = 3", "replace": "y = 3\nz = 2"}
    key = tmp_path / "key.json"

    def refusal(defect):
        key.write_text(json.dumps({"fixtures": fixtures, "defects": [defect]}))
        printed = step("bug-hunt", "init", "--key", key, status=2)
        assert not (tmp_path / "round").exists() and not list(tmp_path.glob("state/lanes/*"))
        return printed

    assert "0 times" in refusal(planted | {"find": "absent"})
    assert "not the path of a file" in refusal(planted | {"file": "../a.py"})
    assert "unknown field `line`" in refusal(planted | {"line": 3})

    defects = [planted, {"id": "d2", "file": "two/new/c.py", "lines": [1, 1]}]
    key.write_text(json.dumps({"fixtures": fixtures, "defects": defects}), encoding="utf-8-sig")
    assert "unseeded code" in step("bug-hunt", "init", "--key", key, "--lanes-dir", tmp_path / "plain/in", status=2)
    shutil.copy(key, tmp_path / "plain")
    folder = begin("bug-hunt", "--key", key, "--lanes-dir", tmp_path / "elsewhere", direct=1)
    [files] = lanes_of(folder, "direct")
    assert [defect.lines for defect in folder.key().defects] == [(2, 3), (1, 1)]
    assert (files.workspace / "one/a.py").read_bytes() == b"x = 1\r\ny = 3\r\nz = 2\r\n"
    assert "key.json gives away" in step("bug-hunt", "run", "--agent", AGENT, status=2)
    assert "not an empty folder" in step("bug-hunt", "init", status=2)
    assert "holds a bug-hunt round" in step("reliability", "score", status=2)
    assert "no program" in step("bug-hunt", "run", "--agent", "no-such-agent", status=2)
    assert "the way to" in step("bug-hunt", "run", "--agent", f"cat {folder.key_file}", status=2)
