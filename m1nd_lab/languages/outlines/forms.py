"""Rules for definitions that their grammar has no node of its own for, or whose name is in pieces."""

from tree_sitter import Node

from m1nd_lab.graph.model import Kind
from m1nd_lab.languages.outlines.rules import Found, find
from m1nd_lab.languages.trees import child_of, parts_of, text_of

_ELIXIR: dict[str, Kind] = {"defmodule": "module", "defimpl": "module", "defprotocol": "interface"}
_ELIXIR_FUNCTIONS = ("def", "defp", "defmacro", "defmacrop", "defguard", "defguardp", "defdelegate")
_CLOJURE: dict[str, Kind] = {"defprotocol": "interface", "definterface": "interface", "defrecord": "class"}
_CLOJURE |= {"deftype": "class", "ns": "module"}
_CLOJURE_FUNCTIONS = ("defn", "defn-", "defmacro", "defmulti", "defmethod", "deftest")
_GROOVY: dict[str, Kind] = {"class": "class", "trait": "class", "interface": "interface", "enum": "enum"}
_GROOVY_STATEMENTS = ("if", "else", "for", "while", "switch", "catch", "new", "return", "throw", "assert", "in", "try")
_JULIA_WRAPPERS = "signature type_head where_expression typed_expression binary_expression parametrized_type_expression"
_ZIG: dict[str, Kind] = {"enum": "enum", "opaque": "type"}


def _text(node: Node | None) -> str:
    return text_of(node) if node else ""


def _unquoted(string: Node | None) -> str:
    return _text(string).removeprefix("~S").removeprefix("~s").strip('"')


def clojure_form(node: Node) -> Found | None:
    values = node.children_by_field_name("value")
    if len(values) < 2 or values[0].type != "sym_lit":
        return None
    form, parameters = _text(find(values[0], "name")), " ".join(_text(child_of(node, "vec_lit")).split())
    if values[1].type == "vec_lit":
        is_method = _text(find(node.parent, "value/name")) in _CLOJURE
        return Found("function", form, values[0], signature=f"{form} {parameters}") if is_method else None
    kind, at = "function" if form in _CLOJURE_FUNCTIONS else _CLOJURE.get(form), find(values[1], "name")
    if kind is None or at is None:
        return None
    is_documented = len(values) > 2 and values[2].type == "str_lit" and form != "defmethod"
    doc, signature = _unquoted(values[2]) if is_documented else "", f"{form} {text_of(at)} {parameters}".rstrip()
    return Found(kind, text_of(at), at, doc=doc, signature=signature)


def dart_function(node: Node) -> Found | None:
    """The body is not in the signature's node, but follows it."""
    names = [child for child in node.children if child.type == "identifier"]
    at = names[-1] if names else find(node, "binary_operator [] []= ~")
    whole = node.parent if node.parent and node.parent.type == "method_signature" else node
    body = whole.next_named_sibling
    if at is None:
        return None
    return Found("function", text_of(at), at, body=body if body and body.type == "function_body" else None)


def elixir_call(node: Node) -> Found | None:
    macro = _text(find(node, "target")) if node.children and node.children[0].type == "identifier" else ""
    listed = child_of(node, "arguments") if macro in _ELIXIR or macro in _ELIXIR_FUNCTIONS else None
    if listed is None or (head := listed.named_child(0) if listed.named_child_count else None) is None:
        return None
    if macro in _ELIXIR:
        target = find(listed, "keywords/pair/value") if macro == "defimpl" else None
        statements = parts_of(find(node, "do_block") or node)[:5]
        doc = next(filter(None, (_elixir_attribute(statement, "moduledoc") for statement in statements)), "")
        *owner, name = ".".join(filter(None, (text_of(head), _text(target)))).split(".")
        return Found(_ELIXIR[macro], name, head, ".".join(owner), doc)
    if _text(find(head, "operator")) == "when":
        head = find(head, "left") or head
    at, parameters = find(head, "target operator") or head, child_of(head, "arguments")
    above, doc = node.prev_named_sibling, ""
    while above is not None and above.type in ("unary_operator", "comment") and not doc:
        doc = _elixir_attribute(above, "doc")
        above = above.prev_named_sibling
    clause_of = f"{text_of(at)}/{len(parts_of(parameters)) if parameters else 0}"
    return None if text_of(at) == "unquote" else Found("function", text_of(at), at, doc=doc, clause_of=clause_of)


def _elixir_attribute(statement: Node, name: str) -> str:
    is_named = _text(find(statement, "operand/target")) == name
    return _unquoted(find(statement, "operand/arguments/string operand/arguments/sigil")) if is_named else ""


def groovy_command(node: Node) -> Found | None:
    """This grammar sees only words and blocks. The last word before a brace is the first part of its block."""
    block = child_of(node, "block")
    if block is None or not block.named_child_count:
        return None
    before = [part for part in parts_of(node) if part.end_byte <= block.start_byte and part.type != "decorate"]
    header = [*before, block.named_children[0]]
    words, body = [text_of(part) for part in header], child_of(block, "{")
    for position, word in enumerate(words[:-1]):
        if word in _GROOVY and (at := find(header[position + 1], "identifier")):
            return Found(_GROOVY[word], text_of(at), at)
    for position, part in enumerate(header):
        if part.type != "unit" and words[position] not in ("<", ">", ",", "[]", "?"):
            break
        if at := find(part, "func/identifier"):
            is_declared = position or (text_of(at)[:1].isupper() and text_of(part).startswith(text_of(at)))
            is_statement = not {*words[:position], text_of(at)}.isdisjoint(_GROOVY_STATEMENTS)
            return Found("function", text_of(at), at) if body and is_declared and not is_statement else None
    return None


