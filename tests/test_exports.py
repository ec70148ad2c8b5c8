"""Reports and trail files: what they say, what they keep back, and what another clone makes of them."""

import codecs
import json
import os
import re
from pathlib import Path

import nbformat
import pytest
from figures import ORDERS
from markdown_it import MarkdownIt
from nbclient import NotebookClient
from repos import SHOP, commit_all, git, write
from typer.testing import CliRunner

from m1nd_lab import Lab, Refusal
from m1nd_lab.cli import app

SAMPLE = Path(__file__).parent / "stores" / "trail-1.json"
MARKUP = "<img src=x onerror=alert(1)> [a](http://b) **bold** @someone\n# Heading\n```"
TOKEN = "ghp_" + "a1B2" * 9


def investigate(lab, root):
    lab.audit(str(root))
    lab.impact("rate")
    lab.view(str(root / "shop/tax.py"))
    lab.view("secrets.env")
    lab.note("The rate is fixed at `0.2`.", node_ids=["rate"])
    lab.note(f"Is hunter2 still in use? See {root}/shop/cart.py, /home/me/notes/a.txt and {TOKEN}.", kind="question")
    lab.note(MARKUP, kind="hypothesis", node_ids=["checkout"])
    agent = lab.as_agent("coder")
    mission = agent.mission_start(repo=str(root), task="Check the total", mode="review").mission_id
    agent.view("shop/cart.py")
    agent.mission_verify(mission_id=mission, claim="Tax is added once.", evidence_refs=["shop/cart.py:12"])
    agent.note("Gift carts pay no tax.", kind="dead_end")
    agent.mission_close(mission_id=mission, summary="Totals are right.", gaps=["Refunds were not read."])
    lab.apply(file_path="secrets.env", new_content="KEY=hunter2\nOTHER=swordfish\n")
    with pytest.raises(Refusal) as asked:
        agent.apply(file_path="shop/tax.py", new_content=(root / "shop/tax.py").read_text().replace("0.2", "0.25"))
    lab.approve(asked.value.request_id)
    return mission, lab.trail_save("Tax").trail_id


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    root = commit_all(write(folder / "shop", SHOP | {".gitignore": "*.env\n", "secrets.env": "KEY=hunter2\n"}))
    with Lab(root, state_dir=folder / "state", model="off") as lab:
        lab.root, lab.state = root, folder / "state"
        lab.mission, lab.trail = investigate(lab, root)
        yield lab


def exported(lab, file, **subject):
    return lab.export(file, **subject).read_text(encoding="utf-8")


def words_of(page):
    return " ".join(re.sub(r"<style>.*?</style>|<[^>]+>", " ", page, flags=re.DOTALL).split())


def test_a_page_reads_from_conclusions_to_who_did_what(done, tmp_path):
    page = exported(done, tmp_path / "all.html")
    text = words_of(page.partition("</nav>")[2])
    in_order = [
        "The rate is fixed at 0.2", "written before the edit", "Totals are right.", "Tax is added once.", "Edits",
        "approved by the owner", "Evidence", "From impact", "shop/tax.py:1", "after the edit",
        "Open questions", "still in use?", "Ruled out", "Gift carts", "Who did what",
    ]  # fmt: skip
    assert re.search(".*".join(map(re.escape, in_order)), text)
    assert "3 conclusions, 1 of them on code that this investigation then changed." in page
    assert "Its code has changed" not in text
    assert not re.search(r"<script|<img|url\(|@import", page)


