"""Write a sample of the current store format to tests/stores/format-N/, with a row of every kind in it.

Run it once for each new format. Calls are listed by the format that brought them, so it runs on older code too.
"""

import runpy
import shutil
import sqlite3
import tempfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from m1nd_lab import Lab, Refusal
from m1nd_lab.store.database import FORMAT_VERSION

SAMPLES = Path(__file__).resolve().parent.parent / "tests" / "stores"


def fill_format_1(lab: Lab, root: Path) -> None:
    scout = lab.as_agent("scout")
    scout.seek("sales tax", top_k=1)
    scout.view("tax.py")
    lab.impact("rate")
    lab.learn("sales tax", "correct", ["rate", "total"])
    lab.learn("rounds twice", "correct", ["total"], defect=True)
    with suppress(Refusal):
        lab.impact("rates " * 400)  # Arguments this long are kept apart.
    for verdict in ("wrong", "partial"):
        with suppress(Refusal):
            scout.learn("country", verdict, ["rate"])
    lab.deny(lab.requests()[0], "It is right.")
    lab.grant("scout", "learn", "tax.py")


def fill_format_2(lab: Lab, root: Path) -> None:
    from m1nd_lab.store.processes import Process

    scout, engine = lab.as_agent("scout"), lab._engine
    lab.note("Only the UK is taxed.", kind="hypothesis", node_ids=["rate"], to="scout")
    scout.attention()
    lab.trail_save("Tax", open_questions=["Who calls total?"], visited_nodes=[{"node_external_id": "total"}])
    lab.boot_memory("set", key="tests", value={"run": "pytest"})
    lab.memorize("Tax", [{"label": "Flat", "text": "The rate is flat.", "evidence": ["rate"]}])
    first = lab.mission_start(str(root), "Check the rate").mission_id
    lab.mission_event(first, "test_run", payload={"command": "pytest"})
    lab.mission_verify(first, "The rate is flat.", evidence_refs=["file_read:tax.py:3"])
    lab.mission_handoff(first, recipient_agent_id="scout")
    lab.mission_close(lab.mission_start(str(root), "Check the total").mission_id)
    lab.debrief(lab.delegate("Round", scope={"seeds": ["total"]}).delegation_id, "success", touched_paths=["tax.py"])
    # Evidence without a hash gets one in the store, and evidence that went stale is remembered as reported.
    written = engine.memories.own.path / "tax.light.md"
    lines = written.read_text(encoding="utf-8").splitlines()
    by_hand = [line for line in lines if "sha256" not in line and "Hashes" not in line]
    written.with_name("by-hand.light.md").write_bytes("\n".join(by_hand).replace("Tax", "By hand").encode() + b"\n")
    lab.call("read_memories")
    source = (root / "tax.py").read_text()
    (root / "tax.py").write_text(source.replace("0.2", "0.25"))
    lab.cross_verify()
    (root / "tax.py").write_text(source)
    lab.apply("notes.txt", "One\n")
    (root / "notes.txt").unlink()
    lab.edit_preview("notes.txt", "Two\n")
    with suppress(Refusal):
        scout.apply("notes.txt", "Three\n")
    _fill_analyses(lab, root)
    # The server writes these two.
    engine.journal.record_reply(1, 200)
    engine.authority.grant_while(scout._caller, ["learn"], Process(pid=1, process_started=0))


def _fill_analyses(lab: Lab, root: Path) -> None:
    """The records of watching, documents, the map and the like. The project is left as it was."""
    tax, guide = root / "tax.py", root / "guide.md"
    source = tax.read_text()
    lab.daemon_start()
    tax.write_text(source.replace("def rate(", "def duty("))
    lab.daemon_tick()
    lab.daemon_stop()
    tax.write_text(source)
    guide.write_text("# Tax\n\nIt comes from `rate()`.\n")
    lab.auto_ingest_start(".")
    lab.auto_ingest_stop()
    guide.unlink()
    lab.federate([{"name": "shop", "path": str(root)}])
    lab.antibody_create(name="Calls rate", pattern={"nodes": [{"role": "callee", "label_contains": "rate"}]})
    lab.xray_retag({"path_prefix": "tax.py"}, "add", ["reviewed"], mode="commit")
    with lab.record():
        runpy.run_path(str(tax))["total"]([1])
    lab.skeleton_candidate()
    lab.candidate_lease("acquire")
    lab.system_blocks_reconcile(expected_store_version=1)


def portable(text: str, home: Path, kept: Path) -> str:
    """With stand-ins for the folder that the sample was made in, and for the project's state folder."""
    return text.replace(str(kept), "/sample/kept").replace(str(home), "/sample")


def dump(home: Path, kept: Path) -> str:
    def moved(data: bytes) -> bytes:
        return zlib.compress(portable(zlib.decompress(data).decode(), home, kept).encode(), 9)

    with closing(sqlite3.connect(kept / "lab.sqlite")) as database:
        database.create_function("moved", 1, moved)
        database.execute("UPDATE blobs SET data = moved(data), size = length(moved(data))")
        lines = [*database.iterdump(), f"PRAGMA user_version={FORMAT_VERSION};", ""]
    return "\n".join(lines)


def main() -> None:
    sample = SAMPLES / f"format-{FORMAT_VERSION}"
    if sample.exists():
        raise SystemExit(f"{sample} exists, and a released sample never changes.")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        root = shutil.copytree(SAMPLES / "project", home / "project")
        with Lab(root, state_dir=home / "state", model="off") as lab:
            for fill in (fill_format_1, fill_format_2)[:FORMAT_VERSION]:
                fill(lab, root)
            kept = lab._engine.folder
        files = {"lab.sql": dump(home, kept)}
        for memory in kept.glob("agent-memory/*.light.md"):
            files[str(memory.relative_to(kept))] = memory.read_text(encoding="utf-8")
    for name, text in files.items():
        (sample / name).parent.mkdir(parents=True, exist_ok=True)
        (sample / name).write_text(portable(text, home, kept), encoding="utf-8")


if __name__ == "__main__":
    main()
