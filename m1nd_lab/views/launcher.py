"""Opening JupyterLab on a starter notebook. Nothing is written into the repository or the user's Jupyter settings."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from m1nd_lab.store.folders import StateFolder, write_atomically

STARTER = "investigation.ipynb"
_OVERRIDES = {
    "@jupyter-widgets/jupyterlab-manager:plugin": {"saveState": True},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}


def starter_notebook(root: Path, state: StateFolder) -> Path:
    """The project's notebook, made if it is not there. One that exists is the user's, and is left alone."""
    from nbformat import v4, writes

    file = state.project(root) / "notebooks" / STARTER
    file.parent.mkdir(exist_ok=True)
    if file.exists():
        return file
    text, code = v4.new_markdown_cell, v4.new_code_cell
    name = "".join(f"&#{ord(c)};" if c.isascii() and not (c.isalnum() or c in " .-") else c for c in root.name)
    cells = [
        text(f"# Investigating {name}\n\nChoose **Run > Run All Cells**, then ask your own questions."),
        code(f"from m1nd_lab import Lab\n\nlab = Lab({str(root)!r})\nlab.audit()"),
        text("## Ask\n\nDescribe what the code does. `lab.help()` lists every verb."),
        code('hits = lab.seek("where are errors handled", top_k=5)\nhits'),
        text(
            '## See what a change would touch\n\nPass a row from above, a name such as `"Class.method"`, or '
            '`"path:line"`. Click a node for its source and call sites.'
        ),
        code("lab.impact(hits[0]) if hits else lab.metrics()"),
        text(
            "## Work with an agent\n\nIts calls appear in the console, its edits wait there for you, and it can see "
            "what you select. To let it try an edit on your tests, give `Lab` their command, as in "
            '`check_command="pytest -q"`.'
        ),
        code("lab.serve()"),
        code("lab.console()"),
        text(
            '## Hand it on\n\n`lab.trail_save("A label")` keeps the investigation for another day. '
            '`lab.export("findings.html")` writes a report beside this notebook: the notes, the edits and who did what.'
        ),
    ]
    kernel = {"name": "python3", "display_name": "Python 3 (m1nd Lab)", "language": "python"}
    write_atomically(file, writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})).encode(), 0o644)
    return file


def jupyter_command(notebook: Path, state: StateFolder, options: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The command and environment that serve a notebook's folder, with a kernel that can import this package."""
    home = notebook.parents[1] / "jupyter"
    kernel = home / "kernels" / "python3"
    kernel.mkdir(parents=True, exist_ok=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": argv, "display_name": "Python 3 (m1nd Lab)", "language": "python"}
    write_atomically(kernel / "kernel.json", json.dumps(spec).encode())
    command = [
        *(sys.executable, "-m", "jupyterlab"),
        f"--ServerApp.root_dir={notebook.parent}",
        f"--LabApp.default_url=/lab/tree/{quote(notebook.name)}",
        f"--LabApp.app_settings_dir={_settings_folder(home)}",
        "--LabApp.extension_manager=readonly",
        *(["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
        *options,
    ]
    search_path = os.pathsep.join(filter(None, [str(home), os.environ.get("JUPYTER_PATH")]))
    return command, {**os.environ, "JUPYTER_PATH": search_path, "M1ND_STATE_DIR": str(state.path)}


def _settings_folder(home: Path) -> Path:
    """The installation's own settings, with widget state saved in notebooks and the news feed off."""
    from jupyterlab.commands import get_app_dir

    folder = home / "settings"
    with suppress(OSError):
        shutil.copytree(Path(get_app_dir()) / "settings", folder, dirs_exist_ok=True)
    (folder / "overrides.d").mkdir(parents=True, exist_ok=True)
    write_atomically(folder / "overrides.d" / "m1nd-lab.json", json.dumps(_OVERRIDES).encode())
    return folder
