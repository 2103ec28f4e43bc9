//! Waiting for CONNACK, and what `connect` makes of the answer.

use crate::cases::prelude::*;

pub fn expect_not_accepted(t: &Test, answer: Packet) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.answer(Request::Connect, answer);
    client.must_fail(plain_connect())?;
    client.expect_closed()
}

/// Any return code but 0 fails the connect, and the client closes.
#[case]
fn refusal_closes(t: &Test) -> Outcome {
    expect_not_accepted(t, connack(t.each("code", [1, 2, 3, 4, 5, 6, 0x80, 0xff])))
}

/// A CONNACK that says that a session is present is an acceptance.
#[case(needs(KeepSession))]
fn accepts_a_present_session(t: &Test) -> Outcome {
    let client = t.client()?;
    t.answer(Request::Connect, connack_resumed());
    client.must(resuming())?;
    t.sent();
    client.expect_alive()
}

/// When the transport cannot be opened, the connect fails and nothing is sent.
#[case]
fn fails_when_the_transport_does(t: &Test) -> Outcome {
    let client = t.client()?;
    t.step(Stimulus::RefuseConnect);
    client.must_refuse(plain_connect())?;
    client.expect_closed()
}

/// A CONNACK that comes just inside the time-out is accepted.
#[case]
fn waits_for_a_slow_broker(t: &Test) -> Outcome {
    let client = t.client()?;
    t.step(Stimulus::answer(Request::Connect, connack(0)).after(t.timeout() - TOLERANCE));
    client.must(plain_connect())
}

pub fn expect_gives_up(t: &Test, client: Client) -> Outcome {
    t.mute(Request::Connect);
    let start = t.network.now();
    client.must_fail(plain_connect())?;
    expect_within(
        "the wait",
        t.network.now() - start,
        t.timeout() - TOLERANCE..=t.timeout() + TOLERANCE,
    )?;
    client.expect_closed()
}

/// With no CONNACK, the client closes after the time-out that was set.
#[case(needs(SetSocketTimeout))]
fn honours_the_socket_timeout(t: &Test) -> Outcome {
    let seconds = t.each("seconds", [1, 40]);
    expect_gives_up(t, t.client()?.with(Call::SetSocketTimeout(seconds))?)
}

/// A CONNACK that stops part-way fails the connect, and the next one works.
#[case]
fn gives_up_on_half_a_connack(t: &Test) -> Outcome {
    let length = t.each("bytes", 1..4);
    let client = t.client()?.with_short_timeout()?;
    t.answer(Request::Connect, &connack(0)[..length]);
    client.must_fail(plain_connect())?;
    client.expect_closed()?;
    client.expect_reconnects()
}

/// A message that arrives together with the CONNACK is not lost.
#[case]
fn keeps_what_follows_the_connack(t: &Test) -> Outcome {
    let client = t.client()?;
    t.answer(Request::Connect, connack(0).then(publish("a", "x")));
    client.must(plain_connect())?;
    client.poll();
    t.expect_delivered([("a", "x")])
}

/// A PUBLISH in place of the CONNACK fails the connect, and is not delivered.
#[case(checks = "4.8.0-1")]
fn rejects_a_publish_first(t: &Test) -> Outcome {
    expect_not_accepted(t, publish("a", "x").then(connack(0)))?;
    t.expect_nothing_delivered()
}

/// Another type of packet, four bytes long and ending in 0, is not a CONNACK.
#[case(finding = "F-06", checks = "4.8.0-1")]
fn rejects_another_type(t: &Test) -> Outcome {
    let first_byte = t.each("first byte", [0x00, 0x30, 0x40, 0x90, 0xb0, 0xd0]);
    expect_not_accepted(t, frame(first_byte, [0, 0]))
}

/// A CONNACK with any flag set in its first byte is rejected.
#[case(finding = "F-06", checks = "2.2.2-2")]
fn rejects_header_flags(t: &Test) -> Outcome {
    expect_not_accepted(t, frame(0x20 | t.each("flags", [1, 2, 4, 8, 15]), [0, 0]))
}

/// A CONNACK whose Remaining Length is not 2 is rejected.
#[case(finding = "F-06", checks = "4.8.0-1")]
fn rejects_a_wrong_length(t: &Test) -> Outcome {
    expect_not_accepted(
        t,
        t.each("answer", ["20 00", "20 01 00", "20 81 00 00", "20 03 00 00 00"].map(hex)),
    )
}

/// A CONNACK with reserved acknowledge flags set is rejected.
#[case(finding = "F-06", checks = "4.8.0-1")]
fn rejects_reserved_acknowledge_flags(t: &Test) -> Outcome {
    expect_not_accepted(t, frame(0x20, [t.each("flags", [0x02, 0x80, 0xfe]), 0]))
}

/// When the broker closes instead of answering, the connect fails at once.
#[case(finding = "F-16")]
fn notices_a_close(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.mute(Request::Connect);
    t.step(Fault::Close(5));
    client.must_fail(plain_connect())?;
    expect_no_waiting(t)
}
