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

/// A length that no packet can have, such as -1 from a failed `snprintf`, is refused.
#[case(finding = "F-33")]
fn refuses_a_length_that_wraps(t: &Test) -> Outcome {
    // A sum with the topic's 3 bytes, its length, an id and a header wraps at each of these.
    let near = |most: u64| [0, 4, 6, 9, 11].map(|less| most - less);
    let lengths = [near(u64::MAX), near(u32::MAX.into())].concat().into_iter();
    let lengths = match t.defaults().board {
        Board::Avr => near(Board::Avr.largest_size()).into(),
        _ => Vec::from_iter(lengths.chain([268_435_451, i32::MAX as u64, i64::MAX as u64])),
    };
    let length = t.each("length", lengths);
    let plain = Publish::bytes("a/b", "x");
    let forms =
        [plain.clone().retain(true), plain.clone().qos(1), plain.clone().progmem(Memory::Ram)];
    let call = t.each_offered_call([plain].into_iter().chain(forms).map(Call::from));
    let Call::Publish(form) = call else { unreachable!() };
    let client = t.connected()?;
    t.given(|| client.must(form.clone().claiming(1)))?;
    t.sent();
    client.must_refuse(form.claiming(length))
}