def hcl_block(node: Node) -> Found | None:
    """Named as Terraform refers to it: `aws_instance.web`, `var.region`, `data.aws_ami.ubuntu`."""
    labels = [part for part in parts_of(node) if part.type in ("identifier", "string_lit")]
    if len(labels) < 2 or not (node.parent and node.parent.parent and node.parent.parent.type == "config_file"):
        return None
    keyword, *owner, name = map(_unquoted, labels)
    owner = owner if keyword == "resource" else ["var" if keyword == "variable" else keyword, *owner]
    attributes = parts_of(child_of(node, "body") or node)
    said = next((find(a, "expression") for a in attributes if _text(find(a, "identifier")) == "description"), None)
    return Found("module" if keyword == "module" else "struct", name, labels[-1], ".".join(owner), _unquoted(said))


def julia_definition(node: Node) -> Found | None:
    kinds: dict[str, Kind] = {"struct": "struct", "module": "module", "abstract": "type", "primitive": "type"}
    kind, head = kinds.get(node.type.partition("_")[0], "function"), next(iter(parts_of(node)), None)
    wrappers = _JULIA_WRAPPERS.split() if node.type != "assignment" else ("where_expression", "typed_expression")
    while head is not None and head.type in wrappers and head.named_child_count:
        head = head.named_children[0]
    if head is None or (node.type == "assignment" and head.type != "call_expression"):
        return None
    while head.type in ("call_expression", "parametrized_type_expression") and head.named_child_count:
        head = head.named_children[0]
    at = head.named_children[-1] if head.type == "field_expression" else head
    above = node.prev_named_sibling
    doc = _unquoted(above) if above and above.type == "string_literal" else ""
    # By convention, a docstring starts with the signature, indented.
    doc = doc.partition("\n\n")[2] if doc.startswith("\n    ") else doc
    return Found(kind, text_of(at).strip(":()"), at, _text(find(head, "value")), doc)


def graphql_definition(node: Node) -> Found | None:
    """A field counts only if it takes arguments."""
    kinds: dict[str, Kind] = {"object": "class", "interface": "interface", "enum": "enum", "input": "struct"}
    kinds |= {"operation": "function", "field": "function", "directive": "function"}
    at = find(node, "name fragment_name")
    if at is None or (node.type == "field_definition" and not child_of(node, "arguments_definition")):
        return None
    kind = kinds.get(node.type.partition("_")[0], "type")
    return Found(kind, text_of(at), at, doc=_unquoted(find(node, "description")))


def objc_method(node: Node) -> Found | None:
    """Named by its selector, such as `insertObject:atIndex:`."""
    parts = [part for part in parts_of(node) if part.type in ("identifier", "method_parameter")]
    if not parts:
        return None
    pieces = [text_of(part) if part.type == "identifier" else ":" for part in parts]
    labels, colon, _ = "".join(pieces).rpartition(":")
    return Found("function", labels + colon or pieces[0], parts[0])


def objc_function(node: Node) -> Found | None:
    at = node
    while inner := at.child_by_field_name("declarator"):
        at = inner
    kind: Kind = "type" if node.type == "type_definition" else "function"
    return Found(kind, text_of(at), at) if at.type.endswith("identifier") else None


def perl_package(node: Node) -> Found | None:
    at = find(node, "name")
    kind: Kind = "class" if node.type == "class_statement" else "module"
    return Found(kind, text_of(at), at, is_open_ended=not child_of(node, "block")) if at else None


def r_assignment(node: Node) -> Found | None:
    at, value = find(node, "lhs name"), find(node, "rhs value")
    if at is None or value is None or at.type not in ("identifier", "string"):
        return None
    if node.type == "binary_operator" and _text(find(node, "operator")) not in ("<-", "<<-", "="):
        return None
    name = text_of(at).strip("\"'`")
    if value.type == "function_definition":
        is_callback = node.type == "argument" and _called_by(node) not in ("list", "c")
        return None if is_callback else Found("function", name, at, body=find(value, "body"))
    maker = _text(find(value, "function")).rpartition("::")[2] if value.type == "call" else ""
    return Found("class", name, at) if maker in ("R6Class", "setRefClass", "setClass", "ggproto") else None


def _called_by(argument: Node) -> str:
    return _text(find(argument.parent and argument.parent.parent, "function"))


def zig_declaration(node: Node) -> Found | None:
    if at := find(node, "FnProto/function"):
        return Found("function", text_of(at), at)
    at = find(node, "VarDecl/IDENTIFIER")
    keyword = find(node, "VarDecl/ErrorUnionExpr/SuffixExpr/ContainerDecl/ContainerDeclType")
    return Found(_ZIG.get(text_of(keyword.children[0]), "struct"), text_of(at), at) if at and keyword else None
