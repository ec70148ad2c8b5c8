"""The verbs that say how far the loaded graph can be trusted."""

import os

import pytest
from repos import SHOP, write

from m1nd_lab import Lab, Refusal
from m1nd_lab.server.tools import tools_in

CORE = [tool.name for tool in tools_in("core")]
EDITS = {
    "shop/tax.py": "def rate(country): return 0\n",
    "README.md": SHOP["README.md"].replace("once", "ONCE"),
    "shop/checkout.py": None,
    "new.py": "",
    "logo.png": b"\x89PNG\0\0\1",
    "other.env": "ignored",
    ".hidden": "x",
}


def recover(lab, tested):
    return [lab.call(step.tool, step.arguments) for step in tested.recovery_playbook][-1]


def test_cross_verify_reports_each_difference_and_takes_none_in(shop):
    write(shop.root, EDITS)
    for _ in range(2):
        verified = shop.cross_verify()
        found = verified.graph_vs_disk
        assert (found.missing_from_graph, found.missing_from_disk) == (["new.py"], ["shop/checkout.py"])
        assert [(row.file_path, row.graph_loc, row.disk_loc) for row in found.loc_drift] == [("shop/tax.py", 3, 1)]
        assert [row.file_path for row in found.hash_mismatches] == ["README.md", "shop/tax.py"]
    assert (verified.stale_evidence, verified.claims_checked) == ([], 0)
    shop.glob("*")
    assert shop.cross_verify().summary == "The graph matches the disk in 6 files."


def test_cross_verify_runs_only_what_is_asked(shop):
    write(shop.root, EDITS)
    lines = shop.cross_verify(check="loc")
    assert ([row.file_path for row in lines], lines.graph_vs_disk.hash_mismatches) == (["shop/tax.py"], None)
    assert [row.file_path for row in shop.cross_verify(scope="shop")] == ["shop/checkout.py", "shop/tax.py"]
    assert shop.cross_verify(dotfile_patterns=".hid*").graph_vs_disk.missing_from_graph == [".hidden", "new.py"]


@pytest.mark.parametrize("arguments", [{"scope": "nowhere"}, {"check": ["evidence_freshness"]}])
def test_checking_nothing_is_no_pass(shop, arguments):
    verified = shop.cross_verify(**arguments)
    assert (verified.files_checked, verified.proof_state, "no pass" in verified.summary) == (0, "blocked", True)


def test_cross_verify_goes_by_content_and_tells_ignored_from_deleted(open_lab):
    lab = open_lab({"a.py": "x = 1", "b.py": "", "c.py": ""}, auto_refresh=False)
    before = (lab.root / "a.py").stat()
    write(lab.root, {"a.py": "x = 2", "b.py": "", ".gitignore": "c.py"})
    os.utime(lab.root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [(row.file_path, row.change) for row in lab.cross_verify()] == [("a.py", "changed"), ("c.py", "left_out")]


def test_a_cut_reply_cuts_the_lists_of_each_check_too(shop):
    write(shop.root, {f"new/file_{number:03}.py": "" for number in range(200)})
    page = shop.cross_verify(reply="json", max_output_chars=3000)
    assert page.total_differences == 200 > len(page) > 1
    assert page.graph_vs_disk.missing_from_graph == [row.file_path for row in page]


@pytest.mark.parametrize(
    ("arguments", "mode"),
    [
        ({}, "full_trust"),
        ({"scope": "shop/cart.py", "observed_tool_count": len(CORE)}, "full_trust"),
        ({"available_tools": [f"mcp__m1nd-lab__{name}" for name in CORE]}, "full_trust"),
        ({"missing_tools": ["metrics"]}, "full_trust"),
        ({"available_tools": [name for name in CORE if name != "view"]}, "degraded_host_tool_surface"),
        ({"missing_tools": ["seek"]}, "degraded_host_tool_surface"),
        ({"available_tools": []}, "degraded_host_tool_surface"),
        ({"available_tools": [], "observed_tool_count": len(CORE)}, "full_trust"),
        ({"observed_tool_count": 3}, "degraded_host_tool_surface"),
        ({"scope": "../repo-two", "missing_tools": ["seek"]}, "wrong_workspace_binding"),
    ],
)
def test_the_handshake_gives_a_trust_mode(shop, arguments, mode):
    assert shop.session_handshake(**arguments).trust_mode == shop.trust_selftest(**arguments).verdict == mode


def test_an_empty_lab_leads_to_ingest_if_the_client_has_it(tmp_path):
    root = write(tmp_path / "shop", SHOP)
    with Lab(None) as lab:
        assert lab.session_handshake(missing_tools=["ingest"]).trust_mode == "orientation_only"
        tested = lab.trust_selftest(scope=root, missing_tools=["ingest"])
        assert tested.recovery_playbook[0].tool == "help"
        tested = lab.trust_selftest(scope=root)
        assert (tested.verdict, tested.session_handshake.can_retrieve) == ("needs_ingest", False)
        assert recover(lab, tested).ok


def test_a_wrong_binding_names_both_paths_and_loads_nothing(shop, tmp_path):
    other = write(tmp_path / "other", {"a.py": ""})
    tested = shop.trust_selftest(scope=other / "a.py")
    assert str(other) in tested.summary and str(shop.root) in tested.summary
    assert (tested.graph_state.roots, tested.binding_fingerprint.process_id) == ([str(shop.root)], os.getpid())
    with pytest.raises(Refusal, match="approval"):
        recover(shop.as_agent("a"), tested)
    assert recover(shop, tested).ok


@pytest.mark.parametrize(("auto_refresh", "outlook"), [(True, "next query"), (False, "until you ingest")])
def test_the_selftest_sees_an_outdated_graph_and_leaves_it(open_lab, auto_refresh, outlook):
    lab = open_lab(SHOP, auto_refresh=auto_refresh)
    sound = lab.trust_selftest()
    assert (sound.ok, sound.recovery_playbook) == (True, None)
    write(lab.root, EDITS)
    lab.session_handshake()
    tested = lab.trust_selftest()
    assert (tested.verdict, outlook in tested.summary) == ("stale_binding_suspected", True)
    assert lab.trust_selftest().binding_fingerprint == sound.binding_fingerprint
    assert recover(lab, tested).ok


def test_a_suspicious_call_gets_a_probe_that_the_client_can_send(shop):
    assert shop.trust_selftest(observed_tool="seek", observed_candidates=4).ok
    tested = shop.trust_selftest(observed_tool="seek", observed_candidates=0)
    assert (tested.verdict, [check.passed for check in tested]) == (
        "stale_binding_suspected",
        [None, True, None, True, False],
    )
    probe = shop.trust_selftest(error_text="closed", missing_tools=["seek"]).recovery_playbook[-2]
    assert (probe.tool, probe.arguments["verb"]) == ("call", "seek")
    assert len(shop.call(probe.tool, probe.arguments))


def test_a_snapshot_of_files_that_are_not_there_is_not_trusted(shop, open_lab, tmp_path):
    shop.persist("save", path=tmp_path / "saved")
    other = open_lab({"other.py": ""})
    for lab, mode in ((shop, "full_trust"), (other, "orientation_only")):
        lab.persist("load", path=tmp_path / "saved")
        assert lab.session_handshake().trust_mode == mode
    assert recover(other, other.trust_selftest()).ok
