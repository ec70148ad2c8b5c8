"""The map of blocks: proposed, reshaped, ratified, reconciled and proven."""

import html
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from m1nd_lab import Refusal
from m1nd_lab.source.file_sets import FileSet
from m1nd_lab.views.pane import Pane


def module(name, *imports, functions=40):
    head = "".join(f"from {source} import {used}_0\n" for source, used in imports)
    calls = " + ".join(f"{used}_0()" for _, used in imports) or "1"
    return head + "".join(f"\n\ndef {name}_{number}():\n    return {calls}\n" for number in range(functions))


APP = {
    "README.md": "# App\n",
    "pyproject.toml": "",
    "app/__init__.py": "",
    "app/db/rows.py": module("rows", functions=80),
    "app/db/query.py": module("query", ("app.db.rows", "rows")),
    "app/web/views.py": module("views", ("app.db.query", "query"), functions=80),
    "app/web/page.html": "<p></p>",
    "app/filters/dates.py": module("dates", ("app.web.views", "views"), functions=1),
    "app/cli/main.py": module("main", ("app.web.views", "views")),
    "tests/test_rows.py": "from app.db.rows import rows_0\n",
}


def seed(**members):
    blocks = [
        {"block_id": name, "name": name.title(), "state": "ratified", "membership": [{"path": p} for p in paths]}
        | {"receipt_contract": {"required": ["test"]}}
        for name, paths in members.items()
    ]
    head = {"schema": "m1nd-system-block-seed-v0", "repo": {"repo_id": "r"}, "skeleton": {"skeleton_id": "s"}}
    return json.dumps(head | {"blocks": blocks})


def refusal(call, *arguments, **named):
    with pytest.raises(Refusal) as refused:
        call(*arguments, **named)
    return refused.value


def members(lab):
    return {block.block_id: [m.path for m in block.membership] for block in lab.system_blocks_snapshot().store.blocks}


def version(lab):
    return lab.system_blocks_snapshot().store_version


def test_patterns_match_exactly_the_files_that_they_were_made_for():
    files = FileSet(["a/[id].tsx", "a/b.ts", "a/c/d.ts", "a/c/e.ts", "a0", "{x}/y", "z"])
    for mask in range(128):
        chosen = {path for bit, path in enumerate(files.paths) if mask >> bit & 1}
        assert {path for pattern in files.patterns_for(chosen) for path in files.matching(pattern)} == chosen


