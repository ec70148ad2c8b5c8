"""The text that a move of a Python function leaves, and the moves that would change what code means."""

import json
import subprocess
import sys
from textwrap import dedent

import pytest

from m1nd_lab import Refusal

PLAIN = "def f():\n    return 1\n"
OTHER = "def g():\n    return 2\n"


@pytest.fixture
def move(open_lab):
    """Move `f` from `a` to `b` in the package `pkg`, import every module, and return the receipt and the texts."""

    def moved(a=PLAIN, b=OTHER, dest="b", **others):
        texts = {"__init__": "", "a": a, dest: b} | others
        lab = open_lab({f"pkg/{name}{'.py' * ('.' not in name)}": text for name, text in texts.items()})
        receipt = lab.transplant("f", "pkg/a.py", f"pkg/{dest}.py")
        modules = [name for name in texts if "." not in name]
        script = "import " + ", ".join(f"pkg.{name}".replace("/", ".") for name in modules)
        subprocess.run([sys.executable, "-S", "-B", "-c", script], cwd=lab.root, check=True)
        return receipt, {name: (lab.root / f"pkg/{name}.py").read_text() for name in modules}

    return moved


def text(indented):
    return dedent(indented).lstrip("\n")


def test_comments_overloads_private_helpers_and_imports_go_with_it(move):
    receipt, texts = move(
        a='''
            """Source."""

            from __future__ import annotations

            import os
            import re
            from typing import TYPE_CHECKING, overload

            from .c import base

            if TYPE_CHECKING:
                from decimal import Decimal

            try:
                import tomllib
            except ImportError:
                tomllib = None

            # Words only.
            _WORD = re.compile(r"é")
            LIMIT = 3


            def _helper(x):
                from . import c

                return _WORD, c


            def _shared():
                return os.sep


            @overload
            def f(x: int) -> Decimal: ...
            @overload
            def f(x: str) -> Decimal: ...
            # The real one.
            def f(x):
                os = _helper(x), _shared(), LIMIT
                return os, tomllib, base
                # Never None.


            def stays():
                return _shared()
        ''',
        b='''
            """Destination."""

            import sys


            def g():
                return sys.argv


            if __name__ == "__main__":
                g()
        ''',
        dest="sub/b",
        **{"sub/__init__": "", "c": "base = 1\n"},
    )
    assert texts["a"] == text('''
        """Source."""

        from __future__ import annotations

        import os

        LIMIT = 3


        def _shared():
            return os.sep


        def stays():
            return _shared()
    ''')
    assert texts["sub/b"] == text('''
        """Destination."""

        from __future__ import annotations

        import re
        import sys
        from typing import TYPE_CHECKING, overload

        from ..a import LIMIT, _shared
        from ..c import base

        if TYPE_CHECKING:
            from decimal import Decimal

        try:
            import tomllib
        except ImportError:
            tomllib = None

        # Words only.
        _WORD = re.compile(r"é")


        def g():
            return sys.argv


        def _helper(x):
            from .. import c

            return _WORD, c


        @overload
        def f(x: int) -> Decimal: ...
        @overload
        def f(x: str) -> Decimal: ...
        # The real one.
        def f(x):
            os = _helper(x), _shared(), LIMIT
            return os, tomllib, base
            # Never None.


        if __name__ == "__main__":
            g()
    ''')
    assert (receipt.deps_travelled, receipt.source_back_imported) == (["_helper", "_WORD"], False)
    assert [(row.name, row.visibility_after) for row in receipt.deps_shared] == [
        ("LIMIT", "public"),
        ("_shared", "private"),
    ]


REFERRERS = {
    "from pkg.a import f as h  # noqa: F401\n": "from pkg.b import f as h  # noqa: F401\n",
    "from .a import f, k\nfrom .b import g\n": "from .a import k\nfrom .b import f, g\n",
    "from .a import (\n    f,\n    k,\n    k as m,\n)\n": (
        "from .a import (\n    k,\n    k as m,\n)\nfrom .b import f\n"
    ),
    "from .a import k, \\\n    f\n": "from .a import k\nfrom .b import f\n",
    "import os; from .a import f; x = 1\n": "import os; from .b import f; x = 1\n",
    "def u():\n    from .a import f\n\n    return f\n": "def u():\n    from .b import f\n\n    return f\n",
    "try:\n    from .a import f\nexcept ImportError:\n    f = None\n": (
        "try:\n    from .b import f\nexcept ImportError:\n    f = None\n"
    ),
    "from . import a\n\nx = 'é', a.f(), f'{a.f()}'\n": "from . import b\n\nx = 'é', b.f(), f'{b.f()}'\n",
    "from pkg import a\n\nx = a.f(), a.k\n": "from pkg import a, b\n\nx = b.f(), a.k\n",
    "import pkg.a\n\nx = pkg.a.f()\n": "import pkg.b\n\nx = pkg.b.f()\n",
    "import pkg.a as m\n\nx = m.f()\n": "from pkg import b\n\nx = b.f()\n",
    "from . import a\n\nb = a.f()\n": "from .b import f\n\nb = f()\n",
    "from . import a\n\nb = f = a.f()\n": "from .b import f as b_f\n\nb = f = b_f()\n",
    "def u():\n    from . import a\n    return a.f()\n": "def u():\n    from . import b\n    return b.f()\n",
    "from . import a\n\nx = a.k, lambda a: a.f\n": "from . import a\n\nx = a.k, lambda a: a.f\n",
    "from .a import *\n\nx = f()\n": "from .a import *\nfrom .b import f\n\nx = f()\n",
}


