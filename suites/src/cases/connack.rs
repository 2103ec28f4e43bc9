//! Waiting for CONNACK, and what `connect` makes of the answer.

use super::prelude::*;

fn expect_not_accepted(t: &Bench, answer: Packet) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.answer(Request::Connect, answer);
    client.must_fail(plain_connect())?;
    client.expect_closed()
}

/// Once accepted, the client says that it is connected in every way that it can be asked.
#[case(sketch)]
fn acceptance_sets_the_state(t: &Bench) -> Outcome {
    let client = t.client()?;
    client.must(plain_connect())?;
    client.expect_state(CONNECTED)?;
    client.must(Call::Connected)?;
    client.must(Call::Loop)
}

/// Any return code but 0 fails the connect, and the client closes.
#[case(mqtt)]
fn refusal_closes(t: &Bench) -> Outcome {
    expect_not_accepted(t, connack(t.each("code", [1, 2, 3, 4, 5, 6, 0x80, 0xff])))
}

/// After a refusal, `state()` is the CONNACK's return code, and stays so.
#[case(sketch)]
fn refusal_sets_the_state(t: &Bench) -> Outcome {
    let code = t.each("code", 1..=5);
    let client = t.client()?;
    t.answer(Request::Connect, connack(code));
    client.must_fail(plain_connect())?;
    client.must_fail(Call::Loop)?;
    client.expect_state(code.into())
}

/// The header's macros from `MQTT_CONNECTION_TIMEOUT` to `MQTT_CONNECT_UNAUTHORIZED` are what `state()` gives.
#[case(sketch)]
fn macros_name_the_states(t: &Bench) -> Outcome {
    expect_eq("their values", cpp(t).state_constants(), [-4, -3, -2, -1, 0, 1, 2, 3, 4, 5])
}

/// A CONNACK that says that a session is present is an acceptance.
#[case(mqtt, needs(KeepSession))]
fn accepts_a_present_session(t: &Bench) -> Outcome {
    let client = t.client()?;
    t.answer(Request::Connect, connack_resumed());
    client.must(resuming())?;
    t.sent();
    client.expect_alive()
}

/// When the transport cannot be opened, the connect fails and nothing is sent.
#[case(mqtt)]
fn fails_when_the_transport_does(t: &Bench) -> Outcome {
    let client = t.client()?;
    t.step(Stimulus::RefuseConnect);
    client.must_refuse(plain_connect())?;
    client.expect_closed()
}

/// When the transport cannot be opened, `state()` is MQTT_CONNECT_FAILED.
#[case(sketch)]
fn transport_failure_sets_the_state(t: &Bench) -> Outcome {
    let client = t.client()?;
    t.step(Stimulus::RefuseConnect);
    client.must_fail(plain_connect())?;
    client.expect_state(CONNECT_FAILED)
}

/// A CONNACK that comes just inside the time-out is accepted.
#[case(mqtt)]
fn waits_for_a_slow_broker(t: &Bench) -> Outcome {
    let client = t.client()?;
    t.step(Stimulus::answer(Request::Connect, connack(0)).after(t.timeout() - TOLERANCE));
    client.must(plain_connect())
}

fn expect_gives_up(t: &Bench, client: Client) -> Outcome {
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
#[case(mqtt, needs(SetSocketTimeout))]
fn honours_the_socket_timeout(t: &Bench) -> Outcome {
    let seconds = t.each("seconds", [1, 40]);
    expect_gives_up(t, t.client()?.with(Call::SetSocketTimeout(seconds))?)
}

/// With no CONNACK, `state()` becomes MQTT_CONNECTION_TIMEOUT.
#[case(sketch)]
fn silence_sets_the_state(t: &Bench) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    expect_gives_up(t, client)?;
    client.expect_state(TIMED_OUT)
}

/// The wait for CONNACK lasts as long as ever when `millis()` wraps during it.
#[case(sketch)]
fn times_out_across_clock_rollover(t: &Bench) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.step(Stimulus::ClockWrapsIn(t.timeout() / 2));
    expect_gives_up(t, client)
}

/// A CONNACK that stops part-way fails the connect, and the next one works.
#[case(mqtt)]
fn gives_up_on_half_a_connack(t: &Bench) -> Outcome {
    let length = t.each("bytes", 1..4);
    let client = t.client()?.with_short_timeout()?;
    t.answer(Request::Connect, &connack(0)[..length]);
    client.must_fail(plain_connect())?;
    client.expect_closed()?;
    client.expect_reconnects()
}

