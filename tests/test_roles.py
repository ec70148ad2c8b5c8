"""Which files count as product code, tests and built copies."""

import pytest

from m1nd_lab import Refusal

CHECKS = {
    "pkg/__init__.py": "",
    "pkg/utils.py": "def helper(): pass\n",
    "pkg/tests.py": "from .utils import helper\ndef test_filter():\n    return helper()\nTESTS = {}\n",
}
SOURCE = "export function mergeConfig(a, b) { return a }\nexport function other() {}\n"


def prior(lab, query):
    return lab.seek(query)[0].score


def test_a_file_that_product_code_imports_is_no_test(open_lab):
    alone = open_lab(CHECKS)
    shipped = open_lab(CHECKS | {"pkg/defaults.py": "from .tests import TESTS\n"})
    assert alone.impact("pkg.utils").total_affected_tests == 1
    assert shipped.impact("pkg.utils").total_affected_tests == 0
    assert prior(shipped, "filter") > 1.4 * prior(alone, "filter")


@pytest.mark.parametrize("runner", ["runtests.py", "pkg/test/main.py", "tests/suite.py"])
def test_a_test_that_a_runner_imports_stays_a_test(open_lab, runner):
    lab = open_lab(CHECKS | {runner: "from pkg.tests import test_filter\n"})
    assert lab.impact("helper").total_affected_tests == 1


@pytest.mark.parametrize("folder", ["dist", "build/esm"])
def test_source_comes_before_its_built_copy(open_lab, folder):
    lab = open_lab({"lib/merge.js": SOURCE, f"{folder}/all.js": SOURCE + "mergeConfig(); mergeConfig()\n"})
    with pytest.raises(Refusal) as refused:
        lab.impact("mergeConfig")
    assert [name.split("::")[1] for name in refused.value.candidates] == ["lib/merge.js", f"{folder}/all.js"]
    for query in ("mergeConfig", "test merge config"):
        source, copy = lab.seek(query, node_types="function", min_score=0)[:2]
        assert source.file_path == "lib/merge.js" and source.score > 2 * copy.score


def test_a_bundle_that_is_mostly_its_dependencies_is_a_built_copy(open_lab):
    def functions(stem, count):
        return "".join(f"function {stem}{number}() {{}}\n" for number in range(count))

    source = {"lib/parse.js": functions("parse", 3), "lib/write.js": functions("write", 3)}
    lab = open_lab(source | {"dist/all.js": "".join(source.values()) + functions("vendored", 20)})
    assert lab.audit().inventory.lines_by_role == {"product": 6, "built": 26}


def test_an_audit_leads_to_the_source_of_a_built_package(open_lab):
    code = {"all.ts": "import { other } from './parts'\nexport function all() { other() }\n", "parts/index.ts": SOURCE}
    files = {f"lib/{path}": text for path, text in code.items()}
    files |= {f"dist/{path[:-2]}js": text for path, text in code.items()}
    topology = open_lab(files | {"package.json": '{"main": "dist/all.js"}'}).audit().topology
    assert [(row.file_path, row.why) for row in topology.entry_points] == [("lib/all.ts", "the package's main file")]
    assert [row.file_path for row in topology.hotspots] == ["lib/parts/index.ts"]


def test_source_in_a_folder_named_build_is_not_demoted(open_lab):
    scores = [
        prior(open_lab({"app/cli.py": "def main(): pass\n", f"app/{folder}/wheel.py": "def pack(): pass\n"}), "pack")
        for folder in ("build", "other")
    ]
    assert scores[0] == scores[1]
