from languages import Case

CASES = {
    "barrels, defaults and renamed exports": Case(
        {
            "ui/draw.ts": "export default function draw() {}\nfunction wipe() {}\nexport { wipe as clear }\nfunction hidden() {}",
            "ui/index.ts": 'export { default as paint } from "./draw"\nexport * from "./draw.js"\nexport * as all from "./draw"',
            "page.ts": """
                import { paint, clear, hidden, all } from "./ui"
                export const a = () => paint()
                export const b = () => clear()
                export const c = () => hidden()
                export const d = async () => (await import("./ui/draw")).clear()
                export const e = () => all.default()
            """,
        },
        calls=["a > draw", "b > wipe", "d > wipe", "e > draw"],
        unresolved=["hidden"],
    ),
    "tsconfig paths through extends": Case(
        {
            "tsconfig.base.json": '{\n// shared\n"compilerOptions": {"baseUrl": "src", "paths": {"@lib/*": ["lib/*"],}},\n}',
            "tsconfig.json": '{"extends": "./tsconfig.base"}',
            "src/lib/tax.ts": "export function rate() {}",
            "src/old/tax.ts": "export function rate() {}",
            "src/cart.ts": """
                import { rate } from "@lib/tax"
                import { rate as was } from "old/tax"
                function now() { rate() }
                function then() { was() }
            """,
        },
        calls=["now > src/lib/tax.ts:rate", "then > src/old/tax.ts:rate"],
    ),
    "workspaces name what is built": Case(
        {
            "packages/money/package.json": '{"name": "@shop/money", "exports": {".": {"import": "./dist/index.js"}, "./*": "./dist/*.js"}}',
            "packages/money/src/index.ts": "export function add() {}",
            "packages/money/src/round.ts": "export function round() {}",
            "apps/web/package.json": '{"imports": {"#log": "./log.js"}}',
            "apps/web/log.js": "export const log = () => {}",
            "apps/web/main.ts": """
                import { add } from "@shop/money"
                import { round } from "@shop/money/round"
                import { log } from "#log"
                import { add as other } from "lodash"
                function pay() { add(); round(); log() }
                function outside() { other() }
            """,
        },
        calls=["pay > add", "pay > round", "pay > log"],
        unresolved=[],
    ),
    "CommonJS and prototypes": Case(
        {
            "queue.js": """
                function Queue() { this.log = require("./log") }
                Queue.prototype.push = function () { this.log.write() }
                Queue.empty = function () { return new Queue() }
                module.exports = Queue
            """,
            "log.js": "exports.write = function () {}\nmodule.exports.close = () => {}",
            "tools.js": "function trim() {}\nmodule.exports = { trim, pad() { this.trim() } }",
            "main.js": """
                const Queue = require("./queue"), { close } = require("./log"), tools = require("./tools")
                function main() { Queue.empty().push(); close(); tools.pad.call(null) }
            """,
        },
        calls=[
            "Queue.push > write",
            "Queue.empty > Queue",
            "pad > trim",
            "main > Queue.empty",
            "main > Queue.push",
            "main > close",
            "main > pad",
        ],
    ),
    "classes, generics and callbacks": Case(
        {
            "a.ts": """
                export interface Sink<T> { put(value: T): void }
                export class Item { a() {} b() {} c() {} d() {} static a() {} }
                export abstract class Store<T> implements Sink<T> {
                  constructor(protected readonly items: T[]) {}
                  put(value: T): void
                  put(value: T, at?: number) {}
                  each(visit: (item: T) => void) {}
                  async first(): Promise<T> { return this.items[0] }
                }
            """,
            "b.ts": """
                import { Item, Store } from "./a"
                class Items extends Store<Item> {
                  put(value: Item) { super.put(value) }
                  async go(other: unknown) {
                    this.each(item => item.a())
                    this.items.filter(Boolean).map(item => item.b())
                    ;(await this.first()).c()
                    if (other instanceof Item) other.d()
                  }
                }
            """,
        },
        calls=[
            "Items.put > Store.put",
            "Items.go > a.ts:Item.a",
            *(f"Items.go > {name}" for name in ("Store.each", "Store.first", "Item.b", "Item.c", "Item.d")),
        ],
        inherits=["Store > Sink", "Items > Store"],
        overrides=["Store.put > Sink.put", "Items.put > Store.put"],
    ),
    "JSDoc types, type guards and syntax that the grammar lacks": Case(
        {
            "item.ts": """
                export interface Maker<out T> {
                  <U>(value: U): U
                  <U extends T>(value: U, more: U): U
                }
                export class Item { a() {} b() {} c() {} }
                export function isItem(x: unknown): x is Item {}
                function guarded(x: any) { if (!isItem(x)) return; x.a() }
            """,
            "use.js": """
                /** @typedef {import("./item").Item} Thing */
                class Shelf {
                  constructor() {
                    /** @type {?Thing[]} */
                    this.items = []
                  }
                  /** @param {Map<string, Thing>} byName */
                  go(byName) { this.items.forEach(item => item.b()); byName.get("").c() }
                }
            """,
        },
        calls=["guarded > isItem", "guarded > Item.a", "Shelf.go > Item.b", "Shelf.go > Item.c"],
    ),
    "exports that are added to an exported function": Case(
        {
            "reply.js": "function reply() {}\nmodule.exports = reply\nmodule.exports.build = function () { exports.done() }\nexports.done = () => {}",
            "use.js": 'const reply = require("./reply")\nfunction use() { reply(); reply.build() }',
        },
        calls=["use > reply", "use > build", "build > done"],
    ),
    "hooks, wrapped functions and a published namesake": Case(
        {
            "config/package.json": '{"name": "config", "version": "0.0.1"}',
            "config/index.ts": "export function get() {}",
            "app/package.json": '{"dependencies": {"config": "^3.3.0"}}',
            "app/page.tsx": """
                import { get } from "config"
                import { useRef, useState } from "react"
                class User { a() {} b() {} c() {} }
                function withAuth(inner) {}
                export const handler = withAuth(async () => get())
                const Row: React.FC<{ user: User }> = ({ user }) => {
                  const [me] = useState<User | null>(null), ref = useRef<User>(null)
                  user.a(); me?.b(); ref.current?.c(); handler()
                }
            """,
        },
        calls=["handler > withAuth", "Row > User.a", "Row > User.b", "Row > User.c", "Row > handler"],
    ),
    "JSX calls components": Case(
        {
            "button.tsx": 'import { memo } from "react"\nexport const Button = memo((props: {}) => <button />)',
            "page.jsx": """
                import { Button } from "./button"
                function div() {}
                function save() {}
                export default function Page() { return <div><Button onClick={save} /></div> }
            """,
        },
        calls=["Page > Button"],
        references=["Page > save"],
    ),
    "blocks, hoisting and namesakes": Case(
        {
            "m.js": """
                function work() {}
                function a(work) { work() }
                function b() { { const work = 1 } work() }
                function c() { const early = () => late(); function late() {} }
                function d(job) { job.work() }
                function e() { const run = () => work(); let work }
            """
        },
        calls=["b > work", "c.early > c.late"],
    ),
    "a type and a value of one name": Case(
        {
            "a.ts": "export interface Point { move(): void }\nexport function Point(): Point {}\nexport namespace Geo { export function far() {} }",
            "b.ts": 'import { Point, Geo } from "./a"\nfunction go(p: Point) { p.move(); Point(); Geo.far() }',
        },
        calls=["go > Point.move", "go > a.ts:Point", "go > Geo.far"],
    ),
    "a method named bind, and var and case declarations": Case(
        {
            "m.js": """
                class Binding { to() {} }
                class Box { bind(key) { return new Binding() } to() {} }
                function work() {}
                function a() { new Box().bind("key").to() }
                function b(other) { const bound = work.bind(other); bound() }
                function c(x) { const early = () => work(); if (x) { var work = x } }
                function d(jobs) { for (var work of jobs) {} work() }
                function e(x) { switch (x) { case 1: a(); break; default: function a() {} } }
            """
        },
        calls=["Box.bind > Binding", "a > Box", "a > Box.bind", "a > Binding.to", "b > work", "e > e.a"],
    ),
    "an assignment ends a check, and an update runs the setter": Case(
        {
            "m.ts": """
                class Base { run() {} }
                class Wrap extends Base { inner: Base; run() {} }
                class Count { set n(value) {} }
                function a(x: Base) { if (x instanceof Wrap) { x = x.inner; x.run() } }
                function b(x, y) { if (!(x instanceof Wrap)) return; if (y) { x = y } x.run() }
                function c(x, y) { if (x instanceof Wrap) { x.run(); x = y } }
                function d(count: Count) { count.n += 1 }
                function e(count: Count) { count.n++ }
                function f(count: Count, all) { [count.n] = all }
            """
        },
        calls=["a > Base.run", "c > Wrap.run"],
        references=[
            *("Wrap > Base", "a > Base", "a > Wrap", "b > Wrap", "c > Wrap"),
            *(f"{user} > {used}" for user in "def" for used in ("Count", "Count.n")),
        ],
    ),
    "an extension means its own kind of module": Case(
        {
            "a.ts": "export function f() {}",
            "a.mjs": "export function f() {}",
            "b.ts": 'import { f } from "./a.mjs"\nfunction g() { f() }',
        },
        calls=["g > a.mjs:f"],
    ),
}
