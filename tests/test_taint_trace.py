"""Each `bad_` function leaks, and its `good_` twin does not."""

import re

import pytest

from m1nd_lab import Refusal

PYTHON = """\
import hashlib, logging, os, pickle, re, shlex, sqlite3, subprocess, yaml
from os import system as launch
from pathlib import Path
from flask import request
from db import connection, find, find_safely, Job

log = logging.getLogger(__name__)
COMMANDS = {"list": "ls"}

def bad_alias(name): launch("ls " + name)
def good_namesake(name, system): system("ls " + name)
def bad_shell(name): subprocess.run(f"ls {name}", shell=True)
def good_list(name): subprocess.run(["ls", name])
def bad_program(name): subprocess.run([name, "-l"])
def bad_script(name): subprocess.run(["sh", "-c", name])
def bad_login_script(name): subprocess.run(["sudo", "bash", "-lc", name])
def bad_kept_script(name):
    command = ["sh", "-c", name]
    subprocess.run(command)
def bad_slice(name): os.system(name[1:])
def bad_sliced_list(name): os.system(["a", name][1:][0])
def bad_reversed(name):
    parts = ["a", name]
    parts.reverse()
    os.system(parts[0])
def good_sliced_arguments(name): subprocess.run(["ls", name, "-l"][:2])
def bad_sliced_program(name): subprocess.run([name, "-l"][:2])
def bad_issued(ticket): os.system(ticket.issue())
def good_no_shell(name): subprocess.run(["ls", name], shell=None)
def bad_found(tree): os.system(tree.find("command").text)
def good_position(name): os.system("head -c %d" % "abc".find(name))
def bad_default(name): os.system({}.setdefault("a", name))
def good_form(name):
    if re.fullmatch("[a-z]+", name, re.I): os.system(name)
def bad_own_list():
    name = request.args["a"]
    if name in request.args: os.system(name)
def good_grown_list(name):
    command = ["ls"]
    command.append(name)
    command += [name]
    subprocess.run(command + ["-l"] + [name])
def good_quoted(name): os.system("ls " + shlex.quote(name))
def bad_quote_dropped(name):
    shlex.quote(name)
    os.system("ls " + name)
def bad_wrong_check(name): open(shlex.quote(name))
def bad_one_branch(name, careful):
    if careful:
        name = shlex.quote(name)
    os.system(name)
def good_replaced(name):
    name = "ls"
    os.system(name)
def good_allowed(name):
    if name not in COMMANDS:
        raise ValueError(name)
    os.system(name)
def good_looked_up(name): os.system(COMMANDS[name])
def bad_sql(name): find(name.strip())
def good_sql(name): find_safely(name)
def bad_shared_connection(query): connection.execute(query)
def bad_any_connection(name):
    make().execute("SELECT * FROM t WHERE a = '%s'" % name)
def good_number(number): connection.execute(f"SELECT * FROM t WHERE a = {int(number)}")
def bad_field(name): Job(name, "x").run()
def good_field(name): Job("x", name).run()
def bad_object(job: Job): job.run()
def bad_returned(name): eval(_same(name))
def good_returned(name): eval(_other(name))
def bad_keyword(name): _second(first="x", second=name)
def good_keyword(name): _second(second="x", first=name)
def bad_pickle(data): pickle.loads(data)
def bad_yaml(data): yaml.load(data)
def good_yaml(data): yaml.load(data, Loader=yaml.SafeLoader)
def bad_path(name): (Path("/srv") / name).read_text()
def good_path(name): open(os.path.join("/srv", os.path.basename(name)))
def bad_request(): os.system(request.args["command"])
def bad_loop(names):
    last = ""
    for name in [n.lower() for n in names]:
        os.system(last)
        last = name
def bad_closure(name):
    def inner(): os.system(name)
    inner()
def good_pair(name):
    first, second = name, "ls"
    os.system(second)
def secret_logged(password): log.info("got %s", password)
def secret_hashed(password): log.info("got %s", hashlib.sha256(password).hexdigest())
def own_check(name): os.system(_same(name))
def _same(value): return value
def _other(value): return "1"
def _second(first, second): exec(second)
"""
DATABASE = """\
import os, sqlite3
connection = sqlite3.connect("x")
def find(name):
    query = "SELECT * FROM t WHERE a = '{}'".format(name)
    return connection.cursor().execute(query)
def find_safely(name):
    return connection.execute("SELECT * FROM t WHERE a = ?", (name,))
class Job:
    def __init__(self, command, title):
        self.command, self.title = command, title
    def run(self):
        os.system(self.command)
"""
SCRIPT = """\
import { exec as launch, execFile, spawn } from 'node:child_process';
import * as fs from 'fs/promises';
import path from 'path';
import { promisify } from 'util';
import { Response } from 'express';
import find, { findSafely, Job } from './store';
const run = promisify(launch);
const ALLOWED = ['ls'];
export function badAlias(req) { launch(`ls ${req.query.name}`); }
export function goodNamesake(req) { /x/.exec(req.query.name); }
export function goodList(name: string) { execFile('ls', [name]); }
export function badShell(name: string) { spawn('ls', [name], { shell: true }); }
export const badPromised = async ({ body: { name } }) => { await run('ls ' + name); };
export function badSql(req) { const { id } = req.params; return find(id); }
export function goodSql(req) { return findSafely(req.params.id); }
export function badPath(name) { return fs.readFile(path.join('/srv', name)); }
export function goodPath(name) { return fs.readFile(path.join('/srv', path.basename(name))); }
export function badEach(names) { names.forEach((name) => eval(name)); }
export function badFound(jobs) { launch(jobs.find((job) => job.on).command); }
export function badReversed(name) { launch([name, 'a'].reverse().join(' ')); }
export function badAssigned(req) { const job = {}; Object.assign(job, req.body); launch(job.command); }
export function badCallback(name) { setTimeout(() => launch(name), 1); }
export function goodAllowed(name) { if (!ALLOWED.includes(name)) return; launch(name); }
export function goodNumber(n) { launch('sleep ' + parseInt(n)); }
export function badField(name) { new Job(name, 'x').run(); }
export function goodField(name) { new Job('x', name).run(); }
export function secretSent(token, res: Response) { res.status(200).json({ token }); }
"""
STORE = """\
import { Pool } from 'pg';
const { execSync } = require('child_process');
const pool = new Pool();
export default function search(id) { return pool.query('SELECT * FROM t WHERE id = ' + id); }
export function findSafely(id) { return pool.query({ text: 'SELECT * FROM t WHERE id = $1', values: [id] }); }
export class Job {
  constructor(private command: string, private title: string) {}
  run() { execSync(this.command); }
}
"""
FILES = {
    "app.py": PYTHON,
    "db.py": b"\xef\xbb\xbf" + DATABASE.replace("\n", "\r\n").encode(),
    "app.ts": SCRIPT,
    "store.ts": STORE,
    "routes.js": "const cp = require('child_process');\napp.get('/', (req, res) => {\n  cp.exec(req.query.c);\n"
    "  res.send(req.token);\n});\n",
    "main.go": 'package main\nimport "os/exec"\nfunc Handle() { start() }\nfunc start() { exec.Command("ls") }\n',
    "README.md": "# Notes\n",
}


