"""The trail timeline in real JupyterLab."""

from playwright.sync_api import expect
from repos import SHOP, write

WORK = """
from m1nd_lab import Lab
lab = Lab({root!r})
lab.as_agent("codex").view("shop/tax.py")
lab.note("The rate is wrong", kind="hypothesis", node_ids=["rate"])
for _ in range(20):
    lab.view("shop/checkout.py")
lab.trail_save("Tax")
lab.trail_list()
"""


def test_a_step_opens_its_result_by_click_and_by_key(open_notebook, tmp_path):
    root = write(tmp_path / "shop", SHOP)
    view = open_notebook(root).run(WORK.format(root=str(root))).locator(".m1-live")
    view.get_by_role("button", name="Resume", exact=True).click()
    step, back = view.locator(".m1-trail-step", has_text="shop/tax.py"), view.get_by_role("button", name="Back")
    for open_it in (step.click, lambda: step.press("Enter"), view.locator(".m1-trail-track .m1-trail-pin").click):
        open_it()
        expect(view.locator(".m1-byline")).to_be_visible()
        expect(view).to_contain_text("rate")
        back.click()
    view.locator(".m1-trail-fold > summary").press("Enter")
    view.locator(".m1-trail-fold [data-seq]").first.click()
    expect(view.locator(".m1-code")).to_contain_text("def checkout(prices)")
