"""What becomes of the code that names a moved Rust function. Each expected text passes `cargo check --tests`."""

from tests.rust_moves import move, texts, unresolved


def test_every_referrer_follows_and_public_paths_stay(open_lab):
    receipt, changed = move(
        open_lab,
        lib="""
            pub mod a;
            mod b;
            mod c;

            pub use a::{f as first, other};
        """,
        a="pub fn f() {}\n\npub fn other() {}\n",
        b="""
            use crate::a::f;

            pub fn g() {
                f();
            }
        """,
        c="""
            use crate::a;
            use crate::{
                a::{f as run, other},
                b::g,
            };

            fn h() {
                assert_eq!(a::f(), run());
                let f = super::a::f;
                (f(), g(), other(), "a::f");
            }
        """,
    )
    assert changed == texts(
        a="pub use crate::b::f;\n\npub fn other() {}\n",
        b="""
            pub fn g() {
                f();
            }

            pub fn f() {}
        """,
        c="""
            use crate::b::f as run;
            use crate::{a::other, b::g};

            fn h() {
                assert_eq!(crate::b::f(), run());
                let f = crate::b::f;
                (f(), g(), other(), "a::f");
            }
        """,
        lib="""
            pub mod a;
            mod b;
            mod c;

            pub use a::other;
            pub use crate::b::f as first;
        """,
    )
    assert (receipt.referencing_files, receipt.refs_rewritten) == (["src/c.rs", "src/lib.rs"], 5)
    assert unresolved(receipt) == [("src/c.rs", 7, "string")]


def test_inline_tests_get_an_import_and_the_source_keeps_what_only_they_use(open_lab):
    _, changed = move(
        open_lab,
        a="""
            use std::time::Duration;

            fn f() -> Duration {
                Duration::ZERO
            }

            #[cfg(test)]
            mod tests {
                use super::*;

                #[test]
                fn is_zero() {
                    assert_eq!(f(), Duration::ZERO);
                }
            }
        """,
        b="",
    )
    assert changed == texts(
        a="""
            #[cfg(test)]
            use std::time::Duration;

            #[cfg(test)]
            mod tests {
                use super::*;
                use crate::b::f;

                #[test]
                fn is_zero() {
                    assert_eq!(f(), Duration::ZERO);
                }
            }
        """,
        b="""
            use std::time::Duration;

            pub(crate) fn f() -> Duration {
                Duration::ZERO
            }
        """,
    )


def test_a_glob_that_loses_the_function_is_reported(open_lab):
    receipt, changed = move(
        open_lab,
        lib="mod a;\nmod b;\nmod c;\n",
        a="pub fn f() {}\n\npub fn other() {}\n",
        c="""
            use crate::a::*;

            fn h() {
                f();
                other();
            }
        """,
    )
    assert changed == texts(
        a="pub fn other() {}\n",
        b="pub fn g() {}\n\npub fn f() {}\n",
        c="""
            use crate::a::*;
            use crate::b::f;

            fn h() {
                f();
                other();
            }
        """,
    )
    assert unresolved(receipt) == [("src/c.rs", 1, "wildcard import")]


def test_a_macro_that_names_it_is_rewritten(open_lab):
    _, changed = move(
        open_lab,
        lib="""
            #[macro_use]
            mod c;
            mod a;
            mod b;
        """,
        a="""
            pub fn f() {}

            fn stays() {
                both!();
            }
        """,
        c="""
            macro_rules! both {
                () => {
                    ($crate::a::f(), f())
                };
            }
        """,
    )
    assert changed == texts(
        a="""
            use crate::b::f;

            fn stays() {
                both!();
            }
        """,
        b="pub fn g() {}\n\npub fn f() {}\n",
        c="""
            macro_rules! both {
                () => {
                    ($crate::b::f(), f())
                };
            }
        """,
    )


def test_conditions_follow_the_function_and_its_imports(open_lab):
    _, changed = move(
        open_lab,
        lib="#[cfg(not(miri))]\nmod a;\nmod b;\n",
        a="""
            #[cfg(unix)]
            use std::os::unix::ffi::OsStrExt;
            use std::path::Path;

            #[cfg(unix)]
            fn f(path: &Path) -> usize {
                path.as_os_str().as_bytes().len()
            }

            #[cfg(not(unix))]
            fn f(path: &Path) -> usize {
                path.as_os_str().len()
            }

            fn stays() -> usize {
                f("".as_ref())
            }
        """,
    )
    assert changed == texts(
        a="""
            #[cfg(unix)]
            use std::os::unix::ffi::OsStrExt;

            use crate::b::f;

            fn stays() -> usize {
                f("".as_ref())
            }
        """,
        b="""
            #[cfg(not(miri))]
            #[cfg(unix)]
            #[allow(unused_imports)]
            use std::os::unix::ffi::OsStrExt;
            #[cfg(not(miri))]
            use std::path::Path;

            pub fn g() {}

            #[cfg(unix)]
            #[cfg(not(miri))]
            pub(crate) fn f(path: &Path) -> usize {
                path.as_os_str().as_bytes().len()
            }

            #[cfg(not(unix))]
            #[cfg(not(miri))]
            pub(crate) fn f(path: &Path) -> usize {
                path.as_os_str().len()
            }
        """,
    )


def test_a_move_does_not_add_to_the_public_api(open_lab):
    receipt, changed = move(
        open_lab,
        lib="mod a;\npub mod b;\n",
        a="pub fn f() {}\n",
    )
    assert changed == texts(
        a="",
        b="pub fn g() {}\n\npub(crate) fn f() {}\n",
    )
    assert any("public API" in gap for gap in receipt.what_is_missing)


def test_imports_of_the_2015_edition_start_at_the_root(open_lab):
    _, changed = move(
        open_lab,
        edition="2015",
        lib="mod a;\nmod b;\nmod c;\n",
        a="""
            use c::Unit;
            use std::mem;

            pub fn f() -> usize {
                mem::size_of::<(Unit, ::c::Unit)>()
            }
        """,
        c="""
            use a::f;

            pub struct Unit;

            fn h() -> usize {
                f()
            }
        """,
    )
    assert changed == texts(
        a="",
        b="""
            use std::mem;

            use crate::c::Unit;

            pub fn g() {}

            pub fn f() -> usize {
                mem::size_of::<(Unit, ::c::Unit)>()
            }
        """,
        c="""
            use crate::b::f;

            pub struct Unit;

            fn h() -> usize {
                f()
            }
        """,
    )


def test_a_function_for_the_parent_is_private_there(open_lab):
    b = "mod a;\n\nfn g() {\n    a::f();\n}\n"
    _, changed = move(open_lab, a="pub(super) fn f() {}\n", source="b/a", lib="mod b;\n", b=b)
    assert changed == texts(a="", b="mod a;\n\nfn g() {\n    f();\n}\n\nfn f() {}\n")


def test_an_included_file_is_still_found(open_lab):
    a = 'const fn f() -> &\'static str {\n    include_str!("a.rs")\n}\n'
    _, changed = move(open_lab, a=a, source="x/a", lib="mod b;\nmod x;\n", x="mod a;\n", b="")
    assert changed == texts(a="", b=a.replace("a.rs", "x/a.rs"))