def test_values_are_followed_to_sinks(open_lab):
    lab = open_lab(FILES)
    names = re.findall(r"(?:def|function|const) ((?:bad|good)\w+)", PYTHON + SCRIPT)
    assert [name for name in names if bool(lab.taint_trace(name).leaks) != name.startswith("bad")] == []

    (leak,) = lab.taint_trace("bad_sql").leaks
    assert (leak.sink_kind, leak.probability, leak.exit_node) == ("sql", 1, "file::db.py::fn::find")
    assert [(step.file_path, step.line) for step in leak.path][1:] == [("db.py", 4), ("db.py", 5)]
    assert leak.path[-1].text == "return connection.cursor().execute(query)"
    assert [leak.path[-1].line for leak in lab.taint_trace("routes.js").leaks] == [3]

    assert [step.how for step in lab.taint_trace("good_quoted").boundary_hits] == ["through shlex.quote"]
    assert [step.how for step in lab.taint_trace("bad_quote_dropped").boundary_misses] == ["shlex.quote"]
    assert not lab.taint_trace("own_check", taint_type="custom", boundary_patterns=["_same"]).leaks
    assert [step.how for step in lab.taint_trace("good_namesake").unresolved_calls] == ["system"]
    unsure = lab.taint_trace("bad_any_connection", min_probability=0.9)
    assert unsure.summary.endswith("as sure as min_probability.") and "min_probability" in unsure.what_is_missing[-1]
    assert (unsure.leaks, unsure.risk_score, unsure.next_call["arguments"]["min_probability"]) == ([], 0.8, 0)

    assert [leak.sink for leak in lab.taint_trace("routes.js", taint_type="sensitive_data").leaks] == ["res.send"]
    secrets = lab.taint_trace(["secret_logged", "secret_hashed", "secretSent"], taint_type="sensitive_data")
    assert [(leak.path[0].label, leak.sink_kind) for leak in secrets.leaks] == [
        ("secret_logged", "log"),
        ("secretSent", "response"),
    ]

    reached = lab.taint_trace("Handle")
    assert [(leak.analysis, len(leak.path)) for leak in reached.leaks] == [("call_reachability", 2)]
    assert reached.risk_score is None
    assert "call reachability only" in reached.summary

    for arguments in ({"entry_nodes": "README.md"}, {"entry_nodes": "bad_sql", "taint_type": "custom"}):
        with pytest.raises(Refusal) as refused:
            lab.taint_trace(**arguments)
        assert lab.call(refused.value.next_call["tool"], refused.value.next_call["arguments"]).summary


