"""The manifest, tags and bulk writes."""

import json

import pytest
from repos import write

from m1nd_lab import Refusal
from m1nd_lab.editing.insertions import with_header

RULES = {"layer_order": ["app.core", "app/db", "app/web"], "forbid": [["app/web", "app/db"]]}
APP = {
    "app/__init__.py": "",
    "app/core/money.py": "def cents(x):\n    return x\n\n\ndef forgotten():\n    return 1\n",
    "app/core/report.py": "from app.web.pages import page\ndef show():\n    return page()\ndef pure():\n    pass\n",
    "app/core/test_money.py": "from app.web.pages import page\nfrom app.core.money import cents\n\n\n"
    "def test_cents():\n    cents(1)\n",
    "app/db/rows.py": "from app.core.money import cents\n\n\ndef load():\n    return cents(2)\n",
    "app/web/pages.py": "def page():\n    from app.db.rows import load\n    return load()\n",
}


def follow(lab, result):
    return lab.call(result.next_call["tool"], result.next_call["arguments"])


def approved(lab, verb, **arguments):
    with pytest.raises(Refusal) as refused:
        lab.as_agent("a").call(verb, arguments | {"mode": "commit"})
    assert refused.value.code == "generic_action_authority_required"
    lab.approve(refused.value.request_id)


def test_the_code_is_held_against_the_manifest(open_lab):
    lab = open_lab(APP)
    bare = lab.xray_orient()
    assert (bare.manifest_source, bare.counts.erosion_candidates) == ("none", None)
    assert "nothing was checked" in lab.xray_gate("show").summary

    found = lab.xray_orient(manifest=RULES | {"require_exists": ["fn::cents", "fn::euros"]})
    assert [(e.rule, e.file_path, e.line, e.to_module, e.binding) for e in found.erosion_candidates] == [
        ("forbid", "app/web/pages.py", 2, "app/db", "deferred"),
        ("layer", "app/core/report.py", 1, "app/web", "firm"),
    ]
    assert found.erosion_candidates[0]["from"] == "file::app/web/pages.py::fn::page"
    assert [row.state for row in found.existence] == ["BEDROCK", "BLUEPRINT"]
    assert lab.xray_orient(manifest=RULES, scope="app/db").counts.erosion_candidates == 0
    assert "app/core" in lab.xray_orient(manifest={"forbid": [["app/cor", "app/db"]]}).what_is_missing[0]

    def verdict(node, *imports, **more):
        return lab.xray_gate(node, planned_imports=imports, manifest=RULES, **more).verdict

    assert [verdict("show"), verdict("pure"), verdict("show", manifest_ratified=True)] == [
        "caution",
        "clear",
        "blocked",
    ]
    assert [verdict("load", name) for name in ("app.web.pages.page", "app/core", "json", "ap.web")] == [
        *("caution", "clear", "clear", "caution")
    ]
    assert verdict("load", "os", "re", "sys", "json", "time", "ap.web") == "caution"
    assert verdict("load", "from app import web") == verdict("load", "app.web:thing") == "caution"

    (lab.root / "xray.manifest.json").write_text(json.dumps(RULES | {"ratified": True}), encoding="utf-8-sig")
    assert lab.xray_gate("load", planned_imports=["app.web"]).verdict == "blocked"
    edits = {"app/db/rows.py": "import app.web.pages\n" + APP["app/db/rows.py"], "xray.manifest.json": "{}"}
    edits["app/core/report.py"] = "\n" + APP["app/core/report.py"]
    batch = lab.apply_batch([{"file_path": path, "new_content": text} for path, text in edits.items()], verify=True)
    assert batch.verification.layer_violations == ["app/db/rows.py:1 app/db → app/web, a higher layer"]

    for broken in ("", "[]", '{"forbids": []}', '{"forbid": [["a"]]}', '{"layer_order": ["a", "a"]}'):
        (lab.root / "xray.manifest.json").write_text(broken)
        with pytest.raises(Refusal, match="cannot be used"):
            lab.xray_gate("load")


