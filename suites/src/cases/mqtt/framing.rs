//! Finding packets in a stream of bytes, however it is cut and timed.

use super::connack::expect_not_accepted;
use crate::cases::inbound::*;
use crate::cases::prelude::*;

/// Remaining Lengths of one, two and three bytes are read on each side of their steps.
#[case(needs(LargeBuffer))]
fn reads_each_step_of_the_length(t: &Test) -> Outcome {
    let payload = abc(t.each("Remaining Length", [127, 128, 255, 256, 16_383, 16_384]) - 5);
    let qos = t.each("QoS", 0..=1);
    let client = large_client(t)?.connected()?;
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
#[case(finding = "F-62", checks = "4.8.0-1")]
fn closes_on_a_fifth_length_byte(t: &Test) -> Outcome {
    let lengths = [
        hex("80 80 80 80 01"),
        hex("80 80 80 80 00"),
        hex("84 80 80 80 00 00 01 61 78"),
        Packet(vec![0xff; 400]),
    ];
    pairwise!(t; first = ["30", "32", "d0"], length = lengths, sink = sinks_with_a_callback(t));
    let client = connected_with(t, Buffer::Default, sink)?;
    expect_rejected(t, client, hex(first).then(length))?;
    client.expect_reconnects()
}

/// So does one in the answer to CONNECT.
#[case(finding = "F-62", checks = "4.8.0-1")]
fn refuses_a_connack_with_a_fifth_length_byte(t: &Test) -> Outcome {
    let length = t.each("length", [hex("82 80 80 80 00 00 00"), Packet(vec![0xff; 400])]);
    expect_not_accepted(t, hex("20").then(length))
}

/// Packets of several types that arrive together are each handled, in order.
#[case(checks = "7.1.2-1")]
fn separates_coalesced_packets(t: &Test) -> Outcome {
    let client = t.connected()?;
    takes_valid(t, client, Sink::Callback, "b", 1)?;
    t.step(Stimulus::Latency(50));
    t.given(|| client.must(Call::subscribe("a")))?;
    t.sent();
    t.send(publish("a", "1").then(publish("b", "").qos1(5)).then(publish("c", "3")));
    t.wait(50);
    client.poll();
    t.expect_delivered([("a", "1"), ("b", ""), ("c", "3")]).violates("7.1.2-1")?;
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
    takes_valid(t, client, Sink::Callback, "a/b", 1)?;
    t.step(Stimulus::send(publish("a/b", "hello").qos1(7)).trickled(1, 20));
    client.run(500);
    t.expect_delivered([("a/b", "hello")]).violates("7.1.2-1")?;
    t.expect_sent([puback(7)])
}

pub fn expect_waits_out(t: &Test, client: Client, pause: Millis) -> Outcome {
    let packet = publish("a/b", "hello");
    t.send(&packet[..8]);
    t.step(Stimulus::send(&packet[8..]).after(pause));
    client.run(pause);
    t.expect_delivered([("a/b", "hello")])
}

/// A pause inside a packet that is just short of the time-out is waited out. Where none can be set,
/// a client may go by its transport's, which is one second.
#[case]
fn waits_out_a_pause(t: &Test) -> Outcome {
    let setter = Call::SetSocketTimeout(3);
    let timeout = if t.offers(&setter) { 3000 } else { 1000 };
    // The second start does not fit 16 bits.
    t.wait(t.each("start", [0, 70_000]));
    expect_waits_out(t, t.client()?.with(setter)?.connected()?, timeout - TOLERANCE)
}

/// When a packet stops part-way, `loop` returns within the time-out and delivers nothing.
#[case(finding = "F-64")]
fn does_not_wait_for_ever(t: &Test) -> Outcome {
    let packet = t.each("packet", [publish("a/b", "hi").qos1(7), puback(7)]);
    let (length, sink) = (t.each("bytes", 1..packet.len()), t.each("sink", Sink::all(t)));
    let client = connected_with(t, Buffer::Default, sink)?;
    client.receive(&packet[..length]);
    t.expect_nothing_delivered()?;
    t.expect_nothing_sent()?;
    expect_within("the longest call", t.longest_call(), 0..=t.timeout() + TOLERANCE)
}

/// A message that trickles in, each byte inside the time-out, does not hold `loop` for longer than
/// two time-outs, whichever part of it is slow.
#[case(finding = "F-03-deadline")]
fn bounds_the_time_for_a_packet(t: &Test) -> Outcome {
    pairwise!(t; slow_from_byte = [0, 4, 20], slow_bytes = [5, 16], sink = Sink::all(t));
    let client = connected_with(t, Buffer::Default, sink)?;
    let message = publish(&abc(16), abc(16));
    let (start, rest) = message.split_at(slow_from_byte);
    let ((slow, end), time) = (rest.split_at(slow_bytes), t.timeout() * 36 / 10);
    t.send(start);
    t.step(Stimulus::send(slow).trickled(1, time / (slow_bytes as Millis - 1)));
    t.send(end);
    client.run(time);
    expect_bounded(t)
}

/// The same holds for a packet that is not a message.
#[case(finding = "F-03-deadline")]
fn bounds_the_time_for_an_answer(t: &Test) -> Outcome {
    let sink = t.each("sink", Sink::all(t));
    // With a stream set, a client may read on past its buffer, and only the deadline then stops it.
    let oversized = [0x90, 0x40, 0xd0].map(|first| (header(first, 1 << 27), Packet(abc(6).into())));
    let whole = [suback(77, &[0]), unsuback(77)].map(|packet| (hex(""), packet));
    let (at_once, slowly) = t.each(
        "bytes at once and slowly",
        whole.into_iter().chain(oversized.into_iter().filter(|_| sink.has_stream())),
    );
    let client = connected_with(t, Buffer::Default, sink)?;
    if !at_once.is_empty() {
        t.send(at_once);
    }
    t.step(Stimulus::send(slowly).trickled(1, t.timeout() * 9 / 10));
    client.run(4 * t.timeout());
    expect_bounded(t)
}

/// A CONNACK whose every byte comes just inside the time-out does not hold `connect` for longer
/// than two time-outs.
#[case(finding = "F-03-deadline")]
fn bounds_the_time_for_a_connack(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    let gap = t.timeout() * 9 / 10;
    let delay = t.each("delay", [0, gap]);
    t.step(Stimulus::answer(Request::Connect, connack(0)).after(delay).trickled(1, gap));
    client.call(plain_connect());
    expect_bounded(t)
}
