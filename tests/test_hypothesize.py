"""Claims are read as they are meant, proved by a path, and left open where a path could be hidden."""

import pytest
from repos import commit_all, git, write

from m1nd_lab import Refusal

APP = {
    "app/db.py": """
        def save(row):
            return row

        def wipe():
            pass

        def lonely():
            return 1
    """,
    "app/auth.py": """
        def check(user):
            return user

        def audit(user):
            return user
    """,
    "app/service.py": """
        from app.db import save

        def store(row):
            return save(row)

        def ping(n):
            return pong(n)

        def pong(n):
            return ping(n)
    """,
    "web/api.py": """
        from app.auth import audit, check
        from app.service import store

        def post(user, row):
            check(user)
            if user:
                audit(user)
            return store(row)

        def put(user, row):
            if not check(user):
                return None
            return store(row)
    """,
    "tests/test_db.py": "from app.db import save\n\ndef test_save():\n    save(1)\n",
}
TRUE, FALSE, OPEN = "likely_true", "likely_false", "inconclusive"
CLAIMS = [
    ("post calls save", "depends_on", TRUE),
    ("Does post call save?", "depends_on", TRUE),
    ("post calls save directly", "depends_on", FALSE),
    ("post never calls save", "never_calls", FALSE),
    ("`post` doesn't call the wipe function.", "never_calls", TRUE),
    ("save is never called by post", "never_calls", FALSE),
    ("save depends on post", "depends_on", FALSE),
    ("web depends on app/db.py", "depends_on", TRUE),
    ("app/ does not depend on web/", "no_dependency", TRUE),
    ("check is always called before save", "always_before", TRUE),
    ("audit is always called before save", "always_before", FALSE),
    ("save always runs before check", "always_before", FALSE),
    ("check is always called before wipe", "always_before", OPEN),
    ("save is coupled to post", "coupling", TRUE),
    ("check and save are independent", "coupling", TRUE),
    ("lonely is isolated", "isolated", TRUE),
    ("post is isolated", "isolated", FALSE),
    ("post is never called", "isolated", TRUE),
    ("save is unused", "isolated", FALSE),
    ("all calls to save go through store", "gateway", TRUE),
    ("all calls to save go through post", "gateway", FALSE),
    ("all paths from put to save go through store", "gateway", TRUE),
    ("all calls to wipe go through store", "gateway", FALSE),
    ("store is a gateway", "gateway", TRUE),
    ("put is a gateway", "gateway", FALSE),
    ("ping and pong depend on each other", "circular", TRUE),
    ("there are no circular imports", "circular", TRUE),
    ("ping is recursive", "circular", TRUE),
    ("post and save form a cycle", "circular", FALSE),
    ("app/service.py is in a cycle", "circular", FALSE),
]


def test_each_type_of_claim_is_decided(open_lab):
    lab = open_lab(APP)
    results = [lab.hypothesize(claim) for claim, _, _ in CLAIMS]
    assert [(result.claim, result.claim_type, result.verdict) for result in results] == CLAIMS
    for result in results:
        assert lab.call(result.next_call["tool"], result.next_call["arguments"]).summary


def test_a_witness_shows_the_line_of_each_hop(open_lab):
    result = open_lab(APP).hypothesize("post never calls save")
    assert [step.text for step in result.contradicting_evidence[0].path.steps] == [
        "return store(row)",
        "return save(row)",
    ]
    assert "post (web/api.py:4) never calls save (app/db.py:1)" in str(result)
    assert result.confidence == 0


@pytest.mark.parametrize(
    "body",
    [
        "x.wipe()",
        "x.relay()",
        "getattr(x, 'wi' + 'pe')()",
        "x()",
        "x[0]()",
        "sorted(x, key=wipe)",
        "with Guard(): pass",
    ],
)
def test_an_absence_that_a_site_could_hide_is_left_open(open_lab, body):
    source = f"""
        def wipe(): pass
        def relay(): wipe()
        def wire(bus): bus.append(relay)
        class Guard:
            def __exit__(self, *error): wipe()
        def fine(): pass
        def run(x):
            fine(); fine(); fine(); fine(); fine(); fine(); fine(); fine(); fine()
            {body}
    """
    result = open_lab({"a.py": source}).hypothesize("run never calls wipe")
    assert (result.verdict, [site.text for site in result.hiding_sites]) == (OPEN, [body])


