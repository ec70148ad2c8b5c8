"""An exported report, as a browser and Mermaid take it."""

from .mermaid import fenced_in

MARKUP = "<img src=x onerror=alert(1)> </style><script>alert(2)</script>"


def test_a_report_stands_alone_and_its_diagrams_parse(open_lab, page, mermaid, tmp_path):
    lab = open_lab({'a "b" [c].py': "def __one__():\n    two()\n\n\ndef two():\n    return '" + "x" * 400 + "'\n"})
    lab.impact("two")
    lab.diagram()
    lab.diagram("__one__", kind="sequence")
    lab.note(MARKUP, node_ids=["__one__", "two"])
    page.set_content(lab.export(tmp_path / "report.html").read_text(encoding="utf-8"))
    assert page.inner_text(".m1-said") == MARKUP
    assert page.locator("script, img").count() == 0 and page.locator("svg").count()
    assert page.evaluate("[...document.querySelectorAll('html, pre')].every((e) => e.scrollWidth <= e.clientWidth)")
    diagrams = fenced_in(lab.export(tmp_path / "report.md").read_text(encoding="utf-8"))
    assert "sequenceDiagram" in diagrams[-1] and not any(map(mermaid.error_in, diagrams))
