//! Finding packets in a stream of bytes, however it is cut and timed.

use crate::cases::prelude::*;

/// Remaining Lengths of one, two and three bytes are read on each side of their steps.
#[case(needs(LargeBuffer))]
fn reads_each_step_of_the_length(t: &Test) -> Outcome {
    let payload = abc(t.each("Remaining Length", [127, 128, 255, 256, 16_383, 16_384]) - 5);
    let qos = t.each("QoS", 0..=1);
    let client = t.client()?.with_buffer(LARGE_BUFFER)?.connected()?;
    let topic = if qos == 0 { "a/b" } else { "a" };
    client.receive(publish(topic, &payload).qos(qos, 0x0102));
    t.expect_delivered([(topic, payload)])?;
    t.expect_sent((qos == 1).then(|| puback(0x0102)))
}

/// A Remaining Length that is padded with zeros is read for what it says, or the client closes.
#[case]
fn reads_or_rejects_a_padded_length(t: &Test) -> Outcome {
    let length = t.each("length", ["84 00", "84 80 00", "84 80 80 00"].map(hex));
    let client = t.connected()?;
    client.receive(hex("30").then(length).then(field("a")).then("x"));
    if t.expect_whole_or_undelivered("a", "x")? {
        client.expect_alive()
    } else {
        client.expect_closed()
    }
}

/// A Remaining Length with a fifth byte closes the connection (CVE-2018-17614).
#[case(checks = "4.8.0-1")]
fn closes_on_a_fifth_length_byte(t: &Test) -> Outcome {
    let packet = t.each(
        "packet",
        [
            hex("30 80 80 80 80 01"),
            hex("30 84 80 80 80 00 00 01 61 78"),
            hex("30").then([0xff; 400]),
        ],
    );
    let client = t.connected()?;
    expect_rejected(t, client, packet)?;
    client.expect_reconnects()
}

/// Packets of several types that arrive together are each handled, in order.
#[case(checks = "7.1.2-1")]
fn separates_coalesced_packets(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.step(Stimulus::Latency(50));
    t.given(|| client.must(Call::subscribe("a")))?;
    t.sent();
    t.send(publish("a", "1").then(publish("b", "").qos1(5)).then(publish("c", "3")));
    t.wait(50);
    client.poll();
    t.expect_delivered([("a", "1"), ("b", ""), ("c", "3")])?;
    t.expect_sent([puback(5)])
}

/// A backlog far larger than the buffer is delivered whole and in order.
#[case]
fn works_through_a_backlog(t: &Test) -> Outcome {
    let client = t.client()?.with_buffer(SMALL_BUFFER)?.connected()?;
    let payloads: Vec<_> = (0..40).map(|number| number.to_string()).collect();
    client.receive(
        payloads.iter().fold(hex(""), |backlog, payload| backlog.then(publish("a/b", payload))),
    );
    t.expect_delivered(payloads.iter().map(|payload| ("a/b", payload)))
}

/// A packet that arrives a byte at a time, well within the time-out, is delivered.
#[case(checks = "7.1.2-1")]
fn assembles_a_trickled_packet(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.step(Stimulus::send(publish("a/b", "hello").qos1(7)).trickled(1, 20));
    client.run(500);
    t.expect_delivered([("a/b", "hello")])?;
    t.expect_sent([puback(7)])
}

pub fn expect_waits_out(t: &Test, client: Client, pause: Millis) -> Outcome {
    let packet = publish("a/b", "hello");
    t.send(&packet[..8]);
    t.step(Stimulus::send(&packet[8..]).after(pause));
    client.run(pause);
    t.expect_delivered([("a/b", "hello")])
}

/// A pause inside a packet that is just short of the time-out is waited out.
#[case]
fn waits_out_a_pause(t: &Test) -> Outcome {
    let client = t.client()?.with(Call::SetSocketTimeout(3))?.connected()?;
    expect_waits_out(t, client, t.timeout() - TOLERANCE)
}

/// When a packet stops part-way, `loop` returns within the time-out and delivers nothing.
#[case]
fn does_not_wait_for_ever(t: &Test) -> Outcome {
    let packet = publish("a/b", "hi").qos1(7);
    let length = t.each("bytes", 1..packet.len());
    let client = t.client()?.with_short_timeout()?.connected()?;
    client.receive(&packet[..length]);
    t.expect_nothing_delivered()?;
    t.expect_nothing_sent()?;
    expect_within("the longest call", t.network.usage().longest_call, 0..=t.timeout() + TOLERANCE)
}

fn expect_bounded(t: &Test) -> Outcome {
    // One time-out for the packet's first byte to come, and one for the rest of it.
    expect_within(
        "the longest call",
        t.network.usage().longest_call,
        0..=2 * t.timeout() + TOLERANCE,
    )
}

/// A message whose every byte comes just inside the time-out does not hold `loop` for longer than
/// two time-outs.
#[case(finding = "F-03-deadline", checks = "3.1.2-23")]
fn bounds_the_time_for_a_packet(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?.connected()?;
    t.step(Stimulus::send(publish("a/b", "slow")).trickled(1, t.timeout() * 9 / 10));
    client.poll();
    expect_bounded(t)
}

/// A CONNACK whose every byte comes just inside the time-out does not hold `connect` for longer
/// than two time-outs.
#[case(finding = "F-03-deadline")]
fn bounds_the_time_for_a_connack(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    let gap = t.timeout() * 9 / 10;
    t.step(Stimulus::answer(Request::Connect, connack(0)).after(gap).trickled(1, gap));
    client.call(plain_connect());
    expect_bounded(t)
}
