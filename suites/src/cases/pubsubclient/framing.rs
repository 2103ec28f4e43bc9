//! Finding packets in a stream of bytes, however it is cut and timed.

use crate::cases::inbound::*;
use crate::cases::mqtt::framing::expect_waits_out;
use crate::cases::prelude::*;
use crate::cases::pubsubclient::watchdog::expect_others_ran;

/// The `loop` that meets a fifth length byte returns false, and the state is an error.
#[case(finding = "F-62")]
fn reports_a_fifth_length_byte(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.send(hex(t.each("packet", ["30 80 80 80 80 01", "d0 80 80 80 80 00"])));
    client.must_fail(Call::Loop)?;
    let state = client.call(Extension::State);
    expect(state < CONNECTED, "a negative state()", state)
}

/// A pause inside a packet is waited out even if `millis()` wraps during it.
#[case(needs(WideClock))]
fn waits_across_clock_rollover(t: &Test) -> Outcome {
    let client = t.client()?;
    t.step(Stimulus::ClockWrapsIn(200));
    expect_waits_out(t, client.connected()?, 500)
}

/// While it waits inside a packet, the client yields at least every 100 ms.
#[case(finding = "F-63")]
fn yields_inside_a_packet(t: &Test) -> Outcome {
    let packet = publish("a/b", "hello").qos1(7);
    pairwise!(t; bytes_before = [1, 2, 5, 8, 11], sink = sinks_with_a_callback(t));
    let client = connected_with(t, Buffer::Default, sink)?;
    t.send(&packet[..bytes_before]);
    t.step(Stimulus::send(&packet[bytes_before..]).after(500));
    client.run(500);
    expect_others_ran(t)
}
