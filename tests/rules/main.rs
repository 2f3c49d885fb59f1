//! Rule strings, and what each family of rules does on each grid.

mod results;
mod strings;
