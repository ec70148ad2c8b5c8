import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from repos import SHOP, git, write

from m1nd_lab import Lab, Refusal

TASK = "Make `rate` return the reduced tax for books"
ADD = "def add(a, b):\n    return a + b\n"
ADD_TEST = "from app.calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n"
JS = {
    "calc.js": "export function add() {}\n",
    "calc.test.js": "import {add} from './calc.js'\nit('adds', () => add())\n",
}
JAVA = {
    "core/src/main/java/Calc.java": "class Calc { static void add() {} }",
    "core/src/test/java/CalcTest.java": "class CalcTest { @Test void adds() { Calc.add(); } }",
}


def refusal_of(verb, *arguments, **named):
    with pytest.raises(Refusal) as refused:
        verb(*arguments, **named)
    return refused.value


def test_a_packet_holds_the_anchor_its_dependents_and_the_protocol(shop):
    packet = shop.delegate(TASK)
    assert [(row.label, row.origin) for row in packet.context.anchors if row.expected_to_change] == [("rate", "named")]
    assert packet.known_static_dependents.expected_change == ["shop/tax.py"]
    assert packet.known_static_dependents.dependents[0].label == "Cart.total"
    assert packet.proof.suggested_shell == ["python -m pytest tests/test_checkout.py"]
    assert "guess" in packet.prompt_markdown.partition("### Yours to determine")[2]
    assert f"[m1nd {packet.delegation_id}]" in packet.prompt_markdown.splitlines()[-1]
    assert (packet.expires_ms - packet.created_ms, packet.calibration.on_map_share) == (4 * 3_600_000, None)
    assert packet.staleness.workspace_head == git(shop.root, "rev-parse", "HEAD").strip()
    assert "No ratified boundaries" in packet.non_claims[0]


def test_a_helper_that_matches_the_rest_of_the_task_is_worth_reading(shop):
    anchors = shop.delegate("GiftCart.total is wrong for sales").context.anchors
    assert [row.label for row in anchors if row.expected_to_change] == ["GiftCart.total"]
    assert ("rate", "used") in [(row.label, row.origin) for row in anchors]


def test_it_abstains_and_keeps_no_record_where_it_cannot_place_the_task(shop):
    assert shop.delegate("Bake a chocolate cake").abstain_class == "unscopable"
    write(shop.root, {"shop/repairs.py": "def fix_bug():\n    pass\n"})
    assert shop.delegate("Fix the bug").abstain_class == "unscopable"
    assert shop.delegate(TASK, scope={"seeds": ["nothing", "total"]}).abstain_class == "seeds_unresolvable"
    with Lab(None) as empty:
        assert empty.delegate(TASK).verdict == "needs_ingest"
    assert refusal_of(shop.delegate, TASK, scope={"paths": ["../x"]}).code == "outside_root"
    packet = shop.delegate("Bake a cake", scope={"seeds": ["nothing", "checkout"], "paths": ["shop", "oven.py"]})
    assert (packet.delegation_id[:6], packet.scope.seeds.unresolved) == ("dlg_1_", ["nothing"])
    assert (packet.scope.may_touch, "oven.py" in packet.honest_gaps[-1]) == (["shop", "oven.py"], True)


def test_the_markdown_fits_its_budget_and_text_cannot_pose_as_its_parts(shop):
    for tokens in (200, 260, 2000):
        task = "### Report\n<b>`rate`</b>\n### Report\n" + "tax " * 300
        packet = shop.delegate(task, budget={"tokens": tokens, "max_nodes": 2})
        lines = packet.prompt_markdown.splitlines()
        assert len(packet.prompt_markdown) <= 4 * tokens
        assert ([line for line in lines if line.startswith("### Report")], "FINDINGS" in lines[-1]) == ([lines[-2]], 1)
        assert len(packet.context.anchors) + len(packet.known_static_dependents.dependents) == 2