def test_values_are_followed_through_match_and_try(open_lab):
    cases = [
        ("bad", "x", pattern)
        for pattern in ("c", "[c]", '{"c": c}', "[*_, c]", "{**c}", "str(c)", "A(k=c)", "str() as c", "[c] | (_, c)")
    ]
    cases += [("bad", '"a", x', "_, c"), ("good", '"a", x', "c, _"), ("good", '{"c": "a", "d": x}', '{"c": c}')]
    cases += [("good", "x", '"a" | "b" as c'), ("good", "x", "c if c.isdigit()")]
    bodies = [(kind, f"match {subject}:\n  case {pattern}: os.system(c)") for kind, subject, pattern in cases]
    tried = 'try: y = x; g(); y = "a"\n '
    bodies += [
        ("bad", "match x:\n  case [_, *c]: os.system(c[0])"),
        ("bad", tried + "except Exception: os.system(y)"),
        ("bad", tried + "finally: os.system(y)"),
        ("bad", 'try: g()\n except E: y = x; g(); y = "a"\n finally: os.system(y)'),
        ("good", tried + "finally: g()\n os.system(y)"),
    ]
    python = "import os\n" + "".join(f"def {kind}{n}(x):\n {body}\n" for n, (kind, body) in enumerate(bodies))
    ends = {"badCatch": "catch (e) { eval(y) }", "badFinally": "finally { eval(y) }", "goodAfter": "finally {} eval(y)"}
    script = "".join(f'function {n}(x) {{ let y; try {{ y = x; g(); y = "a" }} {end} }}\n' for n, end in ends.items())
    lab = open_lab({"a.py": python, "b.js": script})
    names = re.findall(r"(?:def|function) (\w+)", python + script)
    assert [name for name in names if bool(lab.taint_trace(name).leaks) != name.startswith("bad")] == []
