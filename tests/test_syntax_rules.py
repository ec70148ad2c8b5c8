"""What rules, patterns and strings read from one file's text."""

import pytest

from m1nd_lab.languages.endpoints import endpoints
from m1nd_lab.languages.patterns import BadPattern, Pattern
from m1nd_lab.languages.registry import language_of
from m1nd_lab.languages.scanning import scan_syntax


@pytest.mark.parametrize(
    ("language", "source", "message", "only_reads"),
    [
        ("python", "@app.route('/a', methods=['GET', 'HEAD'])\ndef a(): ...", "route GET|HEAD /a to a", True),
        ("python", "@app.route('/a', methods={'POST'})\ndef a(): ...", "route POST /a to a", False),
        ("python", "app.add_url_rule('/a', 'name', a, methods=['PUT'])", "route PUT /a to a", False),
        ("java", 'class A { @RequestMapping(path = "/a", method = M.POST) void a() {} }', "route POST /a to a", False),
        ("go", 'package p\nfunc f() { mux.HandleFunc("POST /a", a) }', "route POST /a to a", False),
        ("rust", '#[get("/a")]\n/// Why.\nfn a() {}', "route GET /a to a", True),
    ],
)
def test_a_route_has_its_method(language, source, message, only_reads):
    routes = [hit for hit in scan_syntax(language, source) if hit.rule == "route"]
    assert [(hit.message, hit.only_reads) for hit in routes] == [(message, only_reads)]


@pytest.mark.parametrize("head", ["@UseGuards(All) class", "@UseGuards(All) export class"])
def test_a_controllers_guards_are_its_routes(head):
    hits = scan_syntax("typescript", f"{head} C {{\n@UseGuards(Own)\n// Why.\n@Get() a() {{}} }}")
    assert [hit.guards for hit in hits if hit.rule == "route"] == [("Own", "All")]


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("typescript", "export const a = 1, { b } = o\nexport * as c from 'x'\nexport declare function d(): void"),
        ("rust", "pub use x::a::{self, b, y as c, Z as _};\npub fn d() {}"),
    ],
)
def test_every_exported_name_is_listed(language, source):
    assert [hit.name for hit in scan_syntax(language, source) if hit.rule == "exported"] == ["a", "b", "c", "d"]


@pytest.mark.parametrize(("parameter", "rules"), [("seen", []), ("item", ["mutable_default"])])
def test_a_nested_functions_parameter_is_not_the_default(parameter, rules):
    source = f"def f(seen=[]):\n  def g({parameter}): seen.append(1)"
    assert [hit.rule for hit in scan_syntax("python", source) if hit.rule != "dropped_result"] == rules


def test_a_handle_that_outlives_its_function_and_any_main_guard():
    source = "def f():\n  nonlocal h\n  h = open('x')\nif __name__=='__main__': pass\nif '__main__' == __name__: pass"
    assert [(hit.rule, hit.line) for hit in scan_syntax("python", source)] == [("program", 4), ("program", 5)]


@pytest.mark.parametrize(
    ("query", "language", "source", "lines"),
    [
        ("(global_statement) (pass_statement)", "python", "global a\npass", [1, 2]),
        ("; No @capture.\n(pass_statement) ; Last.", "python", "global a\npass", [2]),
        ("(jsx_element)", "typescript", "const a = <a></a>", [1]),
    ],
)
def test_a_query_without_captures_matches_whole_nodes(query, language, source, lines):
    pattern = Pattern(query, [language])
    assert [hit.line for hit in pattern.find(language, source)] == lines


def test_a_comment_alone_is_no_query():
    with pytest.raises(BadPattern):
        Pattern(";" * 200, ["python"])


@pytest.mark.parametrize(
    ("language", "source", "address"),
    [
        ("python", "get(urljoin('http://h/api/v1', '/a'))", "http://h/a"),
        ("python", "get(urljoin('http://h/api/v1', 'a'))", "http://h/api/a"),
        ("python", "get(urljoin('http://h/api/v1/', 'a'))", "http://h/api/v1/a"),
        ("javascript", "get(new URL('/a', 'http://h/api/'))", "http://h/a"),
        ("go", 'package p\nfunc f() { get(url.JoinPath("http://h/api", "/a")) }', "http://h/api/a"),
    ],
)
def test_a_reference_is_resolved_against_its_base(language, source, address):
    assert endpoints(language, source).invocations[0].arguments[0].value == address


def test_a_shebang_documents_nothing():
    assert language_of("a.sh").extract("#!/bin/sh\n# Greets.\nf() { :; }").definitions[0].doc == "Greets."
