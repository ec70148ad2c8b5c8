"""A person decides on an agent's edits at the console in real JupyterLab."""

from agents import over_stdio
from interrupted_writes import tree
from playwright.sync_api import expect
from repos import SHOP, commit_all, write

CHECK = "until test -e ../go; do sleep 0.05; done"


def test_a_batch_waits_for_the_person_and_never_overwrites_their_edit(open_notebook, tmp_path):
    root = commit_all(write(tmp_path / "shop", SHOP))
    tax, before = root / "shop/tax.py", tree(root / "shop")
    proposed = tax.read_text().replace("rate(country)", "rate(country='<b>')")
    edits = [
        {"file_path": "shop/tax.py", "new_content": proposed, "description": "Give it a <i>default</i>."},
        {"file_path": "shop/vat.py", "new_content": "VAT = 0.2\n"},
    ]
    with over_stdio(root) as agent:
        notebook = open_notebook(root)
        opening = f"from m1nd_lab import Lab\nlab = Lab({str(root)!r}, check_command={CHECK!r})\nlab.serve()"
        console = notebook.run(f"{opening}\nlab.console()").locator(".m1-live")
        request = console.locator(".m1-request")
        expect(console).to_contain_text("No agent is here")

        # The request shows all that the person decides by, and nothing has been written.
        request_id = agent.data("apply_batch", edits=edits, verify=True)["request_id"]
        expect(request.locator(".m1-come").first).to_contain_text("def rate(country='<b>'):")
        expect(request.locator(".m1-come .m1-keyword")).to_have_text("def")
        expect(request.locator(".m1-section", has_text="Callers affected")).to_contain_text("Cart.total")
        expect(request.locator(".m1-section", has_text="Test files to run")).to_contain_text("tests/test_checkout.py")
        expect(request).to_contain_text("Give it a <i>default</i>.")
        expect(request).to_contain_text(CHECK)
        assert tree(root / "shop") == before

        # The person edits that file first, so approval refuses, and both versions survive.
        tax.write_text(mine := f"# Mine.\n{tax.read_text()}")
        request.get_by_role("button", name="Approve").click()
        expect(console.get_by_role("alert")).to_contain_text("shop/tax.py changed after the request was made")
        assert tree(root / "shop") == before | {"tax.py": mine.encode()}
        assert "+def rate(country='<b>'):" in agent.text("request_status", request_id=request_id)

        # The person can stop a check, and before the write that changes nothing.
        edits[0]["new_content"] = both = f"# Mine.\n{proposed}"
        agent.call("apply_batch", edits=edits, verify=True)
        request.get_by_role("button", name="Approve").click()
        console.get_by_role("button", name="Stop the check").click()
        expect(console.get_by_role("alert")).to_contain_text("nothing was written")
        assert tree(root / "shop") == before | {"tax.py": mine.encode()}

        # An approved batch shows its progress, and the console stays usable meanwhile.
        request_id = agent.data("apply_batch", edits=edits, verify=True)["request_id"]
        request.get_by_role("button", name="Approve").click()
        expect(console.locator(".m1-underway")).to_contain_text("Running the check before the change")
        expect(request).to_have_count(0)
        console.get_by_role("tab", name="Grants").click()
        expect(console).to_contain_text("No agent holds a grant")
        (tmp_path / "go").touch()
        expect(console.locator(".m1-opened .m1-judgement")).to_have_text("SAFE")
        expect(console.locator(".m1-underway")).to_have_count(0)
        assert "SAFE" in agent.text("request_status", request_id=request_id, wait_seconds=60)
        assert tree(root / "shop") == before | {"tax.py": both.encode(), "vat.py": b"VAT = 0.2\n"}

        console.get_by_role("button", name="Undo").click()
        expect(console.locator(".m1-opened")).to_contain_text("Undid bat_")
        assert tree(root / "shop") == before | {"tax.py": mine.encode()}
