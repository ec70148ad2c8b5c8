"""The verbs that move a function: receipts, previews, approval, protected zones and refusals."""

import json

import pytest

from m1nd_lab import Refusal

FILES = {
    "pkg/__init__.py": "",
    "pkg/a.py": "import os\n\nLIMIT = 3\n\n\ndef f():\n    return 'é'\n\n\n"
    "class C:\n    def m(self):\n        def inner(): ...\n",
    "pkg/b.py": "def g():\n    return 2\n",
    "pkg/user.py": "from pkg.a import f\n\n\ndef use():\n    return f()\n",
    "other/__init__.py": "",
    "other/c.py": "def elsewhere(): ...\n",
    "main.go": "package main\n\nfunc f() {}\n",
}
MOVE = {"symbol": "f", "source_file": "pkg/a.py", "dest_file": "pkg/b.py"}
ZONES = "ci/protected-zones.json"
CYCLE = "X = 1\n\n\ndef f():\n    return X\n\n\ndef h():\n    return f()\n"
REFUSALS = {
    "unknown symbol": ({}, {"symbol": "ff"}, "unknown_node", "It has f."),
    "symbol of another file": ({}, {"symbol": "use"}, "unknown_node", "It is in pkg/user.py"),
    "method": ({}, {"symbol": "m"}, "not_movable", "a method of C"),
    "qualified method": ({}, {"symbol": "C.m"}, "not_movable", "a method of C"),
    "nested": ({}, {"symbol": "inner"}, "not_movable", "nested in m"),
    "class": ({}, {"symbol": "C"}, "not_movable", "a class"),
    "constant": ({}, {"symbol": "LIMIT"}, "not_movable", "a variable"),
    "import": ({}, {"symbol": "os"}, "not_movable", "an import"),
    "conditional": ({"pkg/a.py": "if 1:\n    def f(): ...\n"}, {}, "not_movable", "inside a block"),
    "taken by a function": ({"pkg/b.py": "def f(): ...\n"}, {}, "name_collision", "a function at pkg/b.py:1"),
    "taken by a class": ({"pkg/b.py": "class f: ...\n"}, {}, "name_collision", "a class"),
    "taken by a variable": ({"pkg/b.py": "f = 1\n"}, {}, "name_collision", "a variable"),
    "taken by an import": ({"pkg/b.py": "import json as f\n"}, {}, "name_collision", "an import"),
    "same file": ({}, {"dest_file": "./pkg/a.py"}, "invalid_params", "both"),
    "no destination": ({}, {"dest_file": "pkg/new.py"}, "path_not_found", "create it"),
    "no source": ({}, {"source_file": "pkg/new.py"}, "path_not_found", "source_file"),
    "outside": ({}, {"dest_file": "../b.py"}, "outside_root", "outside"),
    "other package": ({}, {"dest_file": "other/c.py"}, "unsuitable_file", "one package tree"),
    "other language": ({}, {"dest_file": "main.go"}, "unsuitable_file", "not a Python module"),
    "no mover": ({}, {"source_file": "main.go"}, "unsuitable_file", "main.go is none"),
    "syntax error": ({"pkg/b.py": "def g(:\n"}, {}, "syntax_error", "pkg/b.py:1"),
    "cycle": ({"pkg/a.py": CYCLE}, {}, "import_cycle", "pkg.a → pkg.b → pkg.a"),
    "protected referrer": ({ZONES: '["pkg/user.py"]'}, {}, "protected_zone", "allow_protected"),
    "blank reason": ({ZONES: '["pkg"]'}, {"allow_protected": " "}, "protected_zone", "pkg/a.py"),
    "zones not JSON": ({ZONES: '["pkg'}, {"allow_protected": "x"}, "unreadable", "line 1"),
    "zones empty": ({ZONES: ""}, {}, "unreadable", "empty"),
    "zones misspelled": ({ZONES: '{"zoens": ["pkg"]}'}, {}, "unreadable", "zoens"),
    "zone without a path": ({ZONES: '{"zones": [{"reason": "x"}]}'}, {}, "unreadable", "reason"),
    "zone with a bad glob": ({ZONES: '["pkg/{a"]'}, {}, "unreadable", "partner"),
}


def contents(lab):
    return {path: path.read_bytes() for path in lab.root.rglob("*") if path.is_file()}


def refusal_of(action):
    with pytest.raises(Refusal) as refused:
        action()
    return refused.value


