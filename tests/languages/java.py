from languages import Case

CASES = {
    "packages, imports and static imports": Case(
        {
            "a/Tax.java": "package a;\npublic class Tax {\n  public static int rate() { return 1; }\n}",
            "b/Tax.java": "package b;\npublic class Tax {\n  public static int rate() { return 2; }\n}",
            "b/Near.java": "package b;\nclass Near {\n  int go() { return Tax.rate(); }\n}",
            "b/Far.java": "package b;\nimport a.Tax;\nclass Far {\n  int go() { return Tax.rate(); }\n}",
            "c/Wild.java": "package c;\nimport static b.Tax.*;\nclass Wild {\n  int go() { return rate() + a.Tax.rate(); }\n}",
        },
        calls=[
            "Near.go > b/Tax.java:Tax.rate",
            "Far.go > a/Tax.java:Tax.rate",
            "Wild.go > b/Tax.java:Tax.rate",
            "Wild.go > a/Tax.java:Tax.rate",
        ],
        unresolved=[],
    ),
    "overloads by arity and type": Case(
        {
            "Log.java": """
                class Log {
                  void put(int n) {}
                  void put(String s) {}
                  void put(Object o) {}
                  void put(String s, Object... rest) {}
                }
            """,
            "Use.java": """
                class Use {
                  void number(Log log, char c) { log.put(c); }
                  void text(Log log, int n) { log.put("n=" + n); }
                  void other(Log log) { log.put(this); }
                  void many(Log log) { log.put("", 1, 2); }
                  void unsure(Log log) { log.put(Outside.make()); }
                }
            """,
        },
        calls=[
            "Use.number > Log.java:Log.put#(int)",
            "Use.text > Log.java:Log.put#(String)",
            "Use.other > Log.java:Log.put#(Object)",
            "Use.many > Log.java:Log.put#(String,Object...)",
        ],
        unresolved=["put"],
    ),
    "boxing comes last, and super skips interfaces": Case(
        {
            "A.java": """
                interface Task { void stop(); }
                class A extends Thread implements Task {
                  static void put(long n) {}
                  static void put(Object o) {}
                  static void all(int[] n) {}
                  static void all(Object[] o) {}
                  void go(Long boxed, Integer[] many) { put(boxed); all(many); }
                  public void stop() { super.stop(); }
                }
            """
        },
        calls=["A.go > A.java:A.put#(Object)", "A.go > A.java:A.all#(Object[])"],
    ),
    "a lone namesake must take the arguments, and a standard base comes first": Case(
        {
            "A.java": """
                class A {
                  void start() {}
                  String toString(int radix) { return toString(); }
                  class Worker extends Thread { public void run() { start(); } }
                  Runnable later() { return new Runnable() { public void run() { start(); } }; }
                }
            """
        },
        calls=["A.later.<Runnable>.run > A.start"],
    ),
    "generics, elements and lambdas": Case(
        {
            "Item.java": "class Item {\n  void a() {}\n  void b() {}\n  void c() {}\n  void d() {}\n  void e() {}\n}",
            "Box.java": """
                interface Visitor<T> { void visit(T item); }
                class Box<T> {
                  T get() { return null; }
                  void each(Visitor<T> visitor) {}
                  static <U> U same(U value) { return value; }
                }
                class Crate extends Box<Item> {}
            """,
            "Use.java": """
                import java.util.*;
                class Use {
                  void go(Crate crate, Map<String, List<Item>> map) {
                    crate.get().a();
                    crate.each(item -> item.b());
                    for (var item : map.get("")) item.c();
                    map.values().stream().map(list -> list.get(0)).forEach(item -> item.d());
                    Box.same(new Item()).e();
                  }
                }
            """,
        },
        calls=[
            f"Use.go > {name}"
            for name in ["Box.get", "Box.each", "Box.same", "Item", "Item.a", "Item.b", "Item.c", "Item.d", "Item.e"]
        ],
    ),
    "inheritance, inner classes and nameless ones": Case(
        {
            "Shape.java": "interface Shape<T> {\n  void draw(T on);\n}",
            "Base.java": "abstract class Base implements Shape<String> {\n  Base(int n) {}\n  void clear() {}\n}",
            "Dot.java": """
                class Dot extends Base {
                  Dot() { super(1); }
                  public void draw(String on) { super.clear(); }
                  void draw(int times) {}
                  class Inner { void run() { draw(1); } }
                  Object other() { return new Shape<Dot>() { public void draw(Dot on) { clear(); } }; }
                }
            """,
        },
        calls=[
            "Dot.Dot > Base.Base",
            "Dot.java:Dot.draw#(String) > Base.clear",
            "Dot.Inner.run > Dot.java:Dot.draw#(int)",
            "Dot.other > Shape",
            "Dot.other.<Shape>.draw > Base.clear",
        ],
        inherits=["Base > Shape", "Dot > Base", "Dot.other.<Shape> > Shape"],
        overrides=["Dot.java:Dot.draw#(String) > Shape.draw", "Dot.other.<Shape>.draw > Shape.draw"],
    ),
    "an overload of an outside base is not ours": Case(
        {
            "Bag.java": """
                import java.util.ArrayList;
                class Bag extends ArrayList<Bag> {
                  void remove() {}
                  void a() { remove(0); }
                  void b() { get(0).remove(); }
                }
            """
        },
        calls=["Bag.b > Bag.remove"],
        unresolved=[],
    ),
    "records, enums and patterns": Case(
        {
            "All.java": """
                record Pair(Mode mode) {}
                enum Mode {
                  ON { void act() {} };
                  void act() {}
                }
                class Use {
                  void a(Object o) { if (o instanceof Pair p) p.mode().act(); }
                  Runnable b() { return Mode.ON::act; }
                }
            """
        },
        calls=["Use.a > Mode.act"],
        overrides=["Mode.ON.act > Mode.act"],
        references=["Pair > Mode", "Mode > Mode.ON", "Use.a > Pair", "Use.b > Mode", "Use.b > Mode.act"],
    ),
    "a pattern's variable ends with its branch, unless the check is negated": Case(
        {
            "Pen.java": """
                class Ink { void flow() {} }
                class Gel extends Ink { void flow() {} }
                class Pen {
                  Ink ink;
                  void a(Object o) { if (o instanceof Gel ink) {} ink.flow(); }
                  void b(Object o) { if (o == null) {} else if (o instanceof Gel ink) {} else ink.flow(); }
                  void c(Object o) { if (!(o instanceof Gel ink)) return; ink.flow(); }
                  void d(Object o) { boolean is = o instanceof Gel ink; is = o instanceof Gel ink; ink.flow(); }
                }
            """
        },
        calls=["Pen.a > Ink.flow", "Pen.b > Ink.flow", "Pen.c > Gel.flow", "Pen.d > Ink.flow"],
    ),
}