def test_every_way_of_referring_to_it_is_rewritten(move):
    receipt, texts = move(f"k = 0\n\n\n{PLAIN}", **{f"u{n}": old for n, old in enumerate(REFERRERS)})
    assert [texts[f"u{n}"] for n in range(len(REFERRERS))] == list(REFERRERS.values())
    assert [(row.file_path, row.kind) for row in receipt.refs_unresolved] == [("pkg/u15.py", "wildcard import")]


def test_a_module_is_followed_through_another_name(move):
    _, texts = move(hub="from . import a as _m\n", user="from . import hub\n\nx = hub._m.f()\n")
    assert texts["user"] == "from . import b\n\nx = b.f()\n"


def test_a_package_reaches_it_through_a_module_that_it_never_names_in_an_import(move):
    _, texts = move(hub="from . import a as _m\n", __init__="from .hub import *\n\nhub._m.f()\n")
    assert texts["__init__"].endswith("\nb.f()\n")


def test_exports_follow_it(move):
    _, texts = move(
        f"__all__ = ('k', 'f')\nk = 0\n\n\n{PLAIN}",
        f'__all__ = [\n    "g",\n]\n\n\n{OTHER}',
        __init__="from .a import *\nfrom .b import *\n",
        user="from pkg import f\n",
    )
    assert (texts["a"], texts["user"]) == ("__all__ = ('k',)\nk = 0\n", "from pkg import f\n")
    assert texts["b"].startswith('__all__ = [\n    "f",\n    "g",\n]\n')
    assert texts["__init__"] == "from .a import *\nfrom .b import *\n"


def test_the_source_keeps_its_opening_comment_and_a_tuple_of_exports(move):
    exports = "__all__ = (\n    'f',\n    'kept'\n)\nkept = 0\n"
    _, texts = move(f"# Rates of tax.\nimport os\n\n{exports}\n\ndef f():\n    return os\n")
    assert texts["a"] == "# Rates of tax.\n\n__all__ = ('kept',)\nkept = 0\n"


def test_a_module_that_is_imported_only_for_its_effect_stays_in_the_source(move):
    _, texts = move("import pkg.c\nimport pkg.hooks\n\n\ndef f():\n    return pkg.c.X\n", c="X = 1\n", hooks="")
    assert (texts["a"], texts["b"].split("\n\n")[0]) == ("import pkg.hooks\n", "import pkg.c")


def test_the_source_imports_it_back_and_the_destination_stops_importing_it(move):
    receipt, texts = move(
        "from . import c\n\n\ndef f():\n    return 1\n\n\nf.cached = True\nX = f(), c\n",
        "from .a import f as one\n\nY = one()\n",
        c="",
    )
    assert texts["a"] == "from . import c\nfrom .b import f\n\n\nX = f(), c\n"
    assert texts["b"] == "def f():\n    return 1\n\n\nf.cached = True\n\n\nY = f()\n"
    assert receipt.source_back_imported


def test_what_it_took_from_the_destination_is_called_by_its_own_name(move):
    source = "from . import b\nfrom .b import g as h\n\n\ndef f():\n    from .b import g\n\n    return b.k, h, g\n"
    _, texts = move(source.replace("h, g", "g"), f"k = 0\n\n\n{OTHER}")
    assert texts["b"].endswith("def f():\n    return k, g\n")
    _, texts = move(source.replace("    from .b import g\n\n", "").replace("h, g", "h"), f"k = 0\n\n\n{OTHER}")
    assert (texts["a"], texts["b"].endswith("def f():\n    return k, g\n")) == ("", True)


def test_a_cycle_that_only_annotations_would_make_is_avoided(move):
    _, texts = move('class C:\n    def m(self):\n        return f(self)\n\n\ndef f(c: "C"):\n    return c\n')
    assert texts["b"].startswith("from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from pkg.a import C\n\n\n")


def test_a_future_import_goes_above_all_code(move):
    source = "from __future__ import annotations\nimport os\n\n\ndef f(x: os.PathLike): ...\n"
    _, texts = move(source, '"""Doc."""\n\n__version__ = "1"\n\nimport sys\n')
    assert texts["b"].startswith(
        '"""Doc."""\n\nfrom __future__ import annotations\n\n__version__ = "1"\n\nimport os\nimport sys\n'
    )


