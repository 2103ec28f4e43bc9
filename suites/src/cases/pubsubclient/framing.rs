//! Finding packets in a stream of bytes, however it is cut and timed.

use crate::cases::mqtt::framing::expect_waits_out;
use crate::cases::prelude::*;

/// The `loop` that meets a fifth length byte returns false, and the state is an error.
#[case]
fn reports_a_fifth_length_byte(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.send(hex("30 80 80 80 80 01"));
    client.must_fail(Call::Loop)?;
    let state = client.call(Extension::State);
    expect(state < CONNECTED, "a negative state()", state)
}

/// A pause inside a packet is waited out even if `millis()` wraps during it.
#[case]
fn waits_across_clock_rollover(t: &Test) -> Outcome {
    let client = t.client()?;
    t.step(Stimulus::ClockWrapsIn(200));
    expect_waits_out(t, client.connected()?, 500)
}

/// While it waits inside a packet, the client yields at least every 100 ms.
#[case]
fn yields_inside_a_packet(t: &Test) -> Outcome {
    expect_waits_out(t, t.connected()?, 500)?;
    expect_within(
        "the longest time without a yield",
        t.network.usage().longest_without_yield,
        0..=100,
    )
}
