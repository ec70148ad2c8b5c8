"""The navigator, in the kernel."""

from repos import write

from m1nd_lab.views.navigator import Navigator

ODD = "<img src=x onerror=alert(1)>"


def shown(navigator):
    return "".join(navigator.slots().values())


def test_it_repaints_only_after_a_change_and_never_moves_an_agent(shop):
    navigator, agent = Navigator(shop._engine, "walk", None), shop.as_agent("a")
    assert "Nobody has started" in shown(navigator)
    walk = agent.perspective_start(f"tax {ODD}", anchor_node="Cart.total", agent_id=ODD)
    assert navigator.slots() is navigator.slots()
    assert ("read-only" in shown(navigator), ODD in shown(navigator)) == (True, False)
    for action in ("follow", "back", "close"):
        navigator.act({"action": action, "route": walk[0].route_id})
        assert "alone can move" in shown(navigator)
    navigator.act({"action": "branch"})
    navigator.act({"action": "compare"})
    assert ("two walks visited" in shown(navigator), ODD in shown(navigator)) == (True, False)
    navigator.act({"action": "close"})
    agent.perspective_close(walk.perspective_id, agent_id=ODD)
    assert f"{walk.perspective_id} is closed" in shown(navigator)


def test_a_click_holds_across_an_edit(shop):
    walk = shop.perspective_start("tax", anchor_node="Cart.total")
    navigator = Navigator(shop._engine, "walk", walk.perspective_id)
    write(shop.root, {"new.py": "def fresh(): ..."})
    navigator.act({"action": "follow", "route": walk[0].route_id})
    assert shop.perspective_list()[0].focus_node == walk[0].target_node
    write(shop.root, {"shop/tax.py": None})
    shop.seek("tax")
    assert "Rank them again" in shown(navigator)
    navigator.act({"action": "refresh"})
    assert "rate is no longer in the graph" in shown(navigator)
