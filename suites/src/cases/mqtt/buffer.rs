//! The buffer's size, and every packet at its edge.

use crate::cases::inbound::*;
use crate::cases::prelude::*;

pub fn small_client(t: &Test) -> Outcome<Client<'_>> {
    t.client()?.with_buffer(SMALL_BUFFER)?.connected()
}

/// Near the buffer size, a message is delivered whole or not at all; below it, it is delivered.
#[case]
fn inbound_at_the_edge(t: &Test) -> Outcome {
    let (excess, qos) = (t.each("bytes over", -3..=3), t.each("QoS", 0..=1));
    pairwise!(t; buffer = Buffer::all(t), long_topic = [false, true]);
    let client = connected_with(t, buffer, Sink::Callback)?;
    let (topic, payload) =
        message_filling(client.capacity().saturating_add_signed(excess), qos, long_topic);
    client.receive(publish(&topic, &payload).qos(qos, 7));
    let delivered = t.expect_whole_or_undelivered(&topic, payload)?;
    expect(delivered || excess >= 0, "a packet below the buffer size is delivered", "it is not")?;
    expect_recovers(t, client)
}

/// A payload over 64 KiB is sent whole or refused: its length does not wrap into one that fits.
#[case]
fn publish_far_over_the_edge(t: &Test) -> Outcome {
    let payload = abc(65_536 + 4);
    let client = t.connected()?;
    let accepted =
        t.unrecorded("a publish of 65,540 bytes", || client.tries(Publish::bytes("a", &payload)));
    t.expect_whole_or_refused(accepted, |_| publish("a", &payload))
}
