"""Programs in compiled languages, and what Go, rustc 1.95 and OpenJDK 17 printed when they ran."""

GO = {
    "cart/cart.go": """
        package cart

        type Cart[T any] struct{ prices []int }

        func (c *Cart[T]) Total(n int) int {
            return pick(c.prices, n)
        }

        func pick(prices []int, n int) int {
            return prices[n]
        }
    """,
    "go.mod": """
        module example.com/shop

        go 1.21
    """,
    "main.go": """
        package main

        import "example.com/shop/cart"

        func main() {
            go func() { select {} }()
            c := &cart.Cart[int]{}
            func() {
                c.Total(3)
            }()
        }
    """,
}
GO_PANIC = """\
panic: runtime error: index out of range [3] with length 0

goroutine 1 [running]:
example.com/shop/cart.pick(...)
\t/home/ci/work/cart/cart.go:10
example.com/shop/cart.(*Cart[...]).Total(...)
\t/home/ci/work/cart/cart.go:6
main.main.func2(...)
\t/home/ci/work/main.go:9
main.main()
\t/home/ci/work/main.go:10 +0x25
exit status 2
"""

RUST = {
    "Cargo.toml": """
        [package]
        name = "shop"
        version = "0.1.0"
        edition = "2021"
    """,
    "src/cart.rs": """
        pub struct Cart {
            pub prices: Vec<&'static str>,
        }

        impl Cart {
            pub fn total(&self) -> i32 {
                self.prices.iter().map(|price| parse(price)).sum()
            }
        }

        fn parse(price: &str) -> i32 {
            price.parse().unwrap()
        }
    """,
    "src/main.rs": """
        mod cart;

        fn main() {
            let cart = cart::Cart { prices: vec!["x"] };
            println!("{}", cart.total());
        }
    """,
}
RUST_PANIC = """\

thread 'main' (30411) panicked at src/cart.rs:12:19:
called `Result::unwrap()` on an `Err` value: ParseIntError { kind: InvalidDigit }
stack backtrace:
   0: __rustc::rust_begin_unwind
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:689:5
   1: core::panicking::panic_fmt
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:80:14
   2: core::result::unwrap_failed
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/result.rs:1867:5
   3: core::result::Result<T,E>::unwrap
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/result.rs:1233:23
   4: shop::cart::parse
             at ./src/cart.rs:12:19
   5: shop::cart::Cart::total::{{closure}}
             at ./src/cart.rs:7:40
   6: core::iter::adapters::map::map_fold::{{closure}}
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/iter/adapters/map.rs:88:28
   7: <core::slice::iter::Iter<T> as core::iter::traits::iterator::Iterator>::fold
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/slice/iter/macros.rs:279:27
   8: <core::iter::adapters::map::Map<I,F> as core::iter::traits::iterator::Iterator>::fold
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/iter/adapters/map.rs:128:19
   9: <i32 as core::iter::traits::accum::Sum>::sum
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/iter/traits/accum.rs:50:22
  10: core::iter::traits::iterator::Iterator::sum
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/iter/traits/iterator.rs:3658:9
  11: shop::cart::Cart::total
             at ./src/cart.rs:7:54
  12: shop::main
             at ./src/main.rs:5:25
  13: core::ops::function::FnOnce::call_once
             at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
"""

JAVA = {
    "src/main/java/com/acme/Cart.java": """
        package com.acme;

        public class Cart {
            Cart(String price) {
                java.util.List.of(price).forEach(each -> Prices.parse(each));
            }

            static class Prices {
                static int parse(String price) {
                    return Integer.parseInt(price);
                }
            }
        }
    """,
    "src/main/java/com/acme/Main.java": """
        package com.acme;

        public class Main {
            public static void main(String[] args) {
                try {
                    new Cart("x");
                } catch (RuntimeException error) {
                    throw new IllegalStateException("checkout failed", error);
                }
            }
        }
    """,
}
JAVA_EXCEPTION = """\
Exception in thread "main" java.lang.IllegalStateException: checkout failed
\tat com.acme.Main.main(Main.java:8)
Caused by: java.lang.NumberFormatException: For input string: "x"
\tat java.base/java.lang.NumberFormatException.forInputString(NumberFormatException.java:67)
\tat java.base/java.lang.Integer.parseInt(Integer.java:668)
\tat java.base/java.lang.Integer.parseInt(Integer.java:786)
\tat com.acme.Cart$Prices.parse(Cart.java:10)
\tat com.acme.Cart.lambda$new$0(Cart.java:5)
\tat java.base/java.lang.Iterable.forEach(Iterable.java:75)
\tat com.acme.Cart.<init>(Cart.java:5)
\tat com.acme.Main.main(Main.java:6)
"""