def test_carried_imports_keep_their_style_and_stop_being_exports(move):
    source = "from os import sep as sep\nfrom os import name\nimport re  # type: ignore\n\n\ndef f(): sep, name, re\n"
    _, texts = move(source, "")
    assert texts["b"].startswith("import re  # type: ignore\nfrom os import name\nfrom os import sep\n")
    assert texts["a"] == "from os import sep as sep\n"


def test_a_module_that_is_imported_by_a_string_is_reported(move):
    receipt, _ = move(user="import importlib\n\nrun = lambda: importlib.import_module('pkg.a').f()\n")
    assert [(row.line, row.kind) for row in receipt.refs_unresolved] == [(3, "string")]


def test_a_doctest_that_imports_it_is_rewritten_or_reported(move):
    example = '"""\n    >>> from pkg.a import f\n    """\n'
    receipt, texts = move(f"def f():\n    {example}", user=example, other=example.replace("import f", "import f, k"))
    assert ("from pkg.b import f" in texts["b"], texts["user"]) == (True, example.replace("pkg.a", "pkg.b"))
    assert [(row.file_path, row.kind) for row in receipt.refs_unresolved] == [("pkg/other.py", "doctest")]


def test_private_state_goes_with_its_only_writer(move):
    _, texts = move("_n = 0\n\n\ndef f():\n    global _n\n    _n += 1\n")
    assert (texts["a"], texts["b"].startswith("_n = 0\n\n\ndef g")) == ("", True)


def test_what_others_take_from_the_source_stays_and_strings_are_reported(move):
    cells = [{"cell_type": "code", "source": "from pkg.a import f\n", "metadata": {}, "outputs": []}]
    receipt, texts = move(
        "import os\nimport re\n\n_N = K = 1\n_M = 2\n\n\n"
        'def f():\n    """\n    >>> K\n    """\n    return os, re, _M\n',
        user="from . import a\nfrom .a import _M\n\nx = 'pkg.a.f'\ny = 'pkg.a.os'\nz = lambda: getattr(a, 'f')\n",
        **{"n.ipynb": json.dumps({"cells": cells, "nbformat": 4}), "a.pyi": "def f(): ...\n", "x.md": "See pkg.a.f\n"},
    )
    assert texts["a"] == "import os\n\n_N = K = 1\n_M = 2\n"
    assert [(row.file_path[4:], row.kind) for row in receipt.refs_unresolved] == [
        ("a.pyi", "stub"), ("b.py", "doctest"), ("n.ipynb", "notebook"), *[("user.py", "string")] * 3, ("x.md", "text"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("files", "code", "words"),
    [
        ({"a": "n = 0\ndef f():\n    global n\n    n = 1\n"}, "unsafe_move", "`global`"),
        ({"a": "_n = 0\ndef f(): return _n\ndef h():\n    global _n\n    _n = 1\n"}, "unsafe_move", "rebinds"),
        ({"a": "n = 0\ndef f(): return n\n", "c": "from . import a\na.n = 1\n"}, "unsafe_move", "pkg/c.py:2"),
        ({"a": "def f(): return __file__\n"}, "unsafe_move", "__file__"),
        ({"a": "def f(): ...\nf = staticmethod(f)\n"}, "unsafe_move", "also bound"),
        ({"a": "if 0:\n    n = 1\ndef f(): return n\n"}, "unsafe_move", "not always"),
        ({"a": "import functools\n@functools.singledispatch\ndef f(x): ...\n@f.register\ndef _(x: int): ...\n"},
         "unsafe_move", "registers"),
        ({"a": "n = 0\ndef f(): return n\n", "b": "n = 1\n"}, "name_collision", "n, which f needs"),
        ({"a": "def f(): return open\n", "b": "from os import open\n"}, "name_collision", "open"),
        ({"a": "from os import open\ndef f(): return open\n", "b": "x = open\n"}, "name_collision", "a built-in"),
        ({"b": "from . import a\ndef g(f): return a.f()\n"}, "name_collision", "a local name"),
        ({"c": "from .d import f\nfrom .b import *\nf()\n", "d": PLAIN}, "name_collision", "wildcard"),
        ({"b": "from .c import x\n", "c": "from .a import f\nx = 1\n"}, "import_cycle", "pkg.b → pkg.c → pkg.b"),
    ],
)  # fmt: skip
def test_a_move_that_would_change_the_meaning_is_refused(move, files, code, words):
    with pytest.raises(Refusal) as refused:
        move(**files)
    assert (refused.value.code, words in refused.value.reason) == (code, True), refused.value.reason


@pytest.mark.parametrize("folder", ["", "src/space/"])
def test_modules_without_a_package_move_too(open_lab, folder):
    prefix = "space." * bool(folder)
    lab = open_lab({f"{folder}a.py": PLAIN, f"{folder}b.py": "", "main.py": f"from {prefix}a import f\n"})
    assert lab.transplant("f", f"{folder}a.py", f"{folder}b.py").dest_module == f"{prefix}b"
    assert (lab.root / "main.py").read_text() == f"from {prefix}b import f\n"
    assert (lab.root / f"{folder}b.py").read_text() == PLAIN
