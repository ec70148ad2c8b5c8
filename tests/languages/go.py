from languages import Case

MODULE = {"go.mod": "module example.test/shop\n"}

CASES = {
    "packages are folders": Case(
        MODULE
        | {
            "tax/a.go": "package tax\nfunc Rate() int { return base() }\n",
            "tax/b.go": "package tax\nfunc base() int { return 1 }\n",
            "old/tax/a.go": "package tax\nfunc Rate() int { return 2 }\n",
            "main.go": """
                package main
                import (
                  "strings"
                  was "example.test/shop/old/tax"
                  "example.test/shop/tax"
                )
                func now() { tax.Rate(); strings.NewReader("").Len() }
                func then() { was.Rate() }
            """,
        },
        calls=["tax/a.go:Rate > base", "now > tax/a.go:Rate", "then > old/tax/a.go:Rate"],
        unresolved=[],
    ),
    "methods, embedding and interfaces": Case(
        {
            "types.go": """
                package shop
                type Saver interface { Save(name string) error }
                type Base struct{}
                type User struct { *Base; friends map[string][]User }
                type Other struct{}
            """,
            "methods.go": """
                package shop
                func (b *Base) Save(name string) error { return nil }
                func (o Other) Save(count int) error { return nil }
                func (u User) Greet() {}
                func find() (*User, error) { return &User{}, nil }
                func a() { u, _ := find(); u.Save("") }
                func b(u User) { for _, f := range u.friends[""] { f.Greet() } }
                func c(x any) { switch v := x.(type) { case Saver: v.Save("") } }
            """,
        },
        calls=["find > User", "a > find", "a > Base.Save", "b > User.Greet", "c > Saver.Save"],
        inherits=["User > Base", "Base > Saver", "User > Saver"],
        overrides=["Base.Save > Saver.Save"],
        member_of=["Base.Save > Base", "Other.Save > Other", "User.Greet > User"],
    ),
    "product code does not implement a test's interface": Case(
        {
            "a.go": 'package p\ntype ID int\nfunc (ID) String() string { return "" }\n',
            "a_test.go": "package p\ntype namer interface { String() string }\ntype fake int\nfunc (fake) String() string {}\n",
        },
        inherits=["fake > namer"],
    ),
    "generics": Case(
        {
            "g.go": """
                package g
                type Item struct{}
                func (Item) A() {}
                func (Item) B() {}
                type Stack[T any] struct { items []T }
                func (s *Stack[E]) Pop() E { return s.items[0] }
                func First[T any](items []T) T { return items[0] }
                func use(s Stack[Item], all []Item) { s.Pop().A(); First(all).B() }
            """
        },
        calls=["use > Stack.Pop", "use > Item.A", "use > First", "use > Item.B"],
    ),
    "build constraints choose Linux": Case(
        {
            "open_windows.go": "package p\nfunc open() {}\n",
            "open_other.go": "//go:build !linux && (darwin || unix)\n\npackage p\nfunc open() {}\n",
            "open_unix.go": "//go:build !windows || custom\n\npackage p\nfunc open() {}\n",
            "use.go": "package p\nfunc use() { open() }\n",
        },
        calls=["use > open_unix.go:open"],
    ),
    "a local hides a function, and a conversion is no call": Case(
        {"p.go": "package p\ntype ID int\nfunc work() {}\nfunc a(work func()) ID { work(); return ID(1) }\n"},
        calls=[],
        references=["a > ID"],
        unresolved=["work"],
    ),
    "what a range assigns to is read": Case(
        {"p.go": "package p\nfunc key() int { return 0 }\nfunc a(m map[int]int) { for m[key()] = range m {} }\n"},
        calls=["a > key"],
    ),
    "a defined type has what its origin embeds, and none of its methods": Case(
        {
            "p.go": """
                package p
                type Runner interface { Run() }
                type Job struct{}
                func (Job) Run() {}
                type Copy Job
                type Crew struct { Job }
                type Twin Crew
            """
        },
        inherits=["Job > Runner", "Crew > Job", "Crew > Runner", "Twin > Runner"],
    ),
}
