from languages import Case

ITEM = "class Item {\n" + "".join(f"  func {name}() -> Bool {{ true }}\n" for name in "abcdef") + "}"

CASES = {
    "modules and imports": Case(
        {
            "Package.swift": "",
            "Sources/Tax/Rate.swift": "public func rate() -> Int { 1 }\nprivate func hidden() {}",
            "Sources/Tax/Near.swift": "func near() {\n  rate()\n  hidden()\n}",
            "Sources/Toll/Rate.swift": "public func rate() -> Int { 2 }",
            "Sources/App/Far.swift": "import Toll\nfunc far() { rate() }",
            "Sources/App/Full.swift": "import Tax\nfunc full() { Tax.rate() }",
            "Sources/App/Blind.swift": "import Foundation\nfunc blind() { rate() }",
            "Tests/TaxTests/Check.swift": "@testable import Tax\nfunc check() { near() }",
        },
        calls=[
            "near > Sources/Tax/Rate.swift:rate",
            "far > Sources/Toll/Rate.swift:rate",
            "full > Sources/Tax/Rate.swift:rate",
            "check > near",
        ],
        unresolved=[],
    ),
    "an application without a package": Case(
        {
            "App/Delegate.swift": "func launch() { show() }",
            "App/Sources/Views/Show.swift": "func show() { load() }",
            "App/Sources/Models/Load.swift": "func load() { launch() }",
        },
        calls=["launch > show", "show > load", "load > launch"],
    ),
    "argument labels": Case(
        {
            "Map.swift": """
                class Map: UIViewController {
                  func move(to x: Int) {}
                  func move(by x: Int, fast: Bool = false) {}
                  func move(_ x: Int) {}
                  func move(_ name: String) {}
                  func move(after delay: Int = 0, then: () -> Void) {}
                  func present(pin: Int) {}
                  func to() { move(to: 1) }
                  func by() { move(by: 1) }
                  func named() { move("") }
                  func trailing() { move { } }
                  func inherited() { present(self, animated: true) }
                }
            """
        },
        calls=[
            "Map.to > Map.swift:Map.move#(to:Int)",
            "Map.by > Map.swift:Map.move#(by:Int,fast:Bool)",
            "Map.named > Map.swift:Map.move#(_:String)",
            "Map.trailing > Map.swift:Map.move#(after:Int,then:()->Void)",
        ],
    ),
    "protocols, extensions and default implementations": Case(
        {
            "Shape.swift": """
                protocol Shape {
                  func area() -> Int
                  func draw(on page: Int)
                }
                extension Shape {
                  func draw(on page: Int) { area() }
                  func describe() {}
                }
                struct Square {}
            """,
            "Square.swift": """
                extension Square: Shape {
                  func area() -> Int { 1 }
                  func draw(in page: Int) {}
                }
                func use(square: Square) {
                  square.area()
                  square.describe()
                }
            """,
        },
        calls=["Shape.swift:Shape.draw#(on:Int)2 > Shape.area", "use > Square.area", "use > Shape.describe"],
        inherits=["Square > Shape"],
        overrides=[
            "Square.area > Shape.area",
            "Shape.swift:Shape.draw#(on:Int)2 > Shape.swift:Shape.draw#(on:Int)",
        ],
    ),
    "extensions of standard types": Case(
        {
            "Item.swift": ITEM,
            "More.swift": """
                extension String {
                  func shout() {}
                  static func blank() -> String { "" }
                }
                extension Array where Element == Item {
                  func append(twice item: Item) { forEach { $0.a() } }
                }
                func use(items: [Item], number: Int) {
                  String.blank().shout()
                  items.append(twice: Item())
                }
                func standard(items: [Item], number: Int) {
                  items.append(items[0])
                  number.shout()
                }
            """,
        },
        calls=["Array.append > Item.a", "use > String.blank", "use > String.shout", "use > Array.append", "use > Item"],
    ),
    "initialisers and properties": Case(
        {
            "Item.swift": ITEM,
            "Box.swift": """
                class Base {
                  init(size: Int) {}
                }
                class Box<T>: Base {
                  static let shared = Item()
                  var held: T?
                  var top: Item { Box.shared }
                  var watched: Item? { didSet { oldValue?.a() } }
                  init() { super.init(size: 1) }
                  subscript(at: Int) -> T { held! }
                }
                extension Box {
                  func take() -> T { held! }
                }
                func use(box: Box<Item>) {
                  box.top.b()
                  box[0].c()
                  box.take().d()
                  Box.shared.e()
                }
            """,
        },
        calls=[
            "Box > Item",
            "Box > Item.a",
            "Box.init > Base.init",
            "use > Box.take",
            *(f"use > Item.{name}" for name in "bcde"),
        ],
    ),
    "optionals, operators and closures": Case(
        {
            "Item.swift": ITEM,
            "Use.swift": """
                func load(done: (Item) -> Void) {}
                func use(maybe: Item?, any: Any, map: [String: [Item]]) async {
                  guard let maybe, let cast = any as? Item else { return }
                  if !maybe.a() && cast.b() {}
                  load { item in item.c() }
                  map.values.flatMap { $0 }.first(where: { $0.d() })?.e()
                  map.forEach { key, items in items[0].f() }
                }
            """,
        },
        calls=["use > load", *(f"use > Item.{name}" for name in "abcdef")],
    ),
    "payloads and implicit members": Case(
        {
            "Item.swift": ITEM,
            "Event.swift": """
                enum Event {
                  case added(Item), moved(from: Int, item: Item)
                }
                struct Style {
                  static func bold() -> Style { .init() }
                }
                struct Font {
                  static func bold() -> Font { fatalError() }
                }
                func paint(with style: Style) {}
                func use(event: Event, result: Result<Item, Error>) {
                  switch event {
                  case .added(let item): item.a()
                  case let .moved(_, item): item.b()
                  }
                  if case .success(let item) = result { item.c() }
                  paint(with: .bold())
                  outside(.bold())
                }
            """,
        },
        calls=["Style.bold > Style", "use > paint", "use > Style.bold", *(f"use > Item.{name}" for name in "abc")],
        unresolved=["bold"],
    ),
    "functions as values": Case(
        {
            "Page.swift": """
                class Page {
                  var title = ""
                  func title(for row: Int) {}
                  @objc func tapped() {}
                  func format(_ row: Int) {}
                  func show() {
                    print(title, #selector(tapped), [1].map(format))
                    later()
                    func later() {}
                  }
                }
            """
        },
        calls=["Page.show > Page.show.later"],
        references=["Page.show > Page.tapped", "Page.show > Page.format"],
    ),
    "conditional compilation": Case(
        {
            "View.swift": """
                #if os(macOS)
                class View: Desktop {
                #elseif canImport(UIKit) && !os(watchOS)
                class View: Phone {
                #endif
                  func show() { draw() }
                }
                class Desktop { func draw() {} }
                class Phone { func draw() {} }
            """
        },
        calls=["View.show > Phone.draw"],
    ),
    "recent syntax and composed types": Case(
        {
            "Item.swift": ITEM,
            "Use.swift": """
                protocol Named {}
                typealias Entry = Named & Item
                struct Handle: ~Copyable {}
                class Row: Entry {
                  func use(item: sending Item) throws(Failure) {
                    nonisolated(unsafe) let held = copy item
                    held.a()
                    b()
                  }
                }
            """,
        },
        calls=["Row.use > Item.a", "Row.use > Item.b"],
    ),
    "private extensions": Case(
        {
            "One.swift": 'private extension String {\n  func tidy() {}\n}\nfunc one() { "".tidy() }',
            "Two.swift": 'extension String {\n  fileprivate func tidy() {}\n}\nfunc two() { "".tidy() }',
            "Three.swift": 'func three() { "".tidy() }',
        },
        calls=["one > One.swift:String.tidy", "two > Two.swift:String.tidy"],
    ),
    "extensions of a framework's classes": Case(
        {
            "Item.swift": ITEM,
            "Views.swift": """
                extension UIView {
                  var item: Item { fatalError() }
                  func pin() { item.a() }
                }
                class Badge: UILabel {
                  func show() { pin() }
                }
            """,
        },
        calls=["UIView.pin > Item.a", "Badge.show > UIView.pin"],
    ),
    "a method named type": Case(
        {
            "Keys.swift": """
                class Keys {
                    static func reset() {}
                    func type(_ text: String) {}
                    func a() { type("x") }
                    func b() { type(of: self).reset() }
                }
            """
        },
        calls=["Keys.a > Keys.type", "Keys.b > Keys.reset"],
    ),
}
