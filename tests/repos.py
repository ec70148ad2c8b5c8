"""Small repositories for tests, and the one way to read a graph back."""

import json
import subprocess
import textwrap
from pathlib import Path

SHOP = {
    "README.md": "# Shop\n\nTotals are rounded once per order.\n",
    "shop/__init__.py": "from .cart import Cart\n",
    "shop/tax.py": '''
        def rate(country):
            """Look up the sales tax of a country."""
            return 0.2 if country == "UK" else 0.0
    ''',
    "shop/cart.py": '''
        from shop.tax import rate


        class Cart:
            """The things that a customer is about to buy."""

            def __init__(self, prices):
                self.prices = prices

            def total(self):
                """Sum the prices, and add tax."""
                return sum(self.prices) * (1 + rate("UK"))


        class GiftCart(Cart):
            def total(self):
                return super().total() + 5
    ''',
    "shop/checkout.py": '''
        from shop import Cart


        def checkout(prices):
            """Charge the customer's card."""
            return Cart(prices).total()


        def receipt(cart: Cart):
            return f"{cart.total()}"


        def refund(order):
            return -order.cart.total()
    ''',
    "tests/test_checkout.py": """
        from shop.checkout import checkout


        def test_checkout():
            assert checkout([10]) == 12
    """,
}


def write(root, files):
    """Write files below a folder. Text is dedented, bytes go as they are, and None deletes."""
    for name, content in files.items():
        file = Path(root, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            file.unlink()
        else:
            file.write_bytes(content if isinstance(content, bytes) else _dedented(content).encode())
    return Path(root)


def git(root, *arguments):
    identity = ["-c", "user.name=Tests", "-c", "user.email=tests@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", "-C", root, *identity, *arguments], check=True, capture_output=True, text=True).stdout


def commit_all(root):
    for step in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "Start", "--allow-empty"]):
        git(root, *step)
    return root


def notebook(*cells, language="python"):
    """A notebook file. A cell that starts with '# ' is Markdown."""
    body = [{"cell_type": "markdown" if cell.startswith("# ") else "code", "source": cell} for cell in cells]
    return json.dumps({"nbformat": 4, "metadata": {"kernelspec": {"language": language}}, "cells": body}).encode()


def edges(lab, relation="calls"):
    """Each edge as 'source > target', by qualified name. A name that several nodes bear comes with its file."""
    nodes = lab.nodes()
    shared = set(nodes.qualname[nodes.qualname.duplicated()])
    label = {
        node.id: node.id.removeprefix("file::").replace("::fn::", ":").replace("::class::", ":")
        if node.qualname in shared
        else node.qualname
        for node in nodes.itertuples()
    }
    rows = lab.edges().query("relation == @relation")
    return {f"{label[edge.source]} > {label[edge.target]}" for edge in rows.itertuples()}


def whole_graph(lab):
    return [frame.to_dict("records") for frame in (lab.nodes(), lab.edges(), lab.unresolved())]


def _dedented(text):
    return textwrap.dedent(text[1:]).rstrip(" ") if text.startswith("\n ") else text
