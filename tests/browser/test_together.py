"""A person at the console in real JupyterLab, with two agents on stdio bridges."""

import pytest
from agents import over_stdio
from playwright.sync_api import expect
from repos import SHOP, commit_all, write

NEEDS_APPROVAL = "generic_action_authority_required"


@pytest.fixture
def root(tmp_path):
    return commit_all(write(tmp_path / "shop", SHOP | {".gitignore": "*.env\n", "a.env": "A=1", "b.env": "B=2"}))


@pytest.fixture
def console(root, open_notebook):
    notebook = open_notebook(root)
    return notebook.run(f"from m1nd_lab import Lab\nlab = Lab({str(root)!r})\nlab.serve()\nlab.console()").locator(
        ".m1-live"
    )


def open_tab(console, name):
    console.get_by_role("tab", name=name).click()
    expect(console.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")


def test_the_person_watches_writes_to_and_decides_for_two_agents(console, root):
    expect(console).to_contain_text("No agent is here")
    with over_stdio(root, "walker") as walker, over_stdio(root, "writer") as writer:
        # The navigator follows a walk.
        open_tab(console, "Walks")
        page = walker.data("perspective_start", query="sales tax", anchor_node="rate")
        expect(console.locator(".m1-nav")).to_contain_text("Watching walker, read-only")
        step = {name: page[name] for name in ("perspective_id", "route_set_version")}
        moved = walker.data("perspective_follow", **step, route_index=1)
        expect(console.locator(".m1-nav-routes")).to_have_attribute(
            "data-at", f"{page['perspective_id']} {moved['new_focus']}"
        )

        # A half-typed note outlasts a repaint, and reaches its addressee alone.
        console.get_by_label("Your note").fill("Is <b>VAT</b> covered?")
        assert "unread" not in writer.text("health")
        console.get_by_label("To", exact=True).select_option("writer")
        console.get_by_label("Your note").press("Enter")
        expect(console.get_by_role("tab", name="Board")).to_contain_text("1")
        assert "unread: 1 note from the owner" in writer.text("health")
        assert "unread" not in walker.text("health")
        [message] = writer.data("attention")["notes"]
        assert (message["author"], message["text"]) == ("owner", "Is <b>VAT</b> covered?")
        writer.call("note", note_id=message["note_id"], text="Yes, in rate.")
        open_tab(console, "Board")
        expect(console.locator(".m1-entry")).to_contain_text("Yes, in rate.")
        console.get_by_role("button", name="Mark answered").click()
        expect(console.locator(".m1-entry .m1-state")).to_have_text("answered")

        # A promotion waits for a click, whatever the agent calls itself.
        claim = {"label": "FlatRate", "text": "Tax is one flat rate.", "evidence": ["shop/tax.py:1"]}
        writer.call("memorize", node_label="Flat rate", claims=[claim], state="verified")
        promotion = {"brain": str(root), "claim": "flat-rate", "reason": "Every shop has it."}
        for name in ("owner", "human:maintainer"):
            assert "reserved" in writer.text("promote", **promotion, agent_id=name)
        request_id = writer.data("promote", **promotion)["request_id"]
        assert writer.data("request_status", request_id=request_id)["state"] == "pending"
        assert walker.data("request_status", request_id=request_id, agent_id="writer")["code"] == "invalid_params"
        assert walker.data("call", verb="approve", arguments={"request_id": request_id})["code"] == "invalid_params"
        expect(console.locator(".m1-request")).to_contain_text("Tax is one flat rate.")
        expect(console.get_by_role("button", name="Allow for 30 min")).to_have_count(0)
        console.get_by_role("button", name="Approve").click()
        collected = writer.data("request_status", request_id=request_id, wait_seconds=60)
        assert (collected["state"], collected["result"]["provenance"]["promoted_by"]) == ("approved", "writer")

        # A grant is for one agent, one verb and its paths, until it is revoked.
        request_id = writer.data("view", file_path="a.env")["request_id"]
        console.get_by_role("button", name="Allow for 30 min").click()
        open_tab(console, "Grants")
        expect(console.locator(".m1-grant")).to_contain_text("view on a.env")
        assert "A=1" in writer.text("view", file_path="a.env")
        assert walker.data("view", file_path="a.env", agent_id="writer")["code"] == NEEDS_APPROVAL
        console.get_by_label("Reason for denying").fill("Not yours.")
        request_id = writer.data("view", file_path="b.env")["request_id"]
        expect(console.locator(".m1-request")).to_have_count(2)
        console.get_by_role("button", name="Deny").first.click()
        expect(console.locator(".m1-request")).to_have_count(1)
        console.get_by_role("button", name="Revoke").click()
        expect(console.locator(".m1-grant")).to_have_count(0)
        assert writer.data("view", file_path="a.env")["code"] == NEEDS_APPROVAL
        decisions = [e for e in writer.data("journal", author="owner")["events"] if "via" in e["arguments"]]
        assert [e["verb"] for e in decisions] == ["approve", "approve", "grant", "deny", "revoke"]
        assert decisions[3]["summary"].endswith("Not yours.")

        # A mission shows its claims, and a step copies as Python.
        mission_id = walker.data("mission_start", repo=str(root), task="Check the tax")["mission_id"]
        evidence = ["file_read:shop/tax.py:1"]
        walker.call("mission_verify", mission_id=mission_id, claim="Rates are flat", evidence_refs=evidence)
        open_tab(console, "Missions")
        expect(console.locator(".m1-claimed")).to_have_text("verified Rates are flat")
        console.locator(".m1-open-mission").click()
        expect(console.locator(".m1-opened")).to_contain_text("def rate")
        open_tab(console, "Feed")
        console.locator(".m1-event", has_text="perspective_start").get_by_role("button", name="Copy").click()
        expect(console.locator(".m1-copied")).to_be_attached()
        copied = console.page.evaluate("navigator.clipboard.readText()")
        assert copied == "lab.perspective_start(query='sales tax', anchor_node='rate')"
