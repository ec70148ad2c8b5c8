"""Alerts reach the console in real JupyterLab, from the real file watcher, with no cell running."""

from playwright.sync_api import expect
from repos import SHOP, write


def test_a_save_shows_in_the_console_and_is_acknowledged_there(open_notebook, tmp_path):
    root = write(tmp_path / "shop", SHOP)
    cell = open_notebook(root).run(f"from m1nd_lab import Lab\nlab = Lab({str(root)!r})\nlab.console()")
    console = cell.locator(".m1-live")
    tab, banner = console.get_by_role("tab", name="Alerts"), console.locator(".m1-alert-banner")
    tab.click()
    console.get_by_role("button", name="Start watching").click()
    expect(console).to_contain_text("Watching 6 files")
    console.get_by_role("tab", name="Feed").click()
    expect(console.locator(".m1-feed")).to_be_visible()

    write(root, {"shop/tax.py": "def rate(<b>country):\n"})
    expect(banner).to_contain_text("shop/tax.py no longer parses")
    expect(tab).to_contain_text("1")
    banner.get_by_role("button", name="Show").click()
    expect(banner).to_have_count(0)
    expect(console.locator(".m1-alert-site")).to_contain_text("def rate(<b>country):")
    console.get_by_role("button", name="Read the code").click()
    expect(console.locator(".m1-opened .m1-code")).to_contain_text("country")
    console.get_by_role("button", name="Acknowledge").click()
    expect(console.locator(".m1-alert")).to_contain_text("acknowledged by owner")
    expect(tab).to_have_text("Alerts")

    write(root, {"shop/tax.py": SHOP["shop/tax.py"]})
    expect(console.locator(".m1-alert-resolved")).to_be_visible()
    expect(cell.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
