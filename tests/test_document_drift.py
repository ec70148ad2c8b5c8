"""What counts as drift, whose code a document means, and how findings and refusals read."""

import pytest
from repos import write

from m1nd_lab import Refusal
from m1nd_lab.analysis.spacing import spacing_of

LOG = 'def audit_log(items):\n    for item in items:\n        print(", ".join(item))\n        print(1)\n'


def ingested(lab, *paths):
    for path in paths or ["docs"]:
        lab.ingest(path, adapter="universal")
    return lab


def messages(lab, path="."):
    return [finding.message for finding in lab.document_drift(path=path)]


@pytest.mark.parametrize(
    ("language", "before", "after", "is_same"),
    [
        ("python", LOG, LOG.replace("        print(1)", "    print(1)"), False),
        ("python", LOG, LOG.replace('", "', '","'), False),
        ("python", LOG, LOG.replace("    ", "\t").replace("(item)", "(\nitem\n)").replace(":\n", ":\n\n"), True),
        ("python", "if a: b()\nc()", "if a:\n    b()\nc()", True),
        ("python", "if a:\n  b = 1 + \\\n2\n# it's  a's\n  c()", "if a:\n  b = 1 + 2\n  # it's a's\n  c()", True),
        ("python", 'def f():\n  """A\n  b."""', 'def f():\n    """A b.\n    """', True),
        ("python", 'a = f"{b+1} c"', 'a = f"{b + 1} c"', True),
        ("python", 'a = """b\n c"""', 'a = """b\nc"""', False),
        ("javascript", "a(`${b+1} c`, /'/) // it's  a's", "a(\n`${b + 1} c`,\n/'/) // it's a's", True),
        ("javascript", "a.split(/, /)", "a.split(/,/)", False),
        ("rust", "fn f<'a,'b>() {}", "fn f<'a, 'b>() {\n}", True),
        ("go", "a := `b  c`", "a := `b c`", False),
        ("java", 'a = """\n  b\n  """;', 'a = """\n    b\n    """;', True),
    ],
)
def test_white_space_counts_only_where_it_means_something(language, before, after, is_same):
    assert (spacing_of(before, language) == spacing_of(after, language)) == is_same


def test_a_renamed_document_keeps_its_drift_and_few_records_outlast_theirs(open_lab, monkeypatch):
    monkeypatch.setattr("m1nd_lab.investigation.document_ties._MOST_GONE", 1)
    text = "`audit_log` and `old_price`"
    lab = ingested(open_lab({"m.py": f"{LOG}def old_price(): pass\n", "docs/a.md": text}))
    write(lab.root, {"m.py": LOG.replace("        print(1)", "    print(1)")})
    found = ["old_price is gone.", "The body of audit_log has changed."]
    assert messages(lab) == found
    assert lab.document_drift(path=".", scope="docs").summary.endswith("no drift under docs/; 2 findings outside it.")
    write(lab.root, {"docs/a.md": None, "docs/other.md": "# Other"})
    assert messages(ingested(lab)) == []
    _, section = lab.document_resolve(path="docs/other.md").node_ids
    assert lab.document_bindings(node_id=section).summary.startswith('No mention in the section "Other" of')
    with pytest.raises(Refusal, match='no section "others"'):
        lab.document_bindings(node_id=f"{section}s")
    write(lab.root, {"docs/b.md": text})
    assert messages(ingested(lab)) == found
    write(lab.root, {"docs/b.md": None, "docs/c.md": f"{text}, edited"})
    assert messages(ingested(lab)) == found[:1]
    write(lab.root, {"docs/c.md": None, "docs/other.md": None, "docs/d.md": "# D"})
    assert len(ingested(lab)._engine.baselines._shelf) == 2


