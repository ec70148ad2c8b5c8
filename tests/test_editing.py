"""apply, previews and undo: what is written, what is kept, and who may."""

import codecs
import os
import random
import subprocess
import time
from functools import partial

import pytest
from repos import SHOP

from m1nd_lab import Refusal
from m1nd_lab.source.rewriting import rewritten

SOURCE = 'def greet():\n    return "café"  \n\n\ndef part():\n\treturn "naïve"\n\n\ndef leave():\n    return "£5"'
SAVED_AS = {
    "cp1252 CRLF": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "UTF-16": lambda text: codecs.BOM_UTF16_BE + text.replace("\n", "\r\n").encode("utf-16-be"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mixed ends": lambda text: text.replace("\n\n\n", "\n\r\n\n").encode(),
    "Ctrl-Z": lambda text: text.encode() + b"\x1a",
    "a stray byte": lambda text: text.encode().replace("£".encode(), b"\xa3"),
}


def refusal_of(action):
    with pytest.raises(Refusal) as refused:
        action()
    return refused.value


def taxed(lab, old="def rate(country)", new="def rate(country=None)"):
    return (lab.root / "shop/tax.py").read_text().replace(old, new)


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("sent_end", ["\n", "\r\n"])
def test_editing_one_function_leaves_every_other_byte_equal(open_lab, saved, sent_end):
    lab = open_lab({"m.py": ""})
    file = lab.root / "m.py"
    file.write_bytes(saved(SOURCE))
    file.chmod(0o750)
    edited = SOURCE.replace('\treturn "naïve"', '\tword = "déjà"\n\treturn word')
    result = lab.apply("m.py", edited.replace("\n", sent_end))
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (saved(edited), 0o750)
    assert (result.lines_added, result.lines_removed, result.updated_node_ids) == (2, 1, ["file::m.py::fn::part"])
    assert os.listdir(lab.root) == ["m.py"]


def test_a_character_that_the_encoding_lacks_is_refused(open_lab):
    lab = open_lab({"m.py": ""})
    (lab.root / "m.py").write_bytes(before := SOURCE.encode("cp1252"))
    assert "line 6 has '→'" in refusal_of(lambda: lab.apply("m.py", SOURCE.replace("naïve", "→"))).reason
    assert (lab.root / "m.py").read_bytes() == before


def test_new_text_follows_a_coding_declaration(open_lab):
    lab = open_lab({"m.py": "# coding: latin-1\nx = 1\n"})
    lab.apply("m.py", "# coding: latin-1\nx = 'é'\n")
    assert (lab.root / "m.py").read_bytes() == b"# coding: latin-1\nx = '\xe9'\n"
    lab.apply("m.py", "# coding: utf-8\nx = 'é'\n")
    assert (lab.root / "m.py").read_text() == "# coding: utf-8\nx = 'é'\n"


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("# coding: latin-1\nx = 'é'\n", "x = 'é'\n", "latin-1", "utf-8"),
        ("# coding: latin-1\nx = 'é'\n", "#\n#\n# coding: latin-1\nx = 'é'\n", "latin-1", "utf-8"),
        ("/* coding: latin-1 */\nx = 'é';\n", "x = 'é';\n", "latin-1", "latin-1"),
        ("# coding: utf-8\nx = 1\n", "# coding: utf-8\nx = 2\n", "utf-16-le", "utf-16-le"),
    ],
)
def test_a_file_is_converted_only_if_its_declaration_stops_holding(old, new, before, after):
    assert rewritten(old.encode(before), new) == new.encode(after)


def test_a_random_edit_reads_back_as_sent_and_its_diff_applies_with_git(open_lab, tmp_path):
    lab, chance = open_lab({"t.txt": "a\n"}), random.Random(7)

    def text(ends):
        lines = [chance.choice(["a", "b", "", " c", "-- d", "\\e"]) + chance.choice(ends) for _ in range(14)]
        return "".join(lines) + chance.choice(["", "z"])

    def plain(content):
        return content.replace("\r\n", "\n").replace("\r", "\n")

    for _ in range(25):
        old, new = text(["\n", "\r\n", "\r"]), text(["\n"])
        (lab.root / "t.txt").write_bytes(old.encode())
        (tmp_path / "t.txt").write_text(plain(old))
        diff = lab.apply("t.txt", new).files[0].diff
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff, text=True, cwd=tmp_path, check=True)
        assert plain((lab.root / "t.txt").read_bytes().decode()) == (tmp_path / "t.txt").read_text() == new


