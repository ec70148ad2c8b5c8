"""A refusal names the true cause, and a next call that helps."""

import errno
import os

import pytest

from m1nd_lab import Lab, Refusal

FILES = {
    "env.py": """
        from os import environ as SETTINGS
        LIMIT = 3
        class Base:
            mode: str
            def __init__(self):
                self.escape = True
                local = dict(
                    keyword=1,
                )
            def get(self): pass
            def put(self): pass
        class Middle(Base):
            def get(self): pass
        class Leaf(Middle):
            put = None
    """,
    "Box.java": "class Box {\n    private final int size;\n}\n",
}


def refusal(action, *arguments, **named):
    with pytest.raises(Refusal) as refused:
        action(*arguments, **named)
    return refused.value


def test_a_variable_is_said_to_be_no_node(open_lab):
    lab = open_lab(FILES)
    places = {"SETTINGS": 1, "LIMIT": 2, "env.LIMIT": 2, "env.py::LIMIT": 2, "Base.mode": 4, "Leaf.escape": 6}
    for reference, line in (places | {"Leaf.put": 15, "Box.size": 2}).items():
        found = refusal(lab.impact, reference)
        assert found.code == "unknown_node" and f":{line}), and variables are not nodes" in found.reason
        assert found.next_call["tool"] == "search" and lab.call("search", found.next_call["arguments"]).total_matches
    for reference in ("Base.local", "keyword", "Base.LIMIT", "nowhere"):
        assert "matches no file, type or function" in refusal(lab.impact, reference).reason


def test_a_line_past_the_end_gives_the_length(open_lab):
    lab = open_lab(FILES)
    for action in (lab.impact, lab.view):
        for reference in ("env.py:9999", f"{lab.root}/env.py:9999"):
            found = refusal(action, reference)
            assert "env.py has 15 lines" in found.reason
            assert "env.py" in lab.call(found.next_call["tool"], found.next_call["arguments"]).summary


def test_an_inherited_method_leads_to_its_nearest_definition(open_lab):
    found = refusal(open_lab(FILES).impact, "Leaf.get")
    assert "is inherited from Middle," in found.reason
    assert found.next_call["arguments"] == {"node_id": "file::env.py::fn::Middle.get"}


def test_a_whole_result_is_mended_to_its_first_row(shop):
    hits = shop.seek("total")
    for given in (hits, hits[:2]):
        found = refusal(shop.impact, given)
        assert "hits[0]" in found.reason and found.next_call["arguments"] == {"node_id": hits[0].node_id}


def test_a_value_given_by_position_gets_its_name(shop):
    found = refusal(shop.impact, "rate", "reverse")
    assert "direction='reverse'" in found.reason
    assert found.next_call["arguments"] == {"node_id": "rate", "direction": "reverse"}
    assert refusal(shop.seek, "tax", 3).next_call["arguments"] == {"query": "tax", "top_k": 3}


def test_an_empty_folder_is_not_offered_for_ingest_again(open_lab, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.warns(UserWarning, match="nothing to index"):
        lab = open_lab(tmp_path / "empty")
    assert refusal(lab.seek, "cache").next_call == {"tool": "help", "arguments": {"tool_name": "ingest"}}


def test_a_forbidden_file_points_to_its_permissions(open_lab, monkeypatch):
    lab, real_open = open_lab(FILES), os.open
    (lab.root / "locked.txt").write_text("text")

    def guarded(path, *arguments, **named):  # Root ignores a file's mode.
        if str(path).endswith("locked.txt"):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return real_open(path, *arguments, **named)

    monkeypatch.setattr(os, "open", guarded)
    assert "permissions" in refusal(lab.view, "locked.txt").hint


@pytest.mark.parametrize("named", [{"path": 123}, {"state_dir": 1}, {"model": 1}, {"exclude": 1}, {"exclude": [1]}])
def test_an_ill_typed_option_is_refused(named):
    found = refusal(Lab, **{"path": None} | named)
    assert found.code == "invalid_params" and found.reason.startswith(next(iter(named)))


def test_counts_and_articles_agree(shop):
    assert shop.glob("**/tax.py").summary.startswith("1 file matches")
    assert "continues no impact reply" in refusal(shop.impact, "rate", cursor="99.1").reason
