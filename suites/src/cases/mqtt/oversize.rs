//! Well-formed packets that are larger than the client's buffer.

use crate::cases::inbound::*;
use crate::cases::prelude::*;

fn small_client(t: &Test) -> Outcome<Client<'_>> {
    t.client()?.with_buffer(SMALL_BUFFER)?.with_short_timeout()?.connected()
}

/// A message over the buffer size is never delivered in part, and nothing in it becomes a packet.
#[case]
fn is_never_delivered_in_part(t: &Test) -> Outcome {
    let excess = t.each("bytes over", [1, 2, 3, 100, 1000]);
    let client = small_client(t)?;
    let mut payload = payload_filling(client.capacity() + excess, 0).into_bytes();
    payload.splice(payload.len() - forged().len().., forged().0);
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

/// On a length of many megabytes the client closes, at once or by the packet's deadline, although
/// bytes keep coming.
#[case(finding = "F-03", checks = "4.8.0-2")]
fn closes_on_the_declared_length(t: &Test) -> Outcome {
    // The first two are small once they have been cut to 16 or 24 bits, and the last is negative.
    let lengths = [(1 << 24) + 40, 1 << 27, 268_435_455];
    let first_byte = t.each("first byte", [0x30, 0x32, 0x3b, 0x90, 0x40, 0xd0]);
    // A stream takes a payload of any size, and only F-03-deadline then bounds a packet.
    pairwise!(t; length = lengths, sink = Sink::all(t).into_iter().filter(|sink| !sink.has_stream()));
    let client = connected_with(t, Buffer::Default, sink)?;
    t.send(header(first_byte, length).then(field("a")));
    t.step(Stimulus::send(abc(8)).trickled(1, t.timeout() / 2));
    client.run(2 * t.timeout());
    expect_bounded(t)?;
    client.expect_closed()
}

/// The same holds for the answer to CONNECT.
#[case(finding = "F-03")]
fn does_not_drain_a_connack(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    let answer = header(t.each("first byte", [0x20, 0x30]), 268_435_455).then(abc(40));
    t.step(Stimulus::answer(Request::Connect, answer).trickled(5, t.timeout() / 2));
    client.must_fail(plain_connect())?;
    expect_bounded(t)
}

/// The client closes on a message of about its buffer's size or more, or else answers it and stays in step.
fn expect_answered_or_closed(t: &Test, qos: u8, excess: usize, answers: &[Packet]) -> Outcome {
    pairwise!(t; buffer = Buffer::all(t), long_topic = [false, true], resent = [false, true]);
    let client = connected_with(t, buffer, Sink::Callback)?;
    takes_valid(t, client, Sink::Callback, "a/b", qos)?;
    let (topic, payload) = message_filling(client.capacity() + excess, qos, long_topic);
    let message = publish(&topic, &payload).qos(qos, 0x1234);
    client.receive(if resent { message.dup().retain(true) } else { message });
    t.expect_whole_or_undelivered(&topic, &payload)?;
    if !t.network.is_open() {
        t.meets_no_statement("the client closes");
        return client.expect_closed();
    }
    t.expect_sent(answers.to_vec()).violates("4.8.0-2")?;
    client.expect_alive()?;
    // Nothing of the first may be left over for a second.
    client.receive(publish(&topic, &payload).qos(qos, 0x1234));
    t.expect_whole_or_undelivered(&topic, payload)?;
    if !t.network.is_open() {
        return client.expect_closed();
    }
    t.expect_sent(answers.to_vec()).violates("4.8.0-2")?;
    client.expect_alive()
}

/// A QoS 1 message that does not fit is skipped and acknowledged, or the client closes.
#[case(finding = "F-03", checks = "4.3.2-2 4.5.0-2")]
fn is_not_dropped_in_silence(t: &Test) -> Outcome {
    let excess = t.each("bytes over", (0..=6).chain([100, 256, 1000]));
    expect_answered_or_closed(t, 1, excess, &[puback(0x1234)])
}

/// A QoS 2 message that does not fit is skipped and goes through its handshake, or the client closes.
#[case(finding = "F-03", needs(ReceiveQos2), checks = "4.3.3-2 4.5.0-2")]
fn qos2_is_not_dropped_in_silence(t: &Test) -> Outcome {
    expect_answered_or_closed(
        t,
        2,
        t.each("bytes over", [1, 100]),
        &[pubrec(0x1234), pubcomp(0x1234)],
    )
}

/// A message over 64 KiB is delivered whole or not at all: neither its length nor a count of its
/// bytes wraps.
#[case(finding = "F-54")]
fn length_does_not_wrap(t: &Test) -> Outcome {
    let length = t.each("Remaining Length", [65_532, 65_535, 65_536, 65_539, 65_542]);
    let client = small_client(t)?;
    // A length that wraps ends the packet at its "x". A count that wraps keeps only the packet's end.
    let filling = abc(length - 6 - 2 * forged().len());
    let payload = hex("78").then(forged()).then(filling).then(forged());
    client.receive(publish("a/b", &payload));
    t.expect_whole_or_undelivered("a/b", payload)?;
    client.expect_alive_or_closed()
}

/// The start of a far larger message is not taken for a whole one, whichever high bit its length has.
#[case(finding = "F-54")]
fn length_keeps_its_high_bits(t: &Test) -> Outcome {
    let bit = t.each("bit", [16, 17, 20, 21, 24, 27]);
    small_client(t)?
        .receive(header(0x30, (1 << bit) + 6).then(field("a/b")).then("x").then(forged()));
    t.expect_nothing_delivered()
}
