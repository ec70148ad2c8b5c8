"""`missing` and `calibrate_envelope`."""

import pytest

from m1nd_lab import Refusal

NAMES = ("red", "green", "blue")
GUARD = "def guard(): pass\n"
VIEWS = GUARD + "class Base:\n  def get(self): pass\n"
VIEWS += "".join(f"class {name.title()}(Base):\n  def get(self): guard()\n" for name in NAMES)


def each(template):
    return "".join(template.replace("NAME", name) for name in NAMES)


def found(lab, query):
    return [
        (h.label, h.peers_by, h.absent_link, h.support, h.peers) for h in lab.missing(query, min_sibling_activation=0)
    ]


def test_the_override_without_the_guard_is_told_once(open_lab):
    lab = open_lab({"a.py": VIEWS + "class Export(Base):\n  def get(self): pass\n"})
    assert found(lab, "get") == [("Export.get", "override", "file::a.py::fn::guard", 3, 3)]
    assert len(lab.missing("get")) == 1
    strict = lab.missing("Export", min_sibling_activation=1)
    assert (len(strict), strict.below_min_activation) == (0, 1)
    assert len(lab.missing(**strict.next_call["arguments"])) == 1


@pytest.mark.parametrize("body", ["self.check()\n  def check(self): guard()", "unknown.guard()"])
def test_a_helper_or_an_unresolved_call_is_no_hole(open_lab, body):
    result = open_lab({"a.py": f"{VIEWS}class Export(Base):\n  def get(self, unknown): {body}\n"}).missing("get")
    assert (len(result), result.below_min_activation, "keep to" in result.summary) == (0, 0, True)


def test_a_library_decorator(open_lab):
    pages = each("@app.route('/')\n@login\ndef NAME(): pass\n") + "@app.route('/')\ndef export(): pass\n"
    lab = open_lab({"a.py": f"from web import app, login\n{pages}"})
    assert found(lab, "export") == [("export", "decorator", "@login", 3, 3)]


def test_an_open_without_its_close(open_lab):
    users = each("def NAME():\n  open_db()\n  guard()\n  close_db()\n") + "def leak(): open_db()\n"
    lab = open_lab({"a.py": f"{GUARD}def open_db(): pass\ndef close_db(): pass\n{users}"})
    assert found(lab, "open_db") == [("leak", "pair", "file::a.py::fn::close_db", 3, 3)]


def test_a_callers_alternatives(open_lab):
    handlers = each("def on_NAME(): guard()\n") + "def on_export(): pass\ndef log(): pass\n"
    lab = open_lab({"a.py": f"{GUARD}{handlers}def dispatch():\n{each('  on_NAME();')} on_export(); log()\n"})
    assert [hole[:2] for hole in found(lab, "dispatch")] == [("on_export", "caller")]


def test_a_sibling_module_without_a_test(open_lab):
    files = {f"{name}.py": "def render(): pass\n" for name in (*NAMES, "export")}
    lab = open_lab(files | {"tests/test_all.py": each("import NAME\ndef test_NAME(): NAME.render()\n")})
    assert [(hole.file_path, hole.lacks) for hole in lab.missing("render")] == [("export.py", "test")]


def test_a_test_in_a_rust_files_own_module_counts(open_lab):
    render = "pub fn render() {}\n"
    files = {f"src/{name}.rs": render for name in (*NAMES, "export", "plain")}
    files["src/export.rs"] += "#[cfg(test)]\nmod tests {\n  #[test]\n  fn works() { super::render(); }\n}\n"
    files["src/lib.rs"] = each("pub mod NAME;\n") + "pub mod export;\npub mod plain;\n"
    files["tests/all.rs"] = each("#[test]\nfn NAME() { shop::NAME::render(); }\n")
    lab = open_lab(files | {"Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n'})
    assert [(hole.file_path, hole.support) for hole in lab.missing("render")] == [("src/plain.rs", 4)]


def test_empty_answers_say_why(open_lab):
    lab = open_lab({"a.py": GUARD})
    assert "too few peers" in lab.missing("guard").summary
    assert lab.missing("zebra").next_call["tool"] == "search"
    for refused in (lambda: lab.missing(" "), lambda: lab.calibrate_envelope(alpha=0)):
        with pytest.raises(Refusal):
            refused()


WORDS = [
    f"{one}{other}x" for one in ("bak", "dor", "fim", "gul", "hev", "jop") for other in ("al", "em", "ot", "un", "ir")
]


@pytest.fixture
def lab(open_lab):
    return open_lab({f"m{number}.py": f"def {word}(): pass\n" for number, word in enumerate(WORDS)})


def judge(lab, words, verdict):
    for word in words:
        lab.learn(word, verdict, [lab.seek(word)[0].node_id])


def test_act_needs_calibration_and_later_feedback_can_end_it(lab):
    judge(lab, WORDS[:20], "correct")
    assert lab.seek(WORDS[20]).trust_envelope.verdict == "reverify"
    result = lab.calibrate_envelope()
    assert (result.calibrated, result.n, result.measured_precision) == (True, 10, 1)
    assert lab.seek(WORDS[20]).trust_envelope.verdict == "act"
    assert lab.seek(f"{WORDS[20]} zebra quartz").trust_envelope.verdict != "act"
    assert lab.seek("zebra").trust_envelope.verdict == "abstain"
    judge(lab, WORDS[20:25], "wrong")
    assert lab.seek(WORDS[26]).trust_envelope.reason == "envelope_contradicted"


def test_repeats_do_not_count_and_held_out_hits_decide(lab):
    judge(lab, WORDS[:10] * 2, "correct")
    few = lab.calibrate_envelope()
    assert (few.reason, few.labelled_hits, few.tau) == ("envelope_uncalibrated", 10, None)
    judge(lab, WORDS[10:20], "wrong")
    result = lab.calibrate_envelope()
    assert (result.calibrated, result.measured_precision) == (False, 0)
    assert lab.seek(WORDS[20]).trust_envelope.verdict == "reverify"
    assert lab.calibrate_envelope(alpha=0.01).next_call["arguments"].get("alpha", 0.1) == 0.1


def test_each_model_has_its_own_labels_and_threshold(lab, monkeypatch):
    monkeypatch.setattr("m1nd_lab.retrieval.feedback._KEPT_SEEKS", 2)
    judge(lab, WORDS[:20], "correct")
    assert lab.calibrate_envelope().calibrated
    with monkeypatch.context() as patch:
        patch.setattr(lab._engine.meaning.embedder, "loaded", lambda: "another")
        patch.setattr(lab._engine.meaning, "similarity", lambda tables, *_: 0 * tables.lengths)
        assert lab.seek(WORDS[20]).trust_envelope.reason == "envelope_uncalibrated"
        judge(lab, WORDS[20:23], "correct")
        assert lab.calibrate_envelope().labelled_hits == 3
    assert lab.seek(WORDS[24]).trust_envelope.verdict == "act"
    assert lab.calibrate_envelope().labelled_hits == 20
