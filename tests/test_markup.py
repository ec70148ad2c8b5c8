"""Markup in names, paths, docstrings, commit messages and notes stays text, whichever verb shows it."""

import csv
import json
import re
from contextlib import suppress
from xml.etree import ElementTree

from repos import SHOP, git, write
from test_every_verb import prepared_example
from test_views import elements_in, html_of

from m1nd_lab import Refusal
from m1nd_lab.verbs.catalog import PUBLIC_VERBS

# It leaves a quoted attribute, opens an element, and closes a section of XML.
MARKUP = "\"' onevil=1 <evil>&]]>"
FOLDER = f"={MARKUP}\nforged"  # It also starts a line of a reply.
PROSE = f"=1 {MARKUP} </style></title></textarea>\x1b"
FREE_TEXT = ("query", "text", "message", "label", "task", "task_description", "reason", "value", "summary", "name")
FILES = {
    f"{FOLDER}/{path}": re.sub(r'(?m)\."""$', lambda _: f' {PROSE}."""', text).replace('"UK"', '"<evil>"')
    for path, text in SHOP.items()
} | {
    f"{MARKUP}.js": f"export class Till {{ {json.dumps(MARKUP)}() {{ return eval('<evil>') }} }} // TODO {PROSE}",
    ".gitignore": "*.env\n",
    "secrets.env": PROSE,
    "README.md": f"# {PROSE}\n\n`rate` {PROSE}\n",
    "PATHOS.md": f"# {PROSE}\n## Current state {PROSE}\n- `rate` is in `<evil>.py` {PROSE}\n",
}


def require_inert(page, where):
    live = [(tag, names) for tag, names in elements_in(page) if tag == "evil" or "onevil" in names]
    assert not live, where


def require_inert_files(result, folder, verb):
    require_inert(result.save(folder / "saved.html").read_text(), verb)
    with result.save(folder / "saved.csv").open(newline="") as table:
        assert not [cell for row in csv.reader(table) for cell in row if cell.startswith("=")], verb
    with suppress(Refusal):  # Not every result has a slice.
        drawing = ElementTree.parse(result.save(folder / "saved.svg"))
        assert not [node for node in drawing.iter() if node.tag.endswith("evil") or "onevil" in node.attrib], verb
        assert "<evil>" not in result.save(folder / "saved.mmd").read_text(), verb
        unquoted = re.sub(r'"(?:\\.|[^"\\])*"', "", result.save(folder / "saved.dot").read_text())
        assert "evil" not in unquoted, verb


def examples_with_markup(lab):
    """Each verb's example, with markup in its free text. What would stand in the next one's way is cleared."""
    for verb in PUBLIC_VERBS:
        if verb.after in ("skeleton_candidate", "candidate_edit") or verb.name == "system_blocks_seed_import":
            continue  # These need a lab without a map, and draw the map that skeleton_candidate draws.
        example = prepared_example(lab, verb.name)
        marked = {key: f"{example[key]} {PROSE}" for key in FREE_TEXT if isinstance(example.get(key), str)}
        yield verb.name, lab.call(verb.name, example | marked | ({} if verb.after else {"agent_id": MARKUP}))
        for walk in lab.perspective_list() if verb.after == "perspective_start" else ():
            with suppress(Refusal):
                lab.perspective_close(walk.perspective_id)


def test_markup_stays_text_in_every_view_and_saved_form(open_lab, tmp_path):
    lab, changed = open_lab(FILES, git=True), f"{FOLDER}/shop/tax.py"
    for number in range(2):
        write(lab.root, {changed: (lab.root / changed).read_text() + f"\ndef added{number}(): rate('<evil>')\n"})
        git(lab.root, "commit", "-qam", f"Fix {PROSE}", "--author", "A\"' onevil=1 & <a@example.invalid>")
    lab.as_agent(MARKUP).note(text=PROSE, node_ids=["rate"])
    showing = 0
    for verb, result in examples_with_markup(lab):
        assert "\nforged" not in str(result), verb
        if "evil" in (page := html_of(result.widget)):
            showing += 1
            require_inert(page, verb)
            require_inert_files(result, tmp_path, verb)
    require_inert(html_of(lab.console().widget), "console")
    assert showing > len(PUBLIC_VERBS) / 2
