"""What goes with a moved Rust function. Each expected text passes `cargo check --tests`."""

from tests.rust_moves import move, shared, texts


def test_comments_attributes_private_helpers_and_imports_go_with_it(open_lab):
    receipt, changed = move(
        open_lab,
        a="""
            //! Source.

            use std::collections::{BTreeMap as Map, HashSet};
            use std::fmt::Write;

            const WIDTH: usize = 4;
            const LIMIT: usize = 9;

            // Pads “é”.
            fn pad(text: &str) -> String {
                format!("{text:WIDTH$}")
            }

            /// Renders the rows.
            #[inline]
            fn f(rows: &Map<u8, &str>) -> String {
                let mut out = String::new();
                let keep = LIMIT;
                for text in rows.values().take(keep) {
                    write!(out, "{}", pad(text)).unwrap();
                }
                out
            }

            pub fn keep(seen: HashSet<u8>) -> bool {
                seen.len() + f(&Default::default()).len() < LIMIT
            }
        """,
        b="""
            use std::collections::VecDeque;

            pub fn g(_: VecDeque<u8>) {}

            #[cfg(test)]
            mod tests {}
        """,
    )
    assert changed == texts(
        a="""
            //! Source.

            use std::collections::HashSet;

            use crate::b::f;

            pub(crate) const LIMIT: usize = 9;

            pub fn keep(seen: HashSet<u8>) -> bool {
                seen.len() + f(&Default::default()).len() < LIMIT
            }
        """,
        b="""
            use std::collections::{BTreeMap as Map, VecDeque};
            use std::fmt::Write;

            use crate::a::LIMIT;

            pub fn g(_: VecDeque<u8>) {}

            const WIDTH: usize = 4;

            // Pads “é”.
            fn pad(text: &str) -> String {
                format!("{text:WIDTH$}")
            }

            /// Renders the rows.
            #[inline]
            pub(crate) fn f(rows: &Map<u8, &str>) -> String {
                let mut out = String::new();
                let keep = LIMIT;
                for text in rows.values().take(keep) {
                    write!(out, "{}", pad(text)).unwrap();
                }
                out
            }

            #[cfg(test)]
            mod tests {}
        """,
    )
    assert (receipt.source_module, receipt.dest_module) == ("crate::a", "crate::b")
    assert receipt.deps_travelled == ["WIDTH", "pad"]
    assert shared(receipt) == [("LIMIT", "private", "pub(crate)")]
    assert receipt.imports_carried == ["use std::collections::BTreeMap as Map", "use std::fmt::Write"]
    assert receipt.source_back_imported
    assert receipt.moved_visibility_bumped
    assert receipt.rustfmt == "not run"


def test_private_types_fields_and_methods_that_it_touches_are_widened(open_lab):
    receipt, changed = move(
        open_lab,
        a="""
            struct Id(u8, u8);
            struct Inner {
                id: Id,
                spare: u8,
            }
            pub struct Outer {
                inner: Inner,
            }
            struct Apart {
                id: u8,
            }

            impl Outer {
                fn inner(&self) -> &Inner {
                    &self.inner
                }
            }

            pub fn f(outer: &Outer) -> u8 {
                outer.inner().id.1
            }
        """,
    )
    assert changed == texts(
        a="""
            pub(crate) struct Id(u8, pub(crate) u8);
            pub(crate) struct Inner {
                pub(crate) id: Id,
                spare: u8,
            }
            pub struct Outer {
                inner: Inner,
            }
            struct Apart {
                id: u8,
            }

            impl Outer {
                pub(crate) fn inner(&self) -> &Inner {
                    &self.inner
                }
            }
        """,
        b="""
            use crate::a::Outer;

            pub fn g() {}

            pub fn f(outer: &Outer) -> u8 {
                outer.inner().id.1
            }
        """,
    )
    widened = [name for name, before, after in shared(receipt) if before != after]
    assert widened == ["Id", "Id::1", "Inner", "Inner::id", "Outer::inner"]