/// The wait for a CONNACK, or for its rest, ends even if `millis()` never shows the exact time-out.
#[case(sketch)]
fn times_out_on_a_coarse_clock(t: &Bench) -> Outcome {
    t.step(Stimulus::ClockTicksBy(7));
    expect_not_accepted(t, Packet(connack(0)[..t.each("bytes", [0, 2])].to_vec()))
}

/// A message that arrives together with the CONNACK is not lost.
#[case(mqtt)]
fn keeps_what_follows_the_connack(t: &Bench) -> Outcome {
    let client = t.client()?;
    t.answer(Request::Connect, connack(0).then(publish("a", "x")));
    client.must(plain_connect())?;
    client.poll();
    t.expect_delivered([("a", "x")])
}

/// A PUBLISH in place of the CONNACK fails the connect, and is not delivered.
#[case(mqtt, checks = "4.8.0-1")]
fn rejects_a_publish_first(t: &Bench) -> Outcome {
    expect_not_accepted(t, publish("a", "x").then(connack(0)))?;
    t.expect_nothing_delivered()
}

/// Another type of packet, four bytes long and ending in 0, is not a CONNACK.
#[case(mqtt, finding = "F-06", checks = "4.8.0-1")]
fn rejects_another_type(t: &Bench) -> Outcome {
    let first_byte = t.each("first byte", [0x00, 0x30, 0x40, 0x90, 0xb0, 0xd0]);
    expect_not_accepted(t, frame(first_byte, [0, 0]))
}

/// A CONNACK with any flag set in its first byte is rejected.
#[case(mqtt, finding = "F-06", checks = "2.2.2-2")]
fn rejects_header_flags(t: &Bench) -> Outcome {
    expect_not_accepted(t, frame(0x20 | t.each("flags", [1, 2, 4, 8, 15]), [0, 0]))
}

/// A CONNACK whose Remaining Length is not 2 is rejected.
#[case(mqtt, finding = "F-06", checks = "4.8.0-1")]
fn rejects_a_wrong_length(t: &Bench) -> Outcome {
    expect_not_accepted(
        t,
        t.each("answer", ["20 00", "20 01 00", "20 81 00 00", "20 03 00 00 00"].map(hex)),
    )
}

/// A CONNACK with reserved acknowledge flags set is rejected.
#[case(mqtt, finding = "F-06", checks = "4.8.0-1")]
fn rejects_reserved_acknowledge_flags(t: &Bench) -> Outcome {
    expect_not_accepted(t, frame(0x20, [t.each("flags", [0x02, 0x80, 0xfe]), 0]))
}

/// When the broker closes instead of answering, the connect fails at once.
#[case(mqtt, finding = "F-16")]
fn notices_a_close(t: &Bench) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.mute(Request::Connect);
    t.step(Fault::Close(5));
    client.must_fail(plain_connect())?;
    expect_no_waiting(t)
}

/// While it waits for CONNACK, the client yields at least every 100 ms.
#[case(sketch, finding = "F-22")]
fn yields_while_waiting(t: &Bench) -> Outcome {
    let client = t.client()?;
    t.step(Stimulus::answer(Request::Connect, connack(0)).after(500));
    client.must(plain_connect())?;
    expect_within(
        "the longest time without a yield",
        t.network.usage().longest_without_yield,
        0..=100,
    )
}

/// After a failed connect, `state()` is not that of an earlier attempt.
#[case(sketch, finding = "F-23")]
fn state_describes_the_latest_attempt(t: &Bench) -> Outcome {
    let cause = t.each("cause", ["a malformed CONNACK", "a long password", "half a CONNACK"]);
    let client = t.client()?.with_short_timeout()?.with_buffer(SMALL_BUFFER)?;
    t.answer(Request::Connect, connack(5));
    t.given(|| client.must_fail(plain_connect()))?;
    let password = abc(if cause == "a long password" { client.send_capacity() } else { 1 });
    t.answer(
        Request::Connect,
        hex(if cause == "half a CONNACK" { "20 02" } else { "20 03 00 00 01" }),
    );
    client.must_fail(plain_connect().login("u", password))?;
    let state = client.call(Call::State);
    expect(state != 5 && state != CONNECTED, "a state() that describes this failure", state)
}