def test_a_map_is_proposed_reshaped_and_ratified(open_lab):
    lab = open_lab(APP)
    assert not lab.system_blocks_snapshot().present
    assert refusal(lab.receipt_recompute).next_call["tool"] == "skeleton_candidate"
    proposed = lab.skeleton_candidate()
    assert members(lab) == {
        "db": ["app/db/**"],
        "web": ["app/web/**", "app/filters/**"],  # The small folder goes with the one that it uses.
        "cli": ["app/cli/**"],
        "tests": ["tests/**"],
        "documentation": ["README.md"],
        "project-files": ["pyproject.toml", "app/__init__.py"],
    }
    meta = {block.block_id: block.candidate_meta for block in proposed.candidate_seed.blocks}
    assert [meta[name].graph_cohesion for name in ("db", "web", "cli", "tests")] == [1, 0.04, None, None]
    assert refusal(lab.skeleton_candidate).code == refusal(lab.system_blocks_reconcile, 7).code == "conflict"

    rename = {"op": "rename", "block_id": "db", "name": "Storage"}
    for op, cause in [
        ({"op": "rename", "block_id": "dbb", "name": "x"}, "the ids: db, web"),
        ({"op": "rename", "block_id": "web", "name": " "}, "one line"),
        ({"op": "rename", "block_id": "web", "name": "Storage"}, "already has"),
        ({"op": "merge", "into": "db"}, "block_ids"),
        ({"op": "split", "block_id": "db", "by": {"paths": [["app/db/*"], ["**/rows.py"]]}}, "two groups"),
        ({"op": "split", "block_id": "web", "by": {"paths": [["**/views.py"], ["**/dates.py"]]}}, "page.html"),
        ({"op": "move_member", "path": "README.md", "from": "db", "to": "web"}, "is in documentation"),
        ({"op": "assign_unmapped", "path": "/etc", "block_id": "db"}, "absolute"),
        ({"op": "resolve_seam", "path": "README.md", "resolution": "both"}, "no seam"),
    ]:
        refused = refusal(lab.candidate_edit, 1, [rename, op])
        assert (refused.op_index, cause in refused.reason) == (1, True), refused.reason
    (lab.root / "NEWS").write_text("")
    ops = [
        rename,
        {"op": "move_member", "path": "app/db/query.py", "from": "db", "to": "cli"},
        {"op": "split", "block_id": "web", "by": {"paths": [["app/web"], ["app/filters/*"]]}},
        {"op": "merge", "into": "documentation", "block_ids": ["project-files"]},
        {"op": "assign_unmapped", "path": "NEWS", "block_id": "documentation"},
    ]
    asked = refusal(lab.as_agent("a").candidate_edit, 1, ops, by="owner")
    assert lab.approve(asked.request_id).store.blocks[0].candidate_meta.named_by == "runner"
    assert members(lab) == {
        "db": ["app/db/rows.py"],
        "web": ["app/web/**"],
        "cli": ["app/cli/**", "app/db/query.py"],
        "tests": ["tests/**"],
        "documentation": ["README.md", "pyproject.toml", "app/__init__.py", "NEWS"],
        "web-2": ["app/filters/**"],
    }

    assert lab.system_blocks_ratify(2, "me", block_ids=["db"]).skeleton_state == "candidate"
    assert "ratified" in refusal(lab.candidate_edit, 3, [rename]).reason
    keep = refusal(lab.system_blocks_ratify, 3, "me").next_call
    lab.call(keep["tool"], keep["arguments"])
    assert lab.system_blocks_ratify(4, "me").skeleton_state == "ratified"
    assert refusal(lab.candidate_edit, 5, [rename]).code == "skeleton_not_candidate"
    ratified, revision = members(lab), lab.skeleton_candidate(expected_store_version=5)
    assert (revision.candidate_revision_written, revision[0].name, members(lab)) == (True, "Storage", ratified)
    adopted = lab.system_blocks_seed_import(seed_json=json.dumps(revision.to_dict()["candidate_seed"]), force=True)
    assert (adopted.store_version, adopted.overwritten, members(lab)["db"]) == (1, True, ["app/db/**"])

    def archive(block_id):
        try:
            return lab.system_blocks_archive(1, [block_id], "archive").store_version
        except Refusal as refused:
            return refused.code

    with ThreadPoolExecutor(3) as pool:
        assert sorted(map(str, pool.map(archive, ["db", "web", "cli"]))) == ["2", "conflict", "conflict"]


def test_seeds_seams_leases_and_authority(shop):
    text, agent = seed(cart=["shop/*.py"], tax=["shop/tax.py"]), shop.as_agent("a")
    for bad, cause in [
        (text.replace("seed-v0", "seed-v9"), "seed-v9"),
        (text.replace('"state"', '"status"'), "status"),
        (text.replace("shop/tax.py", "/etc/passwd"), "/etc/passwd"),
        (text.replace("shop/tax.py", "shop/[a"), "malformed"),
        (text.replace('"tax"', '"cart"'), "2 blocks"),
        (text.replace('"state"', f'"boundary_version": {2**53}, "state"'), "no room to grow"),
        (text[:-1], "truncated"),
    ]:
        assert cause in refusal(agent.system_blocks_seed_import, seed_json=bad).reason
    assert "hunter2" not in str(refusal(agent.system_blocks_seed_import, seed_path="secrets.env").to_dict())
    (shop.root / "map.json").write_text(text.replace(", ", ",\r\n"), encoding="utf-16")
    shop.approve(refusal(agent.system_blocks_seed_import, seed_path="map.json").request_id)
    read = agent.system_blocks_snapshot()
    assert ({row.state for row in read}, read.skeleton_coherence.status) == ({"candidate"}, "ok")
    assert "In several blocks: 1 file, such as shop/tax.py (cart, tax)." in read.what_is_missing
    assert refusal(shop.system_blocks_seed_import, seed_json=text).code == "already_present"

    shop.approve(refusal(agent.candidate_lease, "acquire").request_id)
    assert refusal(shop.candidate_lease, "acquire").curating_by == "a"
    seam = {"op": "resolve_seam", "path": "shop/tax.py"}
    shared = shop.candidate_edit(1, [seam | {"resolution": "both"}])
    assert [block.membership[-1].role for block in shared.store.blocks] == ["shared", "shared"]
    shop.candidate_edit(2, [seam | {"resolution": "primary:tax"}])
    assert "shop/tax.py" not in members(shop)["cart"]
    assert (agent.candidate_lease("release").state, version(shop)) == ("released", 3)

    asked = refusal(agent.system_blocks_ratify, 3, "owner", ratified_via="console")
    assert [request.floor for request in shop.requests()] == ["sovereign"]
    assert shop.approve(asked.request_id).skeleton_state == "ratified"
    refusal(agent.system_blocks_delete, 4, "tax", force=True)
    refusal(agent.system_blocks_seed_import, seed_json=text, force=True)
    assert [request.floor for request in shop.requests()] == ["sovereign", "sovereign"]
    assert refusal(shop.system_blocks_delete, 4, "tax").next_call["tool"] == "system_blocks_archive"
    assert refusal(shop.system_blocks_archive, 4, ["x"], "archive").candidates == ["cart", "tax"]
    shop.system_blocks_archive(4, ["tax"], "archive")
    assert shop.system_blocks_archive(5, ["tax", "cart"], "restore").changed_block_ids == ["tax"]
    assert shop.system_blocks_snapshot()[1].state == "ratified"
    assert shop.system_blocks_delete(6, "tax", force=True).store_version == 7
    shop.system_blocks_seed_import(seed_json=seed(other=["lib/**"]), force=True)
    assert shop.system_blocks_snapshot().skeleton_coherence.status == "mismatch"


