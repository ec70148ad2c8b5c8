"""Small projects in each language. `§` stands before every name that a rename must rewrite, and before no other."""

PYTHON = {
    "pkg/__init__.py": 'from .area import §area\n\n__all__ = ["§area"]\n',
    "pkg/area.py": "def §area(side):\n    return side and §area(side - 1)\n",
    "pkg/area.pyi": "from typing import overload\n@overload\ndef §area(side: int) -> int: ...\n"
    "@overload\ndef §area(side: float) -> float: ...\n",
    "use.py": """\
import pkg
from pkg import §area, §area as size

class Plot:
    def area(self):
        return 1

def both(plot: Plot):
    return "é", plot.area() + §area(2) + size(3) + dict(area=pkg.§area(1)), f"{§area(1)}"

def hidden(area):
    return area + 1
""",
}
PYTHON_MEMBERS = {
    "m.py": """\
class Base:
    @property
    def §size(self):
        return 1

    @§size.setter
    def §size(self, size):
        self.kept = size

class Mixin:
    @property
    def §size(self):
        return 2

class Both(Mixin, Base):
    pass

def use(base: Base):
    size = base.§size
    base.§size = size
"""
}
PYTHON_TYPE = {
    "m.py": """\
from typing import Literal, Optional

class §Cart:
    def merged(self, other: "§Cart") -> "Optional[§Cart]":
        kept: list["§Cart"] = [§Cart()]
        return kept[0] if isinstance(other, §Cart) else None

class Big(§Cart):
    pass
"""
}
TYPESCRIPT = {
    "area.ts": "export function §area(x: number): number;\nexport function §area(x: string): number;\n"
    "export function §area(x: any) { return 1; }\n",
    "index.ts": "export { §area } from './area';\nexport { §area as size } from './area';\n",
    "use.ts": """\
import { §area, size } from './index';
const api = { area§ };
api.area(1);
export const all = §area(2) + size(3);
export { §area };
function hidden(area: number) { return { area }; }
""",
}
TYPESCRIPT_MEMBERS = {
    "m.ts": """\
interface Shape { §area(): number; }
abstract class Base implements Shape { abstract §area(): number; }
class Square extends Base {
  §area(): number;
  §area(scale?: number) { return 1; }
}
export function use(shape: Shape, square?: Square) { const area = shape.§area(); return area + square?.§area(); }
"""
}
JAVASCRIPT = {
    "area.js": "function §area() { return 1; }\nmodule.exports = { §area };\n",
    "use.js": "const { §area } = require('./area');\nconst all = require('./area');\n§area(all.§area());\n",
}
GO = {
    "go.mod": "module example.com/m\n",
    "a.go": """\
package m

type shape interface{ §area() int }
type square struct{}

func (s square) §area() int { return 1 }
func use(s shape) int {
	area := s.§area()
	return area + square{}.§area()
}
""",
}
GO_TYPE = {
    "go.mod": "module example.com/m\n",
    "a/a.go": "package a\n\ntype §Cart struct{ next *§Cart }\n\nfunc (c *§Cart) Add() *§Cart { return &§Cart{} }\n",
    "b/b.go": 'package b\n\nimport "example.com/m/a"\n\nvar all []a.§Cart\n',
}
RUST = {
    "Cargo.toml": '[package]\nname = "m"\n',
    "src/lib.rs": """\
pub trait Shape { fn §area(&self) -> u32; }
pub struct Square { area: u32 }
impl Shape for Square { fn §area(&self) -> u32 { self.area } }
pub fn all(s: &Square) -> u32 { let area = s.§area(); assert_eq!(s.§area(), 1); area + Shape::§area(s) }
""",
}
RUST_TYPE = {
    "Cargo.toml": '[package]\nname = "m"\n',
    "src/lib.rs": "mod cart;\npub use cart::§Cart;\npub fn make() -> Vec<§Cart> { vec![§Cart::new()] }\n",
    "src/cart.rs": "pub struct §Cart { n: u8 }\nimpl §Cart { pub fn new() -> §Cart { §Cart { n: 1 } } }\n"
    "impl Default for §Cart { fn default() -> Self { §Cart::new() } }\n",
}
JAVA = {
    "p/Shape.java": "package p;\npublic interface Shape { int §area(); }\n",
    "p/Base.java": "package p;\npublic class Base {\n  int area;\n  public int §area() { return area; }\n"
    "  public int §area(int area) { return §area() * area; }\n}\n",
    "p/Square.java": "package p;\nclass Square extends Base implements Shape {\n"
    "  int use(Shape s) { java.util.function.IntSupplier f = s::§area; return s.§area() + §area(2); }\n}\n",
}
KOTLIN = {
    "a.kt": """\
package p
interface Shape { fun §area(): Int }
class Square : Shape { override fun §area(): Int = 1 }
fun use(s: Shape, q: Square?): Int {
    val area = s.§area()
    return area + (q?.§area() ?: 0)
}
"""
}
SCALA = {
    "a.scala": "package p\nclass §Cart(n: Int)\nobject §Cart {\n  def empty: §Cart = new §Cart(0)\n}\n",
    "b.scala": "package q\nimport p.§Cart\nobject Use {\n  def make(): §Cart = §Cart.empty\n}\n",
}
CSHARP = {
    "A.cs": "namespace N;\npublic partial class §Cart {\n  public §Cart() {}\n  ~§Cart() {}\n}\n",
    "More/B.cs": "namespace N;\npublic partial class §Cart {\n  public §Cart(int n) {}\n"
    "  static §Cart Make() => new §Cart(1);\n}\n",
}
SWIFT = {
    "a.swift": """\
protocol Shape { func §area() -> Int }
struct Square {}
extension Square: Shape { func §area() -> Int { return 1 } }
func use(s: Shape) -> Int { return s.§area() + Square().§area() }
"""
}
C = {
    "area.h": "int §area(int side);\n",
    "area.c": '#include "area.h"\nint §area(int side) { return side; }\n',
    "use.c": '#include "area.h"\nint use(void) { int (*f)(int) = §area; return §area(1) + f(2); }\n',
    "own.c": "static int area(void) { return 0; }\nint own(void) { return area(); }\n",
}
CPP_TYPE = {
    "cart.h": "class §Cart {\n public:\n  §Cart();\n"
    "  §Cart(const §Cart& other) = delete;\n  ~§Cart();\n  int size();\n};\n",
    "cart.cc": '#include "cart.h"\n§Cart::§Cart() {}\n§Cart::~§Cart() {}\nint §Cart::size() { return 1; }\n',
    "use.h": "class §Cart;\n",
}
CPP = {
    "s.h": "class Shape {\n public:\n  virtual int §area() const = 0;\n};\n"
    "class Square : public Shape {\n public:\n  int §area() const override;\n};\n",
    "s.cc": '#include "s.h"\nint Square::§area() const { return 1; }\nint use(Shape* s) { return s->§area(); }\n',
}
PHP = {
    "a.php": """\
<?php
interface Shape { function §area(); }
class Square implements Shape { function §area() { return 1; } }
function all(Shape $s) { $area = $s->§area(); return $area; }
"""
}
RUBY = {
    "a.rb": """\
class Base
  def §area
    1
  end

  def area?
    @area = §area
  end
end

class Square < Base
  def §area
    Base.new.§area
  end
end
"""
}

# The symbol, and the project. `area§` marks a shorthand property, which keeps its key.
CASES = {
    "python": ("pkg/area.py:1", PYTHON),
    "python members": ("m.py:3", PYTHON_MEMBERS),
    "python type": ("Cart", PYTHON_TYPE),
    "typescript": ("area.ts:3", TYPESCRIPT),
    "typescript members": ("Square.area", TYPESCRIPT_MEMBERS),
    "javascript": ("area.js:1", JAVASCRIPT),
    "go": ("square.area", GO),
    "go type": ("Cart", GO_TYPE),
    "rust": ("Square.area", RUST),
    "rust type": ("src/cart.rs:1", RUST_TYPE),
    "java": ("Shape.area", JAVA),
    "kotlin": ("Square.area", KOTLIN),
    "scala": ("file::a.scala::class::Cart", SCALA),
    "csharp": ("A.cs:2", CSHARP),
    "swift": ("Square.area", SWIFT),
    "c": ("area.c:2", C),
    "cpp": ("Square.area", CPP),
    "cpp type": ("cart.h:1", CPP_TYPE),
    "php": ("Square.area", PHP),
    "ruby": ("Square.area", RUBY),
}
