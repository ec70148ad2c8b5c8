"""Whatever a parser of ours is given, it answers or refuses. `M1ND_SEEDS=200` tries more."""

import os
import random
from contextlib import suppress

import pytest
from fuzzing import DIFF, ENDPOINTS, GRAPH, LIGHT, MARKDOWN, PARSERS, REPETITIVE, SOUL, TRACEBACKS, mutated
from repos import write

from m1nd_lab import Refusal
from m1nd_lab.documents.readers.html import html_blocks
from m1nd_lab.documents.readers.markdown import markdown_blocks
from m1nd_lab.source.unified import parse_diff

SEEDS = range(int(os.environ.get("M1ND_SEEDS", "4")))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", PARSERS)
def test_a_mutated_sample_is_read_or_refused(name):
    parser = PARSERS[name]
    for sample in parser.samples:
        parser.read(sample)
        for dice in map(random.Random, SEEDS):
            for _ in range(5 if name in ENDPOINTS else 20):
                with suppress(*parser.refusals):
                    parser.read(mutated(sample, dice))


@pytest.mark.parametrize(("name", "text"), REPETITIVE, ids=[name for name, _ in REPETITIVE])
def test_a_repetitive_input_is_read_or_refused(name, text):
    with suppress(*PARSERS[name].refusals):
        PARSERS[name].read(text)


def test_the_verbs_answer_or_refuse_what_their_parsers_make_of_it(shop):
    for dice in map(random.Random, SEEDS[::4]):
        samples = {"PATHOS.md": SOUL, "notes/l.md": LIGHT, "notes/m.md": MARKDOWN, "graph.json": GRAPH}
        write(shop.root, {path: mutated(sample, dice).encode() for path, sample in samples.items()})
        for verb, arguments in [
            *(("trace", {"error_text": mutated(sample, dice)}) for sample in TRACEBACKS),
            ("hypothesize", {"claim": mutated("`checkout` never calls Cart.total()", dice)}),
            ("review", {"diff": mutated(DIFF, dice)}),
            ("soul_check", {}),
            ("ingest", {"path": "graph.json", "adapter": "json"}),
            ("ingest", {"path": "notes", "adapter": dice.choice(["light", "memory", "universal"])}),
            ("document_drift", {}),
        ]:
            with suppress(Refusal):
                assert str(shop.call(verb, arguments))


def test_broken_html_is_read_as_a_browser_reads_it():
    blocks = html_blocks("<p>one<![ x]></p><p>two &amp three</p><p>four<!-- <p>five")
    assert [block.text for block in blocks] == ["one", "two & three", "four"]


def test_a_marker_in_a_table_counts_once():
    [_, row] = markdown_blocks("|a|b|\n|-|-|\n|[⟁ tests: f]|c|")
    assert [(reference.written, reference.line) for reference in row.references] == [("f", 3)]


@pytest.mark.parametrize(("line", "expected"), [(1, "Xbaa"), (2, "Xbaa"), (3, "abXa"), (99, "abaX")])
def test_a_hunk_goes_to_the_nearest_place_that_fits(line, expected):
    [file] = parse_diff(f"--- f\n+++ f\n@@ -{line} +{line} @@\n-a\n+X\n")
    assert "".join(file.applied(list("abaa"), 0)) == expected