def test_a_write_tells_what_it_broke_and_is_in_the_next_answer(shop):
    result = shop.apply("shop/tax.py", taxed(shop, "def rate(", "def tax_rate("))
    assert {use.file_path for use in result.proactive_insights.broken_references} >= {"shop/cart.py"}
    assert (result.proof_state, result.next_call["arguments"]["file_path"]) == ("blocked", "shop/cart.py")
    assert shop.impact("tax_rate").summary.startswith("tax_rate")


def test_a_write_leads_to_the_lines_that_it_changed(open_lab):
    lab = open_lab({"a.py": "\n" * 300 + "def far():\n    return 1\n"})
    written = lab.apply_batch([{"file_path": "a.py", "old_text": "return 1", "new_content": "return 2"}])
    assert "return 2" in str(lab.call(written.next_call["tool"], written.next_call["arguments"]))


def test_identical_content_is_a_no_op_that_needs_no_approval(shop):
    result = shop.as_agent("a").apply("shop/tax.py", taxed(shop, "", ""))
    assert (result.batch_id, result.bytes_written) == (None, 0)


def test_an_agent_learns_nothing_of_an_ignored_file_without_approval(shop):
    agent = shop.as_agent("a")
    for verb in (agent.apply, agent.edit_preview):
        for guess in ("KEY=hunter2\n", "KEY=\n"):
            assert refusal_of(partial(verb, "secrets.env", guess)).code == "generic_action_authority_required"
    request = shop.requests()[1]
    (shop.root / "secrets.env").write_text("KEY=hunter3\n")
    refusal_of(lambda: shop.approve(request))
    assert "hunter" not in str(agent.request_status(request.request_id).to_dict())


@pytest.mark.parametrize("atomic", [True, False])
def test_a_batch_confirms_no_guess_at_an_ignored_file(shop, atomic):
    agent = shop.as_agent("a")

    def reply(**edit):
        try:
            return agent.apply_batch([{"file_path": "secrets.env", **edit}], atomic=atomic).results[0].error
        except Refusal as refusal:
            return refusal.reason

    assert reply(new_content="KEY=hunter2\n") == reply(new_content="KEY=\n")
    assert reply(old_text="KEY=h", new_content="") == reply(old_text="KEY=x", new_content="")
    shop.grant("a", ["apply_batch", "view"], ["secrets.env"])
    assert reply(old_text="hunter2", new_content="x") is None
    assert (shop.root / "secrets.env").read_text() == "KEY=x\n"


def test_a_preview_writes_nothing_needs_confirmation_and_is_used_once(shop):
    before, preview = taxed(shop, "", ""), shop.edit_preview("shop/tax.py", taxed(shop))
    assert "+def rate(country=None)" in preview.diff.unified_diff
    assert preview.effects.callers[0].label == "Cart.total"
    unconfirmed = refusal_of(lambda: shop.edit_commit(preview.preview_id))
    assert (shop.root / "shop/tax.py").read_text() == before
    assert shop.call(*unconfirmed.next_call.values()).preview_id == preview.preview_id
    assert "country=None" in (shop.root / "shop/tax.py").read_text()
    assert refusal_of(lambda: shop.edit_commit(preview.preview_id, confirm=True)).code == "preview_used"


def test_a_preview_with_a_new_syntax_error_is_not_ready(shop):
    validation = shop.edit_preview("shop/tax.py", "def rate(:\n").validation
    assert (validation.ready_to_commit, validation.syntax_errors[0].problem) == (False, "syntax error at line 1")


