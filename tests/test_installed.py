"""A copy that pip installed, started as users start it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from jupyter import Notebook, chromium_page, launched
from playwright.sync_api import expect
from repos import SHOP, commit_all, write

CHECKOUT = Path(__file__).parents[1]


def test_an_installed_copy_opens_and_renders_with_no_node_and_no_network(tmp_path):
    root, sources = commit_all(write(tmp_path / "shop", SHOP)), tmp_path / "sources"
    for name in ("m1nd_lab", "widgets"):
        shutil.copytree(CHECKOUT / name, sources / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / name, sources)
    pip, offline = ["-m", "pip", "--quiet"], ["--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, *pip, "wheel", *offline, "--wheel-dir", tmp_path, sources], check=True)

    # The new environment borrows this one's dependencies, but not its link to the checkout.
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (environment / "share").symlink_to(Path(sys.prefix, "share"))
    install = [environment / "bin/python", *pip, "install", *offline, "--ignore-installed"]
    subprocess.run([*install, f"git+{commit_all(sources).as_uri()}"], check=True)
    shutil.rmtree(sources)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        in_wheel = {name: wheel.read(name) for name in wheel.namelist() if name.startswith("m1nd_lab/")}
    installed = (file for file in (packages / "m1nd_lab").rglob("*.*") if file.suffix != ".pyc")
    assert in_wheel == {file.relative_to(packages).as_posix(): file.read_bytes() for file in installed}

    (environment / "bin/git").symlink_to(shutil.which("git"))
    alone = {"PATH": os.fspath(environment / "bin"), "PYTHONPATH": ""}
    with chromium_page() as page, launched(root, tmp_path, environment / "bin/m1nd-lab", **alone) as url:
        notebook = Notebook(page, url)
        notebook.run_all()
        cell = notebook.run('lab.impact("Cart.total")')
        expect(cell.locator('.m1-live .m1-box[data-node$="::checkout"]')).to_be_visible()
        expect(notebook.run("import m1nd_lab; m1nd_lab.__file__")).to_contain_text(str(packages))
        assert page.outside == []
