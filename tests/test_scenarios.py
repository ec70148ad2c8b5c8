"""The benchmark harness, on a scenario of a small repository."""

import hashlib
import io
import json
import re
import tarfile
from pathlib import Path

import pytest
from repos import SHOP, commit_all, write
from typer.testing import CliRunner

from m1nd_lab import Refusal, cli
from m1nd_lab.rounds import summarize
from m1nd_lab.rounds.scenarios.scenario import BUILT_IN, Corpus, scenarios_in
from m1nd_lab.rounds.scenarios.workspace import Workspace

SEARCH = {"search": r"rate\(", "paths": ["shop"], "options": ["-n"]}


def bench(*arguments):
    return CliRunner().invoke(cli.app, ["bench", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def scenario(tmp_path):
    root = commit_all(write(tmp_path / "shop", SHOP))

    def written(name, steps, **fields):
        whole = {
            "schema": "m1nd-scenario-v0",
            "id": name,
            "class": "triage",
            "question": "Who calls rate?",
            "corpus": {"repository": str(root), "commit": "HEAD"},
            "answer": [r"shop/cart\.py:12"],
            "manual": {"steps": [SEARCH]},
            "m1nd_warm": {"steps": steps},
        }
        return write(tmp_path / "own", {f"{name}.json": json.dumps(whole | fields).encode("utf-8-sig")})

    return written


def test_both_lanes_run_and_a_miss_earns_no_saving(scenario, tmp_path):
    out, edit = tmp_path / "runs", {"file_path": "shop/tax.py", "old_text": "(country)", "new_content": "(land)"}
    scenario("found", [{"call": "impact", "arguments": {"node_id": "rate"}}, {"follow": True}])
    scenario(
        "missed",
        [{"call": "apply_batch", "arguments": {"edits": [edit]}}],
        grants=["apply_batch"],
        answer=["def rate.country"],
    )
    regex = {"call": "search", "arguments": {"query": "rate(", "mode": "regex"}}
    own = scenario("recovered", [regex, {"follow": True}], **{"class": "recovery"})
    assert bench("run", own, "--out", out).exit_code == 1

    by_hand, found, missed = (
        json.loads((out / f"{n}.run.json").read_text()) for n in ("found.manual", "found.m1nd_warm", "missed.m1nd_warm")
    )
    [grep] = by_hand["events"]
    assert (by_hand["execution_origin"], grep["surfaced_files"]) == ("scripted", ["shop/cart.py", "shop/tax.py"])
    assert by_hand["measures"]["token_proxy"] == -(-(len("git grep -E -n 'rate\\(' shop") + grep["payload_chars"]) // 4)
    assert [(e["tool_name"], e["next_tool_used"], e["opened_files"]) for e in found["events"]] == [
        ("impact", "view", []),
        ("view", None, ["shop/cart.py"]),
    ]
    assert found["measures"]["guidance_followed"] == 1
    assert found["measures"]["time_to_full_proof"] == found["events"][0]["elapsed_ms"] < found["cold_ms"]
    assert (missed["events"][0]["batch_id"][:4], missed["events"][0]["progress_delivery"]) == ("bat_", "live")
    assert "(country)" in (tmp_path / "shop/shop/tax.py").read_text()

    printed, summary = bench("summarize", out).stdout, summarize(out)
    assert re.search(r"\| missed \| triage \| \d+ \| \d+ \| missed \|", printed)
    assert (summary.missed, summary.recoveries_in_one_step, summary.total.scenarios) == (["missed"], 1, 2)
    assert "found" in summary.losses and summary.projection is None and summary.tool_list_tokens > 1000
    assert "m1-chart-bar" in (out / "summary.html").read_text()
    priced, total = summarize(out, input_price_per_1m=1e6, tasks_per_day=2).projection, summary.total
    assert (priced.usd_per_day, priced.time_usd_per_task) == (total.manual_tokens - total.m1nd_tokens, None)


def test_work_done_elsewhere_is_recorded_from_its_events(scenario, tmp_path):
    own, out = scenario("found", []), tmp_path / "runs"
    events = [{"tool_name": "view", "payload_chars": 3, "opened_files": ["a.py"]}] * 2
    file = write(tmp_path, {"events.json": json.dumps(events)}) / "events.json"
    bench("run", own, "--out", out, "--lane", "manual")
    bench("run", own, "--out", out, "--lane", "m1nd_warm", "--events", file, "--answer-quality", "partial")
    [row] = summarize(out)
    assert (row.m1nd_tokens, row.m1nd.repeat_reads, row.m1nd.time_to_full_proof, row.saving) == (2, 1, None, 0)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"answer": ["("]}, "no regular expression"),
        ({"manual": {"steps": [{"git": ["push"]}]}}, "git may only run"),
        ({"manual": {"steps": [{"call": "seek"}]}}, "only the lane `m1nd_warm`"),
        ({"manual": {"steps": [{"serach": "a"}]}}, r"unknown field `serach` - at `\$\.manual\.steps\[0\]`"),
        ({"manual": {"steps": [{"write": "../x", "new": "y"}]}}, "is no file of the corpus"),
        ({"corpus": {"pypi": "flask"}}, "with `sha256`"),
    ],
)
def test_a_bad_scenario_is_refused_with_its_cause(scenario, tmp_path, fields, cause):
    with pytest.raises(Refusal, match=cause):
        bench("run", scenario("bad", [], **fields), "--out", tmp_path / "runs", "--lane", "manual")


def test_an_archive_is_used_only_if_it_is_the_pinned_one(tmp_path):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.add(write(tmp_path / "shop-1.0", SHOP), "shop-1.0")
    pin = hashlib.sha256(packed.getvalue()).hexdigest()
    corpus, downloads = Corpus(pypi="shop==1.0", sha256=pin), write(tmp_path, {f"{pin}.tar.gz": packed.getvalue()})
    assert "shop/tax.py" in Workspace(corpus, tmp_path / "a", downloads).git("ls-files")
    write(downloads, {f"{pin}.tar.gz": b"other"})
    with pytest.raises(Refusal, match="not the pinned one"):
        Workspace(corpus, tmp_path / "b", downloads)


def test_each_of_our_scenarios_has_both_lanes_and_a_row_in_the_docs():
    table = (Path(__file__).parents[1] / "docs/benchmarks.md").read_text()
    for scenario in scenarios_in([BUILT_IN]):
        assert scenario.m1nd_warm.steps and f"| {scenario.id} " in table
