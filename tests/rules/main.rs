//! Integration tests of rules: how rule strings parse and print (`strings`), and what each family
//! of two-state rules does on each kind of grid (`results`).

mod results;
#[path = "../../src/testing/seeded.rs"]
mod seeded;
mod strings;
