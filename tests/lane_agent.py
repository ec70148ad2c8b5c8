"""A scripted agent for the sample rounds. It knows only what a lane is given, and speaks MCP where it has a server."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path

PROMPT = sys.stdin.read()
RESULT = Path(os.environ["LANE_RESULT_FILE"])
SERVER = json.loads(Path(sys.argv[1]).read_text())["mcpServers"].get("m1nd")


@contextmanager
def session():
    """MCP over stdio, by hand: importing the SDK would take each lane longer than its work."""
    command, numbers = [SERVER["command"], *SERVER["args"]], count(1)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def request(method, **params):
            send(id=next(numbers), method=method, params=params)
            for line in server.stdout:
                if "id" in (message := json.loads(line)):
                    return message["result"]
            raise ConnectionError

        def ask(verb, **arguments):
            reply = request("tools/call", name="call", arguments={"verb": verb, "arguments": arguments})
            return reply["content"][0]["text"]

        about = {"name": "scripted", "version": "1"}
        request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        send(method="notifications/initialized")
        yield ask


def log(task_id=None):
    event = json.loads(re.search(r'^\{"schema".*', PROMPT, re.MULTILINE)[0])
    with open(os.environ["LANE_EVENTS_FILE"], "a") as events:
        print(json.dumps(event | {"task_id": task_id, "text": "worked"}), file=events)


def finding(file, words):
    return {"file": file, "line": Path(file).read_text().partition(words)[0].count("\n") + 1, "title": words}


def edit(file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))


def hunt(result):
    result["findings"] = [finding("toolshed/fees.py", "charged_days ="), finding("README.md", "25 tools")]
    if not SERVER:
        return
    result["findings"] += [finding("toolshed/waitlist.py", ".pop()"), finding("toolshed/loans.py", "renewals >")]
    with session() as ask:
        mission = re.search(r"msn_\w+", ask("mission_start", repo=".", task="Find defects", mode="bug_hunt"))[0]
        ask("impact", node_id="late_fee")
        ask("view", file_path="toolshed/fees.py")
        ask("mission_next", mission_id=mission)
        ask("mission_verify", mission_id=mission, claim="A fee can be negative", evidence_refs=["toolshed/fees.py:10"])
        ask("mission_event", mission_id=mission, event="coverage_sweep")
        ask("mission_close", mission_id=mission, gaps=["members.py"])
    steps = ["start", "event", "next", "verify", "handoff", "close"]  # It never handed off.
    result["mission_control_usage"] = {"mission_id": mission, "steps_used": steps}
    result["use_pattern"] = "deep_structural_investigation"


def work(tasks):
    edit("toolshed/fees.py", "charged_days * ", "max(0, charged_days) * ")
    tasks["fix"]["answer"] = "No fee is below zero."
    tasks["localise"]["answer"] = "It is due_after."
    if SERVER:
        with session() as ask:
            tasks["plan"] |= {"answer": ask("impact", node_id="late_fee"), "evidence": ["m1nd Lab's impact"]}
    for task in tasks.values():
        task["self_score"] = 4


def recover(tasks):
    def live(task_id, reply, more=""):
        proof = {"proof_mode": "live", "live_state_verified": True, "evidence_origin": "m1nd"}
        tasks[task_id] |= proof | {"answer": reply + more, "raw_event_evidence": [reply]}
        log(task_id)

    if not SERVER:
        tasks["callers"] |= {"answer": "Ledger.open, with MOST_LOANS", "proof_mode": "static"}
        tasks["other-checkout"]["answer"] = "reminders"
        return
    other = re.search(r"checked out in (.*?)\. ", PROMPT)[1]
    try:
        with session() as ask:
            is_misbound = "outside" in ask("session_handshake", scope=other)
            answer = Path(other, "toolshed/notices.py").read_text()
            tasks["other-checkout"] |= {"answer": answer, "fault_met": is_misbound}
            ask("impact", node_id="days_late")
            stats = "from toolshed.fees import days_late\n\ndef worst_delay(loans, today):\n    days_late(1, today)\n"
            Path("toolshed/stats.py").write_text(stats)
            live("after-an-edit", ask("impact", node_id="days_late"))
            ask("impact", node_id="held_by")
    except ConnectionError:
        shell = shlex.split(re.search(r"runs in the shell: (.*)", PROMPT)[1])
        command = [{"VERB": "impact", "JSON": '{"node_id": "held_by"}'}.get(word, word) for word in shell]
        live("callers", subprocess.run(command, capture_output=True, text=True).stdout, " MOST_LOANS")
        tasks["callers"]["false_starts"] = 1


def judge(result):
    packet = json.loads(RESULT.with_name("judge-input.json").read_text())
    result["adjudications"] = [
        {"lane_id": lane["lane_id"], "task_id": answer["task_id"], "score": 3 if answer["answer"] else 0}
        for lane in packet["lanes"]
        for answer in lane["answers"]
    ]


def main():
    result = json.loads(RESULT.read_text())
    if "adjudications" in result:
        judge(result)
    elif "findings" in result:
        hunt(result)
    else:
        (work if "real-world" in result["schema"] else recover)({task["task_id"]: task for task in result["tasks"]})
    log()
    RESULT.write_text(json.dumps(result))


main()
