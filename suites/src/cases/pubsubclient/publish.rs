//! Publishing at QoS 0 from memory.

use crate::cases::prelude::*;

/// The overloads that take a C string send it without its NUL.
#[case]
fn sends_text(t: &Test) -> Outcome {
    let (retain, text) =
        (t.each("retain", [None, Some(false), Some(true)]), t.each("text", ["", "hello"]));
    t.connected()?.must(Publish { retain, ..Publish::text("a/b", text) })?;
    t.expect_sent([publish("a/b", text).retain(retain == Some(true))])
}

/// NULL with a length of 0 is an empty payload, or is refused.
#[case]
fn takes_null_for_no_bytes(t: &Test) -> Outcome {
    let accepted = t.connected()?.tries(Publish::bytes("a/b", Arg::Null));
    t.expect_whole_or_refused(accepted, |_| publish("a/b", ""))
}
