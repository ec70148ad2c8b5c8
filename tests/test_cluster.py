"""Indexing on a real Dask cluster of local processes."""

import json
import os
import sys
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster
from repos import SHOP, edges, whole_graph, write
from typer.testing import CliRunner

from m1nd_lab import Lab, Refusal, cli
from m1nd_lab.indexing import cluster, workers

FILES = SHOP | {
    f"parts/p{n}.py": f"from parts.p{n + 1} import f{n + 1}\ndef f{n}(): return f{n + 1}()\n" for n in range(20)
} | {
    "web/a.ts": "import { b } from './b'\nexport function a() { return b() }\n",
    "web/b.ts": "export function b() { return 1 }\n",
}  # fmt: skip


class Watched(Executor):
    """Passes jobs on to Dask. The first worker to be given the fifth batch dies of it."""

    def __init__(self, executor, grave):
        self.executor, self.grave, self.batches = executor, str(grave), 0

    def submit(self, run, batch):
        def run_or_die(batch, grave=self.grave):
            if not os.path.exists(grave):
                open(grave, "w").close()
                os.kill(os.getpid(), 9)
            return run(batch)

        self.batches += 1
        return self.executor.submit(run_or_die if self.batches == 5 else run, batch)


@pytest.fixture
def local_graph(open_lab, tmp_path):
    return whole_graph(open_lab(FILES, state_dir=tmp_path / "local"))


@pytest.mark.filterwarnings("error:The executor failed")
def test_a_cluster_gives_the_local_graph_though_a_worker_is_killed(open_lab, local_graph, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_BATCH_BYTES", 1)
    root, opened = write(tmp_path / "shared-with-nobody", FILES), tmp_path / "opened"
    options = {"threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, **options) as local, Client(local, set_as_default=False) as client:

        def note_openings(root=str(root), opened=str(opened)):
            sys.addaudithook(lambda event, given: event == "open" and root in str(given[0]) and os.mkdir(opened))

        client.register_worker_callbacks(note_openings)
        assert whole_graph(open_lab(root, executor=client.get_executor(), state_dir=tmp_path / "a")) == local_graph

        killing = Watched(client.get_executor(), tmp_path / "grave")
        lab = open_lab(root, executor=killing, state_dir=tmp_path / "b")
        assert (whole_graph(lab), os.path.exists(killing.grave)) == (local_graph, True)

        monkeypatch.setenv(cluster.SCHEDULER, "")  # So that what the command sets is undone.
        before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
        options = ["--repo", str(root), "--json", "--scheduler", local.scheduler_address]
        done = CliRunner().invoke(cli.app, ["call", "health", *options])
        assert json.loads(done.stdout)["node_count"] == len(local_graph[0])
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before
        assert not opened.exists()

    write(root, {"shop/tax.py": "def rate(): return base()\ndef base(): pass"})
    with pytest.warns(RuntimeWarning, match="The executor failed .* this machine parses the rest"):
        assert "rate > base" in edges(lab)


class Silent(Executor):
    asked = 0

    def submit(self, run, batch):
        self.asked += 1
        return Future()


def test_an_executor_that_never_answers_is_waited_for_once(open_lab, local_graph, monkeypatch):
    monkeypatch.setattr(workers, "_PATIENCE_SECONDS", 0.01)
    with pytest.warns(RuntimeWarning, match="no worker answered"):
        lab = open_lab(FILES, executor=(silent := Silent()))
    assert whole_graph(lab) == local_graph
    write(lab.root, {"new.py": "def one(): two()\ndef two(): pass"})
    assert ("one > two" in edges(lab), silent.asked) == (True, 1)


def test_facts_from_another_version_are_not_taken(open_lab, local_graph, monkeypatch):
    versions = iter(["this machine's"])
    monkeypatch.setattr(workers, "engine_version", lambda: next(versions, "the worker's"))
    with ThreadPoolExecutor() as executor, pytest.warns(RuntimeWarning, match="another version of m1nd Lab"):
        assert whole_graph(open_lab(FILES, executor=executor)) == local_graph


def test_a_wrong_executor_or_address_is_refused(tmp_path, monkeypatch):
    with pytest.raises(Refusal, match=r"client\.get_executor\(\)"):
        Lab(tmp_path, executor="tcp://127.0.0.1:8786")
    monkeypatch.setenv(cluster.SCHEDULER, "carrier-pigeon://loft")
    with pytest.raises(Refusal, match="No Dask scheduler answers at 'carrier-pigeon://loft'"):
        Lab(tmp_path)
