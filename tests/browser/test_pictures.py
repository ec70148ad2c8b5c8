"""The treemap, the churn chart and the matrix, in real JupyterLab and as saved pages."""

from playwright.sync_api import expect
from repos import commit_all, write

ODD_NAME = '<b>"a" & ]]>.py'
FILES = {
    "shop/money/tax/rates.py": "def rate():\n    return 0.2\n" + "\n" * 20,
    "shop/cart.py": "from shop.money.tax.rates import rate\n\ndef total():\n    return rate()\n" + "\n" * 10,
    "app.py": "from shop.cart import total\n\ntotal()\n",
    ODD_NAME: "from shop.cart import total\n",
}


def fills(part, card):
    return part.bounding_box()["width"] > 0.95 * card.bounding_box()["width"]


def test_the_treemap_zooms_by_mouse_and_by_keyboard(open_notebook, tmp_path):
    root = commit_all(write(tmp_path / "shop", FILES))
    notebook = open_notebook(root)
    page = notebook.page
    card = notebook.run(f"from m1nd_lab import Lab\nlab = Lab({str(root)!r})\nlab.panoramic()").locator(".m1-live")
    here, names = card.locator(".m1-treemap-trail strong"), card.locator(".m1-tile-name")
    expect(names).to_have_text(["shop/", "money/tax/", "rates.py", "cart.py", "app.py", ODD_NAME])
    assert fills(card.locator(".m1-treemap-tiles"), card)

    names.get_by_text("money/tax/").click()
    expect(names).to_have_text(["rates.py"])
    card.get_by_role("button", name="All", exact=True).click()
    expect(here).to_have_text("All")

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(here).to_have_text("shop")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(here).to_have_text("money/tax")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(card.locator(".m1-detail")).to_contain_text("def rate():")
    for folder in ("shop", "All"):
        page.keyboard.press("Escape")
        expect(here).to_have_text(folder)

    card = notebook.run('lab.timeline("app.py")').locator(".m1-live")
    expect(card.locator(".m1-churn-largest .m1-churn-reading")).to_contain_text("+3")
    assert fills(card.locator(".m1-churn"), card)


def test_saved_pictures_load_and_fill_the_card(open_lab, page, tmp_path):
    lab = open_lab(FILES)
    commit_all(lab.root)
    for result in (lab.panoramic(), lab.timeline("app.py")):
        page.goto(result.save(tmp_path / "page.html").as_uri())
        page.locator("img").evaluate("(image) => image.decode()")
        assert fills(page.locator("img"), page.locator(".m1-card"))


def test_the_largest_matrix_fits_a_narrow_pane(open_lab, page, tmp_path):
    lab = open_lab({f"rather_long_name_{n}.py": f"import rather_long_name_{(n + 1) % 28}\n" * 12 for n in range(28)})
    page.set_viewport_size({"width": 440, "height": 900})
    page.goto(lab.layers().save(tmp_path / "page.html").as_uri())
    expect(page.locator(".m1-matrix tbody tr")).to_have_count(28)
    assert page.locator(".m1-matrix").evaluate("(matrix) => matrix.scrollWidth <= matrix.clientWidth")
