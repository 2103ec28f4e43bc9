//! Waiting for CONNACK, and what `connect` makes of the answer.

use crate::cases::prelude::*;

/// A client whose next CONNECT gets this answer. An earlier session leaves a good CONNACK in its buffer.
fn answered_with(t: &Test, answer: Packet) -> Outcome<Client<'_>> {
    let client = t.client()?.with_short_timeout()?;
    if t.each("after a session", [false, true]) {
        t.given(|| client.must(plain_connect()))?;
        lose_connection(t, client)?;
    }
    t.answer(Request::Connect, answer);
    Ok(client)
}

fn expect_connect_fails(t: &Test, client: Client) -> Outcome {
    client.must_fail(plain_connect())?;
    // Before `connected()`, which may put it right.
    if t.offers(&Extension::State.into()) {
        let state = client.call(Extension::State);
        expect(state != CONNECTED, "a state() that tells of the failure", "MQTT_CONNECTED")?;
    }
    client.expect_closed()
}

pub fn expect_not_accepted(t: &Test, answer: Packet) -> Outcome {
    expect_connect_fails(t, answered_with(t, answer)?)
}

/// To stay connected after this answer violates those statements.
fn expect_violation_rejected(t: &Test, answer: Packet, statements: &str) -> Outcome {
    let outcome = expect_connect_fails(t, answered_with(t, answer)?);
    outcome.violates(if t.network.is_open() { statements } else { "" })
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
    let seconds = t.each("seconds", [1, 30]);
    expect_gives_up(t, t.client()?.with(Call::SetSocketTimeout(seconds))?)
}

/// A CONNACK that stops part-way fails the connect, and the next one works.
#[case]
fn gives_up_on_half_a_connack(t: &Test) -> Outcome {
    let length = t.each("bytes", 1..4);
    let client = t.client()?.with_short_timeout()?;
    t.answer(Request::Connect, &connack(0)[..length]);
    expect_connect_fails(t, client)?;
    client.expect_reconnects()
}

/// A message that arrives together with the CONNACK is not lost.
#[case]
fn keeps_what_follows_the_connack(t: &Test) -> Outcome {
    let client = t.client()?;
    t.answer(Request::Connect, connack(0).then(publish("a", "x")));
    client.must(plain_connect())?;
    client.poll();
    // Nothing has been subscribed to, which some clients insist on.
    t.expect_delivered((t.habits[Habit::NeedsSubscription] == 0).then_some(("a", "x")))
}

/// A PUBLISH in place of the CONNACK fails the connect, and is not delivered.
#[case(checks = "4.8.0-1")]
fn rejects_a_publish_first(t: &Test) -> Outcome {
    expect_violation_rejected(t, publish("a", "x").then(connack(0)), "4.8.0-1")?;
    t.expect_nothing_delivered()
}

/// Another type of packet, four bytes long and ending in 0, is not a CONNACK.
#[case(finding = "F-06", checks = "4.8.0-1")]
fn rejects_another_type(t: &Test) -> Outcome {
    let first_byte = t.each("first byte", (0..=0xf0).step_by(16).filter(|byte| *byte != 0x20));
    expect_violation_rejected(t, frame(first_byte, [0, 0]), "4.8.0-1")
}

/// A CONNACK with any flag set in its first byte is rejected.
#[case(finding = "F-06", checks = "2.2.2-2")]
fn rejects_header_flags(t: &Test) -> Outcome {
    let flags = t.each("flags", [1, 2, 4, 8, 15]);
    expect_violation_rejected(t, frame(0x20 | flags, [0, 0]), "2.2.2-2 4.8.0-1")
}

/// A CONNACK whose Remaining Length is not 2 is rejected.
#[case(finding = "F-06", checks = "4.8.0-1")]
fn rejects_a_wrong_length(t: &Test) -> Outcome {
    let answers = ["20 00", "20 01 00", "20 81 00 00", "20 80 80 00", "20 03 00 00 00"];
    expect_violation_rejected(t, t.each("answer", answers.map(hex)), "4.8.0-1")
}

/// A CONNACK with reserved acknowledge flags set is rejected.
#[case(finding = "F-06", checks = "4.8.0-1")]
fn rejects_reserved_acknowledge_flags(t: &Test) -> Outcome {
    let flags = t.each("flags", (1..8).map(|bit| 1 << bit).chain([0x03, 0xfe]));
    expect_violation_rejected(t, frame(0x20, [flags, 0]), "4.8.0-1")
}

/// When the broker closes before it has answered in full, the connect fails at once.
#[case(finding = "F-16")]
fn notices_a_close(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.answer(Request::Connect, &connack(0)[..t.each("bytes of the CONNACK", 0..4)]);
    t.step(Fault::Close(t.each("delay", [5, 200])));
    client.must_fail(plain_connect())?;
    expect_no_waiting(t)
}
