//! What follows the word `quirk`.

use mock_transport::Millis;
use mock_transport::Quirk::{self, *};

use super::error::Result;
use super::reader::Reader;

/// The longest that a real transport holds a call.
const LONGEST_HOLD: Millis = 120_000;

const KINDS: [Quirk; 13] = [
    FlushDropsInput,
    HoldsOutput,
    BlockReadGivesZero,
    ClosesBeforeRead,
    ConnectFailsWith(0),
    ReadFailsWith(0),
    AvailableFailsWith(0),
    WriteFailsWith(0),
    DialTakes(0),
    WriteTakes(0),
    ShortWriteTakes(0),
    PollYields,
    YieldStarves,
];

pub fn quirk(r: &mut Reader) -> Result<Quirk> {
    let mut quirk = r.choice("quirk", KINDS.map(|kind| (kind.name(), kind)))?;
    let start = r.clone();
    match &mut quirk {
        ConnectFailsWith(code)
        | ReadFailsWith(code)
        | AvailableFailsWith(code)
        | WriteFailsWith(code) => {
            *code = r.number()?;
            if *code >= 0 {
                return start.expected("a negative code");
            }
        }
        DialTakes(time) | WriteTakes(time) | ShortWriteTakes(time) => {
            *time = r.span()?;
            if *time > LONGEST_HOLD {
                return start.expected("at most 120s");
            }
        }
        _ => {}
    }
    Ok(quirk)
}
