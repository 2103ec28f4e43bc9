//! Reading scenario files. The model is tested on real clients, end to end.

mod errors;
mod hex;
mod spellings;

use conform_harness::{Scenario, notation};

#[track_caller]
fn parsed(text: &str) -> Scenario {
    notation::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}")).scenario
}

#[track_caller]
fn error(file: impl AsRef<[u8]>) -> String {
    notation::parse(file.as_ref()).expect_err("it is refused").to_string()
}