def test_findings_and_refusals_name_what_they_mean(open_lab):
    cart = "class Cart:\n    def total(self): pass\n    def add_up(self): pass\ndef add_up(): pass\ndef to_do(): pass\n"
    text = "`shop/cart.py:900` `shop/cart.py:2-3` [a](../shop/no.py) `../shop/nor.py` `add_up()` `to_do`"
    files = {"shop/cart.py": cart, "shop/b.py": "def to_do(): pass\ndef idle(): pass\n"}
    lab = open_lab(files | {"docs/a.md": text, "docs/b.md": "`Cart.total`", "docs/c.md": "`Cart`"})
    assert lab.document_bindings(node_id="Cart").summary.startswith("No document is ingested")
    assert messages(ingested(lab)) == [
        "shop/cart.py:900 is past the end: the file has 5 lines.",
        "The project has no ../shop/no.py.",
        "The project has no ../shop/nor.py.",
        "add_up() could mean Cart.add_up or add_up.",
        "to_do could mean the one in shop/b.py or shop/cart.py.",
    ]
    found = lab.document_bindings(node_id="Cart.total")
    assert found.summary == "Cart.total is mentioned in 2 of 3 documents."
    assert [binding.mention.place for binding in found] == ["docs/a.md:1", "docs/b.md:1"]
    assert lab.document_bindings(node_id="Cart")[0].mention.place == "docs/c.md:1"
    nowhere = lab.document_bindings(node_id="idle")
    assert nowhere.summary == "idle is mentioned in 0 of 3 documents."
    lab.call(nowhere.next_call["tool"], nowhere.next_call["arguments"])
    for given, words, step in [
        ({}, "means all", {"path": "."}),
        ({"path": "dcs"}, "ingested: docs, docs/", {"path": "docs"}),
        ({"path": "shop/cart.py"}, "is code", {"node_id": "shop/cart.py"}),
    ]:
        with pytest.raises(Refusal, match=words) as refused:
            lab.document_drift(**given)
        assert refused.value.next_call["arguments"] == step
        assert len(lab.call(refused.value.next_call["tool"], step))


def test_what_a_type_has_from_elsewhere_is_not_missing(open_lab):
    fine = "Heads.keys Opts::default Walk::map Store.Lock Color.values Widget.prototype shop.log shop.io"
    gone = ["Plain.gone", "Opts::gone", "Bare.Gone", "shop/gone.py"]
    files = {
        "shop/__init__.py": "class Heads(dict): pass\nclass Plain: pass\n",
        "lib.rs": "#[derive(Default)]\npub struct Opts;\npub struct Walk;\nimpl Iterator for Walk {}\n",
        "a.go": "package p\ntype Bare struct {\n\tmu sync.Mutex\n}\ntype Store struct {\n\tsync.Mutex\n}\n",
        "Color.java": "public enum Color { RED }\n",
        "w.js": "export class Widget {}\n",
        "docs/a.md": " ".join(f"`{name}`" for name in (*fine.split(), *gone)),
        "docs/use/b.rst": ".. literalinclude:: /code/x.py\n",
        "docs/code/x.py": "x = 1\n",
    }
    lab = ingested(open_lab(files))
    assert messages(lab) == [f"The project has no {name}." for name in gone]
    assert [found.mention.written for found in lab.document_drift(path=".", scope="shop")] == gone[::3]


def test_a_document_means_its_own_repository_and_the_implementation(open_lab, tmp_path):
    declared = "export function toForm(): void;\nexport class Heads { getAll(): void; hasOne(): void; size: 1 }\n"
    code = {"src/a.js": "export function toForm() {}\nexport class Heads { getAll() {} }\n"}
    text = "`toForm` `Heads.getAll` `Heads.hasOne` `Heads.size` `src/a.js` [b](/src/b.js) `onlyHere`"
    lab = open_lab(code | {"src/b.js": "export function onlyHere() {}", "README.md": text})
    types = {"index.d.ts": declared, "index.d.cts": f"declare namespace web {{\n{declared}}}\n"}
    sibling = write(tmp_path / "web", code | types | {"README.md": text})
    lab.federate([{"name": "web", "path": str(sibling)}])
    ingested(lab, "README.md", "web/README.md")

    def bound(path):
        return {(b.target_label, b.file_path, b.candidates) for b in lab.document_bindings(path=path)}

    assert bound("web/README.md") == {
        *((label, "web/src/a.js", 1) for label in ("toForm", "Heads.getAll", "web/src/a.js")),
        ("Heads.hasOne", "web/index.d.ts", 1),
        ("onlyHere", "src/b.js", 1),
    }
    assert {path for _, path, _ in bound("README.md")} == {"src/a.js", "src/b.js"}
    assert messages(lab, "web") == ["The project has no /src/b.js."]