def test_modules_are_named_from_where_the_code_lies(open_lab):
    sources = {"db/Rows": "db; import org.shop.web.Page; class Rows {}", "web/Page": "web; public class Page {}"}
    lab = open_lab(
        {f"src/main/java/org/shop/{name}.java": f"package org.shop.{text}" for name, text in sources.items()}
    )
    assert [module.name for module in lab.xray_orient().modules] == ["db", "web"]
    for names in (["db", "web"], ["org.shop.db", "src/main/java/org/shop/web/"]):
        assert lab.xray_orient(manifest={"layer_order": names}).counts.erosion_candidates == 1
    planned = ["org.shop.db.Rows", "../db/Rows", "..db", "org.junit.Test"]
    gated = lab.xray_gate(
        "file::src/main/java/org/shop/web/Page.java", planned_imports=planned, manifest={"forbid": [["web", "db"]]}
    )
    assert [row.planned_import for row in gated.planned_violations] == planned[:3]


def test_tags_are_painted_changed_and_kept(open_lab):
    twin = "def parse_order(text):\n    return text\n"
    wired = {"c.py": "class C:\n    def _get(self):\n        pass\n    pk = property(_get)\n"}
    lab = open_lab(
        APP | wired | {"a.py": twin, "b.py": twin, "test_b.py": "import b\ndef test_it():\n    b.parse_order(1)\n"}
    )

    def tagged(tag):
        found = lab.xray_retag({"filter_tags": [tag], "node_type": 2}, "add", ["probe"]).planned_sample
        return {change.node_id.rpartition("::")[2] for change in found}

    assert lab.as_agent("a").xray_paint(manifest=RULES).status == "dry_run"
    assert not tagged("xray:state:bedrock")
    approved(lab, "xray_paint", manifest=RULES)
    assert {state: tagged(f"xray:state:{state}") for state in ("bedrock", "unproven", "overgrowth")} == {
        "bedrock": {"cents", "parse_order"},
        "unproven": {"load", "C._get"},
        "overgrowth": {"forgotten", "pure", "parse_order"},
    }
    assert tagged("xray:state:erosion-candidate") == {"show", "page"}
    best = [
        lab.seek("parse_order", node_types="function", conformance_aware=on, graph_rerank=False) for on in (True, False)
    ]
    assert [found[0].file_path for found in best] == ["b.py", "a.py"]
    lab.xray_paint(mode="commit")
    assert not tagged("xray:state:erosion-candidate")

    rehearsal = lab.xray_retag({"path_prefix": "app/db", "node_type": "function"}, "add", ["Hot"])
    write(lab.root, {"app/db/more.py": "def save():\n    pass\n"})
    late = follow(lab, rehearsal)
    assert (late.status, late.conflicts_sample) == ("aborted_conflicts", ["file::app/db/more.py::fn::save"])
    assert follow(lab, follow(lab, late)).counts.applied == 2
    assert [entry.verb for entry in lab.xray_ledger().entries] == ["xray_retag", "xray_paint", "xray_paint"]
    lab.close()

    lab = open_lab(lab.root)
    assert tagged("hot") == {"load", "save"}
    assert "Hot" in next(row for row in lab.activate("load").activated if row.label == "load").tags
    walk = lab.perspective_start("cents", anchor_node="cents", lens={"tags": ["hot"]})
    assert "load" in str(walk) and "test_cents" not in str(walk)