def test_a_fix_is_told_apart_from_other_changes(open_lab, tmp_path):
    lab = open_lab(SHOP | {"other.py": "def one():\n    two()\n\n\ndef two(): ...\n"}, git=True)
    lab.impact("two")
    lab.note("The rate is wrong.", node_ids=["rate"])
    lab.note("Is it rounded?", kind="question")
    lab.note("No.", note_id="note_2", state="answered")
    assert "uncommitted" not in exported(lab, tmp_path / "before.md")
    for old, new in (("0.2", "0.3"), ("0.3", "0.25")):
        edit = {"file_path": "shop/tax.py", "old_text": old, "new_content": new, "description": f"Make it {new}"}
        lab.apply_batch([edit], verify=True)
    in_order = [
        "with uncommitted changes", "1 conclusion, on code that this investigation then changed.", "Make it 0.25",
        "RISKY.", "No test or compiler ran", "Answered", "made 2 edits",
    ]  # fmt: skip
    for ending, subject in (("html", {}), ("ipynb", {}), ("md", {"trail": lab.trail_save("Tax")})):
        text = exported(lab, tmp_path / f"out.{ending}", **subject)
        assert re.search(".*".join(map(re.escape, in_order)), text, re.DOTALL | re.IGNORECASE)
        assert not re.search("From impact|Its code has changed|Open questions", text)
    tax = lab.root / "shop/tax.py"
    tax.write_text(tax.read_text().replace("def rate(country)", "def rate(country, day=None)"))
    assert "Its code has changed since, in a file that this" in exported(lab, tmp_path / "later.md")


def test_classes_and_sequences_are_drawn_as_what_they_are(open_lab, tmp_path):
    check = f"from orders import log\ndef check(key):\n    if key == '{TOKEN}':\n        log()\n"
    lab = open_lab(ORDERS | {"check.py": check}, git=True)
    lab.diagram("Store", kind="class")
    lab.diagram("place", kind="sequence")
    lab.as_agent("coder").diagram("check", kind="sequence", max_output_chars=400)

    def kinds():
        return re.findall(r"```mermaid\n(classDiagram|sequenceDiagram)", exported(lab, tmp_path / "pr.md"))

    assert kinds() == ["classDiagram", "sequenceDiagram", "sequenceDiagram"]
    page = exported(lab, tmp_path / "out.html")
    assert re.search(r"blank\(\).*loop for item in rows\(\).*\[withheld\]", words_of(page))
    assert page.count('class="m1-uml"') == 3 and TOKEN[:8] not in page + (tmp_path / "pr.md").read_text()
    lab.note("Only its box shows this method.", node_ids=["Disk.put"])
    assert kinds() == ["classDiagram"]
    write(lab.root, {".gitignore": "orders.py\n"})
    git(lab.root, "rm", "-q", "--cached", "orders.py")
    assert kinds() == []


def test_a_folder_that_its_clone_ignores_has_no_commit(open_lab, tmp_path):
    clone = commit_all(
        write(tmp_path / "clone", {".gitignore": ".venv\n", ".venv/lib/a.py": "x = 1\n", "b/c.py": "y = 1"})
    )
    for folder, has_commit in ((".venv/lib", False), ("b", True)):
        text = exported(open_lab(clone / folder), tmp_path / "out.md")
        assert bool(re.search(r" at [0-9a-f]{8}", text)) == has_commit


def test_the_board_shows_backticks_as_a_report_does(shop, tmp_path):
    page = shop.note("`<b>` is <i>").save(tmp_path / "board.html").read_text(encoding="utf-8")
    assert "<code>&lt;b&gt;</code> is &lt;i&gt;" in page


def test_a_mission_has_only_its_own_work(done, tmp_path):
    text = words_of(exported(done, tmp_path / "mission.html", mission=done.mission))
    assert all(part in text for part in ("Totals are right.", "Tax is added once.", "Gift carts", "Refunds were not"))
    assert "1 conclusion, on code that has not changed since." in text
    assert "The rate is fixed" not in text and "Edits" not in text


@pytest.mark.parametrize("ending", ["html", "md", "ipynb", "json"])
def test_secrets_and_this_machine_stay_behind(done, tmp_path, ending):
    for subject in [{"trail": done.trail}, {}][: 1 if ending == "json" else 2]:
        text = exported(done, tmp_path / f"out.{ending}", **subject)
        assert not re.search(f"hunter2|swordfish|{TOKEN[:12]}|/home/me|{re.escape(str(done.root.parent))}", text)
        assert "See shop/cart.py, …/notes/a.txt and " in text


