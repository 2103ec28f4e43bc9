//! Runs the real binary as its users do. `cargo test --workspace` builds that first.

mod bless;
mod catalog;
mod command_line;
mod defects;
mod hostile;
mod other_clients;
mod sandbox;
mod shapes;
mod surroundings;
mod verdicts;