def test_a_line_is_added_once_to_all_files_or_to_none(open_lab):
    rust = "/// Adds.\n#[cfg(all(\n    unix,\n))]\n#[inline]\nfn add() {}\n"
    lab = open_lab({"a.rs": rust, "b.py": "class A:\n    @property\n    def f(self):\n        pass\n"})
    script = lab.root / "a.py"
    script.write_bytes(b"#!/bin/python\r\n# coding: latin-1\r\nx = '\xe9'\r\n")
    header = {"selector": {"extensions": ["py"]}, "transform": {"kind": "ensure_header_tag", "tag": "# MIT"}}
    rehearsal = lab.as_agent("a").xray_apply(**header)
    assert (rehearsal.counts.planned, b"MIT" in script.read_bytes()) == (2, False)
    assert lab.xray_apply(**header, mode="commit", expect_version="old").status == "aborted_conflicts"
    approved(lab, "xray_apply", **header, expect_version=rehearsal.version)
    assert script.read_bytes() == b"#!/bin/python\r\n# coding: latin-1\r\n# MIT\r\nx = '\xe9'\r\n"
    assert lab.xray_apply(**header, mode="commit").counts.skipped_noop == 2

    def annotate(line, *extensions):
        transform = {"kind": "annotate_symbol", "annotation": line, "node_type": "function"}
        return lab.xray_apply({"extensions": extensions}, transform, mode="commit").counts.applied

    with pytest.raises(Refusal, match="stop parsing"):
        annotate("// seen")
    with pytest.raises(Refusal, match=r"a\.rs would stop parsing"):
        annotate("# seen")
    assert (lab.root / "a.rs").read_text() == rust
    assert [annotate(line, ".py") for line in ("# seen", "@traced", "# seen", "@traced")] == [1, 1, 0, 0]
    assert "class A:\n    # seen\n    @traced\n    @property\n" in (lab.root / "b.py").read_text()
    assert [annotate("#[must_use]", "rs") for _ in range(2)] == [1, 0]
    assert (lab.root / "a.rs").read_text() == rust.replace("#[cfg", "#[must_use]\n#[cfg")
    batch_id = lab.xray_ledger(verb="xray_apply").entries[0].batch_id
    undoing = lab.undo(batch_id)
    assert (lab.root / "a.rs").read_text() == rust
    assert lab.xray_ledger().undone_batch_ids == [batch_id] and str(lab.xray_ledger()).count(" - undone: ") == 1
    lab.undo(undoing.batch_id)
    assert lab.xray_ledger().undone_batch_ids == []


@pytest.mark.parametrize(
    "head", ["", "<?php\n", "#!/bin/php\n<?php\n", "---\ntitle: A\ndate: B\n---\n", '<!DOCTYPE a PUBLIC\n  "b">\n']
)
def test_a_header_goes_below_what_must_be_first(head):
    assert with_header(with_header(f"{head}#![body]\n", "// h"), "// h") == f"{head}// h\n#![body]\n"


@pytest.mark.parametrize("rest", ["top(); ?>\n<p>\n", "/**\n * A page.\n */\n"])
def test_a_header_is_neither_printed_by_php_nor_put_in_its_comment(rest):
    assert with_header(with_header(f"<?php {rest}", "/* h */"), "/* h */") == f"<?php\n/* h */\n{rest}"


@pytest.mark.parametrize("head", ["", "<!DOCTYPE html>\n"])
def test_a_php_template_does_not_print_its_header(head):
    once = with_header(f"{head}<p><?= $a ?>\n", "// h", is_php=True)
    assert once == with_header(once, "// h", is_php=True) == f"{head}<?php // h ?>\n<p><?= $a ?>\n"


@pytest.mark.parametrize("path", ["a.jsx", "a.tsx"])
def test_no_annotation_is_written_into_text(open_lab, path):
    text = "const é = <p>\n  {function a() {}}\n</p>;\nconst t = `\n${function b() {}}\n`;\nfunction c() {}\n"
    lab = open_lab({path: text})
    transform = {"kind": "annotate_symbol", "annotation": "// seen", "node_type": "function"}
    result = lab.xray_apply({}, transform, mode="commit")
    assert (lab.root / path).read_text() == text.replace("function c", "// seen\nfunction c")
    assert "JSX content: 2 symbols" in result.what_is_missing[-1]
