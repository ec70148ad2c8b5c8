"""Several repositories as one graph: imports of a sibling's packages, and finding the siblings."""

import shutil

import pytest
from repos import commit_all, edges, whole_graph, write

from m1nd_lab import Lab, Refusal

APP = {"app/main.py": "from money.tax import rate\nimport scripts, utils\n\ndef total():\n    return rate()\n"}
MONEY = {
    "pyproject.toml": "[project]\nname = 'money'\n",
    "src/money/__init__.py": "",
    "src/money/tax.py": "def rate():\n    return 0.2\n",
    "utils.py": "def helper(): pass\n",
    "tests/scripts/__init__.py": "",
}
# An application that calls `rate` from `total`, and the library that defines it.
PAIRS = {
    "python": (APP, MONEY),
    "typescript": (
        {"src/a.ts": "import { rate } from '@shop/money'\nexport function total() { return rate() }\n"},
        {
            "package.json": '// Ours.\n{"name": "@shop/money", "main": "dist/index.js",}',
            "src/index.ts": "export function rate() { return 1 }\n",
        },
    ),
    "go": (
        {
            "go.mod": "module example.org/app\n",
            "a.go": 'package app\nimport "example.org/money/tax"\nfunc total() int { return tax.Rate() }\n',
        },
        {"go.mod": "module example.org/money\n", "tax/tax.go": "package tax\nfunc Rate() int { return 1 }\n"},
    ),
    "rust": (
        {
            "Cargo.toml": '[package]\nname = "app"\nedition = "2021"\n[dependencies]\nshop-money = "1"\n',
            "src/lib.rs": "use shop_money::rate;\npub fn total() -> u8 { rate() }\n",
        },
        {"Cargo.toml": '[package]\nname = "shop-money"\nedition = "2021"\n', "src/lib.rs": "pub fn rate() -> u8 { 1 }"},
    ),
    "java": (
        {"src/main/java/app/A.java": "package app; import money.Tax; class A { int total() { return Tax.rate(); } }"},
        {"src/main/java/money/Tax.java": "package money; public class Tax { public static int rate() { return 1; } }"},
    ),
    "c": (
        {
            "a.c": "#include <money/tax.h>\nint total(void) { return rate(); }\n",
            "b.c": "int other(void) { return rate(); }",
        },
        {"include/money/tax.h": "int rate(void);\n", "tax.c": "int rate(void) { return 1; }\n"},
    ),
    "ruby": (
        {"lib/a.rb": "require 'money'\ndef total\n  Money.rate\nend\n", "lib/b.rb": "def other\n  Money.rate\nend\n"},
        {"money.gemspec": "", "lib/money.rb": "module Money\n  def self.rate\n  end\nend\n"},
    ),
    "php": (
        {"src/a.php": "<?php namespace App; use Money\\Tax; function total() { return Tax::rate(); }"},
        {
            "composer.json": '{"autoload": {"psr-4": {"Money\\\\": "src/"}}}',
            "src/Tax.php": "<?php namespace Money; class Tax { static function rate() {} }",
        },
    ),
    "csharp": (
        {"A.cs": "using Money; namespace App { class A { int total() { return Tax.Rate(); } } }"},
        {"Tax.cs": "namespace Money { public class Tax { public static int Rate() { return 1; } } }"},
    ),
    "swift": (
        {"Package.swift": "", "Sources/App/A.swift": "import Money\nfunc total() -> Int { return rate() }\n"},
        {"Package.swift": "", "Sources/Money/Money.swift": "public func rate() -> Int { return 1 }\n"},
    ),
}


def federate(lab, *siblings, **options):
    return lab.federate([{"name": folder.name, "path": str(folder)} for folder in siblings], **options)


def calls(lab):
    return {tuple(end.rpartition(".")[2].lower() for end in edge.split(" > ")) for edge in edges(lab)}


@pytest.fixture
def money(tmp_path):
    return write(tmp_path / "money", MONEY)


@pytest.mark.parametrize("language", PAIRS)
def test_an_import_leads_into_a_sibling_only_while_they_are_linked(open_lab, tmp_path, language):
    lab, library = open_lab(PAIRS[language][0]), write(tmp_path / "money", PAIRS[language][1])
    proposed = [repo.repo_root for repo in lab.federate_auto()]
    assert proposed == [str(library)] * (language not in ("c", "csharp", "swift"))
    assert federate(lab, library, detect_cross_repo_edges=False).cross_repo_edge_count == 0
    assert calls(lab) == set()
    assert {edge.target_repo for edge in federate(lab, library, incremental=True)} == {"money"}
    assert calls(lab) == {("total", "rate")}

    rebuilt = open_lab(lab.root, state_dir=tmp_path / "other")
    federate(rebuilt, library)
    assert whole_graph(lab) == whole_graph(rebuilt)


def test_the_result_has_evidence_at_both_ends_and_the_project_keeps_its_ids(open_lab, money):
    lab = open_lab(APP)
    before = set(lab.nodes().id)
    result = lab.federate([{"name": "lib", "path": str(money)}, {"name": "shop", "path": str(lab.root)}])
    assert before < set(lab.nodes().id)
    assert [(r.name, r.path_prefix, r.from_cache) for r in result.repos_ingested] == [
        ("shop", "", True),
        ("lib", "lib/", False),
    ]
    [link] = [edge for edge in result if edge.source_node.endswith("::total")]
    assert (link.source_repo, link.target_repo, link.edge_type) == ("shop", "lib", "package_dep")
    assert (link.source_evidence.text, link.target_evidence.text) == ("return rate()", "def rate():")
    # Neither a script beside the manifest nor a test's package is offered to others.
    assert {edge.target_evidence.file_path for edge in result} == {"lib/src/money/tax.py"}
    assert "app/main.py:5 total - calls rate" in str(lab.impact("money.tax.rate"))
    assert lab.seek("tax rate")[0].file_path == "lib/src/money/tax.py"


