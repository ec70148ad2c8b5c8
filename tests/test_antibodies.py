"""Antibodies: storing them, scanning for them, and the verbs that watch for them."""

import pytest
from repos import write

from m1nd_lab import Refusal
from m1nd_lab.retrieval import shapes
from m1nd_lab.verbs.risk.antibody_create import SAMPLE_PATTERN

LEAK = "from locks import acquire\n\n\ndef {}():\n    acquire()\n"
LOCKS = {
    "locks.py": "def acquire():\n    pass\n\n\ndef release():\n    pass\n\n\ndef require():\n    pass\n",
    "leak.py": LEAK.format("leaks"),
    "fine.py": "from locks import *\n\n\ndef fine():\n    acquire()\n    release()\n\n\ndef other():\n    require()\n",
    "unsure.py": "from locks import acquire\n\n\ndef unsure(lock):\n    acquire()\n    lock.release()\n",
}


def subjects(result):
    return [(match.bound_nodes["user"].rpartition("::")[2], match.confidence) for match in result.matches]


def test_a_shape_is_stored_found_and_managed(open_lab, monkeypatch):
    lab = open_lab(LOCKS)
    assert "none is stored" in lab.antibody_scan().summary
    made = lab.as_agent("a").antibody_create(name="Leak", pattern=SAMPLE_PATTERN)
    assert (made.initial_matches, made.specificity) == (2, 0.618)
    assert lab.antibody_create(name="Leak", pattern=SAMPLE_PATTERN).antibody_id == made.antibody_id
    for mode in ("substring", "exact", "regex"):
        assert subjects(lab.antibody_scan(match_mode=mode)) == [("leaks", 1), ("unsure", 0.5)]
    assert not lab.antibody_scan(scope="changed").matches
    write(lab.root, {"new.py": LEAK.format("fresh")})
    assert subjects(lab.antibody_scan(scope="changed")) == [("fresh", 1)]
    assert lab.antibody_scan(min_severity="critical").antibodies_checked == 0
    hits = [lab.heuristics_surface(node_id=name).heuristic_summary.antibody_hits for name in ("leaks", "acquire")]
    assert hits == [1, 0]

    with monkeypatch.context() as patch:
        patch.setattr(shapes, "MOST_STEPS", 1)
        cut = lab.antibody_scan()
    assert (cut.timed_out_antibodies, cut.proof_state) == ([made.antibody_id], "blocked")

    near = {"nodes": [{"role": "user", "label_contains": "(leaks"}]}
    other = lab.antibody_create(name="Near", pattern=near).antibody_id
    assert subjects(lab.antibody_scan(antibody_ids=other)) == [("leaks", 0.83)]
    assert not lab.antibody_scan(antibody_ids=other, similarity_threshold=1).matches
    with pytest.raises(Refusal, match="no regular expression"):
        lab.antibody_scan(match_mode="regex")
    lab.antibody_create(action="delete", antibody_id=other)
    disabled = lab.antibody_create(action="disable", antibody_id=made.antibody_id, severity="info")
    assert disabled.what_is_missing == ["Not used, since only create takes them: severity."]
    assert "all are disabled" in lab.antibody_scan().summary

    for cause, pattern in {
        "out of range": SAMPLE_PATTERN | {"edges": [{"source_idx": 0, "target_idx": -1}]},
        "no relation": SAMPLE_PATTERN | {"edges": [{"source_idx": 0, "target_idx": 1, "relation": "cals"}]},
        "too broad": {"nodes": [{"role": "any", "node_type": "function"}]},
        "12": {"nodes": [{"role": str(number)} for number in range(13)]},
    }.items():
        with pytest.raises(Refusal, match=cause):
            lab.antibody_create(name="Bad", pattern=pattern)
    lab.close()
    kept = open_lab(lab.root).antibody_list(include_disabled=True)
    assert (kept.total, kept.disabled, kept.antibodies[0].initial_matches) == (1, 1, 2)


def test_only_new_matches_reach_verification_and_the_daemon(open_lab):
    lab = open_lab(LOCKS)
    lab.antibody_create(name="Leak", pattern=SAMPLE_PATTERN, severity="critical")
    lab.daemon_start()
    edits = {"leak.py": "\n" + LOCKS["leak.py"], "fine.py": LOCKS["fine.py"].replace("    release()\n", "")}
    batch = lab.apply_batch([{"file_path": path, "new_content": text} for path, text in edits.items()], verify=True)
    assert batch.verification.antibodies_triggered == ['fine.py:5 "Leak" (ab_1)']
    for _ in range(2):
        lab.daemon_tick()
        assert [(a.kind, a.severity, a.evidence[0].file_path) for a in lab.alerts_list().alerts] == [
            ("antibody_match", "error", "fine.py")
        ]
    lab.undo(batch.batch_id)
    lab.daemon_tick()
    assert not lab.alerts_list().alerts


def test_an_agent_cannot_weaken_the_owners_antibody_unasked(shop):
    kept = shop.antibody_create(name="Leak", severity="critical", pattern=SAMPLE_PATTERN).antibody_id
    changes = [{"action": action, "antibody_id": kept} for action in ("disable", "delete")]
    for arguments in (*changes, {"name": "Leak", "severity": "info", "pattern": SAMPLE_PATTERN}):
        with pytest.raises(Refusal, match="approval"):
            shop.as_agent("a").antibody_create(**arguments)
    assert [antibody.severity for antibody in shop.antibody_list()] == ["critical"]
