"""`heuristics_surface` and `validate_plan`: one score whose terms add up, and what a plan leaves out."""

import subprocess

import pytest

from m1nd_lab import Refusal

FILES = {
    "tax.py": "def rate():\n    return 1\n",
    "cart.py": "from tax import rate\ndef total():\n    return rate()\n",
    "lone.py": "def alone():\n    pass\n",
    "rates.toml": "vat = 1\n",
    "tests/test_lone.py": "from cart import total\ndef test_total():\n    assert total()\n",
}


@pytest.fixture
def lab(open_lab):
    return open_lab(FILES, git=True)


def act(action_type, file_path, **rest):
    return {"action_type": action_type, "file_path": file_path, **rest}


def gaps(result):
    return {gap.file_path: gap.severity for gap in result.gaps}


def added(terms):
    return pytest.approx(sum(term.points or 0 for term in terms))


def test_the_terms_add_up_and_every_verb_gives_the_same_score(lab):
    before = lab.heuristics_surface(file_path="tax.py").heuristic_summary
    assert (before.blast_radius_files, before.heuristic_signals.trust) == (2, None)
    assert [term.filled_by for term in before.terms if term.points is None] == ["learn", "tremor"]
    lab.learn("wrong rate", "correct", "rate", defect=True)
    after = lab.heuristics_surface(file_path="tax.py").heuristic_summary
    assert before.risk_score < after.risk_score == added(after.terms)
    assert after.heuristic_signals.trust == lab.trust()[0].trust_score
    context = lab.surgical_context_v2("tax.py")
    plan = lab.call(context.next_call["tool"], context.next_call["arguments"])
    assert context.heuristic_summary.risk_score == plan.heuristic_summary.hotspots[0].risk_score == after.risk_score
    assert plan.risk_score == added(plan.heuristic_summary.terms)


def test_a_plan_may_name_one_symbol_to_modify(shop):
    (spot,) = shop.validate_plan("Cart.total").heuristic_summary.hotspots
    explained = shop.heuristics_surface(**spot.heuristics_surface_ref["arguments"])
    assert explained.heuristic_summary.risk_score == spot.risk_score
    assert [gap.reason for gap in shop.validate_plan(["total", act("delete", "rate")])] == [
        "names 2 symbols (did you mean Cart.total?)",
        "is a symbol, and only modify takes one",
    ]


def test_direct_dependents_are_gaps_until_they_are_planned(lab):
    assert gaps(lab.validate_plan("tax.py")) == {"cart.py": "warning"}
    assert gaps(lab.validate_plan(["tax.py", "cart.py"])) == {"tests/test_lone.py": "info"}
    whole = lab.validate_plan(["tax.py", "cart.py", act("test", "tests/test_lone.py")])
    assert (gaps(whole), whole.proof_state) == ({}, "ready_to_edit")
    assert "direct dependents" in str(whole)


@pytest.mark.parametrize("action", ["delete", "rename"])
def test_removing_what_is_imported_is_critical(lab, action):
    plan = lab.validate_plan([act(action, "tax.py"), act("test", "cart.py")])
    assert (gaps(plan), plan.risk_level) == ({"cart.py": "critical"}, "critical")
    assert plan.risk_score == added(plan.heuristic_summary.terms)
    assert lab.validate_plan([act(action, "tax.py"), "cart.py"]).risk_level == "low"


def test_tests_count_by_reach_and_not_by_name(lab):
    coverage = lab.validate_plan(["tax.py", "lone.py"]).test_coverage
    assert (coverage.tested_files, coverage.untested_files, coverage.coverage_ratio) == (["tax.py"], ["lone.py"], 0.5)
    bare = lab.validate_plan("tax.py", include_test_impact=False, include_risk_score=False)
    assert (bare.test_coverage, bare.risk_score, bare.risk_level) == (None, None, None)


def test_a_rust_files_own_test_module_is_test_code(open_lab):
    checks = "#[cfg(test)]\nmod tests {\n  #[test]\n  fn works() { crate::tax::rate(); }\n}\n"
    files = {"src/lib.rs": "mod cart;\nmod tax;\n", "src/tax.rs": "pub fn rate() {}\n", "src/cart.rs": checks}
    lab = open_lab(files | {"Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n'})
    assert gaps(lab.validate_plan("src/tax.rs"))["src/cart.rs"] == "info"
    terms = lab.heuristics_surface(node_id="works").heuristic_summary.terms
    assert [(term.points, term.evidence) for term in terms if term.name == "untested"] == [(0, "it is test code")]
    assert [file.relation_type for file in lab.surgical_context_v2("src/tax.rs", symbol="rate").connected_files] == [
        "test"
    ]
    assert not lab.surgical_context("src/tax.rs", symbol="rate", include_tests=False).callers


def test_what_is_unknown_is_never_low_risk(lab):
    for action in ("taxx.py", "a" * 4000, "tests", act("create", "new.py"), "rates.toml"):
        plan = lab.validate_plan(action)
        assert (plan.risk_level, plan.blast_radius_total) == ("medium", None)
        assert plan.proof_state != "ready_to_edit"
    assert "did you mean tax.py" in str(lab.validate_plan("taxx.py"))


def test_history_gives_partners_and_the_tremor(lab):
    for number in range(4):
        for path in ("lone.py", "rates.toml"):
            (lab.root / path).write_text(f"{FILES[path]}# {number}\n")
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *identity, "commit", "-qam", "Change"], cwd=lab.root, check=True)
    assert gaps(lab.validate_plan("lone.py")) == {"rates.toml": "warning"}
    signals = lab.heuristics_surface(node_id="alone").heuristic_summary.heuristic_signals
    assert signals.tremor == pytest.approx(lab.tremor(node_filter="lone.py")[0].magnitude, abs=0.01)


def test_refusals_name_the_cause_and_a_call_that_works(lab):
    cycle = [act("modify", "tax.py", depends_on=["cart.py"]), act("modify", "cart.py", depends_on=["./tax.py"])]
    for verb, arguments, cause in (
        ("heuristics_surface", {}, "Neither"),
        ("heuristics_surface", {"file_path": "taxx.py"}, "taxx"),
        ("validate_plan", {"actions": []}, "actions"),
        ("validate_plan", {"actions": cycle}, "cycle"),
        ("validate_plan", {"actions": [act("edit", "tax.py")]}, "action_type"),
        ("validate_plan", {"actions": [{"action_type": "modify"}]}, "file_path"),
        ("validate_plan", {"actions": ["../other.py"]}, "outside"),
    ):
        with pytest.raises(Refusal, match=cause) as refused:
            lab.call(verb, arguments)
        assert lab.call(refused.value.next_call["tool"], refused.value.next_call["arguments"]).summary
