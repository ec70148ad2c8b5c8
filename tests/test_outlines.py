"""Languages that give definitions only: a small file in, and its nodes out."""

import random
from textwrap import dedent

import pytest

from m1nd_lab.languages.outlines.tables import OUTLINES
from m1nd_lab.languages.registry import language_of

# Each node is 'kind qualname line-last | signature | doc'.
FILES = {
    "a.sh": (
        """
        # Greets.
        greet() {
          inner() { :; }
        }
        function part { :; }
        """,
        [
            "function greet 2-4 | greet() | Greets.",
            "function greet.inner 3-3 | inner()",
            "function part 5-5 | function part",
        ],
    ),
    "a.clj": (
        """
        (ns a)
        (defn ^:private f "Doc." [x] x)
        (defprotocol P (m [x]))
        (defrecord R [a] P (m [x] 1))
        """,
        [
            "module a 1-1 | ns a",
            "function f 2-2 | defn f [x] | Doc.",
            "interface P 3-3 | defprotocol P",
            "function P.m 3-3 | m [x]",
            "class R 4-4 | defrecord R [a]",
            "function R.m 4-4 | m [x]",
        ],
    ),
    "a.cmake": (
        """
        function(f a)
        endfunction()
        macro(m)
        endmacro()
        """,
        [
            "function f 1-2 | function(f a)",
            "function m 3-4 | macro(m)",
        ],
    ),
    "a.dart": (
        """
        /// Doc.
        class A {
          A.named();
          int get x => 1;
          /// Runs.
          @override
          void run() {
            void inner() {}
          }
        }
        mixin M {}
        enum E { a }
        typedef F = int;
        """,
        [
            "class A 2-10 | class A | Doc.",
            "function A.named 3-3 | A.named()",
            "function A.x 4-4 | int get x",
            "function A.run 7-9 | void run() | Runs.",
            "function A.run.inner 8-8 | void inner()",
            "class M 11-11 | mixin M",
            "enum E 12-12 | enum E",
            "type F 13-13 | typedef F = int",
        ],
    ),
    "a.ex": (
        """
        defmodule A.B do
          @moduledoc "M."
          @doc "Adds."
          @spec add(a) :: b
          def add(a) when a, do: 1
          defp z do
          end
        end
        defimpl P, for: X do
        end
        """,
        [
            "module A.B 1-8 | defmodule A.B | M.",
            "function A.B.add 5-5 | def add(a) when a, do: 1 | Adds.",
            "function A.B.z 6-7 | defp z",
            "module P.X 9-10 | defimpl P, for: X",
        ],
    ),
    "a.elm": (
        """
        module A exposing (..)
        {-| Doc. -}
        f : Int
        f x = 1
        type T = A
        type alias R = Int
        """,
        [
            "function f 4-4 | f x | Doc.",
            "type T 5-5 | type T = A",
            "type R 6-6 | type alias R = Int",
        ],
    ),
    "a.erl": (
        """
        -module(a).
        -record(r, {a}).
        -type t() :: a.
        %% Doc.
        -spec f(a) -> b.
        f(0) -> 1;
        f(N) -> 2.
        -define(M(X), X).
        """,
        [
            "struct r 2-2 | -record(r, {a}).",
            "type t 3-3 | -type t() :: a.",
            "function f 6-7 | f(0) -> 1 | Doc.",
        ],
    ),
    "a.f90": (
        """
        ! Doc.
        module m
         type :: p
          integer :: x
         end type
         interface gen
         end interface
        contains
         subroutine s(a)
         end subroutine
         integer function f(a)
         end function
        end module
        program main
        end program
        """,
        [
            "module m 2-13 | module m | Doc.",
            "struct m.p 3-5 | type :: p",
            "interface m.gen 6-7 | interface gen",
            "function m.s 9-10 | subroutine s(a)",
            "function m.f 11-12 | integer function f(a)",
            "module main 14-15 | program main",
        ],
    ),
    "a.gd": (
        """
        class_name A
        func f(a):
            pass
        class B:
            func _init():
                pass
        enum E { A }
        """,
        [
            "function f 2-3 | func f(a):",
            "class B 4-6 | class B:",
            "function B._init 5-6 | func _init():",
            "enum E 7-7 | enum E",
        ],
    ),
    "a.graphql": (
        """
        "Doc."
        type Q { user(id: ID): U
         n: Int }
        interface I { a: Int }
        enum E { A }
        input In { a: Int }
        union U = A | B
        scalar D
        query Get { a }
        fragment F on Q { a }
        extend type Q { b: Int }
        """,
        [
            "class Q 2-3 | type Q | Doc.",
            "function Q.user 2-2 | user(id: ID): U",
            "interface I 4-4 | interface I",
            "enum E 5-5 | enum E",
            "struct In 6-6 | input In",
            "type U 7-7 | union U = A | B",
            "type D 8-8 | scalar D",
            "function Get 9-9 | query Get",
            "type F 10-10 | fragment F on Q",
            "class Q 11-11 | extend type Q",
        ],
    ),
    "a.groovy": (
        """
        /** Doc. */
        class A extends B {
          A() {}
          def m(x) {
            if (x) { each(x) { 1 } }
            def y = run(x) { 2 }
          }
          @Override
          List<String> n() { 2 }
        }
        enum E { X }
        def top() { }
        """,
        [
            "class A 2-10 | class A extends B | Doc.",
            "function A.A 3-3 | A()",
            "function A.m 4-7 | def m(x)",
            "function A.n 9-9 | List<String> n()",
            "enum E 11-11 | enum E",
            "function top 12-12 | def top()",
        ],
    ),
    "a.hs": (
        """
        module A where
        -- | Doc.
        f :: Int -> Int
        f 0 = 1
        f n = g n where g x = x
        v = 1
        data D = D
        newtype N = N Int
        type T = Int
        class C a where
          m :: a
        instance C D where
          m = D
        """,
        [
            "function f 4-5 | f 0 = 1 | Doc.",
            "function v 6-6 | v = 1",
            "struct D 7-7 | data D = D",
            "struct N 8-8 | newtype N = N Int",
            "type T 9-9 | type T = Int",
            "interface C 10-11 | class C a where",
            "function C.m 11-11 | m :: a",
            "class C.D 12-13 | instance C D where",
            "function C.D.m 13-13 | m = D",
        ],
    ),
    "a.jl": (
        """
        module M
        "Doc."
        function f(x::T) where T
        end
        g(x) = 1
        struct P{T} <: A
         x
        end
        abstract type A end
        macro m(x) end
        Base.show(io)::Int = 1
        function h end
        x = 1
        end
        """,
        [
            "module M 1-14 | module M",
            "function M.f 3-4 | function f(x::T) where T | Doc.",
            "function M.g 5-5 | g(x) = 1",
            "struct M.P 6-8 | struct P{T} <: A",
            "type M.A 9-9 | abstract type A end",
            "function M.m 10-10 | macro m(x) end",
            "function M.Base.show 11-11 | Base.show(io)::Int = 1",
            "function M.h 12-12 | function h end",
        ],
    ),
    "a.lua": (
        """
        -- Adds.
        local function add(a, b) end
        function M.sub(a) end
        function M:mul() end
        M.div = function(a) end
        local t = { f = function() end }
        local g = function() end
        """,
        [
            "function add 2-2 | local function add(a, b) end | Adds.",
            "function M.sub 3-3 | function M.sub(a) end",
            "function M.mul 4-4 | function M:mul() end",
            "function M.div 5-5 | M.div = function(a) end",
            "function f 6-6 | f = function() end",
            "function g 7-7 | local g = function() end",
        ],
    ),
    "a.m": (
        """
        // Doc.
        @interface A : B
        - (void)a:(int)x b:(int)y;
        @end
        @implementation A (Cat)
        - (void)a:(int)x b:(int)y {}
        + (id)n {}
        @end
        @protocol P
        @end
        static int *f(int a) {}
        struct S { int a; };
        typedef int T;
        """,
        [
            "class A 2-4 | @interface A : B | Doc.",
            "class A 5-8 | @implementation A (Cat)",
            "function A.a:b: 6-6 | - (void)a:(int)x b:(int)y",
            "function A.n 7-7 | + (id)n",
            "interface P 9-10 | @protocol P",
            "function f 11-11 | static int *f(int a)",
            "struct S 12-12 | struct S",
            "type T 13-13 | typedef int T",
        ],
    ),
    "a.ml": (
        """
        (** Doc. *)
        let rec f x = let y = 1 in y and g = fun x -> x
        let v = 1
        type t = A
        module M = struct let h () = 1 end
        module type S = sig val k : int -> int end
        class c = object method m = 1 end
        exception E
        external e : int -> int = "e"
        """,
        [
            "function f 2-2 | let rec f x | Doc.",
            "function g 2-2 | g",
            "type t 4-4 | type t",
            "module M 5-5 | module M",
            "function M.h 5-5 | h ()",
            "interface S 6-6 | module type S",
            "function S.k 6-6 | val k : int -> int",
            "class c 7-7 | class c",
            "function c.m 7-7 | method m",
            "type E 8-8 | exception E",
            'function e 9-9 | external e : int -> int = "e"',
        ],
    ),
    "a.pl": (
        """
        package A::B;
        # Adds.
        sub add { 1 }
        package C { sub d ($x) { } }
        """,
        [
            "module A::B 1-3 | package A::B",
            "function A::B.add 3-3 | sub add | Adds.",
            "module C 4-4 | package C",
            "function C.d 4-4 | sub d ($x)",
        ],
    ),
    "a.ps1": (
        """
        # Doc.
        function Get-A($x) { 1 }
        class C { C() {} [int] M() { return 1 } }
        enum E { A }
        """,
        [
            "function Get-A 2-2 | function Get-A($x) | Doc.",
            "class C 3-3 | class C",
            "function C.C 3-3 | C()",
            "function C.M 3-3 | [int] M()",
            "enum E 4-4 | enum E",
        ],
    ),
    "a.proto": (
        """
        syntax = "proto3";
        // Doc.
        message M {
          enum E { A = 0; }
        }
        service S {
          rpc Get(M) returns (M);
        }
        """,
        [
            "struct M 3-5 | message M | Doc.",
            "enum M.E 4-4 | enum E",
            "interface S 6-8 | service S",
            "function S.Get 7-7 | rpc Get(M) returns (M)",
        ],
    ),
    "a.r": (
        """
        #' Adds.
        add <- function(a, b) { inner = function() 1 }
        x <- 1
        P <- R6Class('P', public = list(go = function() 1))
        """,
        [
            "function add 2-2 | add <- function(a, b) | Adds.",
            "function add.inner 2-2 | inner = function()",
            "class P 4-4 | P <- R6Class('P', public = list(go = function() 1))",
            "function P.go 4-4 | go = function()",
        ],
    ),
    "a.sol": (
        """
        /// @title Doc.
        contract C is B {
          struct S { uint a; }
          event Sent();
          constructor() {}
          /// @dev Pays.
          function pay(
            uint a
          ) public {}
        }
        interface I { function g() external; }
        """,
        [
            "class C 2-10 | contract C is B | Doc.",
            "struct C.S 3-3 | struct S",
            "type C.Sent 4-4 | event Sent()",
            "function C.constructor 5-5 | constructor()",
            "function C.pay 7-9 | function pay(uint a) public | Pays.",
            "interface I 11-11 | interface I",
            "function I.g 11-11 | function g() external",
        ],
    ),
    "a.sql": (
        """
        -- Doc.
        CREATE TABLE s.users (id int);
        CREATE VIEW v AS SELECT 1;
        CREATE FUNCTION f(a int) RETURNS int AS $$ SELECT 1 $$ LANGUAGE sql;
        CREATE TYPE e AS ENUM ('a');
        CREATE MATERIALIZED VIEW w AS SELECT 1;
        """,
        [
            "struct s.users 2-2 | CREATE TABLE s.users (id int) | Doc.",
            "struct v 3-3 | CREATE VIEW v AS SELECT 1",
            "function f 4-4 | CREATE FUNCTION f(a int) RETURNS int AS $$ SELECT 1 $$ LANGUAGE sql",
            "type e 5-5 | CREATE TYPE e AS ENUM ('a')",
            "struct w 6-6 | CREATE MATERIALIZED VIEW w AS SELECT 1",
        ],
    ),
    "a.tf": (
        """
        # Doc.
        resource "aws_x" "web" {
          inner { }
        }
        variable "v" { description = "D." }
        """,
        [
            'struct aws_x.web 2-4 | resource "aws_x" "web" | Doc.',
            'struct var.v 5-5 | variable "v" | D.',
        ],
    ),
    "a.zig": (
        """
        /// Doc.
        pub fn f(a: u8) void {}
        const S = struct { fn m() void {} };
        const E = enum { a };
        const U = union { a: u8 };
        const x = 1;
        test "t" {}
        """,
        [
            "function f 2-2 | pub fn f(a: u8) void | Doc.",
            "struct S 3-3 | const S = struct",
            "function S.m 3-3 | fn m() void",
            "enum E 4-4 | const E = enum",
            "struct U 5-5 | const U = union",
        ],
    ),
}
TEXTS = {path: dedent(text).lstrip() for path, (text, _) in FILES.items()}


def test_every_language_has_a_file():
    assert {language_of(path).name for path in FILES} == set(OUTLINES)


@pytest.mark.parametrize("path", FILES)
def test_definitions(path):
    facts = language_of(path).extract(TEXTS[path])
    found = [f"{d.kind} {d.qualname} {d.line}-{d.line_end} | {d.signature} | {d.doc}" for d in facts.definitions]
    assert facts.problem is None
    assert [node.rstrip(" |") for node in found] == FILES[path][1]


def test_they_become_nodes_that_only_contain_each_other(open_lab):
    lab = open_lab(TEXTS)
    nodes = lab.nodes().query("kind != 'file'")
    assert len(set(nodes.id)) == sum(len(expected) for _, expected in FILES.values())
    assert set(lab.edges().relation) == {"contains"}


@pytest.mark.parametrize("path", FILES)
def test_a_damaged_file_is_still_read(path):
    chance, text = random.Random(0), TEXTS[path]
    for _ in range(60):
        start = chance.randrange(len(text))
        facts = language_of(path).extract(text[:start] + text[start + chance.choice([1, 3, 10, 10**6]) :])
        assert all(d.line_start <= d.line <= d.line_end for d in facts.definitions)
