"""audit and external_references."""

import pytest
from repos import write

from m1nd_lab import Refusal

TOOL = {
    "README.md": "# Tool\n\n[![b](x)](y)\n\nTool turns *<b>orders</b>* into\n[invoices](docs/a.md) for a shop.\n",
    "pyproject.toml": '[project]\nname = "tool"\nscripts = {bill = "tool.cli:run"}\n',
    "tool/__init__.py": "from tool.orders import Order\n",
    "tool/cli.py": "from tool.orders import Order\n\n\ndef run():\n    return Order().total()\n",
    "tool/orders.py": (
        'from tool.money import rounded\n\n\nclass Order:\n    """What was bought."""\n\n'
        "    def total(self):\n        try:\n            return rounded(1)\n        except:\n            pass\n"
    ),
    "tool/money.py": "def rounded(value):\n    return round(value)\n",
    "tests/test_orders.py": "from tool.orders import Order\n\n\ndef test_total():\n    assert Order().total()\n",
}


def test_an_audit_tells_a_newcomer_where_to_start(open_lab, tmp_path):
    lab = open_lab(TOOL, git=True)
    audit = lab.audit(".")
    assert audit.identity.description == "Tool turns orders into invoices for a shop."
    assert [(place.label, place.why) for place in audit.topology.entry_points] == [
        ("run", "the command bill"),
        ("__init__.py", "the library's front"),
    ]
    assert [place.label for place in audit.topology.start_reading[:2]] == ["README.md", "Order"]
    assert (audit.scan_results.findings[0].file_path, audit.git_state.commits) == ("tool/orders.py", 1)
    grades = {grade.name: (grade.grade, grade.value) for grade in audit.health_grades}
    assert (grades["Layering"], grades["Tests"], grades["Findings"]) == (("A", 1), ("B", 0.6667), (None, None))
    assert "Findings: not measured; there are under 1,000 lines" in audit.report_markdown
    for step in audit.recommendations:
        assert lab.call(*step.next_call.values()).summary

    quick = lab.audit("tool", profile="quick", report_format="json")
    assert (quick.inventory.files, quick.scan_results, quick.topology.layers, quick.report_markdown) == (
        4,
        None,
        None,
        None,
    )
    assert quick.not_measured["layers"] == "depth is quick"
    with pytest.raises(Refusal, match="no family"):
        lab.audit(".", scan_patterns="error_handling, nonsense")

    other = str(write(tmp_path / "other", {"main.go": "package main\n\nfunc main() {}\n"}))
    with pytest.raises(Refusal, match="approval"):
        lab.as_agent("a").audit(other)
    assert [place.file_path for place in lab.audit(other).topology.entry_points] == ["other/main.go"]


def test_paths_that_leave_the_project_are_found_and_routes_are_not(open_lab, tmp_path):
    write(tmp_path / "plugin", {"notes.md": "x"})
    lab = open_lab(
        {
            "package.json": '{"dependencies": {"plugin": "file:../plugin", "own": "file:./own"}}',
            "crates/a/Cargo.toml": '[dependencies]\nb = { path = "../b" }\nc = { path = "../../../gone" }\n',
            "docs/a.md": "[in](../README.md) [out](../../plugin/notes.md#top) `[no](../../x)` [site](/var/page)\n",
            "app.py": '@app.route("/home/profile")\ndef f():\n    open("/opt/absent/a"), "/api/users", "../%s"\n',
        }
    )
    assert {(r.file_path, r.external_path, r.exists, r.evidence_type) for r in lab.external_references()} == {
        ("package.json", str(tmp_path / "plugin"), True, "manifest_dependency"),
        ("crates/a/Cargo.toml", str(tmp_path / "gone"), False, "manifest_dependency"),
        ("docs/a.md", str(tmp_path / "plugin/notes.md"), True, "markdown_link"),
        ("app.py", "/opt/absent/a", False, "path_literal"),
    }


def test_a_package_without_a_cycle_gets_the_best_grade_though_its_levels_are_joined(open_lab):
    parts = {f"pk/{name}.py": "from pk import base\n" for name in "abcd"}
    lab = open_lab(parts | {"pk/base.py": "X = 1\n", "pk/__init__.py": "from pk import a, b, c, d, base\n"})
    assert lab.audit(".", depth="surface").health_grades[0].grade == "A"
