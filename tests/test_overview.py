import pytest

from m1nd_lab.investigation.callers import OWNER
from m1nd_lab.refusal import Refusal
from m1nd_lab.verbs.dispatch import dispatch
from m1nd_lab.views.pane import Pane
from m1nd_lab.views.pictures.treemap import Box, squarified

CHAIN = {
    "core/money.py": "def round_price(x):\n    return x\n",
    "core/cart.py": "from core.money import round_price\n\ndef total():\n    return round_price(1)\n",
    "web/app.py": "from core.cart import total\n\ndef serve():\n    return total()\n",
    "web/<b>.py": "x = 1\n",
    "notes.txt": "hello\n",
}


def test_risk_follows_dependents_at_any_distance(open_lab):
    found = open_lab(CHAIN, git=True).panoramic()
    counts = [(row.file_path, row.blast_backward, row.blast_forward) for row in found.modules]
    assert counts == [("core/money.py", 2, 0), ("core/cart.py", 1, 1), ("web/<b>.py", 0, 0), ("web/app.py", 0, 2)]
    assert [row.combined_risk for row in found.modules if row.blast_backward != 1] == [1, 0.2, 0.2]
    assert found.critical_alerts[0].file_path == "core/money.py"
    assert any("Not rated" in gap for gap in found.what_is_missing)


def test_without_git_the_other_weights_are_rescaled(open_lab):
    found = open_lab(CHAIN).panoramic()
    assert (found.modules[0].churn, found.modules[0].combined_risk) == (None, 1)
    assert any("Churn is unknown" in gap for gap in found.what_is_missing)


def test_a_scope_changes_no_score(open_lab):
    lab = open_lab(CHAIN)
    assert lab.panoramic(scope="core/cart.py").modules == [lab.panoramic().modules[1]]
    assert lab.panoramic(scope="notes.txt").proof_state == "blocked"


def test_no_file_of_a_cycle_is_its_own_dependent(open_lab):
    found = open_lab({"a.py": "import b\n", "b.py": "import a\n"}).panoramic()
    assert [row.blast_backward for row in found.modules] == [1, 1]


def test_files_without_edges_have_no_risk(open_lab):
    assert "none has a known dependent" in open_lab({"a.py": "x = 1\n"}).panoramic().summary


def test_tiles_have_the_area_of_their_size():
    sizes = [6, 6, 4, 3, 2, 2, 1]
    assert [box.width * box.height for box in squarified(sizes, Box(0, 0, 6, 4))] == pytest.approx(sizes)


def test_the_treemap_zooms_in_and_out(open_lab):
    engine = open_lab(CHAIN)._engine
    pane = Pane(engine, "p", "panoramic", dispatch(engine, OWNER, "panoramic", {}))
    whole = pane.slots()["p.0"]
    assert 'data-folder="core/"' in whole
    assert "<b>" not in whole
    pane.act({"action": "open", "block": "0", "folder": "core/"})
    assert "money.py" in pane.slots()["p.0"]
    assert "app.py" not in pane.slots()["p.0"]
    pane.act({"action": "open", "block": "0", "folder": ""})
    assert pane.slots()["p.0"] == whole


def test_short_audit_leads_to_the_code(open_lab):
    lab = open_lab(CHAIN)
    (lab.root / "tax.py").write_text("def levy_duty():\n    pass\n")
    found = lab.short_audit("levy duty")
    assert (found.verdict, found.places[0].file_path, found.next_call["tool"]) == ("full_trust", "tax.py", "view")
    assert lab.short_audit("zzzqqq").proof_state == "blocked"
    assert lab.short_audit("total", scope="nowhere").next_call == {
        "tool": "short_audit",
        "arguments": {"query": "total"},
    }
    with pytest.raises(Refusal, match="blank"):
        lab.short_audit(" ")


def test_short_audit_names_no_place_for_another_project(open_lab):
    found = open_lab(CHAIN).short_audit("total", scope=str(open_lab({"a.py": "x = 1\n"}).root))
    assert (found.verdict, found.places) == ("wrong_workspace_binding", [])


def test_panoramic_says_why_the_files_of_a_cycle_have_the_same_dependents(open_lab):
    ring = open_lab({"a.py": "import b", "b.py": "import c", "c.py": "import a", "d.py": "import a"}).panoramic()
    assert [row.blast_backward for row in ring] == [3, 3, 3, 0]
    assert any("one of 3 files that all reach each other" in gap for gap in ring.what_is_missing)