def test_relative_paths_are_respelled_and_private_modules_opened(open_lab):
    _, changed = move(
        open_lab,
        lib="mod b;\nmod x;\n",
        source="x/a",
        x="""
            use std::cmp::Ordering;

            mod a;
            mod tools {
                pub(super) fn one() -> u8 {
                    1
                }
            }
        """,
        a="""
            use super::tools;

            pub enum Kind {
                Low,
            }

            pub(super) fn f() -> (u8, super::Ordering) {
                use self::Kind::*;
                let Low = self::Kind::Low;
                (tools::one() + crate::b::g(), super::Ordering::Less)
            }
        """,
        b="pub fn g() -> u8 {\n    2\n}\n",
    )
    assert changed == texts(
        b="""
            use crate::x::tools;

            pub fn g() -> u8 {
                2
            }

            pub(crate) fn f() -> (u8, std::cmp::Ordering) {
                use crate::x::a::Kind::*;
                let Low = crate::x::a::Kind::Low;
                (tools::one() + g(), std::cmp::Ordering::Less)
            }
        """,
        x="""
            pub(crate) mod a;
            pub(crate) mod tools {
                pub(crate) fn one() -> u8 {
                    1
                }
            }
        """,
        a="pub enum Kind {\n    Low,\n}\n",
    )


def test_names_that_mean_something_else_there_are_spelled_in_full(open_lab):
    _, changed = move(
        open_lab,
        a="""
            use std::fmt::{Error, Write};

            fn helper() {}

            fn f(out: &mut String) -> Result<(), Error> {
                helper();
                out.write_str("f")
            }
        """,
        b="""
            use std::io::{Error, Result, Write};

            fn helper(_: &dyn Write) -> Result<Error> {
                todo!()
            }
        """,
    )
    assert changed == texts(
        a="pub(crate) fn helper() {}\n",
        b="""
            use std::fmt::Write as _;
            use std::io::{Error, Result, Write};

            fn helper(_: &dyn Write) -> Result<Error> {
                todo!()
            }

            fn f(out: &mut String) -> std::result::Result<(), std::fmt::Error> {
                crate::a::helper();
                out.write_str("f")
            }
        """,
    )


def test_traits_come_for_their_methods(open_lab):
    _, changed = move(
        open_lab,
        lib="mod a;\nmod b;\nmod c;\n",
        a="""
            use std::io::Read;
            use std::str::FromStr;

            use crate::c::*;

            fn f() -> u8 {
                u8::from_str("1").unwrap().twice()
            }

            fn stays(mut input: &[u8]) {
                input.read_exact(&mut []).unwrap();
            }
        """,
        c="""
            pub trait Twice {
                fn twice(self) -> u8;
            }

            impl Twice for u8 {
                fn twice(self) -> u8 {
                    self * 2
                }
            }
        """,
    )
    assert changed == texts(
        a="""
            use std::io::Read;

            fn stays(mut input: &[u8]) {
                input.read_exact(&mut []).unwrap();
            }
        """,
        b="""
            use std::str::FromStr;

            use crate::c::Twice;

            pub fn g() {}

            fn f() -> u8 {
                u8::from_str("1").unwrap().twice()
            }
        """,
    )


def test_macros_travel_or_get_a_path(open_lab):
    receipt, changed = move(
        open_lab,
        a="""
            use std::cmp::max;

            macro_rules! own {
                ($x:expr) => {
                    max($x, shared!())
                };
            }

            macro_rules! shared {
                () => {
                    base()
                };
            }

            fn base() -> u8 {
                1
            }

            fn f() -> u8 {
                own!(2)
            }

            fn stays() -> u8 {
                shared!()
            }
        """,
    )
    assert changed == texts(
        a="""
            macro_rules! shared {
                () => {
                    base()
                };
            }
            pub(crate) use shared;

            pub(crate) fn base() -> u8 {
                1
            }

            fn stays() -> u8 {
                shared!()
            }
        """,
        b="""
            use std::cmp::max;

            use crate::a::{base, shared};

            pub fn g() {}

            macro_rules! own {
                ($x:expr) => {
                    max($x, shared!())
                };
            }

            fn f() -> u8 {
                own!(2)
            }
        """,
    )
    assert receipt.deps_travelled == ["own!"]
    assert shared(receipt) == [("base", "private", "pub(crate)"), ("shared!", "private", "pub(crate)")]


def test_a_zero_byte_in_a_string_stays(open_lab):
    kept = 'pub const MAGIC: &str = "PK\0";\n'
    assert move(open_lab, a=f"pub fn f() {{}}\n\n{kept}")[1]["a"] == kept


def test_a_static_in_a_macro_call_is_shared(open_lab):
    _, changed = move(open_lab, a="thread_local!(static N: u8 = 0);\n\nfn f() -> u8 {\n    N.with(|n| *n)\n}\n", b="")
    assert changed == texts(
        a="thread_local!(pub(crate) static N: u8 = 0);\n",
        b="use crate::a::N;\n\nfn f() -> u8 {\n    N.with(|n| *n)\n}\n",
    )