def test_receipts_go_stale_with_their_block(shop):
    shop.system_blocks_seed_import(seed_json=seed(shop=["shop/**"], tests=["tests/test_checkout.py"]))
    assert shop.system_blocks_reconcile(1).unmapped == [".gitignore", "README.md"]
    assert shop.system_blocks_reconcile(2).store_version == 2
    run = {"command": "pytest", "cwd": ".", "exit_status": 0}
    run |= {"started_at": "2020-01-01T10:00:00Z", "ended_at": "2020-01-01T10:01:00Z"}

    def attach(digest, boundary=1, expires_on=None, **changes):
        receipt = {
            "type": "test",
            "emitter": {"kind": "ci", "id": "ci"},
            "scope": replace(shop.receipt_recompute(block_id="shop").proofs[0].scope, boundary_version=boundary),
            "evidence": {"artifact_hash": digest, "evidence_refs": ["log"]} | run | changes,
            "validity": {"expires_on": expires_on},
        }
        return shop.receipt_import(version(shop), "shop", receipt)

    def standing():
        result = shop.receipt_recompute(block_id="shop")
        return result.proofs[0].status, result.proofs[0].lacking, result[0].reason

    assert "artifact_hash" in refusal(attach, "").reason
    assert "cwd" in refusal(attach, "a", cwd=None).reason
    assert "before" in refusal(attach, "a", ended_at="2019-01-01").reason
    assert refusal(attach, "a", boundary=2).code == "stale_scope"
    attach("old", expires_on="2021-01-01")
    assert standing() == ("unproven", ["test"], "it expired on 2021-01-01")
    attach("red", exit_status=1)
    assert standing() == ("failing", ["test"], None)
    assert attach("green").receipt_count == attach("green").receipt_count == 3
    assert standing() == ("proven", [], None)
    attach("later red", exit_status=1, ended_at="2020-01-01T11:00:00Z")
    attach("earlier green", ended_at="2020-01-01T10:30:00Z")
    assert standing()[0] == "failing"
    (shop.root / "shop/tax.py").write_text("def rate(country):\n    return 0\n")
    assert standing() == ("unproven", ["test"], "a file of the block has been edited")
    assert refusal(attach, "green").code == "stale_scope"

    (shop.root / "tests/test_checkout.py").rename(shop.root / "shop/logo.png")
    gained, lost = shop.system_blocks_reconcile(version(shop)).changes
    assert (gained.added, gained.boundary_version, gained.state) == (["shop/logo.png"], 2, "ratified")
    assert (lost.removed, lost.missing, lost.state) == (["tests/test_checkout.py"], lost.removed, "drifted")
    assert "boundary_version 1, which is now 2" in standing()[2]


def test_free_fields_are_kept_shown_and_never_taken_as_checked(shop, tmp_path):
    given = json.loads(seed(shop=["shop/**"], tests=["tests/**"]))
    first, second = given["blocks"]
    first |= {"state": "candidate", "sockets": {"inputs": ["orders"]}, "layout": {"x": 1}}
    second |= {"state": "candidate", "sockets": {"inputs": ["orders", {"name": "<carts>", "port": 1}]}}
    first["receipt_contract"] = {"required": [{"type": "review", "stales_on": ["new_dependency"]}, "test"]}
    shop.system_blocks_seed_import(seed_json=json.dumps(given))
    merged = shop.candidate_edit(1, [{"op": "merge", "into": "shop", "block_ids": ["tests"]}])
    assert merged.store.blocks[0].layout == {"x": 1}
    assert "Takes orders, &lt;carts&gt;." in merged.save(tmp_path / "map.html").read_text()

    receipt = {"type": "review", "emitter": {"kind": "ci", "id": "ci"}, "validity": {"stales_on": ["release"]}}
    receipt |= {"scope": shop.receipt_recompute().proofs[0].scope}
    shop.receipt_import(2, "shop", receipt | {"evidence": {"artifact_hash": "a", "evidence_refs": ["log"]}})
    judged = shop.receipt_recompute()
    assert "(new_dependency, release)" in judged.what_is_missing[-1]
    page = judged.save(tmp_path / "proof.html").read_text()
    assert "boundary_version" in str(judged) and "boundary_version" not in page and "still needs" in page


