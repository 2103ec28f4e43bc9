//! Runs the real binary as its users do. `cargo test --workspace` builds that first.

mod bless;
mod boards;
mod catalog;
mod causes;
mod command_line;
mod defects;
mod diff;
mod full_disk;
mod hostile;
mod layouts;
mod other_clients;
mod released;
mod report;
mod scenarios;
mod shapes;
mod statements;
mod surroundings;
mod user;
mod verdicts;
mod worse;