def test_two_siblings_that_offer_one_package_make_no_edge(open_lab, money, tmp_path):
    lab, fork = open_lab(APP), write(tmp_path / "fork", MONEY)
    assert [skipped.reason for skipped in lab.federate_auto().skipped_paths] == ["one of several that offer money"] * 2
    assert federate(lab, money, fork).cross_repo_edge_count == 0
    assert federate(lab, money).what_is_missing == [f"Dropped, since it is not listed: {fork}."]
    assert edges(lab) == {"total > rate"}


def test_a_rename_and_its_undo_cross_repositories(open_lab, money):
    lab = open_lab(APP, git=True)
    federate(lab, commit_all(money))
    preview = lab.rename("rate", "vat")
    batch = lab.edit_commit(preview.preview_id, confirm=True)
    assert "vat()" in (lab.root / "app/main.py").read_text() and "def vat" in (money / "src/money/tax.py").read_text()
    assert edges(lab) == {"total > vat"}
    lab.undo(batch.batch_id)
    assert edges(lab) == {"total > rate"}
    assert lab.timeline("money/src/money/tax.py").summary.count("1 commit") == 1


def test_it_is_there_again_and_a_vanished_sibling_is_named(open_lab, money):
    lab = open_lab(APP)
    federate(lab, money)
    lab.close()
    assert edges(open_lab(lab.root)) == {"total > rate"}
    shutil.rmtree(money)
    assert f"{money} is gone" in str(open_lab(lab.root).health())


def test_an_empty_lab_takes_the_first_as_its_project(tmp_path, money):
    with Lab(None) as lab:
        federate(lab, write(tmp_path / "shop", APP), money)
        assert lab.why("total", "rate").summary == "total depends on rate, in 1 hop."


@pytest.mark.parametrize(
    ("repos", "cause"),
    [
        ([], "repos"),
        ([("a", "../money"), ("a", ".")], "Two repositories are named"),
        ([("a", "../money"), ("b", "../nowhere")], "There is no folder"),
        ([("app", "../money")], "already start with app/"),
        ([("a/b", "../money")], "name"),
        ([("a", "app")], "is part of"),
        ([("a", "../money"), ("b", "../money/src")], "is part of"),
    ],
)
def test_a_bad_list_changes_nothing(open_lab, money, repos, cause):
    lab = open_lab(APP)
    with pytest.raises(Refusal, match=cause):
        lab.federate([{"name": name, "path": path} for name, path in repos])
    assert lab.health().roots == [str(lab.root)]


def test_an_agent_may_look_for_siblings_but_needs_approval_to_load_or_drop_one(open_lab, money):
    lab = open_lab(APP)
    agent = lab.as_agent("a")
    found = agent.federate_auto()
    assert [(r.namespace, r.evidence_types, r.source_files) for r in found] == [("money", ["import"], ["app/main.py"])]
    with pytest.raises(Refusal, match="approval") as refused:
        agent.federate_auto(execute=True)
    assert lab.health().roots == [str(lab.root)]
    assert lab.approve(refused.value.request_id).executed
    assert agent.federate(found.suggested_repos).cross_repo_edge_count
    with pytest.raises(Refusal, match="approval"):
        federate(agent, lab.root)


def test_a_grant_to_federate_does_not_open_an_ignored_graph(open_lab):
    lab = open_lab(APP | {".gitignore": "*.json\n", "plan.json": '{"nodes": [{"id": "secret"}]}'}, git=True)
    agent = lab.as_agent("a")
    lab.grant("a", ["federate"])
    with pytest.raises(Refusal, match="every agent the nodes and edges of the ignored file plan"):
        agent.federate([{"name": "plan", "path": "plan.json", "adapter": "json"}])
    assert [request.floor for request in lab.requests()] == ["sovereign"]


def test_federate_auto_passes_on_its_choices_and_what_it_drops(open_lab, money, tmp_path):
    lab = open_lab(APP)
    assert lab.federate_auto(detect_cross_repo_edges=False).next_call["arguments"]["detect_cross_repo_edges"] is False
    lab.federate([{"name": "old", "path": write(tmp_path / "old", {"a.py": ""})}])
    shutil.rmtree(tmp_path / "old")
    assert f"Dropped, since it is not listed: {tmp_path / 'old'}." in lab.federate_auto(execute=True).what_is_missing


def test_manifests_and_workspaces_count_and_a_link_alone_is_too_weak(open_lab, tmp_path):
    write(tmp_path, {"api/go.mod": "module a", "notes/package.json": "{}", "kit/Cargo.toml": "", "odd/go.mod": ""})
    lab = open_lab({"a.py": "", "README.md": "[Notes](../notes/a.md) [Same](../notes) [Gone](../gone)"})
    result = lab.federate_auto(execute=True)
    assert ([r.namespace for r in result], result.executed) == (["notes"], False)
    assert {skipped.reason for skipped in result.skipped_paths} == {"does not exist"}
    write(tmp_path, {"go.work": "use (\n\t./repo\n\t./api\n)\n", "repo/Cargo.toml": 'kit = { path = "../kit" }'})
    result = lab.federate_auto()
    assert [(r.namespace, r.confidence) for r in result] == [("kit", 0.9), ("api", 0.7), ("notes", 0.15)]
    assert [repo.name for repo in result.suggested_repos] == ["repo", "kit", "api"]
