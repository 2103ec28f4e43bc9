//! Reads a scenario file.

use super::error::{Error, Place, Result};
use super::limits::{MOST_FILE_BYTES, Tally};
use super::reader::Reader;
use super::steps;
use crate::expectation::Expectation;
use crate::scenario::{Instruction, Scenario, Step};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    pub scenario: Scenario,
    /// Where each of its lines begins.
    pub places: Vec<Place>,
}

pub fn parse(file: &[u8]) -> Result<Parsed> {
    let text = decode(file)?;
    let mut reader = Reader::new(&text);
    let (mut lines, mut places, mut tally) = (Vec::new(), Vec::new(), Tally::default());
    while reader.next_statement()? {
        let place = reader.place();
        let mut line = steps::line(&mut reader)?;
        reader.expect_end()?;
        tally.add(&mut line).map_err(|message| Error { place, message })?;
        lines.push(line);
        places.push(place);
    }
    if lines.is_empty() {
        return Err(Error {
            place: Place { line: 1, column: 1 },
            message: "it has no step".into(),
        });
    }
    let scenario = Scenario(lines);
    match out_of_order(&scenario) {
        Some((index, message)) => Err(Error { place: places[index], message: message.into() }),
        None => Ok(Parsed { scenario, places }),
    }
}

/// The file as text whose lines end in `\n`.
fn decode(file: &[u8]) -> Result<String> {
    if file.len() > MOST_FILE_BYTES {
        let message = "a scenario file may hold at most 1 MiB".into();
        return Err(Error { place: Place { line: 1, column: 1 }, message });
    }
    let start = file.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let text = start.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n");
    let unreadable = text.find('\0').or((start.len() < file.len()).then_some(text.len()));
    let Some(end) = unreadable else { return Ok(text) };
    let before: Vec<_> = text[..end].split('\n').collect();
    let place = Place { line: before.len(), column: before[before.len() - 1].chars().count() + 1 };
    Err(Error { place, message: "this is not UTF-8 text; save the file as UTF-8".into() })
}

/// The first line that needs another before it, and why.
fn out_of_order(scenario: &Scenario) -> Option<(usize, &'static str)> {
    let (mut has_client, mut has_called) = (!scenario.constructs(), false);
    for (index, line) in scenario.0.iter().enumerate() {
        match line {
            Instruction::Do(Step::Call(call)) if call.constructor().is_some() => has_client = true,
            Instruction::Do(Step::Call(call)) if call.sketch().is_some() => {}
            Instruction::Do(Step::Call(_) | Step::Run(_)) if !has_client => {
                return Some((index, "this call comes before the `new` that makes the client"));
            }
            Instruction::Do(Step::Call(_) | Step::Run(_)) => has_called = true,
            Instruction::Expect(Expectation::Succeeds(_) | Expectation::Returns(_))
                if !has_called =>
            {
                return Some((index, "`expect returns` needs a call before it"));
            }
            _ => {}
        }
    }
    None
}
