"""The navigator in real JupyterLab, by mouse and keyboard."""

from playwright.sync_api import expect
from repos import SHOP, commit_all, write


def test_a_person_walks_by_mouse_and_keyboard_and_watches_an_agent(open_notebook, tmp_path):
    root = commit_all(write(tmp_path / "shop", SHOP))
    notebook = open_notebook(root)
    page = notebook.page
    cell = notebook.run(
        f"from m1nd_lab import Lab\nlab = Lab({str(root)!r})\n"
        'lab.perspective_start("sales tax", anchor_node="Cart.total")'
    )
    nav = cell.locator(".m1-nav")
    crumbs, code = nav.locator(".m1-crumbs .m1-crumb"), nav.locator(".m1-nav-code")

    def route(label):
        return nav.locator(".m1-route").filter(has=page.get_by_text(label, exact=True))

    route("checkout").click()
    expect(code.locator(".m1-marked")).to_contain_text("Cart(prices).total()")
    expect(cell.locator(".m1-twin")).to_be_hidden()
    route("rate").get_by_role("button").click()
    expect(crumbs).to_have_text(["Cart.total", "rate"])
    page.keyboard.press("Backspace")
    expect(crumbs).to_have_text(["Cart.total"])
    second = nav.locator(".m1-route .m1-title").nth(1).inner_text()
    for key in ("j", "ArrowDown", "ArrowDown", "k"):
        page.keyboard.press(key)
    expect(nav.locator(".m1-detail-header:has(+ .m1-nav-why) .m1-title")).to_have_text(second)
    page.keyboard.press("Enter")
    expect(crumbs).to_have_text(["Cart.total", second])
    crumbs.first.click()
    expect(crumbs).to_have_text(["Cart.total"])

    # The agent moves from a thread once the person watches, so no cell is running by then.
    go = tmp_path / "go"
    notebook.run(
        "import os, threading, time\nagent = lab.as_agent('scout')\n"
        "walk = agent.perspective_start('sales tax', anchor_node='Cart.total')\n"
        f"def move():\n    while not os.path.exists({str(go)!r}): time.sleep(0.05)\n"
        "    agent.perspective_follow(walk.perspective_id, 1, route_index=1)\n"
        "threading.Thread(target=move, daemon=True).start()"
    )
    nav.locator('[data-action="watch"]', has_text="scout").click()
    expect(nav).to_contain_text("Watching scout")
    go.touch()
    expect(crumbs).to_have_text(["Cart.total", "rate"])
    for key in ("Enter", "b"):
        page.keyboard.press(key)
    expect(nav.locator(".m1-nav-tab.m1-here")).to_contain_text("branch 1")
    route("tax.py").dblclick()
    expect(crumbs).to_have_text(["Cart.total", "rate", "tax.py"])
    page.keyboard.press("c")
    expect(nav.locator(".m1-nav-sides .m1-crumb")).to_have_text(["tax.py", "Cart.total", "rate"])
    page.keyboard.press("W")
    expect(crumbs).to_have_text(["Cart.total", "rate"])
