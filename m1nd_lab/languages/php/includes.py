"""The files that `require` and `include` name."""

from posixpath import basename, normpath, splitext

from tree_sitter import Node

from m1nd_lab.languages.language import FoundModule, Layout, ModuleAnswer, folder_of
from m1nd_lab.languages.trees import field_parts, parts_of, text_of

_SOMEWHERE = "*"  # In place of a part of a path that is computed.
_MOST_PARTS = 12


def included_path(node: Node, depth: int = 0) -> str:
    """The path that an expression spells. One that starts with a dot is relative to the file's folder."""
    if depth > _MOST_PARTS:
        return _SOMEWHERE
    parts = parts_of(node)
    if node.type in ("string", "encapsed_string", "parenthesized_expression", "argument", "binary_expression"):
        return "".join(included_path(part, depth + 1) for part in parts)
    if node.type == "string_content":
        return text_of(node)
    if node.type == "function_call_expression" and parts[0].text in (b"dirname", b"\\dirname"):
        arguments = field_parts(node, "arguments")
        levels = text_of(arguments[1]) if len(arguments) > 1 else "1"
        if arguments and len(levels) == 1 and levels in "123456789":
            return included_path(arguments[0], depth + 1) + "/.." * int(levels)
    return {b"__DIR__": ".", b"__FILE__": "./file", b"DIRECTORY_SEPARATOR": "/"}.get(node.text or b"", _SOMEWHERE)


def find_module(module: str, importer: str, layout: Layout) -> ModuleAnswer:
    if _SOMEWHERE in module:
        # Below a folder that is computed, a folder and a name that only one file has tell it.
        tail = module.rpartition(_SOMEWHERE)[2].lstrip("/")
        named = layout.named(splitext(basename(tail))[0], importer) if "/" in tail else ()
        found = [path for path in named if f"/{path}".endswith(f"/{tail}")]
        return FoundModule(found[0]) if len(found) == 1 else "unknown"
    folders = [folder_of(importer)] if module.startswith(".") else [folder_of(importer), layout.root_of(importer)[0]]
    for path in () if module.startswith("/") else (normpath(folder + module) for folder in folders):
        if path.endswith((".php", ".phtml")) and layout.has(path):
            return FoundModule(path)
    return "unknown"