def test_a_call_under_a_condition_does_not_settle_the_order(open_lab):
    source = "def a(): pass\ndef b(): pass\ndef run(x):\n    {}\n    b()\n"
    for line in ("if x: a()", "x and a()", "a() if x else 0", "if x:\n        a()", "f = lambda: a()"):
        assert open_lab({"m.py": source.format(line)}).hypothesize("a always runs before b").verdict == OPEN


def test_a_call_on_a_later_line_may_still_come_first(open_lab):
    python = """
        def nested():
            b1(
                a1()
            )
        def put_off():
            later = lambda: b2()
            a2()
            later()
        def loaded(): b3()
        def plain(
            x,
        ) -> None:
            b4()
            a4()
        a3()
    """
    lab = open_lab(
        {
            "m.py": python + "".join(f"    def {name}{n}(): pass\n    " for name in "ab" for n in range(1, 5)),
            "m.go": "package p\nfunc a5() {}\nfunc b5() {}\nfunc run() {\n\tdefer b5()\n\ta5()\n}\n",
            "m.js": "function a6() {}\nfunction b6() {}\nfunction go() {\n  wait(() => {\n    b6()\n  })\n  a6()\n}\n",
        }
    )
    verdicts = [lab.hypothesize(f"a{n} always runs before b{n}").verdict for n in range(1, 7)]
    assert verdicts == [OPEN, OPEN, OPEN, FALSE, OPEN, OPEN]


def test_each_language_has_its_own_ways_to_call_without_a_name(open_lab):
    lab = open_lab(
        {
            "a.js": "class J {\n  run(n) { return this[n]() }\n  wipe() {}\n}\n",
            "a.rb": "class R\n  def run(n)\n    send(n)\n  end\n  def wipe\n  end\nend\n",
            "a.php": "<?php\nclass H {\n  function run($n) { $this->{$n}(); }\n  function wipe() {}\n}\n",
            "a.py": "class P:\n    def run(self, n): vars(P)[n](self)\n    def wipe(self): pass\n",
            "V.java": "class V { public boolean equals(Object o) { return true; } }\n",
        }
    )
    claims = [*(f"{owner}.run never calls {owner}.wipe" for owner in "JRHP"), "R.wipe is unused", "V.equals is unused"]
    assert [claim for claim in claims if not lab.hypothesize(claim).hiding_sites] == []


def test_limits_leave_it_open_and_the_next_call_lifts_them(open_lab):
    lab = open_lab({"a.py": "".join(f"def f{n}(): f{n + 1}()\n" for n in range(8)) + "def f8(): pass\n"})
    for limits in ({}, {"path_budget": 2, "max_hops": 9}):
        result = lab.hypothesize("f0 never calls f8", **limits)
        assert (result.verdict, lab.hypothesize(**result.next_call["arguments"]).verdict) == (OPEN, FALSE)


def test_files_form_a_cycle_though_their_functions_do_not(open_lab):
    lab = open_lab(
        {"a.py": "from b import g\ndef f(): pass\n", "b.py": "from a import f\ndef g(): pass\n", "c.md": "x"}
    )
    assert len(lab.hypothesize("a.py is in a cycle").supporting_evidence[0].path.steps) == 2
    assert lab.hypothesize("there are no circular imports").verdict == FALSE
    assert lab.hypothesize("f and g depend on each other").verdict == FALSE
    assert lab.hypothesize("c.md is unused").verdict == OPEN


def test_a_package_name_means_its_whole_folder(open_lab):
    files = {
        "src/p/__init__.py": "",
        "src/p/low/__init__.py": "",
        "src/p/low/a.py": "import p.top\n",
        "src/p/top.py": "",
    }
    lab = open_lab(files)
    assert [lab.hypothesize(f"{name} depends on top.py").verdict for name in ("low", "p.low", "src/p/low")] == [
        TRUE
    ] * 3


def test_changing_together_is_coupling_but_never_a_call(open_lab, tmp_path):
    root = commit_all(write(tmp_path / "pair", {"a.py": "", "b.py": ""}))
    for number in range(5):
        write(root, {"a.py": f"A = {number}\n", "b.py": f"B = {number}\n"})
        git(root, "commit", "-qam", "Both")
    lab = open_lab(root)
    assert lab.hypothesize("a.py is coupled to b.py").verdict == TRUE
    static = lab.hypothesize("a.py is coupled to b.py", include_ghost_edges=False)
    assert (static.verdict, static.reading) == (FALSE, "one of a.py and b.py depends on the other")
    assert lab.hypothesize("a.py calls b.py").verdict == FALSE


