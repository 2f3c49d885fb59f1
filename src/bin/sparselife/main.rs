//! The `sparselife` program.
fn main() {}