def test_only_paths_of_a_disk_and_real_secrets_are_taken_out(open_lab, tmp_path):
    lab = open_lab({"a.py": 'def log_in(password1):\n    password = password1\n    token = "abc123def456"\n'})
    kept = "GET /home/feed, /api/v1/users and https://example.org/a/b"
    lab.note(f"{kept}; file://{lab.root}/a.py; A=x:/Users/me/b/c.py; db://me:pass1234@host", node_ids=["log_in"])
    text = words_of(exported(lab, tmp_path / "out.html"))
    assert f"{kept}; a.py; A=x:…/b/c.py; db://[withheld]@host" in text
    assert "password = password1" in text and "abc123" not in text


def test_markdown_keeps_text_as_text(done, tmp_path):
    text = exported(done, tmp_path / "pr.md")
    page = MarkdownIt("commonmark").render(text)
    assert not re.search(r"<img|<a |<strong>bold|<h1>Heading|@someone", page)
    assert "<code>0.2</code>" in page and 'class="language-mermaid"' in page and "<h2>Who did what</h2>" in page


def test_markdown_fits_a_pull_request(open_lab, tmp_path):
    lab = open_lab(SHOP)
    for number in range(40):
        lab.note(f"{number} " + "<>" * 990)
    text = exported(lab, tmp_path / "pr.md")
    assert len(text) <= 60_000 and re.search(r"And \d+ more", text)
    mission = lab.mission_start(repo=str(lab.root), task="Look")
    gaps, non_claims = ([f"{word} {number}" for number in range(20)] for word in ("Gap", "No claim"))
    lab.mission_close(mission_id=mission.mission_id, gaps=gaps, non_claims=non_claims)
    assert re.search(r"No claim 9\n\n\*And \d+ more", exported(lab, tmp_path / "pr.md", mission=mission))


def test_with_no_conclusion_it_shows_what_was_read(open_lab, tmp_path):
    assert "Nothing has been investigated" in exported(open_lab(None), tmp_path / "none.html")
    lab = open_lab(SHOP)
    lab.view("shop/tax.py")
    text = words_of(exported(lab, tmp_path / "early.html"))
    assert all(part in text for part in ("No conclusion has been recorded", "What was looked at", "Look up the sales"))


def test_the_notebook_repeats_only_reads_in_another_clone(done, tmp_path):
    clone = write(tmp_path / "elsewhere", SHOP | {"docs/a.md": "# A\n"})
    (clone / "shop/cart.py").write_text((clone / "shop/cart.py").read_text().replace("(1 + ", "(2 + "))
    notebook = nbformat.read(done.export(clone / "docs" / "again [1].ipynb"), 4)
    before = {file: file.read_bytes() for file in clone.rglob("*.*")}
    notebook.cells.append(nbformat.v4.new_code_cell("assert not lab.glob('**/*.ipynb')"))
    nbformat.validate(notebook)
    calls = re.findall(r"lambda: lab\.(\w+)", "".join(cell.source for cell in notebook.cells))
    assert calls == ["audit", "impact", "view", "view"]
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": clone / "docs"}}).execute()
    printed = "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", ()))
    assert "Conclusion 1 rests on code that is as it was." in printed  # This clone lacks the edit.
    assert "CHANGED: conclusion 3 rests on code that has changed" in printed
    assert re.search(
        r"CHANGED: what it showed may differ, since this has changed: .*Cart.total in shop/cart.py", printed
    )
    assert {file: file.read_bytes() for file in clone.rglob("*.*")} == before
    assert not (tmp_path / "state").exists()


