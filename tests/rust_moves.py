"""Moving a function in a small Rust crate, for the tests of what that leaves."""

from textwrap import dedent

MANIFEST = '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "{}"\n'


def move(open_lab, a, source="a", edition="2021", **others):
    """Move `f` from `a` to `b`, and return the receipt and the texts that changed."""
    given = texts(**{"lib": "mod a;\nmod b;\n", "b": "pub fn g() {}\n", source: a} | others)
    lab = open_lab({"Cargo.toml": MANIFEST.format(edition)} | {f"src/{name}.rs": given[name] for name in given})
    receipt = lab.transplant("f", f"src/{source}.rs", "src/b.rs")
    now = {name: (lab.root / f"src/{name}.rs").read_text(encoding="utf-8") for name in given}
    return receipt, {"a" if name == source else name: now[name] for name in given if now[name] != given[name]}


def texts(**indented):
    return {name: dedent(text).lstrip("\n") for name, text in indented.items()}


def shared(receipt):
    return [(one.name, one.visibility_before, one.visibility_after) for one in receipt.deps_shared]


def unresolved(receipt):
    return [(one.file_path, one.line, one.kind) for one in receipt.refs_unresolved]
