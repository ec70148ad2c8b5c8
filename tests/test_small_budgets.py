"""A cursor passes no row that was not delivered."""

import json

import pytest
from agents import closing_call, over_http

FOLDER = "a_package_with_a_long_name/and_a_folder_with_one_too"
USERS = {f"{FOLDER}/user_{n}.py": f"from hub import hub\ndef use_{n}():\n    return hub()\n" for n in range(5)}
FILES = {"hub.py": "def hub(): pass\n", **USERS}
CALLS = [
    ("impact", {"node_id": "hub.py:1"}, "blast_radius"),
    ("seek", {"query": "use hub " + "and more " * 12}, "results"),
    ("search", {"query": "return hub"}, "results"),
]


@pytest.mark.parametrize(("tool", "arguments", "field"), CALLS)
def test_pages_hold_every_row_under_any_budget(open_lab, tool, arguments, field):
    with over_http(open_lab(FILES).serve()) as agent:
        whole = agent.data(tool, **arguments, max_output_chars=100_000)[field]
        assert len(whole) >= 5
        for budget in (400, 700, 1000, 1500):
            step, rows = (tool, {**arguments, "reply": "json", "max_output_chars": budget}), []
            while step:
                result = agent.call(step[0], **step[1])
                page, asked = result.structured_content, step[1].get("arguments", step[1])
                assert len(result.content[0].text) + len(json.dumps(page)) <= asked["max_output_chars"]
                rows += page.get(field, [])
                step = page["continue_call"] and (page["continue_call"]["tool"], page["continue_call"]["arguments"])
            assert [row["node_id"] for row in rows] == [row["node_id"] for row in whole], budget

            step, lines = (tool, {**arguments, "max_output_chars": budget}), []
            while step:
                reply = agent.text(step[0], **step[1])
                assert len(reply) <= step[1].get("arguments", step[1])["max_output_chars"]
                lines += [line for line in reply.split("\n")[1:] if line.startswith((FOLDER, "hub.py"))]
                step = closing_call(reply, "more")
            assert [line.split()[0].partition(":")[0] for line in lines] == [row["file_path"] for row in whole], budget


def test_a_row_that_cannot_fit_names_its_budget_and_leaves_the_cursor(open_lab):
    with over_http(open_lab(FILES).serve()) as agent:
        held = agent.data("impact", node_id="hub.py:1", max_output_chars=400)
        needed = held["continue_call"]["arguments"]["max_output_chars"]
        assert held["cursor"].endswith(".0") and f"max_output_chars={needed}" in held["inline_summary"]
        assert agent.call("impact", **held["continue_call"]["arguments"]).structured_content["blast_radius"]
