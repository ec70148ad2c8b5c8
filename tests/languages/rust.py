from languages import Case


def manifest(name, rest=""):
    return f'[package]\nname = "{name}"\nedition = "2021"\n{rest}'


ITEM = "struct Item;\nimpl Item { " + " ".join(f"fn {name}(&self) {{}}" for name in "abcdefgh") + " }\n"
EVERY_METHOD = [f"run > Item.{name}" for name in "abcdefgh"]

CASES = {
    "a published crate is not its namesake in the workspace, and log fields are code": Case(
        {
            "config/Cargo.toml": '[package]\nname = "config"\nedition = "2021"',
            "config/src/lib.rs": "pub fn load() {}",
            "app/Cargo.toml": '[package]\nname = "app"\nedition = "2021"\n[dependencies]\nconfig = "0.14"',
            "app/src/main.rs": """
                fn a() {}
                fn b() {}
                fn main() { config::load(); tracing::info!(x = %a(), y = ?b(), "done"); }
            """,
        },
        calls=["main > a", "main > b"],
    ),
    "the module tree": Case(
        {
            "lib.rs": """
                mod old;
                mod new;
                #[path = "odd/place.rs"] mod moved;
                mod inline { pub mod deep; pub fn near() { super::top(); absent() } }
                fn top() { old::inner::work(); new::inner::work(); moved::far(); inline::deep::down() }
                fn absent() {}
            """,
            "old/mod.rs": "pub mod inner;\nfn parent() {}\n",
            "old/inner.rs": "pub fn work() { super::parent() }\n",
            "new.rs": "pub mod inner;\n",
            "new/inner.rs": "pub fn work() { crate::inline::near() }\n",
            "odd/place.rs": "pub fn far() {}\n",
            "inline/deep.rs": "pub fn down() { self::down() }\n",
        },
        calls=[
            *("top > old/inner.rs:work", "top > new/inner.rs:work", "top > far", "top > down", "down > down"),
            *("inline.near > top", "old/inner.rs:work > parent", "new/inner.rs:work > inline.near"),
        ],
        unresolved=["absent"],
    ),
    "use trees, globs and re-exports": Case(
        {
            "src/lib.rs": """
                mod spawn; mod a; mod b; mod user;
                pub use spawn::spawn;
                pub use self::{a::*, b::*};
            """,
            "src/spawn.rs": "pub fn spawn() {}\npub fn other() {}\n",
            "src/a.rs": "pub fn shared() {}\npub enum Kind { Big(u8) }\npub fn swap() {}\n",
            "src/b.rs": "fn shared() {}\n",
            "src/user.rs": """
                use std::{io::*, mem::swap};
                use crate::{spawn::{self as tasks}, shared as common, *};
                use Kind::*;
                fn run(spawn_count: u8) { spawn(); tasks::other(); common(); Big(1); swap(); }
                fn hidden(spawn: fn()) { spawn() }
                mod tests { use super::*; fn check() { run(1); common() } }
            """,
        },
        calls=[
            *("run > spawn", "run > other", "run > src/a.rs:shared", "run > Kind"),
            *("tests.check > run", "tests.check > src/a.rs:shared"),
        ],
    ),
    "crates of a workspace": Case(
        {
            "Cargo.toml": '[workspace]\nmembers = ["*"]\n',
            "base/Cargo.toml": manifest("shop-base"),
            "base/src/lib.rs": "pub fn price() {}\n#[macro_export]\nmacro_rules! tag { () => { $crate::price() } }\n",
            "log/Cargo.toml": manifest("log"),
            "log/src/lib.rs": "pub fn flush() {}\n",
            "app/Cargo.toml": manifest("app", '[dependencies]\nbase = { package = "shop-base", path = "../base" }\n'),
            "app/src/lib.rs": "pub fn serve() { base::price(); base::tag!(); log::flush() }\n",
            "app/src/main.rs": "mod cli;\nfn start() { app::serve() }\n",
            "app/src/cli.rs": "fn parse() { crate::start() }\n",
            "app/tests/smoke.rs": "mod common;\nuse app::serve;\nfn smoke() { serve(); common::setup() }\n",
            "app/tests/common/mod.rs": "pub fn setup() {}\n",
        },
        calls=[
            *("serve > price", "serve > tag", "tag > price", "start > serve", "parse > start"),
            *("smoke > serve", "smoke > setup"),
        ],
    ),
    "impl blocks and traits": Case(
        {
            "lib.rs": """
                mod more;
                trait Named { fn name(&self) -> String; }
                trait Shape: Named { fn area(&self) -> u8; fn show(&self) { self.name(); } }
                struct Disc { area: u8 }
                impl Disc { fn new() -> Self { Self { area: 1 } } fn twice(&self) { self.area(); } }
                fn by_value() { Disc::new().show() }
                fn by_object(shape: Box<dyn Shape + Send>) { shape.area(); }
                fn by_bound<T>(shape: &T, other: impl Named) where T: Clone + Shape { shape.show(); other.name(); }
                fn unbound<T>(shape: T) { shape.area(); }
            """,
            "more.rs": """
                use crate::{Disc, Shape};
                impl Shape for Disc { fn area(&self) -> u8 { self.area } }
            """,
        },
        calls=[
            *("Shape.show > Named.name", "Disc.new > Disc", "Disc.twice > Disc.area", "by_value > Disc.new"),
            *("by_value > Shape.show", "by_object > Shape.area", "by_bound > Shape.show", "by_bound > Named.name"),
        ],
        inherits=["Shape > Named", "Disc > Shape"],
        overrides=["Disc.area > Shape.area"],
        member_of=["Disc.new > Disc", "Disc.twice > Disc", "Disc.area > Disc"],
    ),
    "extension traits and conversions": Case(
        {
            "lib.rs": """
                trait Source {}
                trait SourceExt: Source { fn drain(&self) {} }
                impl<S: Source + ?Sized> SourceExt for S {}
                trait Loud { fn shout(&self); }
                impl Loud for str { fn shout(&self) {} }
                struct Pipe; struct Rock; struct Id;
                impl Source for Pipe {}
                impl From<Pipe> for Id { fn from(_: Pipe) -> Id { Id } }
                impl From<u8> for Id { fn from(_: u8) -> Id { Id } }
                fn run(pipe: Pipe, text: String) { pipe.drain(); text.shout(); Id::from(pipe); }
                fn other(rock: Rock, count: u8) { rock.drain(); count.shout(); }
            """
        },
        calls=["run > SourceExt.drain", "run > str.shout", "run > lib.rs:Id.from#(Pipe)"],
    ),
    "an outside type's own methods come first": Case(
        {
            "lib.rs": """
                trait Bits { fn to_bits(self) -> u32; }
                impl Bits for f32 { fn to_bits(self) -> u32 { f32::to_bits(self) } }
                trait Key { fn key(&self); }
                impl Key for str { fn key(&self) {} }
                impl Key for String { fn key(&self) { self[..].key() } }
                struct Name;
                impl From<Name> for String { fn from(_: Name) -> String { String::from("name") } }
                fn run(weight: f32) { weight.to_bits(); }
            """
        },
        calls=["String.key > str.key"],
    ),
    "patterns": Case(
        {
            "lib.rs": ITEM
            + """
struct Pair(u8, Item);
struct Holder { item: Item }
enum Tree<T> { Leaf(T), Fork { left: Box<Item> }, Empty }
fn run(tree: Tree<Item>, Pair(_, second): Pair, holder: Option<Holder>, all: &[Item], pair: (u8, Item)) {
    match tree { Tree::Leaf(x) => x.a(), Tree::Fork { left: ref x } => x.b(), Tree::Empty => {} }
    second.c();
    let Some(Holder { item }) = holder else { return };
    item.d();
    if let [first, rest @ ..] = all { first.e(); rest[0].f() }
    let (_, last) = pair;
    last.g();
    pair.1.h();
}
"""
        },
        calls=EVERY_METHOD,
        unresolved=[],
    ),
    "containers, closures and futures": Case(
        {
            "lib.rs": "use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::{Arc, Mutex}};\n"
            + ITEM
            + """
async fn load() -> std::io::Result<Vec<Item>> { todo!() }
async fn run(shared: Arc<Mutex<Item>>, cell: Rc<RefCell<Option<Item>>>, map: HashMap<u8, Item>) {
    shared.lock().unwrap().a();
    cell.borrow().as_ref().map(|item| item.b());
    for (_, item) in &map { item.c() }
    load().await?.iter().enumerate().for_each(|(_, item)| item.d());
    map.values().filter_map(|item| Some(item)).collect::<Vec<_>>()[0].e();
    let mut later = Vec::new();
    later.push(Item);
    later.pop().unwrap().f();
    let mut found = None;
    found = map.get(&1);
    if let Some(item) = found { item.clone().g() }
    (*shared.lock().unwrap()).h();
}
"""
        },
        calls=["run > load", *EVERY_METHOD],
    ),
    "generics, associated types and Deref": Case(
        {
            "lib.rs": ITEM
            + """
struct Wrap<T>(T);
impl<T> std::ops::Deref for Wrap<T> { type Target = T; fn deref(&self) -> &Self::Target { &self.0 } }
struct Walk;
impl Iterator for Walk { type Item = Item; fn next(&mut self) -> Option<Self::Item> { None } }
trait Key { fn key(&self); }
trait Store { type Id: Key; fn id(&self) -> Self::Id; }
type Many<T> = Vec<T>;
fn with<F, R>(task: F) -> R where F: FnOnce(&Item) -> R { todo!() }
fn stored<S: Store>(store: S) { store.id().key() }
fn run(wrap: Wrap<Item>, mut walk: Walk, many: Many<Item>, items: impl Iterator<Item = Item>) {
    wrap.a();
    walk.next().unwrap().b();
    for item in walk { item.c() }
    many[0].d();
    with(|item| { item.e(); item }).f();
    items.last().unwrap().g();
    Item::default().h();
}
"""
        },
        calls=["stored > Store.id", "stored > Key.key", "run > Walk.next", "run > with", *EVERY_METHOD],
    ),
    "inference through generic types": Case(
        {
            "lib.rs": "use std::{collections::HashMap, sync::{Arc, Mutex}};\n"
            + ITEM
            + """
trait Link { type Handle; }
struct Node;
impl Link for Node { type Handle = Arc<Item>; }
struct List<L>(L);
impl<L: Link> List<L> { fn of(link: L) -> Self { todo!() } fn pop(&self) -> Option<L::Handle> { None } }
fn first<I: IntoIterator>(items: I) -> I::Item { todo!() }
fn run(node: Node, all: Vec<Item>, deep: Arc<Mutex<HashMap<u8, Vec<Option<Item>>>>>) {
    List::of(node).pop().unwrap().a();
    first(all).b();
    deep.lock().unwrap()[&1].iter().count();
}
struct Tag<T>(T);
impl Tag<Item> { fn show(&self) {} }
impl Tag<Node> { fn show(&self) {} }
fn tagged(tag: Tag<Node>) { tag.show() }
trait Visit { fn walk(self); fn step(self); fn both(&self) {} }
impl Visit for Node { fn walk(self) { self.step() } fn step(self) {} }
impl Visit for &Node { fn walk(self) {} fn step(self) {} }
impl Visit for Vec<Node> { fn walk(self) {} fn step(self) {} }
fn foreign(nodes: Vec<Node>, items: Vec<Item>) { nodes.both(); items.walk() }
"""
        },
        calls=[
            *("run > List.of", "run > List.pop", "run > Item.a", "run > first", "run > Item.b"),
            *("tagged > lib.rs:Tag.show#2", "lib.rs:Node.walk > lib.rs:Node.step", "foreign > Visit.both"),
        ],
        unresolved=[],
    ),
    "pinned fields": Case(
        {
            "lib.rs": """
                use std::pin::Pin;
                trait Source { fn pull(self: Pin<&mut Self>); }
                impl<P: Source> Source for Pin<P> { fn pull(self: Pin<&mut Self>) {} }
                pin_project! { struct Take<S> { #[pin] inner: S } }
                impl<S: Source> Take<S> { fn step(self: Pin<&mut Self>) { self.project().inner.as_mut().pull() } }
            """
        },
        calls=["Take.step > Source.pull"],
        overrides=["Pin.pull > Source.pull"],
    ),
    "conditions choose Linux": Case(
        {
            "lib.rs": """
                #[cfg(windows)] #[path = "win.rs"] mod sys;
                #[cfg(all(unix, not(target_os = "macos")))] #[path = "posix.rs"] mod sys;
                cfg_not_net! { use sys::stub as dial; }
                cfg_net! { use sys::connect as dial; }
                cfg_if::cfg_if! { if #[cfg(loom)] { use sys::stub as wait; } else { use sys::sleep as wait; } }
                fn run() { sys::open(); dial(); wait() }
            """,
            "win.rs": "pub fn open() {}\n",
            "posix.rs": "pub fn open() {}\npub fn stub() {}\npub fn connect() {}\npub fn sleep() {}\n",
        },
        calls=["run > posix.rs:open", "run > connect", "run > sleep"],
    ),
    "macros and their arguments": Case(
        {
            "lib.rs": "#[macro_use] mod macros;\nmod private;\nmod user;\n",
            "macros.rs": "macro_rules! check { ($e:expr) => { report($e); $e.report() } }\nfn report() {}\n",
            "private.rs": "macro_rules! info { () => {} }\n",
            "user.rs": ITEM
            + """
fn check() {}
thread_local! { static CURRENT: Item = Item; }
fn run(item: Item, maybe: Option<Item>) {
    check!(item.a());
    info!(target: "x", "{}", item.b());
    assert!(matches!(maybe, Some(inner) if inner.c()), "{name}", name = item.d());
    vec![item; 2][0].e();
    CURRENT.with(|current| current.f());
    select! { got = async { item } => { got.g() } _ = item.h() => {} }
    stringify!(check());
}
""",
        },
        calls=["run > macros.rs:check", "macros.rs:check > report", *EVERY_METHOD],
    ),
    "definitions and references": Case(
        {
            "lib.rs": """
                type Score = u8;
                enum Mode { Fast }
                trait Rank { fn rank(&self) -> Score; }
                struct Board { mode: Mode }
                impl Board { fn best() { fn inner() {} [1].map(weigh); } }
                fn weigh(_: u8) { Mode::Fast; }
                mod tests { macro_rules! case { () => {} } }
            """
        },
        nodes=[
            *("type Score", "enum Mode", "interface Rank", "function Rank.rank", "struct Board"),
            *("function Board.best", "function Board.best.inner", "function weigh", "module tests"),
            "function tests.case",
        ],
        references=["Rank.rank > Score", "Board > Mode", "lib.rs > Board", "Board.best > weigh", "weigh > Mode"],
    ),
}
