//! The format, the generator and the shrinker. The model is tested on real clients, end to end.

mod errors;
mod generator;
mod hex;
mod properties;
mod shrinker;
mod spellings;

use conform_explore::{Scenario, format};

#[track_caller]
fn parsed(text: &str) -> Scenario {
    format::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}")).scenario
}

#[track_caller]
fn error(file: impl AsRef<[u8]>) -> String {
    format::parse(file.as_ref()).expect_err("it is refused").to_string()
}
