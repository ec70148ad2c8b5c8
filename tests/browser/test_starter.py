"""A person in real JupyterLab, and an agent on the stdio bridge."""

import json
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from agents import over_stdio
from playwright.sync_api import expect
from repos import SHOP, commit_all, git, write

CONSOLE_CELL = 8
FIRST_ADDED_CELL = 10
ODD_NAME = 'a "b" <img src=x onerror=alert(1)> `c` __d__ #e; [f] end.py'


@pytest.fixture
def root(tmp_path):
    files = SHOP | {".gitignore": "*.env\n", "secrets.env": "KEY=hunter2", ODD_NAME: "from shop.tax import rate"}
    return commit_all(write(tmp_path / "shop", files))


@pytest.fixture
def notebook(root, open_notebook):
    opened = open_notebook(root)
    opened.run_all()
    return opened


def box(cell, name):
    return cell.locator(f'.m1-live .m1-box[data-node$="::{name}"]')


def test_a_person_and_an_agent_investigate_together_across_a_restart(notebook, root):
    with over_stdio(root) as agent:
        cell = notebook.run('lab.impact("Cart.total")')
        expect(box(cell, "checkout")).to_be_visible()
        expect(cell.locator(".m1-twin")).to_be_hidden()

        assert "shop/tax.py:1 rate" in agent.text("seek", query="sales tax")
        console = notebook.cell(CONSOLE_CELL).locator(".m1-live")
        console.locator(".m1-event", has_text='for "sales tax"').filter(has_text="claude-code").click()
        expect(console.locator(".m1-opened .m1-code").first).to_contain_text("def rate(country)")

        box(notebook.cell(FIRST_ADDED_CELL), "checkout").click()
        expect(cell.locator(".m1-detail")).to_contain_text("assert checkout([10]) == 12")
        assert [node["node_id"] for node in agent.data("attention")["selection"]] == [
            "file::shop/checkout.py::fn::checkout"
        ]

        assert agent.data("show", message="The tax is added here.", node_ids=["Cart.total"])["delivered"]
        expect(console.locator(".m1-shown")).to_contain_text("The tax is added here.")
        request_id = agent.data("view", file_path="secrets.env")["request_id"]
        before = agent.data("journal", max_output_chars=50_000)["events"]

        notebook.restart_kernel()
        assert "Cart.total" in agent.text("impact", node_id="rate")
        notebook.run_all()
        console = notebook.cell(CONSOLE_CELL).locator(".m1-live")
        expect(
            console.locator(".m1-event", has_text="rate (shop/tax.py:1)").filter(has_text="claude-code")
        ).to_be_visible()
        console.get_by_role("button", name="Approve").click()
        assert "hunter2" in agent.text("request_status", request_id=request_id, wait_seconds=60)
        assert agent.data("attention")["notebook_attached"]
        after = agent.data("journal", max_output_chars=50_000)["events"]
        assert after[: len(before)] == before
        assert [event["seq"] for event in after] == list(range(1, len(after) + 1))
    assert git(root, "status", "--porcelain", "--ignored") == "!! secrets.env\n"


def test_the_slice_pans_zooms_and_expands_and_mermaid_draws(notebook):
    cell = notebook.run('lab.impact("receipt", direction="reverse")')
    svg, node = cell.locator(".m1-live .m1-slice"), box(cell, "receipt")
    node.dblclick()
    expect(box(cell, "Cart.total")).to_be_visible()
    expect(cell.locator(".m1-live")).not_to_have_class("m1 m1-live m1-waiting")

    start = node.bounding_box()
    cell.get_by_label("Zoom in").click()
    assert node.bounding_box()["width"] == pytest.approx(start["width"] * 1.3, rel=0.05)
    zoomed, corner, mouse = node.bounding_box(), svg.bounding_box(), notebook.page.mouse
    mouse.move(corner["x"] + 5, corner["y"] + 5)
    mouse.down()
    mouse.move(corner["x"] + 105, corner["y"] + 5, steps=4)
    mouse.up()
    assert node.bounding_box()["x"] == pytest.approx(zoomed["x"] + 100, abs=2)
    notebook.page.keyboard.press("0")
    assert node.bounding_box()["x"] == pytest.approx(start["x"], abs=2)

    drawn = notebook.run('lab.diagram("rate")').locator(".jp-RenderedMermaid img")
    picture = ElementTree.fromstring(unquote(drawn.get_attribute("src").partition(",")[2]))
    assert ODD_NAME in "".join(picture.itertext())


def test_a_saved_notebook_shows_its_results_without_kernel_state_or_trust(notebook):
    expect(box(notebook.run('lab.impact("Cart.total")'), "checkout")).to_be_visible()
    notebook.command("docmanager:save")
    saved = json.loads(notebook.file.read_text())
    assert saved["metadata"].pop("widgets")
    notebook.file.with_name("copy.ipynb").write_text(json.dumps(saved))
    notebook.open("copy.ipynb")
    twin = notebook.cell(FIRST_ADDED_CELL).locator(".m1-twin").locator("visible=true")
    expect(twin).to_contain_text("return -order.cart.total()")
    assert twin.locator("img").evaluate("img => img.decode().then(() => img.naturalWidth)") > 100
