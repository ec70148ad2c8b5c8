"""Moving a Rust function within its crate."""
