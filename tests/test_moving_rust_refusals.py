"""The moves of a Rust function that are refused. None changes a byte."""

import pytest

from m1nd_lab import Refusal

MANIFEST = '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n'
MODULES = "mod a;\nmod b;\n"
CRATE = {"Cargo.toml": MANIFEST, "src/lib.rs": MODULES, "src/a.rs": "pub fn f() {}\n", "src/b.rs": "pub fn g() {}\n"}
CALLED = "fn f() {}\nfn stays() { f() }\n"
MACRO = "macro_rules! m { () => { 1 }; }\nfn f() -> u8 { m!() }\nfn stays() -> u8 { m!() }\n"
MAKER = "macro_rules! make { ($name:ident) => { fn $name() -> bool { true } }; }\n"


def case(code, words, source="src/a.rs", dest="src/b.rs", files=(), **modules):
    files = CRATE | dict(files) | {f"src/{name}.rs": text for name, text in modules.items()}
    return pytest.param(files, source, dest, code, words, id=words)


@pytest.mark.parametrize(
    ("files", "source", "dest", "code", "words"),
    [
        case("unsuitable_file", "src/lib.rs is not a module named", dest="src/lib.rs"),
        case("unsuitable_file", "src/main.rs is not a module named", source="src/main.rs", main="fn f() {}\n"),
        case("unsuitable_file", "src/c/mod.rs is not", dest="src/c/mod.rs", files={"src/c/mod.rs": "fn h() {}\n"}),
        case(
            "unsuitable_file",
            "in the crate of other/src/lib.rs",
            dest="other/src/c.rs",
            files={"other/Cargo.toml": MANIFEST, "other/src/lib.rs": "mod c;\n", "other/src/c.rs": "fn h() {}\n"},
        ),
        case("unsuitable_file", "in the crate of src/main.rs", lib="mod a;\n", main="mod b;\nfn main() {}\n"),
        case("unsuitable_file", "root of a crate", dest="tests/all.rs", files={"tests/all.rs": "fn h() {}\n"}),
        case("unsuitable_file", "No crate declares src/b.rs", lib="mod a;\n"),
        case("unsuitable_file", "built more than once", main="mod a;\nfn main() {}\n"),
        case("not_movable", "method", a="struct S;\nimpl S { fn f(&self) {} }\n"),
        case("not_movable", "inside a macro call", a="cfg_net! { pub fn f() {} }\n"),
        case("name_collision", "src/b.rs:2", b="\nstatic f: u8 = 1;\n"),
        case("name_collision", "an import", b="use std::mem::drop as f;\n"),
        case(
            "name_collision",
            "something else that is used",
            lib=f"{MODULES}mod c;\n",
            b="use crate::c::*;\nfn g() { f() }\n",
            c="pub fn f() {}\n",
        ),
        case("name_collision", "a macro", a=MACRO, b="macro_rules! m { () => { 2 }; }\n"),
        case("unsafe_move", "not in scope", a=MACRO, files={"Cargo.toml": MANIFEST.replace("2021", "2015")}),
        case("unsafe_move", "m! spells self::stays", a=MACRO.replace("1", "self::stays()").replace("fn s", "pub fn s")),
        case("unsafe_move", "only under cfg(unix)", lib="mod a;\n#[cfg(unix)]\nmod b;\n", a=CALLED),
        case("unsafe_move", "only under cfg_net!", lib="cfg_net! { mod a; }\nmod b;\n"),
        case("unsafe_move", "a macro may make it", a="flags!(Mode: 1 | 2);\nfn f(_: Mode) {}\n"),
        case("unsafe_move", "declares a module", a="fn f() { mod inner {} }\n"),
        case("unsafe_move", "declares members of S", a="pub struct S;\nfn f() { impl S { fn hidden() {} } }\n"),
        case("unsafe_move", "uses one, which make! declares", a=f"{MAKER}make!(one);\nfn f() {{ assert!(one()) }}\n"),
        case(
            "unsafe_move",
            "uses two, which make! declares",
            a=f"{MAKER}pub struct S;\nimpl S {{ make!(two); }}\nfn f() -> bool {{ S::two() }}\n",
        ),
        case("unsafe_move", "forbids", a="fn f() { unsafe {} }\n", b="#![forbid(unsafe_code)]\n"),
        case("unsafe_move", "something that stays", a="pub fn f() {}\npub mod f {}\n", b="use crate::a::f;\n"),
        case(
            "unsafe_move",
            "an import that cfg chooses",
            lib="mod b;\nmod x;\n",
            source="src/x/a.rs",
            x="#[cfg(unix)]\nuse std::rc::Rc as Shared;\n#[cfg(not(unix))]\nuse std::sync::Arc as Shared;\nmod a;\n",
            files={"src/x/a.rs": "fn f(_: super::Shared<u8>) {}\n"},
        ),
        case("syntax_error", "src/c.rs:1", lib=f"{MODULES}mod c;\n", c="fn h( { crate::a::f() }\n"),
    ],
)
def test_a_refused_move_changes_no_byte(open_lab, files, source, dest, code, words):
    lab = open_lab(files)
    before = {path: (lab.root / path).read_bytes() for path in files}
    with pytest.raises(Refusal) as refused:
        lab.transplant("f", source, dest)
    assert refused.value.code == code
    assert words in str(refused.value)
    assert {path: (lab.root / path).read_bytes() for path in files} == before


def test_a_byte_order_mark_and_line_ends_stay(open_lab):
    lab = open_lab(CRATE)
    (lab.root / "src/a.rs").write_bytes(
        "\ufeffuse std::rc::Rc;\r\n\r\nfn f(_: Rc<u8>) {}\r\n\r\nfn h() {}\r\n".encode()
    )
    (lab.root / "src/b.rs").write_bytes("\ufeff// é\r\nfn g() {}\r\n".encode())
    lab.transplant("f", "src/a.rs", "src/b.rs")
    assert (lab.root / "src/a.rs").read_bytes().decode() == "\ufefffn h() {}\r\n"
    moved = "\ufeffuse std::rc::Rc;\r\n\r\n// é\r\nfn g() {}\r\n\r\nfn f(_: Rc<u8>) {}\r\n"
    assert (lab.root / "src/b.rs").read_bytes().decode() == moved
