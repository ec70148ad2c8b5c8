from languages import Case

CASES = {
    "namespaces and usings": Case(
        {
            "A/Tax.cs": "namespace Shop.A {\n  public class Tax {\n    public static int Rate() => 1;\n  }\n}",
            "B/Tax.cs": "namespace Shop.B;\npublic class Tax {\n  public static int Rate() => 2;\n}",
            "B/Near.cs": "using Shop.A;\nnamespace Shop.B.Inner;\nclass Near {\n  int Go() => Tax.Rate();\n}",
            "Far.cs": "using Shop.A;\nclass Far {\n  int Go() => Tax.Rate();\n}",
            "Alias.cs": "using T = Shop.B.Tax;\nclass Alias {\n  int Go() => T.Rate() + global::Shop.A.Tax.Rate();\n}",
            "Bare.cs": "using static Shop.B.Tax;\nclass Bare {\n  int Go() => Rate();\n}",
            "Blind.cs": "using Vendor;\nclass Blind {\n  int Go() => Tax.Rate();\n}",
            "Relative.cs": "namespace Shop {\n  using A;\n  class Relative {\n    int Go() => Tax.Rate();\n  }\n}",
        },
        calls=[
            "Near.Go > B/Tax.cs:Tax.Rate",
            "Far.Go > A/Tax.cs:Tax.Rate",
            "Alias.Go > B/Tax.cs:Tax.Rate",
            "Alias.Go > A/Tax.cs:Tax.Rate",
            "Bare.Go > B/Tax.cs:Tax.Rate",
            "Relative.Go > A/Tax.cs:Tax.Rate",
        ],
        unresolved=[],
    ),
    "global usings belong to their project": Case(
        {
            "Lib/Clocks.cs": """
                namespace Wall { class Clock { public static void Tick() {} } }
                namespace Wrist { class Clock { public static void Tock() {} } }
                namespace Wall { static class Text { public static void Shout(this string s) {} } }
            """,
            "One/Usings.cs": "global using System;\nglobal using Wall;",
            "One/First.cs": 'class First {\n  void Go() { Clock.Tick(); "".Shout(); }\n}',
            "Two/Usings.cs": "global using Watch = Wrist.Clock;",
            "Two/Second.cs": "class Second {\n  void Go() { Watch.Tock(); Clock.Tick(); }\n}",
        },
        calls=["First.Go > Clock.Tick", "First.Go > Text.Shout", "Second.Go > Clock.Tock"],
    ),
    "partial classes": Case(
        {
            "Form.cs": """
                namespace Ui;
                partial class Form {
                  void Open() { Draw(); pen.Press(); Close(); Opened(); }
                  partial void Opened() {}
                }
            """,
            "Form.Designer.cs": """
                namespace Ui;
                partial class Form : Window {
                  Pen pen;
                  void Draw() { Open(); new Form(); }
                }
                class Pen { public void Press() {} }
                class Window { protected void Close() {} }
            """,
            "Other.cs": "namespace Other;\npartial class Form {\n  void Stray() { Draw(); }\n}",
        },
        calls=[
            "Form.Open > Form.Draw",
            "Form.Open > Pen.Press",
            "Form.Open > Window.Close",
            "Form.Open > Form.Opened",
            "Form.Draw > Form.Open",
            "Form.Draw > Form.cs:Form",
        ],
    ),
    "properties, indexers and records": Case(
        {
            "Shelf.cs": """
                class Book { public void A() {} public void B() {} public void C() {} public void D() {} }
                record Loan(Book Book, int Days);
                class Shelf {
                  public Book Top { get; set; }
                  public Book this[int at] { get => null; set => value.A(); }
                  void Go(Shelf other, Loan loan) {
                    other?.Top.B();
                    this[0].C();
                    var (book, days) = loan with { Days = 1 };
                    book.D();
                  }
                }
            """
        },
        calls=["Shelf.this > Book.A", "Shelf.Go > Book.B", "Shelf.Go > Book.C", "Shelf.Go > Book.D"],
        references=[
            "Loan > Book",
            "Shelf.Top > Book",
            "Shelf.this > Book",
            "Shelf.Go > Shelf",
            "Shelf.Go > Loan",
            "Shelf.Go > Shelf.Top",
            "Shelf.Go > Shelf.this",
        ],
    ),
    "extension methods": Case(
        {
            "Extras.cs": """
                using System.Collections.Generic;
                namespace Extras;
                static class More {
                  public static Item Pack(this Item item, int size) => item;
                  public static void Own(this Item item) {}
                  public static T Head<T>(this IEnumerable<T> items) => default;
                  public static void Shout(this string text) {}
                }
            """,
            "Item.cs": "class Item {\n  public void Own() {}\n  public void Pack() {}\n  public void Ship() {}\n}",
            "Use.cs": """
                using Extras;
                class Use {
                  void Fits(Item item) { item.Pack(1).Own(); }
                  void Generic(List<Item> items) { items.Head().Ship(); }
                  void Static() { More.Shout(""); }
                  void Mismatch(int number, dynamic thing) { number.Shout(); thing.Shout(); }
                }
            """,
            "Blind.cs": 'class Blind {\n  void Go() { "".Shout(); }\n}',
        },
        calls=[
            "Use.Fits > More.Pack",
            "Use.Fits > Item.Own",
            "Use.Generic > More.Head",
            "Use.Generic > Item.Ship",
            "Use.Static > More.Shout",
        ],
    ),
    "generics that differ in arity": Case(
        {
            "One.cs": "class Result {\n  public void Plain() {}\n  public static void Of(string s) {}\n}",
            "Two.cs": "class Result<T> : Result {\n  public T Value;\n}",
            "Read.cs": "class Read {\n  public object From(string s) => s;\n  public T From<T>(string s) => default;\n}",
            "Use.cs": """
                class Use {
                  void Typed(Read read) { read.From<Result<Result>>("").Value.Plain(); }
                  void Untyped(Read read) { read.From(""); new Result<int>(); }
                  void Bound<T>(T given) where T : Result { given.Plain(); }
                }
            """,
        },
        calls=[
            "Use.Typed > Read.cs:Read.From#(string)2",
            "Use.Typed > Result.Plain",
            "Use.Untyped > Read.cs:Read.From#(string)",
            "Use.Untyped > Two.cs:Result",
            "Use.Bound > Result.Plain",
        ],
        inherits=["Two.cs:Result > One.cs:Result"],
    ),
    "overloads and kinds of arguments": Case(
        {
            "Log.cs": """
                class Log {
                  void Put(int n) {}
                  void Put(int? n) {}
                  void Put(string text, bool loud = false) {}
                  void Put(char mark, params object[] rest) {}
                  bool Find(out Log found) => true;
                  void Flush() {}
                  void Number() { Put(1); }
                  void Maybe(int? n) { Put(n); }
                  void Named() { Put(loud: true, text: ""); }
                  void Many() { Put('a', 1, 2); }
                  void Out() { if (Find(out var log)) log.Flush(); }
                  void Unsure() { Put(Outside.Make()); }
                }
            """
        },
        calls=[
            "Log.Number > Log.cs:Log.Put#(int)",
            "Log.Maybe > Log.cs:Log.Put#(int?)",
            "Log.Named > Log.cs:Log.Put#(string,bool)",
            "Log.Many > Log.cs:Log.Put#(char,object...)",
            "Log.Out > Log.Find",
            "Log.Out > Log.Flush",
        ],
        unresolved=["Put"],
    ),
    "delegates, LINQ and await": Case(
        {
            "Item.cs": "class Item {\n" + "".join(f"  public bool {name}() => true;\n" for name in "ABCDEFG") + "}",
            "Use.cs": """
                delegate void Visit<T>(T item);
                class Use {
                  Func<Item> make;
                  void Each(Visit<Item> visit) {}
                  async Task<Item> Load() { return new(); }
                  async Task Go(Dictionary<string, List<Item>> map) {
                    Each(item => item.A());
                    map.SelectMany(pair => pair.Value).Where(item => item.B()).First().C();
                    (await Load().ConfigureAwait(false)).D();
                    var found = from item in map[""] where item.E() select new { Held = item };
                    foreach (var row in found) row.Held.F();
                    Local().G();
                    Item Local() => make();
                  }
                }
            """,
        },
        calls=[
            *(f"Use.Go > Item.{name}" for name in "ABCDEFG"),
            "Use.Go > Use.Each",
            "Use.Go > Use.Load",
            "Use.Go > Use.Go.Local",
            "Use.Load > Item",
        ],
    ),
    "patterns": Case(
        {
            "Shapes.cs": """
                class Dot { public int A() => 1; public int B() => 1; public int C() => 1; }
                class Ring { public Dot Centre; public int A() => 2; }
                class Use {
                  void Is(object o) { if (o is not Dot dot) return; dot.A(); }
                  int Arms(object o) => o switch { Ring { Centre: var c } r => r.A() + c.B(), _ => 0 };
                  void Cases(object o) { switch (o) { case Dot d when d.C() > 0: break; } }
                }
            """
        },
        calls=["Use.Is > Dot.A", "Use.Arms > Ring.A", "Use.Arms > Dot.B", "Use.Cases > Dot.C"],
    ),
    "inheritance, hiding and explicit implementations": Case(
        {
            "Types.cs": """
                interface IRun { void Run(); int Speed { get; } }
                class Base {
                  public Base(int n) {}
                  public virtual void Run() {}
                  public void Stop() {}
                }
                class Fast : Base {
                  public Fast() : base(1) {}
                  public override void Run() { base.Run(); }
                  public new void Stop() {}
                }
                class Quiet : Base, IRun {
                  void IRun.Run() { Run(); }
                  public int Speed => 1;
                }
            """
        },
        calls=["Fast.Fast > Base.Base", "Fast.Run > Base.Run", "Quiet.Run > Base.Run"],
        inherits=["Fast > Base", "Quiet > Base", "Quiet > IRun"],
        overrides=["Fast.Run > Base.Run", "Quiet.Run > IRun.Run", "Quiet.Speed > IRun.Speed"],
    ),
    "conditional compilation": Case(
        {
            "Port.cs": """
                #define FAST
                class Port
                #if NET20 || !(FAST && NET8_0_OR_GREATER)
                  : Old
                #else
                  : Modern
                #endif
                {
                  #region Opening
                  void Open() { Start(); Trace(); }
                  #endregion
                #if VERBOSE
                  void Trace() {}
                #endif
                #if false
                  not code
                #endif
                }
                class Old { protected void Start() {} }
                class Modern { protected void Start() {} }
            """
        },
        calls=["Port.Open > Modern.Start", "Port.Open > Port.Trace"],
    ),
    "implicit conversions": Case(
        {
            "Money.cs": """
                struct Money { public static implicit operator Money(int cents) => default; }
                class Name {}
                class Till {
                  void Add(Money money) {}
                  void Add(Name name) {}
                  void Go() { Add(1); }
                }
            """
        },
        calls=["Till.Go > Money.cs:Till.Add#(Money)"],
    ),
    "another platform's stand-in for a standard type": Case(
        {
            "Shim.cs": "#if NETFX_CORE\nclass Console {\n  public static void WriteLine() {}\n}\n#endif",
            "Use.cs": "using System;\nclass Use {\n  void Go() { Console.WriteLine(); }\n}",
        },
        calls=[],
    ),
    "a pattern's variable ends with its section or loop": Case(
        {
            "Pen.cs": """
                class Ink { public void Flow() {} }
                class Gel { public void Flow() {} }
                class Pen {
                  Ink ink;
                  void A(object o) { switch (o) { case Gel ink: break; default: ink.Flow(); break; } }
                  void B(object o) { do {} while (o is Gel ink); ink.Flow(); }
                  void C(int n) { switch (n) { case 1: Gel ink; break; default: ink = null; ink.Flow(); break; } }
                }
            """
        },
        calls=["Pen.A > Ink.Flow", "Pen.B > Ink.Flow", "Pen.C > Gel.Flow"],
    ),
}
