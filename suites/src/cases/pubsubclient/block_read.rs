//! A transport whose `read(buffer, size)` gives 0, and not -1, while there is no input.

use crate::cases::inbound::sinks_with_a_callback;
use crate::cases::mqtt::read_faults::Conversation;
use crate::cases::prelude::*;

/// However the broker's bytes are split in two, a block read of 0 is neither data nor an error.
#[case(finding = "F-68")]
fn zero_at_every_byte(t: &Test) -> Outcome {
    t.each_quirk([Quirk::BlockReadGivesZero]);
    Conversation::plain(t)?.paused_at_each_byte(t, 30).expect_complete(t)
}

/// The same holds in the CONNACK.
#[case(finding = "F-68")]
fn zero_in_the_connack(t: &Test) -> Outcome {
    t.each_quirk([Quirk::BlockReadGivesZero]);
    let (client, piece) = (t.client()?, t.each("bytes to a piece", 1..4));
    t.step(Stimulus::answer(Request::Connect, connack(0)).after(30).trickled(piece, 30));
    client.expect_reconnects()
}

/// The same holds in a long payload, wherever it goes.
#[case(finding = "F-68")]
fn zero_in_a_payload(t: &Test) -> Outcome {
    t.each_quirk([Quirk::BlockReadGivesZero]);
    pairwise!(t; bytes_to_a_piece = [20, 70], sink = sinks_with_a_callback(t));
    let (client, payload) = (connected_with(t, Buffer::Default, sink)?, abc(100));
    t.step(Stimulus::send(publish("a/b", &payload)).trickled(bytes_to_a_piece, 30));
    client.run(200);
    t.expect_delivered([("a/b", &payload)])?;
    t.expect_streamed(if sink.has_stream() { &payload } else { "" })
}

/// When block reads give 0 for good, the call returns and no part of the message is delivered.
#[case(finding = "F-68")]
fn zero_for_good(t: &Test) -> Outcome {
    t.each_quirk([Quirk::BlockReadGivesZero]);
    pairwise!(t; bytes = [3, 9], link_drops = [false, true]);
    let client = t.client()?.with_short_timeout()?.connected()?;
    if link_drops {
        t.step(Fault::DropAfterReading(bytes));
    }
    t.send(&publish("a/b", "hello")[..bytes]);
    client.run(TOLERANCE);
    t.expect_nothing_delivered()
}
