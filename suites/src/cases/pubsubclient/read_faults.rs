//! Sweeps: a split, a stall, a failed read and a drop at every byte that a client receives.

use crate::cases::inbound::*;
use crate::cases::mqtt::read_faults::ReadFailure::{ThenPause, Times};
use crate::cases::mqtt::read_faults::{Conversation, expect_no_forgery, fail_reads};
use crate::cases::prelude::*;

/// Wherever `read()` gives -1 although bytes are available, once, several times running or before
/// a pause, the client tries again or closes.
#[case(finding = "F-15", checks = "4.8.0-2")]
fn failed_read_at_every_byte(t: &Test) -> Outcome {
    let failure = t.each("failure", [Times(1), Times(2), Times(12), ThenPause]);
    Conversation::plain(t)?.with_failed_reads_at_each_byte(t, failure).expect_complete_or_closed(t)
}

/// A failed read reaches no stream, and is not counted among the bytes that are skipped.
#[case(finding = "F-15", checks = "4.8.0-2")]
fn failed_read_forges_no_message(t: &Test) -> Outcome {
    let failure = t.each("failure", [Times(1), Times(forged().len()), ThenPause]);
    expect_no_forgery(t, |client, packet, at| fail_reads(t, client, packet, at, failure))
}

/// Reads that go on failing do not hold `loop` past the time-out, and then do not count as data.
#[case(finding = "F-15", needs(SetSocketTimeout))]
fn failing_reads_time_out(t: &Test) -> Outcome {
    pairwise!(t; after_byte = [1, 2, 3, 8, 11], sink = sinks_with_a_callback(t));
    let client = connected_with(t, Buffer::Default, sink)?;
    // Each takes a millisecond.
    fail_reads(t, client, &publish("a/b", "hello"), after_byte, Times(3 * t.timeout() as usize));
    expect_bounded(t)?;
    t.expect_whole_or_undelivered("a/b", "hello")?;
    client.expect_alive_or_closed()
}

/// A failed read in the CONNACK is tried again or fails the connect. It is never the return code.
#[case(finding = "F-15")]
fn failed_read_in_the_connack(t: &Test) -> Outcome {
    let (at, failure) =
        (t.each("after byte", 0..4), t.each("failure", [Times(1), Times(2), ThenPause]));
    let client = t.client()?.with_short_timeout()?;
    failure.arm(t, at);
    if client.tries(plain_connect()) {
        t.sent();
        return client.expect_alive();
    }
    let state = client.call(Extension::State);
    expect(state < CONNECTED, "a negative state(), since the broker did not refuse", state)?;
    client.expect_closed()
}