@pytest.mark.parametrize(
    ("claim", "code"),
    [
        ("", "invalid_params"),
        ("checkout calls rate and receipt", "invalid_params"),
        ("checkout always calls rate", "invalid_params"),
        ("chekout calls ratee", "unknown_node"),
        ("checkout calls qqqq", "unknown_node"),
        ("total calls rate", "ambiguous_node"),
    ],
)
def test_a_refusal_leads_to_a_call_that_works(shop, claim, code):
    with pytest.raises(Refusal) as refused:
        shop.hypothesize(claim)
    assert refused.value.code == code
    assert shop.call(refused.value.next_call["tool"], refused.value.next_call["arguments"]).summary


def test_constants_count_and_an_interface_that_is_only_met_does_not(open_lab):
    lab = open_lab(
        {
            "limits.go": "package p\nconst maxThing = 3\n",
            "use.go": "package p\nfunc Use() int { return maxThing }\n",
            "namer.go": "package p // Not maxThing.\ntype namer interface { Name() string }\n",
            "user.go": 'package p\ntype User struct{}\nfunc (User) Name() string { return "" }\n',
        }
    )
    for claim in (
        "use.go does not depend on limits.go",
        "limits.go is unused",
        "limits.go and use.go are independent",
        "use.go is isolated",
    ):
        result = lab.hypothesize(claim)
        assert (result.verdict, [site.file_path for site in result.hiding_sites]) == ("inconclusive", ["use.go"])
    assert lab.hypothesize("user.go does not depend on namer.go").verdict == "likely_true"
    assert lab.counterfactual(["namer.go"]).broken_references == []
    assert [site.file_path for site in lab.counterfactual(["limits.go"]).possible_references] == ["use.go"]
    for answer in (lab.impact("limits.go"), lab.why("use.go", "limits.go")):
        assert "use.go:2 spells the variable maxThing" in answer.what_is_missing[-1]
    gaps = lab.validate_plan([{"action_type": "delete", "file_path": "limits.go"}]).gaps
    assert [(gap.file_path, gap.line) for gap in gaps] == [("use.go", 2)]


def test_confidence_in_an_absence_is_a_share_of_sites(open_lab):
    calls = "from lib import used\nimport importlib\n\ndef run(job):\n" + "    used()\n" * 9
    lab = open_lab({"lib.py": "def used(): ...\ndef idle(): ...\n", "app.py": calls})
    assert (
        lab.hypothesize("idle is unused").confidence == lab.hypothesize("there are no circular imports").confidence == 1
    )
    write(lab.root, {"app.py": calls + "    job()\n    job.start()\n"})
    assert lab.hypothesize("idle is unused").confidence == round(10 / 11, 3)
    assert lab.hypothesize("all calls to used go through run").confidence == round(10 / 11, 3)
    write(lab.root, {"app.py": calls + "    importlib.import_module(job)\n"})
    found = lab.hypothesize("there are no circular imports")
    assert (found.verdict, [site.line for site in found.hiding_sites]) == ("inconclusive", [14])


def test_a_method_that_its_base_looks_up_is_not_unused(open_lab):
    base = "class Base:\n    def visit(self, kind):\n        return getattr(self, f'on_{kind}')()\n"
    lab = open_lab({"base.py": base, "leaf.py": "from base import Base\nclass Leaf(Base):\n    def on_x(self): ...\n"})
    assert [site.label for site in lab.hypothesize("Leaf.on_x is unused").hiding_sites] == ["Base.visit"]


def test_a_call_cannot_mean_a_namesake_in_an_unrelated_language(open_lab):
    files = {"a.py": "def run(job):\n    job.start()\n", "b.js": "class T { start() {} }", "c.rs": "pub fn start() {}"}
    lab = open_lab(files)
    assert not lab.hypothesize("T.start is never called").hiding_sites and not lab.impact("T.start").possible_callers
    assert [site.label for site in lab.impact("c.rs:1").possible_callers] == ["run"]
