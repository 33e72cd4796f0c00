//! The `gildehall` program.

fn main() {}
