"""Behaviour inside a real kernel."""

import queue
from contextlib import suppress

import pytest
from agents import over_stdio
from jupyter_client.manager import start_new_kernel
from repos import SHOP, write


class Kernel:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client

    def run(self, code):
        """Run a cell to its end, and return its output messages."""
        messages = []
        self.client.execute_interactive(code, output_hook=messages.append, timeout=120)
        return [m for m in messages if m["msg_type"] in ("stream", "display_data", "execute_result", "error")]

    def wait_for(self, kind):
        while (message := self.client.get_iopub_msg(timeout=120))["msg_type"] != kind:
            pass
        return message

    def unread(self):
        messages = []
        with suppress(queue.Empty):
            while True:
                messages.append(self.client.get_iopub_msg(timeout=1))
        return messages


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    manager, client = start_new_kernel(cwd=tmp_path)
    yield Kernel(manager, client)
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_agents_are_answered_while_a_cell_spins_and_nothing_is_printed(kernel, tmp_path):
    root = write(tmp_path / "shop", SHOP)
    setup = "import logging; logging.basicConfig(level=logging.INFO)\nfrom m1nd_lab import Lab\nlab = Lab('shop')"
    kernel.run(f"{setup}\nserver = lab.serve(); lab.call('select', {{'node_id': 'rate'}}); lab.console()")
    kernel.client.execute("print('spinning', flush=True)\nwhile True: pass")
    kernel.wait_for("stream")

    with over_stdio(root) as agent:
        assert "selected rate" in agent.text("attention")  # Only the kernel knows this.
        write(root, {"late.py": "def late(): pass"})
        assert "late.py" in agent.text("seek", query="late")
        assert agent.call("impact", nonsense=True).is_error

    messages = kernel.unread()
    assert [message["content"] for message in messages if message["msg_type"] != "comm_msg"] == []
    assert "late" in str(messages)  # The console was repainted meanwhile.
    kernel.manager.interrupt_kernel()
    assert kernel.wait_for("error")["content"]["ename"] == "KeyboardInterrupt"


def test_indexing_shows_progress_and_can_be_interrupted(kernel, tmp_path):
    filler = "".join(f"def f{n}():\n    return f{n + 1}()\n" for n in range(1500))
    write(tmp_path / "big", {f"m{n}.py": f"# {n}\n{filler}" for n in range(16)})
    kernel.client.execute("from m1nd_lab import Lab\nLab('big')")
    assert "<progress" in kernel.wait_for("display_data")["content"]["data"]["text/html"]
    kernel.manager.interrupt_kernel()
    assert kernel.wait_for("error")["content"]["ename"] == "KeyboardInterrupt"
    assert not [message for message in kernel.unread() if message["msg_type"] == "stream"]
    assert kernel.run("Lab('big').health().node_count")[-1]["content"]["data"]["text/plain"] == str(16 * 1501)


def test_a_result_is_a_twin_and_a_widget_and_a_refusal_is_short(kernel, tmp_path):
    write(tmp_path / "shop", SHOP)
    kernel.run("import sys\nfrom m1nd_lab import Lab\nlab = Lab('shop'); result = lab.impact('rate')")
    assert kernel.run("'anywidget' in sys.modules")[0]["content"]["data"]["text/plain"] == "False"
    twin, widget = (message["content"]["data"] for message in kernel.run("result"))
    assert "data:image/svg+xml" in twin["text/html"] and "Cart.total" in twin["text/plain"]
    assert "application/vnd.jupyter.widget-view+json" in widget
    [error] = kernel.run("lab.impact('total')")
    assert len(error["content"]["traceback"]) == 5 and "Try:" in error["content"]["traceback"][-1]
