"""Replies and next calls that spare an agent's context."""

import pytest
from agents import closing_call, over_http
from repos import write

from m1nd_lab import Refusal

HUB = {
    "core.py": "def core(): pass\ndef near(): core()\n",
    "far.py": "from core import near\n" + "".join(f"def far{n}(): near()\n" for n in range(20)),
    "odd.py": "def odd(thing): thing.core()\n",
}


def test_far_dependents_wait_for_the_cursor_unless_a_size_is_asked_for(open_lab):
    lab = open_lab(HUB)
    with over_http(lab.serve()) as agent:
        first = agent.text("impact", node_id="core.core", direction="reverse")
        assert "near - calls core" in first and first.count("hop 2") == 3
        tool, arguments = closing_call(first, "more")
        assert agent.text(tool, **arguments).count("hop 2") == 18
        assert agent.text("impact", node_id="core.core", max_output_chars=8000).count("hop 2") == 21
    assert len(lab.impact("core.core", direction="reverse")) == 22


def test_an_edit_can_name_the_parts_that_it_replaces(open_lab):
    lab = open_lab({"a.py": b"\xef\xbb\xbfx = 1\r\ny = 1\r\n"})
    parts = [{"file_path": "a.py", "old_text": f"{name} = 1\n", "new_content": f"{name} = 2\n"} for name in "xy"]
    assert lab.apply_batch(parts).files_total == 1
    assert (lab.root / "a.py").read_bytes() == b"\xef\xbb\xbfx = 2\r\ny = 2\r\n"
    for old, cause in (("= 2", "more than once"), ("z", "lacks old_text")):
        with pytest.raises(Refusal, match=cause) as refused:
            lab.apply_batch([{"file_path": "a.py", "old_text": old, "new_content": ""}])
        assert lab.call(*refused.value.next_call.values()).summary


def test_a_plan_that_names_a_symbol_has_only_that_symbols_gaps(open_lab):
    lab = open_lab(HUB | {"own.py": "from core import core\ncore()"})
    assert {gap.file_path for gap in lab.validate_plan("core.py")} == {"far.py", "own.py"}
    assert {gap.file_path for gap in lab.validate_plan("core.core")} == {"own.py"}


def test_an_empty_search_leads_to_the_file_or_folder_that_was_meant(open_lab):
    lab = open_lab({"src/web/page.py": "size = 1"})
    assert lab.search("page.py").next_call == {"tool": "glob", "arguments": {"pattern": "**/page.py"}}
    assert lab.search("size", scope="web").next_call["arguments"]["scope"] == "src/web"
    with pytest.raises(Refusal) as refused:
        lab.apply("../web/page.py", "")
    assert refused.value.next_call["arguments"] == {"pattern": "**/page.py"}


def test_help_and_a_trail_take_the_symbol_that_a_sentence_names(open_lab):
    lab = open_lab(
        {"a.py": "class Action: pass\nclass Other: pass\nOther(); Other()", "b.py": "def read(): pass"}, git=True
    )
    assert lab.help(intent="which classes inherit from Action").next_call["arguments"] == {"target": "Action"}
    lab.view("b.py")
    saved = lab.trail_save("Actions", open_questions=["What has changed in Action?"])
    write(lab.root, {"c.py": ""})
    assert lab.trail_resume(saved.trail_id).next_call == {"tool": "timeline", "arguments": {"node": "Action"}}