def test_merging_and_splitting_keep_what_the_parts_needed(shop):
    given = json.loads(seed(shop=["shop/**"], tests=["tests/**"]))
    first, second = given["blocks"]
    first |= {
        "state": "candidate",
        "receipt_contract": {"required": ["test", "runtime"], "waived": ["test", "runtime"]},
    }
    second |= {"state": "candidate", "receipt_contract": {"required": ["test", "review", "spec"], "waived": ["spec"]}}
    first["receipt_contract"]["optional"], second["receipt_contract"]["optional"] = ["review"], ["handoff"]
    second["membership"].append({"path": "shop/**", "role": "docs", "optional": True})
    second["unmapped_residue"] = ["notes"]
    for block in given["blocks"]:
        receipt = {"type": "review", "emitter": {"kind": "ci", "id": "ci"}}
        receipt["scope"] = {"block_id": block["block_id"], "boundary_version": 1, "contract_version": 1}
        block["receipts"] = [receipt | {"evidence": {"artifact_hash": "a", "evidence_refs": ["log"]}}] * 300
    shop.system_blocks_seed_import(seed_json=json.dumps(given))
    merged = shop.candidate_edit(1, [{"op": "merge", "into": "shop", "block_ids": ["tests"]}]).store.blocks[0]
    contract = merged.receipt_contract
    assert (contract.required, contract.waived) == (["test", "runtime", "review"], ["runtime"])
    assert (contract.optional, merged.unmapped_residue) == (["handoff"], ["notes"])
    assert [(m.role, m.optional) for m in merged.membership] == [("primary", False)] * 2
    assert [receipt.scope.block_id for receipt in merged.receipts] == ["tests"] * 200 + ["shop"] * 300

    split = shop.candidate_edit(2, [{"op": "split", "block_id": "shop", "by": {"paths": [["shop"], ["tests"]]}}])
    assert [block.receipt_contract for block in split.store.blocks] == [contract] * 2
    rename = [{"op": "rename", "block_id": "shop", "name": "Till"}]
    assert [shop.candidate_edit(version(shop), rename).store_version for _ in range(2)] == [4, 4]


def test_the_owner_names_and_ratifies_by_clicks_and_other_verbs_heed_the_map(shop):
    pane = Pane(shop._engine, "p", "skeleton_candidate", shop.skeleton_candidate()._answer)

    def click(label, **typed):
        tag = re.search(rf"<button[^<>]*>{label}<", "".join(pane.slots().values()))[0]
        data = {name: html.unescape(value) for name, _, value in re.findall(r"""data-(\w+)=(["'])(.*?)\2""", tag)}
        pane.act(data | typed)
        return "".join(pane.slots().values())

    assert "<i>Till" not in click("Set name", typed=" <i>Till ")
    click("Ratify")
    assert [(row.name, row.state) for row in shop.system_blocks_snapshot()][:2] == [
        ("<i>Till", "ratified"),
        ("Tests", "candidate"),
    ]
    click("Keep 3 generated names")
    assert "4 ratified" in click("Ratify 3 blocks")

    packet = shop.delegate("Change `rate` for Ireland")
    assert packet.non_claims[0].startswith("Ratified blocks of the expected changes: shop;")
    graded = shop.debrief(packet.delegation_id, "success", touched_paths=["shop/new.py", "elsewhere/x.py"])
    assert graded.conformance.ratified_boundaries
    assert graded.non_claims[0] == "Ratified blocks touched: shop (1 path in none)."
    move = {"symbol": "refund", "source_file": "shop/checkout.py", "dest_file": "shop/tax.py"}
    assert (shop.transplant_preview(**move).candidate.blocks_touched, version(shop)) == (["shop"], 5)
    assert (shop.transplant(**move).blocks_touched, version(shop)) == (["shop"], 6)
    assert [block.boundary_version for block in shop.system_blocks_snapshot().store.blocks] == [2, 1, 1, 1]
