from languages import Case

ITEM = "class Item {\n" + "".join(f"  def {name}(): Item = this\n" for name in "abcdefgh") + "}\n"


def item_calls(caller, names):
    return [f"{caller} > Item.{name}" for name in names]


CASES = {
    "packages, package objects and imports": Case(
        {
            "a/Tax.scala": "package a\nobject Tax { def rate = 1 }\nclass Fee\n",
            "b/Tax.scala": "package b\nobject Tax { def rate = 2 }\n",
            "b/package.scala": "package object b { def shared(): Int = 1 }\n",
            "b/c/Chained.scala": "package b\npackage c\nobject Chained { def go = Tax.rate + shared() }\n",
            "b/c/Flat.scala": "package b.c\nobject Flat { def go = shared() }\n",
            "d/Renamed.scala": "package d\nimport a.{Tax => Duty, _}\nobject Renamed { def go = { Duty.rate; new Fee } }\n",
            "d/Hidden.scala": "package d\nimport a.{Tax => _, _}\nobject Hidden { def go = Tax.rate }\n",
            "d/Wild.scala": "package d\nimport b.*\nobject Wild { def go = { import Tax._; rate } }\n",
        },
        calls=[
            "Chained.go > b/Tax.scala:Tax.rate",
            "Chained.go > shared",
            "Renamed.go > a/Tax.scala:Tax.rate",
            "Renamed.go > Fee",
            "Wild.go > b/Tax.scala:Tax.rate",
        ],
    ),
    "companions, apply and case classes": Case(
        {
            "Item.scala": ITEM,
            "Use.scala": """
                class Pool(size: Int) {
                  def apply(n: Int): Item = null
                  def clear() = ()
                }
                object Pool {
                  def apply(): Pool = new Pool(1)
                  def empty = apply()
                }
                case class Tag(item: Item)
                object Tag { def apply(name: String): Tag = null }
                object Use {
                  def made = Pool().clear()
                  def held(pool: Pool) = pool(1).a()
                  def generated(item: Item) = Tag(item).copy().item.b()
                  def written = Tag("")
                }
            """,
        },
        calls=[
            "Use.scala:Pool.apply > Use.scala:Pool",
            "Pool.empty > Use.scala:Pool.apply",
            "Use.made > Use.scala:Pool.apply",
            "Use.made > Pool.clear",
            "Use.held > Use.scala:Pool.apply#(Int)",
            "Use.held > Item.a",
            "Use.generated > Use.scala:Tag",
            "Use.generated > Item.b",
            "Use.written > Tag.apply",
        ],
    ),
    "patterns": Case(
        {
            "Item.scala": ITEM,
            "Use.scala": """
                case class Box(name: String, item: Item)
                object Named { def unapply(name: String): Option[Item] = None }
                object Use {
                  def go(any: Any, maybe: Option[Item], items: List[Item], pair: (Int, Item)) = {
                    any match {
                      case Box(_, item) => item.a()
                      case item: Item => item.b()
                      case box @ Box(_, _) => box.item.c()
                      case Named(item) => item.d()
                      case Outside(item) => item.h()
                    }
                    maybe match { case Some(item) => item.e() }
                    items match { case first :: _ => first.f() }
                    val (_, second) = pair
                    second.g()
                  }
                }
            """,
        },
        calls=[*item_calls("Use.go", "abcdefg"), "Use.go > Named.unapply"],
        unresolved=["h"],
    ),
    "traits, linearisation and self types": Case(
        {
            "Use.scala": """
                trait Base { def name: String }
                trait Loud extends Base { override def name = "" }
                trait Soft extends Base { override def name = "" }
                class Both extends Loud with Soft { def show = name }
                class Heir extends Both { override def name = super.name }
                trait Needy { self: Both =>
                  def first = show
                  def second = self.show
                }
                object Use { def make = new Base { def name = "" } }
            """
        },
        calls=["Both.show > Soft.name", "Heir.name > Soft.name", "Needy.first > Both.show", "Needy.second > Both.show"],
        inherits=["Loud > Base", "Soft > Base", "Both > Loud", "Both > Soft", "Heir > Both", "Use.make.<Base> > Base"],
        overrides=[
            "Loud.name > Base.name",
            "Soft.name > Base.name",
            "Heir.name > Soft.name",
            "Use.make.<Base>.name > Base.name",
        ],
    ),
    "infix, unary and assignment operators": Case(
        {
            "Use.scala": """
                class Sum { def +(other: Term): Sum = this }
                class Term {
                  def +(other: Term): Sum = null
                  def *(other: Term): Term = this
                  def ::(n: Int): Term = this
                  def unary_- : Term = this
                  def join(other: Term): Term = this
                  def update(at: Int, n: Int) = ()
                  def size_=(n: Int) = ()
                }
                object Use {
                  def order(t: Term) = t + t * t
                  def right(t: Term) = 1 :: t
                  def word(t: Term) = -t join t
                  def set(t: Term) = { t(0) = 1; t.size = 2 }
                }
            """
        },
        calls=[
            "Use.order > Term.+",
            "Use.order > Term.*",
            "Use.right > Term.::",
            "Use.word > Term.unary_-",
            "Use.word > Term.join",
            "Use.set > Term.update",
            "Use.set > Term.size_=",
        ],
        unresolved=[],
    ),
    "closures, curried calls and for comprehensions": Case(
        {
            "Item.scala": ITEM,
            "Use.scala": """
                class Task[A] { def map[B](f: A => B): Task[B] = null }
                object Use {
                  def times(n: Int)(body: Item => Unit)(implicit s: String) = ()
                  def show(item: Item) = ()
                  def go(items: Seq[Item], byName: Map[String, Item], task: Task[Item]) = {
                    items.map(_.a()).foreach { item => item.b() }
                    times(1) { _.c() }
                    byName.foreach { case (_, item) => item.d() }
                    for (item <- items; next = item.e()) yield next.f()
                    for (item <- task) yield item.g()
                    items.foldLeft(0) { case (n, item) => item.h() }
                    items foreach show
                  }
                }
            """,
        },
        calls=[*item_calls("Use.go", "abcdefgh"), "Use.go > Use.times", "Use.go > Task.map"],
    ),
    "locals and parameters hide methods": Case(
        {
            "Use.scala": """
                object Use {
                  def size = 1
                  def put(n: Int) = ()
                  def put(text: String, wide: Boolean = false) = ()
                  def parameter(size: Int) = size
                  def local = { def go = size; def size = 2; go }
                  def number = put(size)
                  def named = put(wide = true, text = Outside.text)
                }
            """
        },
        calls=[
            "Use.local > Use.local.go",
            "Use.local.go > Use.local.size",
            "Use.number > Use.size",
            "Use.number > Use.scala:Use.put#(Int)",
            "Use.named > Use.scala:Use.put#(String,Boolean)",
        ],
    ),
    "extensions, implicit classes, enums and givens": Case(
        {
            "Item.scala": ITEM,
            "Use.scala": """
                object Syntax:
                  extension (item: Item)
                    def twice: Item = item.a()
                  implicit class Rich(text: String):
                    def shout = 1
                enum Shape:
                  case Dot
                  case Disc(item: Item)
                  def area = 1
                object Shape:
                  extension (shape: Shape) def grown = 1
                trait Show:
                  def show: Int
                given shown: Show with
                  def show = 1
                def unseen(item: Item) = item.twice
                def go(items: List[Item]) =
                  import Syntax.*
                  items.head.twice.b()
                  "".shout
                  Shape.Dot.area
                  Shape.Dot.grown
                  Shape.Disc(null).item.c()
                  summon[Show].show
                  items.foreach: item =>
                    item.d()
            """,
        },
        calls=[
            "Syntax.twice > Item.a",
            *item_calls("go", "bcd"),
            "go > Syntax.twice",
            "go > Syntax.Rich.shout",
            "go > Shape.area",
            "go > Shape.grown",
            "go > Shape.Disc",
            "go > Show.show",
        ],
    ),
    "implicit conversions in scope": Case(
        {
            "Use.scala": """
                class Rule { def ~(next: Rule): Rule = this }
                trait Rules { implicit def literal(text: String): Rule = null }
                object Inside extends Rules { def go = "a" ~ "b" }
                object Outside { def go = "a" ~ "b" }
            """
        },
        calls=["Inside.go > Rule.~"],
    ),
    "calls to and from Java and Kotlin": Case(
        {
            "m/Log.java": """
                package m;
                class Log {
                  static Log open() { return null; }
                  void put(int n) { Sinks.make().take(); }
                  void put(String s) {}
                }
            """,
            "m/Clock.kt": "package m\nclass Clock {\n  fun tick(sink: Sink) = sink.take()\n}\n",
            "m/Sink.scala": """
                package m
                class Sink { def take = Log.open.put(1) }
                object Sinks { def make(): Sink = { new Clock().tick(null); null } }
            """,
        },
        calls=[
            "m/Log.java:Log.put#(int) > Sinks.make",
            "m/Log.java:Log.put#(int) > Sink.take",
            "Clock.tick > Sink.take",
            "Sink.take > Log.open",
            "Sink.take > m/Log.java:Log.put#(int)",
            "Sinks.make > Clock",
            "Sinks.make > Clock.tick",
        ],
    ),
}