@pytest.mark.parametrize(("files", "arguments", "code", "words"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_names_its_cause_and_changes_no_byte(open_lab, files, arguments, code, words):
    lab = open_lab(FILES | files)
    before = contents(lab)
    for verb in (lab.transplant, lab.transplant_preview):
        refusal = refusal_of(lambda verb=verb: verb(**MOVE | arguments))
        assert (refusal.code, words in str(refusal)) == (code, True), str(refusal)
    assert lab.call(refusal.next_call["tool"], refusal.next_call["arguments"]).summary
    assert contents(lab) == before


@pytest.mark.parametrize(
    "zones",
    [
        ["pkg/"],
        ["*.py"],
        {"zones": [{"glob": "pkg/**", "reason": "Audited"}], "schema": "v1"},
        {"protected_zones": [{"name": "core", "paths": ["docs", "./pkg/b.py"]}]},
        {"pkg/b.py": "Audited"},
        {"zones": {"core": {"paths": ["pkg"]}}},
    ],
    ids=json.dumps,
)
def test_a_protected_zone_is_entered_only_with_a_reason(open_lab, zones):
    lab = open_lab(FILES | {ZONES: "\ufeff" + json.dumps(zones)})
    assert refusal_of(lambda: lab.transplant(**MOVE)).code == "protected_zone"
    entered = lab.transplant(**MOVE, allow_protected="Agreed in review").protected_zone
    assert (entered.allow_protected, "pkg/b.py" in entered.zones[0].files) == ("Agreed in review", True)


def test_a_move_gives_its_receipt_keeps_encodings_and_can_be_undone(open_lab):
    lab = open_lab(FILES | {ZONES: '["pk", "other"]'})
    (lab.root / "pkg/b.py").write_bytes(b"\xef\xbb\xbfdef g():\r\n    return 2\r\n")
    before = contents(lab)
    result = lab.transplant(**MOVE)
    assert result.summary == "Moved f from pkg.a to pkg.b: 3 files, 1 reference rewritten."
    assert (result.files_changed, result.referencing_files) == (
        ["pkg/a.py", "pkg/b.py", "pkg/user.py"],
        ["pkg/user.py"],
    )
    assert (result.protected_zone, result.blocks_touched, result.state_left_behind) == (None, None, [])
    written = "\ufeffdef g():\r\n    return 2\r\n\r\n\r\ndef f():\r\n    return 'é'\r\n"
    assert (lab.root / "pkg/b.py").read_bytes() == written.encode()
    assert "use" in str(lab.impact("file::pkg/b.py::fn::f"))
    lab.undo(result.batch_id)
    assert contents(lab) == before


def test_a_preview_is_written_once_by_its_own_verb(open_lab):
    lab = open_lab(FILES)
    before, preview = contents(lab), lab.transplant_preview(**MOVE)
    edit = lab.edit_preview("pkg/b.py", "")
    assert (preview.ttl_ms, preview.files[2].lines_added) == (300_000, 1)
    assert refusal_of(lambda: lab.transplant_commit(preview.preview_id)).code == "confirmation_required"
    wrong = refusal_of(lambda: lab.edit_commit(preview.preview_id, confirm=True))
    assert wrong.next_call == preview.next_call
    assert refusal_of(lambda: lab.transplant_commit(edit.preview_id, confirm=True)).next_call == edit.next_call
    assert contents(lab) == before
    assert lab.transplant_commit(preview.preview_id, confirm=True).receipt == preview.candidate
    assert refusal_of(lambda: lab.transplant_commit(preview.preview_id, confirm=True)).code == "preview_used"


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        ("pkg/user.py", "from pkg.a import f  # Edited.\n", "source_modified"),
        ("pkg/late.py", "from pkg.a import f\n", "source_modified"),
        (ZONES, '["pkg"]', "protected_zone"),
    ],
)
def test_a_change_since_the_preview_stops_the_whole_move(open_lab, path, text, code):
    lab = open_lab(FILES | {ZONES: "[]"})
    preview = lab.transplant_preview(**MOVE)
    (lab.root / path).write_text(text)
    before = contents(lab)
    refusal = refusal_of(lambda: lab.transplant_commit(preview.preview_id, confirm=True))
    assert (refusal.code, path in str(refusal) or path == ZONES, contents(lab)) == (code, True, before)


def test_an_agent_moves_nothing_until_the_owner_approves(open_lab):
    lab = open_lab(FILES)
    before = contents(lab)
    request = refusal_of(lambda: lab.as_agent("a").transplant(**MOVE)).request_id
    assert contents(lab) == before
    lab.approve(request)
    assert "from pkg.b import f" in (lab.root / "pkg/user.py").read_text()


def test_what_cites_the_old_place_is_listed(open_lab):
    lab = open_lab(FILES)
    lab.note("It returns a letter", node_ids=["pkg/a.py:6"])
    lab.note("Unrelated", node_ids=["g"])
    lab.memorize("letters", [{"label": "f gives a letter", "evidence": ["pkg/a.py:6"]}])
    lab.learn("letter", "correct", ["pkg/a.py:6"])
    lab.trail_save("Letters")
    left = lab.transplant(**MOVE).state_left_behind
    assert [row.kind for row in left] == ["memory", "note", "trail", "learned weight"]
    assert {(row.node_id, row.new_node_id) for row in left} == {("file::pkg/a.py::fn::f", "file::pkg/b.py::fn::f")}


def test_help_offers_no_move_where_nothing_can_move(open_lab):
    lab = open_lab({"a.go": "package a\nfunc A() {}"})
    for verb in ("transplant", "transplant_preview", "transplant_commit"):
        step = lab.help(tool_name=verb).next_call
        assert step["tool"] == "glob" and lab.call(step["tool"], step["arguments"]).summary
