"""A node answers to the name that its own language gives it, and to no name of something else."""

import json

import pytest

from m1nd_lab import Refusal

CPP = {
    "db.h": """
        namespace kv {
        class DB {
         public:
          virtual int Put(const char* key) = 0;
          virtual int Get(int) = 0;
          int Put(int a, int b);
        };
        class Impl : public DB {
         public:
          int Get(int key) override;
        };
        int Repair(int level);
        }
    """,
    "impl.cc": """
        #include "db.h"
        namespace kv {
        int DB::Put(const char* k) { return 0; }
        int DB::Put(int a, int b) { return 0; }
        int Impl::Get(int key) { return 1; }
        int Repair(int level) { return 1; }
        namespace log {
        struct Writer {
          Writer(const char* s) {}
          Writer(const std::string& s, unsigned long n = 0) {}
          void Add(int n) {}
          void Add(long n) {}
          void operator()() {}
        };
        }
        struct Other {};
        void sort() {}
        }
    """,
}
JAVA = {
    "src/Node.java": """
        package org.soup;
        class Node {
            String text() { return ""; }
            void text(String text) {}
            void add(@Nullable List<String> all, int... more) {}
            void add(final Node child) {}
        }
        class Page extends Node {
            void text(String text) {}
        }
    """
}
RUST = {
    "Cargo.toml": '[package]\nname = "re-syntax"\n',
    "src/lib.rs": "mod ast;\nmod hir;\nmod parser;\npub use parser::Parser;\n",
    "src/parser.rs": "pub struct Parser;\n",
    "src/ast.rs": "pub struct Parser;\n",
    "src/hir/mod.rs": """
        pub struct Hir;
        impl Hir { pub fn concat(&self, all: Vec<Hir>) {} }
        impl fmt::Debug for Hir { fn fmt(&self, f: &mut Formatter) {} }
        impl fmt::Display for Hir { fn fmt(&self, f: &mut Formatter) {} }
    """,
}
GO = {
    "go.mod": "module example.com/acme/web\n",
    "web.go": "package web\nfunc New() {}\ntype Context struct{}\nfunc (c *Context) JSON(a, b int) {}\n",
    "bind/bind.go": "package bind\nfunc New() {}\nfunc Only() {}\n",
}
FILES = CPP | JAVA | RUST | GO
PLACES = {
    "kv::Impl::Get": "impl.cc:5",
    "::kv::log::Writer": "impl.cc:8",
    "log::Writer::Add(long)": "impl.cc:12",
    "Writer::Writer(const char *)": "impl.cc:9",
    "Writer(string, unsigned long)": "impl.cc:10",
    "Writer::operator()": "impl.cc:13",
    "db.h::Impl::Get": "impl.cc:5",
    "db.h::Repair": "impl.cc:6",
    "DB::Put(const char*)": "db.h:4",
    "DB::Put(int, int)": "impl.cc:4",
    "impl.cc::DB::Put(const char*)": "impl.cc:3",
    "org.soup.Node.text()": "src/Node.java:3",
    "Node#text()": "src/Node.java:3",
    "Node.text(java.lang.String)": "src/Node.java:4",
    "Node.text#(String)": "src/Node.java:4",
    "Node#add(List, int[])": "src/Node.java:5",
    "Node.add(Node child)": "src/Node.java:6",
    "crate::hir::Hir::concat": "src/hir/mod.rs:2",
    "re_syntax::hir::Hir::concat(Vec<Hir>)": "src/hir/mod.rs:2",
    "re_syntax::Parser": "src/parser.rs:1",
    "re_syntax::ast::Parser": "src/ast.rs:1",
    "<Hir as Debug>::fmt": "src/hir/mod.rs:3",
    "<Hir as std::fmt::Display>::fmt": "src/hir/mod.rs:4",
    "example.com/acme/web.New": "web.go:2",
    "example.com/acme/web/bind.New": "bind/bind.go:2",
    "(*Context).JSON": "web.go:4",
    "web.(*Context).JSON(int, int)": "web.go:4",
}
UNKNOWN = (
    "Other::Get", "Other::sort", "Missing::Add", "std::sort", "log::sort", "errors.New", "other.org/web.New",
    "example.com/acme/web.Only", "org.other.Node", "crate::ast::Hir", "<Hir as Clone>::fmt", "Node.text(int)",
    "Writer::Add(unsigned)", "Page.text()", "(", "#", "<>", "::",
)  # fmt: skip
AMBIGUOUS = ("kv::log::Writer::Add", "org.soup.Node.text", "Node.add()", "text()", "Hir::fmt", "DB::Put")


def outcome(lab, reference):
    try:
        node = lab.impact(reference).source_node
    except Refusal as refusal:
        return refusal.code
    return f"{node.file_path}:{node.line}"


def test_a_name_is_taken_as_its_language_writes_it(open_lab):
    lab = open_lab(FILES)
    expected = PLACES | dict.fromkeys(UNKNOWN, "unknown_node") | dict.fromkeys(AMBIGUOUS, "ambiguous_node")
    assert {reference: outcome(lab, reference) for reference in expected} == expected


def test_parameters_that_fit_nothing_lead_to_the_overloads(open_lab):
    lab = open_lab(JAVA)
    for reference, reason, count in (("Node.text(int)", "parameters of no text", 2), ("Page.text()", "base type", 1)):
        with pytest.raises(Refusal, match=reason) as refused:
            lab.impact(reference)
        assert len(refused.value.details["candidates"]) == count


def test_a_pure_virtual_method_points_to_its_body(open_lab):
    lab = open_lab({"a.cc": "struct A {\n  virtual void f(int) = 0;\n};\nvoid A::f(int n) {}\n"})
    result = lab.impact("A::f")
    assert result.source_node.line == 2 and any("a.cc:4" in gap for gap in result.what_is_missing)


def test_a_stated_id_does_not_hide_code(open_lab):
    edge = {"source": "file::a.py::fn::make", "target": "Store"}
    graph = json.dumps({"nodes": [{"id": "Store"}], "edges": [edge]})
    lab = open_lab({"a.py": "class Store: pass\ndef make(): pass\n", "g.json": graph})
    lab.ingest("g.json", adapter="json")
    with pytest.raises(Refusal, match="matches 2 nodes") as refused:
        lab.impact("Store")
    assert {outcome(lab, candidate) for candidate in refused.value.details["candidates"]} == {"a.py:1", "g.json:1"}
    for result in (lab.impact("g.json::Store"), lab.why("make", "g.json::Store")):
        assert "a.py:2 make - relates_to Store, stated at g.json:1" in str(result)
    assert lab.impact(lab.impact("make")[0]).source == "Store"
