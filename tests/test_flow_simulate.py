"""Runs collide on each `bad_` variable, and not on its `good_` twin."""

import re

import pytest

from m1nd_lab import Refusal

THREADS = """\
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Thread as Worker
import state

lock, other_lock = threading.Lock(), threading.Lock()
bad_count = good_count = good_by_caller = bad_two_locks = bad_own_lock = good_acquired = bad_released = 0
bad_split = good_lent = good_shadowed = 0
gate, turnstile = threading.Semaphore(5), threading.Semaphore(1)
bad_limited = good_limited = 0
good_local = threading.local()
good_read = {"a": 1}

@contextmanager
def locked():
    with lock:
        yield

def bump():
    global good_by_caller
    good_by_caller += 1

def work():
    global bad_count, good_count, bad_two_locks, bad_own_lock, good_acquired, bad_released, bad_split, good_lent
    bad_count += good_read["a"]
    good_shadowed = 0
    good_shadowed += 1
    good_local.n += 1
    with lock:
        good_count += 1
        bad_two_locks += 1
        seen = bad_split
        bump()
    with lock:
        bad_split = seen + 1
    with threading.Lock():
        bad_own_lock += 1
    with locked():
        good_lent += 1
    lock.acquire()
    try:
        good_acquired += 1
    finally:
        lock.release()
    bad_released += 1
    if "k" not in state.bad_cache:
        state.bad_cache["k"] = object()
    Tally().add()

def rival():
    global bad_two_locks, bad_limited, good_limited
    with gate:
        bad_limited += 1
    with turnstile:
        good_limited += 1
    with other_lock:
        bad_two_locks += 1

class Tally:
    def add(self):
        self.good_fresh += 1

class Bank:
    def __init__(self):
        self.guard = threading.RLock()
    def pay(self, amount):
        self.bad_balance -= amount
        with self.guard:
            self.good_balance -= amount
    def serve(self):
        with ThreadPoolExecutor() as pool:
            pool.map(self.pay, [1, 2])

def main():
    bad_captured = 0
    def inner():
        nonlocal bad_captured
        bad_captured += 1
    for _ in range(2):
        Worker(target=work).start()
        Worker(target=inner).start()
        mine = Tally()
        Worker(target=mine.add).start()
    Worker(target=rival).start()
"""
TASKS = """\
import asyncio
from flask import Flask
app, gate = Flask(__name__), asyncio.Lock()
bad_total = good_total = good_gated = good_gauge = bad_stock = bad_hits = 0

async def step():
    global bad_total, good_total, good_gated, good_gauge, bad_stock
    seen = bad_total
    await asyncio.sleep(0)
    bad_total = seen + 1
    seen = good_total
    good_total = seen + 1
    good_gauge += 1
    await asyncio.sleep(0)
    good_gauge -= 1
    async with gate:
        seen = good_gated
        await asyncio.sleep(0)
        good_gated = seen + 1
    if bad_stock > 0:
        await asyncio.sleep(0)
        bad_stock -= 1

async def run():
    await asyncio.gather(*[step() for _ in range(2)])

@app.route("/")
def index():
    global bad_hits
    bad_hits += 1
"""
SCRIPT = """\
import express from 'express';
import { Mutex } from 'async-mutex';
const app = express(), mutex = new Mutex();
let bad_seats = 9, good_seats = 9, good_exclusive = 0, good_held = 0, bad_sum = 0, good_promise;
const bad_users = new Map(), good_users = new Map(), good_keys = new Set();
function take() { bad_seats--; }
app.post('/book', async (req, res) => {
  if (bad_seats > 0) { await charge(); take(); }
  if (good_seats > 0) { good_seats--; await charge(); }
  await mutex.runExclusive(async () => { const n = good_exclusive; await charge(); good_exclusive = n + 1; });
  const release = await mutex.acquire();
  try { const n = good_held; await charge(); good_held = n + 1; } finally { release(); }
  if (!bad_users.has(req.id)) { bad_users.set(req.id, await load()); }
  if (!good_users.has(req.id)) { await load(); if (!good_users.has(req.id)) good_users.set(req.id, 1); }
  if (good_keys.has(req.parent)) { await load(); good_keys.add(req.id); }
  if (!good_promise) good_promise = load();
  await good_promise;
});
export async function total(items: number[]) {
  let good_sum = 0;
  await Promise.all(items.map(async (item) => { bad_sum += await price(item); }));
  await Promise.all(items.map(async (item) => { const cost = await price(item); good_sum += cost; }));
}
"""
FILES = {
    "threads.py": THREADS,
    "state.py": "bad_cache = {}\n",
    "tasks.py": TASKS,
    "server.ts": SCRIPT,
    "own.py": "n = 0\ndef tick():\n    global n\n    with guarded('n'):\n        n += 1\n",
    "main.go": "package main\nfunc A() { save() }\nfunc B() { save() }\nfunc save() {}\n",
}


def test_only_unguarded_shared_state_collides(open_lab):
    lab = open_lab(FILES)
    result = lab.flow_simulate()
    points = {point.variable.rpartition(".")[2]: point for point in result.turbulence_points}
    assert set(points) == set(re.findall(r"bad_\w+", THREADS + TASKS + SCRIPT))
    assert [step.how for step in points["bad_total"].paths[0]][1:] == ["reads it", "awaits", "writes it"]
    assert (points["bad_two_locks"].has_lock, points["bad_count"].has_lock) == (True, False)
    assert "good_count, by lock" in [step.how for step in result.protected_nodes]
    assert "go" in result.what_is_missing[0]

    assert lab.flow_simulate(entry_nodes="tick").turbulence_points
    for arguments in ({"num_particles": 1}, {"lock_patterns": "^guarded"}, {"read_only_patterns": "tick"}):
        assert lab.flow_simulate(entry_nodes="tick", **arguments).summary.startswith("No unguarded")
    assert lab.flow_simulate(scope_filter="state.py").summary.startswith("No concurrent entry")
    cut = lab.flow_simulate(max_total_steps=1, num_particles=1)
    assert cut.budget_exhausted and cut.summary.startswith("No unguarded shared write within the search's limits")
    assert "scope_filter was not used" in str(lab.flow_simulate(entry_nodes="tick", scope_filter="state.py"))

    reached = lab.flow_simulate(entry_nodes=["A", "B"])
    assert ([step.label for step in reached.reached_by_several], reached.turbulence_points) == (["save"], [])

    with pytest.raises(Refusal, match="lock_patterns") as refused:
        lab.flow_simulate(lock_patterns=["("])
    assert lab.call("flow_simulate", refused.value.next_call["arguments"]).summary
