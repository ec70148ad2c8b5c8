"""Real JupyterLab, started as users start it, and driven in Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

PROGRAM = str(Path(sys.executable).with_name("m1nd-lab"))
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("M1ND_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium_page(width=1400, height=1000):
    if not find_chromium():
        pytest.skip("needs Chromium on PATH or in M1ND_CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-quic"])
        yield watched_page(browser, width, height)
        browser.close()


def watched_page(browser, width=1400, height=1000):
    """A page that can reach loopback only. `page.outside` lists what it asked for elsewhere."""
    page = browser.new_page(viewport={"width": width, "height": height})
    page.set_default_timeout(PATIENCE_MS)
    page.outside, page.errors = [], []
    page.route(
        re.compile(r"^https?://(?!127\.0\.0\.1:)"),
        lambda route: (page.outside.append(route.request.url), route.abort()),
    )
    page.on("pageerror", lambda error: page.errors.append(error.stack or error.message))
    return page


@contextmanager
def launched(root, scratch, program=PROGRAM, **variables):
    """Run `m1nd-lab` in a repository, and yield the address of its notebook."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(scratch / name.lower()) for name in folders} | variables
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test"]
    with open(scratch / "jupyter.log", "w") as log:
        command = [program, *options, "--LabApp.expose_app_in_browser=True"]
        server = subprocess.Popen(command, cwd=root, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        while server.poll() is None:
            with suppress(OSError), opener.open(f"http://127.0.0.1:{port}/api"):
                break
            time.sleep(0.2)
        assert server.poll() is None, (scratch / "jupyter.log").read_text()
        yield f"http://127.0.0.1:{port}/?token=test"
    finally:
        server.terminate()
        server.wait(30)


class Notebook:
    def __init__(self, page, url):
        self.page = page
        page.goto(url)
        self.wait_until_ready()

    def wait_until_ready(self):
        self.page.wait_for_function(
            "() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def open(self, name):
        """Open another notebook in place of this one."""
        self.close_all()
        self.command("docmanager:open", path=name)
        self.page.wait_for_function("(name) => jupyterapp.shell.currentWidget?.context?.path === name", arg=name)
        self.wait_until_ready()

    def close_all(self):
        self.page.evaluate(
            """async () => {
                for (const widget of [...jupyterapp.shell.widgets("main")]) if (widget.context) widget.dispose();
                await jupyterapp.serviceManager.sessions.shutdownAll();
            }"""
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def run_all(self):
        self.command("notebook:run-all-cells")

    def run(self, source):
        """Run code in a new last cell, and return that cell."""
        index = self.page.evaluate(
            """(source) => {
                const { content } = jupyterapp.shell.currentWidget;
                content.model.sharedModel.addCell({ cell_type: "code", source, metadata: { trusted: true } });
                content.deselectAll();
                return content.activeCellIndex = content.widgets.length - 1;
            }""",
            source,
        )
        self.command("notebook:run-cell")
        return self.cell(index)

    def cell(self, index):
        self.page.evaluate("(index) => jupyterapp.shell.currentWidget.content.scrollToItem(index, 'start')", index)
        return self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')

    def restart_kernel(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_until_ready()

    def use_theme(self, name):
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(f'body[data-jp-theme-name="JupyterLab {name}"]', state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")