def test_a_preview_expires_unless_a_request_waits_for_it(shop, monkeypatch):
    agent = shop.as_agent("a")
    idle, asked = (agent.edit_preview("shop/tax.py", taxed(shop)).preview_id for _ in range(2))
    request_id = refusal_of(lambda: agent.edit_commit(asked, confirm=True)).request_id
    assert "no preview" in refusal_of(lambda: shop.as_agent("b").edit_commit(asked, confirm=True)).reason
    later = time.time() + 600
    monkeypatch.setattr("time.time", lambda: later)
    assert refusal_of(lambda: agent.edit_commit(idle, confirm=True)).code == "preview_expired"
    assert shop.approve(request_id).bytes_written


def test_approval_refuses_after_the_person_has_edited_and_both_versions_survive(shop):
    agent = shop.as_agent("a")
    request_id = refusal_of(lambda: agent.apply("shop/tax.py", taxed(shop))).request_id
    (shop.root / "shop/tax.py").write_text(mine := taxed(shop, "def rate", "# Mine.\ndef rate"))
    assert refusal_of(lambda: shop.approve(request_id)).code == "source_modified"
    status = agent.request_status(request_id)
    assert (status.state, status.next_call["tool"]) == ("stale", "view")
    assert "+def rate(country=None)" in str(status)
    assert (shop.root / "shop/tax.py").read_text() == mine


def test_a_grant_covers_its_paths_alone_and_an_outdated_reading_is_pointed_out(shop):
    agent = shop.as_agent("a")
    shop.grant("a", "apply", "shop/")
    agent.view("shop/tax.py")
    agent.apply("shop/tax.py", taxed(shop))
    assert not any("last read" in gap for gap in agent.apply("shop/tax.py", taxed(shop) + "\n").what_is_missing)
    shop.apply("shop/tax.py", taxed(shop) + "X = 1\n")
    assert any("last read" in gap for gap in agent.apply("shop/tax.py", SHOP["shop/tax.py"]).what_is_missing)
    assert refusal_of(lambda: agent.apply("README.md", "x")).request_id


def test_a_grant_to_write_is_no_way_to_read_an_ignored_file(shop):
    agent = shop.as_agent("a")
    shop.grant("a", "apply")
    for path in ("secrets.env", ".gitignore", "shop/.gitignore", ".mcp.json"):
        assert refusal_of(partial(agent.apply, path, "!secrets.env\n")).code == "generic_action_authority_required"
    shop.grant("a", "view", "secrets.env")
    assert "-KEY=hunter2" in agent.apply("secrets.env", "KEY=\n").files[0].diff


def test_undo_restores_bytes_and_removes_what_was_created(shop):
    before = (shop.root / "shop/tax.py").read_bytes()
    edited, created = shop.apply("shop/tax.py", taxed(shop)), shop.apply("new/deep/m.py", "x = 1\n")
    assert refusal_of(lambda: shop.as_agent("a").call("undo", {"batch_id": edited.batch_id})).code == "invalid_params"
    shop.undo(created.batch_id)
    undone = shop.undo(edited.batch_id)
    assert ((shop.root / "shop/tax.py").read_bytes(), (shop.root / "new").exists()) == (before, False)
    assert refusal_of(lambda: shop.undo(edited.batch_id)).code == "nothing_to_change"
    shop.undo(undone.batch_id)
    assert "country=None" in (shop.root / "shop/tax.py").read_text()
    again = shop.undo(edited.batch_id)
    assert f"already undone, by {again.batch_id}" in refusal_of(lambda: shop.undo(edited.batch_id)).reason


@pytest.mark.parametrize("reingest", [True, False])
def test_a_pinned_graph_takes_in_only_the_written_file_and_only_if_asked(open_lab, reingest):
    lab = open_lab(SHOP, auto_refresh=False)
    (lab.root / "other.py").write_text("def other(): ...\n")
    assert lab.apply("new.py", "def new(): ...\n", reingest=reingest).reingested == reingest
    assert {"new", "other"} & set(lab.nodes().name) == ({"new"} if reingest else set())


def test_a_write_that_cannot_be_journaled_is_still_reported_as_written(shop):
    with shop._engine.store.transaction() as database:
        database.execute("CREATE TRIGGER no_room BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'disk full'); END")
    result = shop.apply("shop/tax.py", taxed(shop))
    assert result.batch_id
    assert result.what_is_missing[0].startswith("Done, but not journaled.")
