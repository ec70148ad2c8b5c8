"""What agents are told: instructions, prompts, resources and the overview of the verbs."""

import dataclasses
import re

import pytest
from agents import closing_call, over_http, over_stdio
from mcp import MCPError
from repos import SHOP, write

from m1nd_lab.verbs import pack
from m1nd_lab.verbs.catalog import PUBLIC_VERBS, VERBS

NAMES = {verb.name for verb in PUBLIC_VERBS}


def named(text):
    return set(re.findall(r"`(\w+)`", text))


def like(verb, name):
    """A declaration under another name."""

    def run(context): ...

    run.__name__, run.__module__, run.__doc__ = name, verb.run.__module__, verb.run.__doc__
    return dataclasses.replace(verb, run=run)


def read(agent, uri):
    return agent.run(agent.client.read_resource, uri).contents[0].text


def remember(lab, name, text, *evidence):
    lab.memorize(name, [{"label": name, "text": text, "evidence": list(evidence)}])


def test_the_pack_names_only_verbs_that_exist():
    assert len(pack.instructions()) <= 600
    for text in (pack.instructions(), *(mode.text() for mode in pack.offered_modes().values())):
        assert named(text) <= NAMES and "{" not in text
    assert named(pack.offered_modes()["m1nd-full-spec"].text()) == NAMES
    assert {"mission_start", "mission_close"} <= named(pack.offered_modes()["m1nd-mission-control"].text())
    assert pack.offered_modes()["direct"].text() == ""
    assert "with `audit`, `search`, `seek` or `activate`." in pack.offered_modes()["m1nd-trained"].text()


def test_help_names_every_verb_within_a_reply_however_many_come(shop, monkeypatch):
    for number in range(180 - len(VERBS)):
        name = f"a_later_verb_{number}"
        monkeypatch.setitem(VERBS, name, like(PUBLIC_VERBS[number % len(PUBLIC_VERBS)], name))
    overview = shop.help(max_output_chars=8000)
    assert not overview.truncated
    assert {verb.name for verb in VERBS.values() if verb.reach == "all"} <= set(re.findall(r"\w+", str(overview)))
    assert "How has this file or symbol changed?" in str(shop.help("history"))


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_prompts_and_resources_are_the_same_through_each_transport(open_lab, mode):
    lab = open_lab(SHOP)
    lab.note("Rates are per country.", node_ids=["rate"])
    remember(lab, "Tax rate", "It is flat. " * 30 + "Really.", "shop/tax.py")
    write(lab.root, {"shop/tax.py": "def rate(country):\n    return 0\n"})

    def check(agent):
        assert agent.client.instructions == pack.instructions()
        prompts = {prompt.name for prompt in agent.run(agent.client.list_prompts).prompts}
        assert prompts == pack.offered_modes().keys() - {"direct"}
        [message] = agent.run(agent.client.get_prompt, "m1nd-trained", {"task": "Fix {seek}."}).messages
        assert "`trust_selftest`" in message.content.text and message.content.text.endswith("\nFix {seek}.")
        board, memories = (read(agent, item.uri) for item in agent.run(agent.client.list_resources).resources)
        assert "STALE, owner: Rates are per country." in board
        assert "tax-rate: Tax rate - STALE" in memories and "Really." not in memories
        assert closing_call(memories, "next")[1]["file_path"] == "shop/tax.py"
        [template] = agent.run(agent.client.list_resource_templates).resource_templates
        assert "Really. [shop/tax.py" in read(agent, template.uri_template.format(slug="tax-rate"))
        assert [event.verb for event in lab.journal(limit=3)] == ["note", "read_memories", "read_memories"]
        for uri, cause in {
            "m1nd://memories/tax-rat": "tax-rate",
            "m1nd://memories/../x": "no memory",
            "x://y": "board",
        }.items():
            with pytest.raises(MCPError, match=cause):
                read(agent, uri)
        with pytest.raises(MCPError, match="m1nd-basic"):
            agent.run(agent.client.get_prompt, "direct")

    with over_stdio(lab.root, mode=mode) as bridged:
        check(bridged)
        with over_http(lab.serve(), mode=mode) as direct:
            check(direct)
        check(bridged)


def test_a_long_resource_is_cut_and_goes_on(shop):
    with over_http(shop.serve()) as agent:
        assert read(agent, "m1nd://memories").startswith("Nothing is remembered yet.")
        for number in range(50):
            remember(shop, f"Fact {number}", "So it is. " * 30)
        first = read(agent, "m1nd://memories")
        tool, arguments = closing_call(first, "more")
        rest = agent.text("call", verb=tool, arguments=arguments)
    assert len(first) <= 8000 and len(set(re.findall(r"fact-\d+", first + rest))) == 50
