//! The engines, held to published figures and to one another.

mod agreement;
mod boards;
mod budgets;
mod cross_check;
mod edge_of_i64;
mod published;
mod ships;
mod support;
