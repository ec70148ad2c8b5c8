"""These tests share one JupyterLab and one page, which take long to start. Each has its own notebook and kernel."""

import os
import shutil
from itertools import count
from types import SimpleNamespace

import pytest
from jupyter import Notebook, chromium_page, launched, watched_page
from repos import write

from m1nd_lab.store.folders import StateFolder
from m1nd_lab.views.launcher import starter_notebook

from .mermaid import Mermaid


@pytest.fixture(scope="package")
def jupyterlab(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("jupyterlab")
    first, state = write(scratch / "first", {"a.py": "pass"}), scratch / "state"
    variables = {"M1ND_STATE_DIR": str(state), "M1ND_MODEL": "off", "GIT_CONFIG_GLOBAL": os.devnull}
    with chromium_page(height=1400) as page, launched(first, scratch, **variables) as url:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        folder = starter_notebook(first, StateFolder.open(state)).parent
        yield SimpleNamespace(notebook=Notebook(page, url), state=state, folder=folder, numbers=count())


@pytest.fixture
def open_notebook(jupyterlab, monkeypatch):
    """Open a repository's starter notebook. `notebook.file` is where it is saved."""
    monkeypatch.setenv("M1ND_STATE_DIR", str(jupyterlab.state))
    notebook = jupyterlab.notebook

    def opener(root):
        notebook.file = jupyterlab.folder / f"{next(jupyterlab.numbers)}.ipynb"
        shutil.copy(starter_notebook(root, StateFolder.open()), notebook.file)
        notebook.open(notebook.file.name)
        return notebook

    yield opener
    notebook.close_all()
    outside, notebook.page.outside[:] = list(notebook.page.outside), []
    assert outside == []


@pytest.fixture
def page(jupyterlab):
    """A second page, for what was saved as HTML."""
    with watched_page(jupyterlab.notebook.page.context.browser) as opened:
        yield opened
        assert opened.outside == []


@pytest.fixture(scope="package")
def mermaid(jupyterlab):
    return Mermaid(jupyterlab.notebook.page)