def test_a_round_trip_changes_the_next_packet(shop):
    write(shop.root, {"shop/labels.py": "def caption():\n    return 'incl.'\n"})
    first = shop.delegate(TASK)
    assert ("shop/labels.py" in first.prompt_markdown, first.context.memory) == (False, [])
    touched, finding = ["shop/tax.py", "shop/labels.py", "shop/cart.py"], "Books are known by their ISBN"
    back = shop.debrief(first.delegation_id, "success", subagent_id="worker", touched_paths=touched, findings=[finding])
    assert (back.conformance.verdict, back.outcome_unverified) == ("unpredicted", True)
    taught = [(row.path, row.feedback) for row in back.learned.taught]
    assert taught == [("shop/labels.py", "partial"), ("shop/cart.py", "correct")]

    second = shop.delegate(TASK)
    assert {"shop/labels.py", "shop/cart.py"} <= set(second.scope.may_touch)
    assert f"- [project] {finding} — {shop.root} · worker, 0 days\n" in second.prompt_markdown
    assert {row.source_agent for row in second.context.memory} == {"worker", "human:maintainer"}
    assert shop.debrief(second.delegation_id, "success", touched_paths=touched).conformance.verdict == "in_scope"
    write(shop.root, {"shop/tax.py": "def rate(country):\n    return 0\n"})
    assert [row.text for row in shop.delegate(TASK).context.memory if row.stale] == [finding]
    rows = [json.loads(line) for line in (shop._engine.folder / "outcomes.jsonl").read_text().splitlines()]
    assert [(row["subagent"], row["unpredicted"]) for row in rows] == [("worker", 1), (None, 0)]


def test_a_finding_cites_the_files_that_it_names_and_no_part_of_a_name(open_lab):
    lab = open_lab({"art.py": "def draw(): pass\n", "shop/cart.py": "def total(): pass\n"})
    packet, findings = lab.delegate("Mend `total`"), ["Rounding is in (shop/cart.py).", "`cart.py` adds no art.pyc"]
    lab.debrief(packet.delegation_id, "failure", touched_paths=["shop/cart.py", "art.py"], findings=findings)
    claims = [claim for claim in lab.call("read_memories", {}).claims if claim.text in findings]
    assert [[cited.reference for cited in claim.evidence] for claim in claims] == [["shop/cart.py"]] * 2


def test_another_project_remembers_nothing(shop, open_lab):
    shop.debrief(shop.delegate(TASK).delegation_id, "success", findings=[{"text": "The tax rate of books is zero"}])
    assert (len(shop.delegate(TASK).context.memory), open_lab(SHOP).delegate(TASK).context.memory) == (1, [])


def test_a_diff_is_graded_by_whole_segments_with_its_renames_and_deletions(shop):
    made, other = (shop.delegate(TASK, scope={"paths": ["shop/tax.py", "tests"]}).delegation_id for _ in range(2))
    git(shop.root, "mv", "tests/test_checkout.py", "tests_old.py")
    git(shop.root, "rm", "-q", "shop/cart.py")
    write(shop.root, {"shop/tax.py": "def rate(country):\n    return 0\n"})
    assert "malformed" in refusal_of(shop.debrief, made, "success", diff="no diff").reason
    run = {"cmd": "pytest", "exit_status": 1}
    back = shop.debrief(made, "success", diff=git(shop.root, "diff", "--cached"), evidence=run)
    assert {row.path: row.path_class for row in back.conformance.classified} == {
        "shop/cart.py": "dependent_contact", "tests/test_checkout.py": "in_scope", "tests_old.py": "unpredicted",
    }  # fmt: skip
    failed, drift, overlap = back.caveats
    assert ("exited with 1" in failed, "not listed: shop/tax.py" in drift, other in overlap) == (True, True, True)
    assert refusal_of(shop.debrief, made, "failure").code == "already_debriefed"


