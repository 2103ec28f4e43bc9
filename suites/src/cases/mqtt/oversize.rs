//! Well-formed packets that are larger than the client's buffer.

use crate::cases::prelude::*;

pub fn small_client(t: &Test) -> Outcome<Client<'_>> {
    t.client()?.with_buffer(SMALL_BUFFER)?.with_short_timeout()?.connected()
}

/// A message over the buffer size is never delivered in part, and nothing in it becomes a packet.
#[case]
fn is_never_delivered_in_part(t: &Test) -> Outcome {
    let excess = t.each("bytes over", [1, 2, 3, 100, 1000]);
    let client = small_client(t)?;
    let mut payload = payload_filling(client.capacity() + excess, 0).into_bytes();
    let forged = publish("z", "on");
    payload.splice(payload.len() - forged.len().., forged.0);
    client.receive(publish("a/b", &payload));
    t.expect_whole_or_undelivered("a/b", payload)?;
    client.expect_alive_or_closed()?;
    expect_recovers(t, client)
}

/// A message whose topic alone is over the buffer size is never delivered in part.
#[case]
fn topic_is_never_delivered_in_part(t: &Test) -> Outcome {
    let client = small_client(t)?;
    let topic = abc(client.capacity() + 10);
    client.receive(publish(&topic, "x"));
    t.expect_whole_or_undelivered(&topic, "x")?;
    client.expect_alive_or_closed()
}

/// The client closes as soon as it has read a length over its capacity, without waiting for more.
#[case(finding = "F-03", checks = "4.8.0-2")]
fn closes_on_the_declared_length(t: &Test) -> Outcome {
    let client = small_client(t)?;
    // Each of the last three is small once it has been cut to 16 bits, or 16 bits and a sign.
    let length =
        t.each("Remaining Length", [client.capacity() + 1, 65_536 + 8, 2_097_152, 268_435_455]);
    let first_byte = t.each("first byte", [0x30, 0x90]);
    expect_rejected(t, client, header(first_byte, length).then(field("a")))?;
    expect_no_waiting(t)
}

/// A QoS 1 message over the buffer size is acknowledged, or the client closes.
#[case(finding = "F-03", checks = "4.3.2-2 4.5.0-2 4.8.0-2")]
fn is_not_dropped_in_silence(t: &Test) -> Outcome {
    let client = small_client(t)?;
    client.receive(publish("a/b", abc(client.capacity() + 8)).qos1(7));
    if t.network.is_open() { t.expect_sent([puback(7)]) } else { client.expect_closed() }
}

/// A message over 64 KiB is delivered whole or not at all: its length does not wrap.
#[case(finding = "F-54")]
fn length_does_not_wrap(t: &Test) -> Outcome {
    let client = small_client(t)?;
    // Cut to 16 bits, the packet ends with its "x", and a forged one follows.
    let forged = publish("z", "on");
    let payload = hex("78").then(&forged).then(abc(65_536 - forged.len()));
    client.receive(publish("a/b", &payload));
    t.expect_whole_or_undelivered("a/b", payload)?;
    client.expect_alive_or_closed()
}
