from .mermaid import fenced_in


def test_the_real_mermaid_tells_good_source_from_bad(mermaid):
    good, bad = fenced_in(
        '```mermaid\nflowchart TD\n  a["#60;b#62;"] --> c\n```\n\n```mermaid\nflowchart TD\n  end --> [\n```'
    )
    assert mermaid.error_in(good) is None
    assert mermaid.labels_of(good) == ["<b>", "c"]
    assert "Parse error" in mermaid.error_in(bad)
