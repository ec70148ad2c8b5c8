import re
import unicodedata

from figures import AWKWARD, NAMES, ORDERS, awkward_diagrams
from playwright.sync_api import expect

from .mermaid import fenced_in


def test_the_real_mermaid_tells_good_source_from_bad(mermaid):
    good, bad = fenced_in(
        '```mermaid\nflowchart TD\n  a["#60;b#62;"] --> c\n```\n\n```mermaid\nflowchart TD\n  end --> [\n```'
    )
    assert mermaid.error_in(good) is None
    assert mermaid.labels_of(good) == ["<b>", "c"]
    assert "Parse error" in mermaid.error_in(bad)


def test_every_kind_of_diagram_parses_and_shows_names_as_written(mermaid, open_lab):
    drawn = awkward_diagrams(open_lab(AWKWARD))
    lab = open_lab(ORDERS)
    mutual = open_lab({"a.py": "class A:\n    def b(self): B(), C()\nclass B(A): ...\nclass C:\n    def a(self): A()"})
    others = [lab.diagram(kind="sequence").source, lab.impact("first").to_mermaid(), mutual.diagram().source]
    labels = mermaid.labels_of(mutual.diagram("A", kind="class").source)
    assert [label for label in labels if "uses" in label] == ["inherits(uses back)", "uses(both ways)"]
    for source in [*(result.source for result in drawn), *others]:
        assert mermaid.error_in(source) is None, source
    graph, classes, sequence = ("".join(mermaid.labels_of(drawn[number].source)) for number in (0, 3, 6))
    assert [name for name in NAMES if name not in graph or name not in classes] == ["a\nb"]
    # Mermaid wraps the heads of frames, with hyphens.
    conditions = re.sub(r"[- ]", "", unicodedata.normalize("NFKC", sequence))
    assert [name for name in NAMES if name.replace(" ", "") not in conditions] == ['say "hi"', "a\nb"]


def test_the_explorer_finds_a_node_and_lists_its_neighbours(page, open_lab, tmp_path):
    lab = open_lab(AWKWARD)
    lab.ingest("graph.json", adapter="json", mode="merge")
    page.goto(lab.save_explorer(tmp_path / "explorer.html", level="symbols").as_uri())
    page.fill("input", "</script> graph.json")
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_have_text(["</script><b>", "Uses (0)", "Used by (1)"])
    page.keyboard.press("Escape")
    spot = page.evaluate("network.canvasToDOM(ranked.find((node) => node.uses.length > 9))")
    page.locator("canvas").click(position=spot)
    expect(page.locator("#panel")).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("img, b").count() == 0
    assert page.errors == []
