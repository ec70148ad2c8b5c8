from languages import Case

ITEM = "class Item {\n" + "".join(f"  fun {name}() {{}}\n" for name in "abcdefgh") + "}\n"


def item_calls(caller, names):
    return [f"{caller} > Item.{name}" for name in names]


CASES = {
    "packages, imports and private namesakes": Case(
        {
            "a/Tax.kt": "package a\nfun rate() = 1\nprivate fun hidden() = 1\nclass Tax\n",
            "b/Tax.kt": "package b\nfun rate() = 2\n",
            "b/Near.kt": "package b\nfun near() = rate()\n",
            "a/Other.kt": "package a\nfun other() = hidden()\n",
            "b/Far.kt": "package b\nimport a.rate\nimport a.Tax as Duty\nfun far() = rate() + Duty()\n",
            "c/Wild.kt": "package c\nimport b.*\nfun wild() = rate() + a.rate()\n",
        },
        calls=[
            "near > b/Tax.kt:rate",
            "far > a/Tax.kt:rate",
            "far > Tax",
            "wild > b/Tax.kt:rate",
            "wild > a/Tax.kt:rate",
        ],
    ),
    "extensions are found by scope and by receiver": Case(
        {
            "Item.kt": ITEM,
            "x/Ext.kt": """
                package x
                import Item
                interface Shape
                class Disc : Shape {
                  fun own(n: Int) {}
                }
                fun Shape.area() {}
                fun String.area() {}
                fun Disc.own(s: String) {}
                fun <T> List<T>.second(): T = this[1]
                val Shape.item: Item get() = Item()
            """,
            "y/Ext.kt": "package y\nfun x.Shape.area() {}\n",
            "x/Use.kt": """
                package x
                import Item
                fun shape(disc: Disc) = disc.area()
                fun text() = "".area()
                fun member(disc: Disc) = disc.own(1)
                fun added(disc: Disc) = disc.own("")
                fun generic(items: List<Item>) = items.second().a()
                fun Disc.implicit() { area(); item.b() }
                fun foreign(file: java.io.File) = file.area()
                fun unknown() = outside().area()
            """,
        },
        calls=[
            "Shape.item > Item",
            "shape > x/Ext.kt:Shape.area",
            "text > String.area",
            "member > x/Ext.kt:Disc.own#(Int)",
            "added > x/Ext.kt:Disc.own#(Disc,String)",
            "generic > List.second",
            "generic > Item.a",
            "Disc.implicit > x/Ext.kt:Shape.area",
            "Disc.implicit > Item.b",
        ],
        unresolved=["area"],
    ),
    "objects, companions and enums": Case(
        {
            "Use.kt": """
                object Registry { fun add() {} }
                class User {
                  fun make() {}
                  fun inner() = named()
                  class Nested
                  companion object {
                    fun make() = User()
                    fun named() {}
                  }
                }
                enum class Color(val code: Int) {
                  RED(1);
                  fun mix() {}
                }
                fun go() {
                  Registry.add()
                  User.make().make()
                  User.Nested()
                  Color.RED.mix()
                }
            """
        },
        calls=[
            "User.inner > User.Companion.named",
            "User.Companion.make > User",
            "go > Registry.add",
            "go > User.Companion.make",
            "go > User.make",
            "go > User.Nested",
            "go > Color.mix",
        ],
        unresolved=[],
    ),
    "lambdas, it and scope functions": Case(
        {
            "Item.kt": ITEM,
            "Use.kt": """
                fun build(size: Int = 0, block: Item.() -> Unit) {}
                fun later(block: () -> Unit) {}
                fun go(items: List<Item>, item: Item?, map: Map<String, Item>) {
                  items.filter { true }.map { it }.forEach { later { it.a() } }
                  item?.let { it.b() }
                  item!!.apply { c() }.also { found -> found.d() }
                  with(item) { this.e() }
                  build { f() }
                  for ((_, value) in map) value.g()
                  items.forEach { outside { it.h() } }
                }
            """,
        },
        calls=[*item_calls("go", "abcdefg"), "go > build", "go > later"],
        unresolved=["h"],
    ),
    "properties, data classes and generics": Case(
        {
            "Item.kt": ITEM,
            "Use.kt": """
                data class Box<T>(val name: String, val held: T)
                typealias Items = MutableList<Item>
                class Store(given: Item, val all: Items) {
                  private val kept = given
                  val late by lazy { kept }
                  val computed
                    get() = late
                  fun go(box: Box<Item>) {
                    kept.a()
                    late.b()
                    computed.c()
                    all[0].d()
                    val (_, held) = box
                    held.e()
                    box.copy(name = "").held.f()
                    Box("", kept).held.g()
                  }
                }
            """,
        },
        calls=[*item_calls("Store.go", "abcdefg"), "Store.go > Box"],
    ),
    "smart casts": Case(
        {
            "Use.kt": """
                sealed class Node
                class Leaf : Node() { fun show() {} }
                class Fork : Node() { fun show() = true }
                fun chosen(node: Node) = when (node) {
                  is Leaf -> node.show()
                  else -> 0
                }
                fun both(node: Node) = node is Fork && node.show()
                fun early(node: Node) {
                  if (node !is Leaf) return
                  node.show()
                }
                fun cast(node: Node) = (node as? Fork)?.show()
            """
        },
        calls=[
            "Leaf > Node",
            "Fork > Node",
            "chosen > Leaf.show",
            "both > Fork.show",
            "early > Leaf.show",
            "cast > Fork.show",
        ],
    ),
    "overloads, named arguments and values that hide no function": Case(
        {
            "Use.kt": """
                fun put(count: Int = 0) {}
                fun put(text: String, wide: Boolean = false) {}
                infix fun Int.by(other: Int) = this
                fun size() = 1
                fun number() = put(1)
                fun named() = put(wide = true, text = outside())
                fun infix() = 1 by 2
                fun value(size: Int) = size()
                fun hidden(size: () -> Int) = size()
                fun passed() = outside(::size)
            """
        },
        calls=[
            "number > Use.kt:put#(Int)",
            "named > Use.kt:put#(String,Boolean)",
            "infix > Int.by",
            "value > size",
        ],
        references=["passed > size"],
    ),
    "operators, and members that are named as scope functions": Case(
        {
            "Item.kt": ITEM,
            "Use.kt": """
                class Row {
                  operator fun get(at: Int) = Item()
                  operator fun plus(other: Row) = this
                  fun run() {}
                  fun filled() = apply { }
                }
                fun go(row: Row) {
                  (row + row).filled()[0].a()
                  row.run { }
                }
            """,
        },
        calls=["Row.get > Item", "go > Row.plus", "go > Row.filled", "go > Row.get", "go > Item.a"],
    ),
    "inheritance and overrides": Case(
        {
            "Use.kt": """
                interface Task { fun start() }
                open class Base
                  internal constructor(n: Int) : Task {
                  constructor() : this(1)
                  override fun start() {}
                }
                class Job : Base(2) {
                  override fun start() = super.start()
                }
                fun make() = object : Task {
                  override fun start() {}
                }
            """
        },
        inherits=["Base > Task", "Job > Base", "make.<Task> > Task"],
        overrides=[
            "Base.start > Task.start",
            "Job.start > Base.start",
            "make.<Task>.start > Task.start",
        ],
        calls=["Use.kt:Base.Base > Use.kt:Base.Base#(Int)", "Job > Base", "Job.start > Base.start"],
    ),
    "calls to and from Java": Case(
        {
            "m/Log.java": """
                package m;
                class Log {
                  void put(int n) {}
                  void put(String s) {}
                  static Log open() { return null; }
                  Log getParent() { return null; }
                  void back(Sink sink) { sink.take(1); Sink.of(); }
                }
            """,
            "m/Sink.kt": """
                package m
                class Sink {
                  fun take(n: Int) = Log.open().parent.put(n)
                  companion object {
                    @JvmStatic fun of() {}
                  }
                }
            """,
        },
        calls=[
            "Log.back > Sink.take",
            "Log.back > Sink.Companion.of",
            "Sink.take > Log.open",
            "Sink.take > Log.getParent",
            "Sink.take > m/Log.java:Log.put#(int)",
        ],
    ),
    "an assignment ends a smart cast": Case(
        {
            "Peel.kt": """
                open class Peel {
                    open fun strip() {}
                }
                abstract class Layer : Peel() {
                    abstract val inner: Peel
                    override fun strip() {}
                }
                fun unwrap(given: Peel) {
                    var peel = given
                    if (peel is Layer) {
                        peel = peel.inner
                        peel.strip()
                    }
                }
            """
        },
        calls=["Layer > Peel", "unwrap > Peel.strip"],
    ),
}
