//! The generator and the shrinker, and the notation on what they make.

mod generator;
mod properties;
mod shrinker;

use conform_harness::{Scenario, notation};

#[track_caller]
fn parsed(text: &str) -> Scenario {
    notation::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}")).scenario
}
