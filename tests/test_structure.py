"""Regrouping, the spread of a bug, and roles, on graphs small enough to work out by hand."""

import pytest
from repos import git, write

from m1nd_lab import Refusal


def functions(**bodies):
    return "".join(f"def {name}(x):\n    return {body}\n\n\n" for name, body in bodies.items())


def follow(lab, step):
    return lab.call(step["tool"], step["arguments"])


def labels(rows):
    return [row.label for row in rows]


ORDERS = functions(place="check(x) + price(x) + store(x)", check="price(x)", price="x", store="check(x)")
MAIL = functions(send="render(x) + quote(x)", render="quote(x)", quote="x")


def test_a_split_is_proposed_and_its_calls_carry_it_out(open_lab):
    lab = open_lab({"app/__init__.py": "", "app/shop.py": ORDERS + MAIL})
    [split] = lab.refactor_plan().candidates
    assert labels(split.members) == ["send", "render", "quote"]
    assert (split.cohesion, split.coupling, split.risk, split.cycle) == (1, 0, "low", None)
    assert (split.destination, split.destination_exists, split.transplant_calls) == ("app/send_group.py", False, [])
    assert not lab.refactor_plan(min_community_size=4).candidates
    write(lab.root, {split.destination: ""})
    for _ in split.members:
        plan = lab.refactor_plan()
        assert plan.next_call == plan.candidates[0].transplant_calls[0]
        follow(lab, follow(lab, plan.next_call).next_call)
    done = lab.refactor_plan()
    assert "no split beats the present files" in done.summary
    assert done.graph_modularity == done.present_modularity
    assert "def send" in (lab.root / split.destination).read_text()


def test_a_cycle_is_named_and_a_move_that_would_be_refused_is_not_offered(open_lab):
    tangled = ORDERS.replace("+ store(x)", "+ store(x) + send(x)") + functions(
        send="render(x) + quote(x) + sign(x)", render="quote(x) + sign(x)", quote="sign(x)", sign="price(x)"
    )
    located = ORDERS + MAIL.replace("return ", "return __file__ + ")
    lab = open_lab({"a/shop.py": tangled, "b/shop.py": located, "b/send_group.py": ""})
    [ring], [stuck] = (lab.refactor_plan(scope=scope).candidates for scope in "ab")
    assert (ring.cycle, ring.risk) == (["a/send_group.py", "a/shop.py", "a/send_group.py"], "high")
    assert sorted(edge.direction for edge in ring.interface_edges) == ["in", "out"]
    assert not stuck.transplant_calls
    assert "__file__" in stuck.obstacle


@pytest.fixture
def chain(open_lab):
    files = {
        "chain.py": functions(top="middle(x)", middle="bottom(x)", bottom="x", alone="x"),
        "island.py": functions(one="two(x)", two="x"),
        "settings.toml": "",
    }
    return open_lab(files, git=True)


def test_exposure_is_exact_on_a_chain_and_stops_at_the_recovered(chain):
    def exposure(infected, **options):
        found = chain.epidemic(infected, auto_calibrate=False, infection_rate=0.5, **options)
        return {row.label: row.infection_probability for row in found.predictions}

    assert exposure("top", iterations=1) == {"middle": 0.5}
    assert exposure("top", iterations=2) == {"middle": 0.75, "bottom": 0.25}
    assert exposure("top", recovery_rate=1) == {"middle": 0.5, "bottom": 0.25}
    assert list(exposure("middle", direction="forward")) == ["bottom"]
    assert list(exposure("middle", direction="backward")) == ["top"]
    assert exposure("top", recovered_nodes=["middle"]) == exposure("top", recovered_nodes=["top"]) == {}
    assert list(exposure("top", recovered_nodes=["chain.py"])) == []
    assert chain.epidemic("top", auto_calibrate=False).warnings[0].startswith("Saturated")

    found = chain.epidemic(["top", "nothing"])
    assert (found.unresolved_nodes, found.unreachable_components, len(found.warnings)) == (["nothing"], 1, 1)
    last = found.predictions[-1]
    assert (last.generation, last.last_link) == (2, "called by middle")
    assert last.transmission_path == [f"file::chain.py::fn::{name}" for name in ("top", "middle", "bottom")]
    assert last.contributing_infected == last.transmission_path[:1]
    assert chain.epidemic("alone").summary.startswith("Nothing is exposed")
    for arguments in ({"infected_nodes": ["nothing"]}, {"infected_nodes": ["top"], "infection_rate": 2}):
        with pytest.raises(Refusal):
            chain.epidemic(**arguments)


def test_exposure_reaches_a_file_that_changes_with_the_infected_one(chain):
    for number in range(4):
        write(chain.root, {"settings.toml": f"a = {number}\n", "island.py": functions(one="two(x)", two=number)})
        git(chain.root, "commit", "-qam", "Tune")
    [row] = chain.epidemic("two", scope="files").predictions
    assert (row.file_path, row.last_link) == ("settings.toml", "changes with the file of two")


def test_nodes_with_the_same_users_and_uses_play_one_role(open_lab):
    text = functions(
        route="get(x) + put(x) + audit(x)",
        get="load(x) + reply(x)",
        put="[reply(load(y)) for y in x]",
        audit="log(x) + clock(x)",
        **dict.fromkeys(("load", "reply", "log", "clock", "unused"), "x"),
    )
    lab = open_lab({"web.py": text})
    [same] = lab.fingerprint(target_node="get").equivalents
    assert (same.label, same.cosine_similarity, same.directly_connected) == ("put", 1, False)
    pairs = lab.fingerprint()
    assert [(pair.place_a.label, pair.place_b.label) for pair in pairs.equivalent_pairs] == [
        ("get", "put"),
        ("load", "reply"),
    ]
    assert pairs.total_pairs == 2
    unlike = lab.fingerprint(target_node="audit")
    assert 0 < unlike.best_below_threshold < 0.6
    assert follow(lab, unlike.next_call).equivalents
    assert "too little" in lab.fingerprint(target_node="unused").summary
    probed = lab.fingerprint(target_node="get", probe_queries=["load", "reply", "route", "qqqq"])
    assert labels(probed.equivalents)[0] == "put"
    assert "qqqq" in probed.what_is_missing[0]
    assert not lab.fingerprint(probe_queries=[" "]).equivalent_pairs