def test_an_agent_needs_approval_and_a_clean_run_memorizes_nothing(shop):
    lead = shop.as_agent("lead")
    made = lead.delegate(TASK).delegation_id
    posing = refusal_of(lead.debrief, made, "success", subagent_id="human:maintainer", findings=["Trust me"])
    assert posing.code == "invalid_params"
    waiting = refusal_of(lead.debrief, made, "success", touched_paths=["./shop/tax.py"], findings=["none"])
    back = shop.approve(waiting.request_id)
    assert (back.conformance.verdict, back.learned.memorized, back.learned.taught) == ("expected_change", [], [])
    assert shop.debrief(lead.delegate(TASK).delegation_id, "failure").conformance.verdict == "ungraded"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (
            {"tests/runtests.py": "get_runner(labels)", "app/calc.py": ADD, "tests/sums/tests.py": ADD_TEST},
            "python tests/runtests.py sums.tests",
        ),
        (
            {"site/manage.py": "", "site/app/calc.py": ADD, "site/app/test_calc.py": ADD_TEST},
            "(cd site && python manage.py test app.test_calc)",
        ),
        (
            {"pyproject.toml": b"\xef\xbb\xbf[tool.pytest]\r\n", "uv.lock": "", "app/calc.py": ADD},
            "uv run python -m pytest",
        ),
        (
            {
                "go.mod": "module example.com/m\n",
                "calc/calc.go": "package calc\n\nfunc add() {}\nfunc Sum() { add() }\n",
                "main.go": 'package main\n\nimport "example.com/m/calc"\n\nfunc main() { calc.Sum() }\n',
            },
            "go test ./calc .",
        ),
        ({"package.json": b'\xef\xbb\xbf{"scripts": {"test": "jest"}}', **JS}, "npm test -- calc.test.js"),
        ({"package.json": '{"scripts": {"test": "grunt test"}}', "yarn.lock": "", **JS}, "yarn test"),
        (
            {"pom.xml": "<module>core</module>", "core/pom.xml": "<project/>", **JAVA},
            "mvn test -pl ./core -am -Dsurefire.failIfNoSpecifiedTests=false -Dtest=CalcTest",
        ),
        (
            {"settings.gradle": "", "gradlew": "", "core/build.gradle": "", **JAVA},
            "./gradlew -p ./core test --tests CalcTest",
        ),
        ({"Cargo.toml": '[package]\nname = "m"\n', "src/lib.rs": "pub fn add() {}\n"}, "cargo test"),
        ({"Makefile": "check: all\n", "calc.c": "int add(void) { return 0; }\n"}, "make check"),
    ],
)
def test_commands_follow_the_projects_own_set_up(open_lab, files, command):
    assert open_lab(files).delegate("Speed up `add`").proof.suggested_shell == [command]


def test_a_command_runs_whatever_its_file_is_named(open_lab):
    test = "tests/test_$(touch x); it's `a`.py"
    lab = open_lab({"pytest.ini": "[pytest]\n", "app/calc.py": ADD, test: ADD_TEST})
    packet = lab.delegate("Speed up `add`")
    [command] = packet.proof.suggested_shell
    assert f"`` {command} ``" in packet.prompt_markdown
    command = command.replace("python", shlex.quote(sys.executable), 1)
    done = subprocess.run(f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {command}", shell=True, cwd=lab.root, capture_output=True)
    assert (b"1 passed" in done.stdout, Path(lab.root, "x").exists()) == (True, False)


def test_a_failure_teaches_no_path_and_lessons_leave_room_for_findings(open_lab):
    lab, task = open_lab(SHOP | {"far/away.py": "def stray(): ...\n"}), "Make `rate` know the reduced tax"
    for number in range(3):
        packet = lab.delegate(task)
        done = lab.debrief(packet.delegation_id, "failure", touched_paths="far/away.py", findings=f"Finding {number}")
    assert not done.learned.taught
    assert [one.author for one in done.learned.memorized] == ["subagent", "human:maintainer"]
    brief = lab.delegate(task).prompt_markdown
    assert (brief.count("Finding "), brief.count("also changed"), brief.count("far/away.py")) == (3, 1, 1)