def test_a_trail_means_the_same_in_another_clone(done, open_lab, tmp_path):
    file = done.export(tmp_path / "tax.json", trail=done.trail)
    other = open_lab(SHOP | {"shop/checkout.py": "def checkout(prices):\n    return 0\n"})
    other.note("Ours.")
    other.trail_save("Ours")
    imported = other.import_trail(file)
    assert imported.trail_id == "trail_2" and imported.widget
    resumed = other.trail_resume(imported)
    assert {claim.statement for claim in resumed.claims if claim.stale} == {MARKUP}
    assert resumed.generations_behind is None
    assert {claim.author for claim in resumed.claims} == {"sender", "coder"}
    assert resumed.claims[0].note_id == "imported:note_1" and "Ours." in str(other.note())
    assert "The rate is fixed" in exported(other, tmp_path / "theirs.html", trail=imported)
    assert other.trail_merge(["trail_1", "trail_2"])
    # Even the journal that made the steps does not know them again, so no other can.
    again = open_lab(SHOP)
    again.view("shop/tax.py")
    assert not any(step.in_journal for step in again.import_trail(again.export(file, again.trail_save("A"))).steps)


def test_the_first_format_is_read_however_it_was_saved(shop, tmp_path):
    text = SAMPLE.read_text(encoding="utf-8")
    for data in (text.encode(), codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(), text.encode("utf-16")):
        (tmp_path / "t.json").write_bytes(data)
        imported = shop.import_trail(tmp_path / "t.json")
        assert imported.summary.endswith("1 conclusion, 1 open question. Its code is the same here.")


def test_a_bad_trail_file_is_refused_by_its_field(shop, tmp_path):
    def changed(path, value):
        data = holder = json.loads(SAMPLE.read_text(encoding="utf-8"))
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = value
        return json.dumps(data)

    claim = ("trail", "claims", 0)
    for content, cause in [
        (changed(["version"], 2), "version 2"),
        (changed(["format"], "other"), "$.format"),
        (changed([*claim, "kind"], "guess"), "$.trail.claims[0].kind"),
        (changed([*claim, "confidence"], 7.5), "$.trail.claims[0].confidence"),
        (changed([*claim, "supporting", 0, "file_path"], "../x"), "supporting[0].file_path"),
        (changed(["trail", "steps", 0, "time"], "noon"), "$.trail.steps[0].time"),
        (changed(["trail", "steps", 0, "arguments"], {"a": json.loads("[" * 60 + "]" * 60)}), "too deeply"),
        ("{}", "`format`"),
        ("", "not a valid trail file"),
        (" " * (16 * 1024**2 + 1), "larger than 16 MB"),
    ]:
        (tmp_path / "t.json").write_text(content)
        with pytest.raises(Refusal, match=re.escape(cause)):
            shop.import_trail(tmp_path / "t.json")
    with pytest.raises(Refusal, match="no file"):
        shop.import_trail(tmp_path)
    assert not len(shop.trail_list())


def test_a_refusal_or_a_failure_leaves_the_old_file(done, tmp_path, monkeypatch):
    (old := tmp_path / "old.html").write_text("old")
    (tmp_path / "folder.md").mkdir()
    for path, subject, code in [
        ("a.pdf", {}, "invalid_params"),
        ("a.json", {}, "invalid_params"),
        (old, {"trail": "trail_9"}, "unknown_trail"),
        (old, {"trail": 3}, "invalid_params"),
        (old, {"mission": "msn_9"}, "unknown_mission"),
        (old, {"trail": done.trail, "mission": done.mission}, "invalid_params"),
        ("absent/a.html", {}, "unwritable"),
        ("folder.md", {}, "unwritable"),
    ]:
        with pytest.raises(Refusal) as refused:
            done.export(tmp_path / path, **subject)
        assert refused.value.code == code

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(Refusal, match="No space left"):
        done.export(old)
    assert old.read_text() == "old" and sorted(os.listdir(tmp_path)) == ["folder.md", "old.html"]


def test_the_command_writes_the_same_report(done, tmp_path):
    options = ["report", str(tmp_path / "pr.md"), "--repo", str(done.root), "--state-dir", str(done.state), "--trail"]
    assert CliRunner().invoke(app, [*options, done.trail]).stdout.startswith("Wrote ")
    refused = CliRunner().invoke(app, [*options, "trail_9"])
    assert refused.exit_code == 2 and "Try: m1nd-lab call trail_list" in refused.stderr
    assert (tmp_path / "pr.md").read_text(encoding="utf-8") == exported(done, tmp_path / "own.md", trail=done.trail)
