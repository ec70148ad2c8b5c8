import os
from contextlib import ExitStack
from itertools import count

import pytest
from repos import SHOP, commit_all, write

from m1nd_lab import Lab


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test touches the user's own state or settings, or loads a model unless it asks for one."""
    monkeypatch.setenv("M1ND_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("M1ND_MODEL", "off")
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)


@pytest.fixture
def open_lab(tmp_path):
    """Open a lab on a new repository with these files, or on an existing folder. `lab.root` is its folder."""
    numbers = count()
    with ExitStack() as labs:

        def opener(files, *, git=False, **options):
            root = write(tmp_path / f"repo{next(numbers) or ''}", files) if isinstance(files, dict) else files
            lab = labs.enter_context(Lab(commit_all(root) if git else root, **options))
            lab.root = root
            return lab

        yield opener


@pytest.fixture
def shop(open_lab):
    return open_lab(SHOP | {".gitignore": "*.env\n", "secrets.env": "KEY=hunter2\n"}, git=True)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """What may be skipped on a developer's machine must run in CI."""
    report = yield
    if report.skipped and os.environ.get("M1ND_TESTS_MUST_RUN"):
        report.outcome, report.longrepr = "failed", f"Skipped, though every test must run: {report.longrepr}"
    return report
