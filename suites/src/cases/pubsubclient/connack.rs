//! Waiting for CONNACK, and what `connect` makes of the answer.

use crate::cases::mqtt::connack::expect_gives_up;
use crate::cases::mqtt::connack::expect_not_accepted;
use crate::cases::prelude::*;
use crate::cases::pubsubclient::watchdog::expect_others_ran;

/// Once accepted, the client says that it is connected in every way that it can be asked.
#[case]
fn acceptance_sets_the_state(t: &Test) -> Outcome {
    let client = t.client()?;
    client.must(plain_connect())?;
    client.expect_state(CONNECTED)?;
    client.must(Call::Connected)?;
    expect(client.poll(), "loop() keeps the connection", "it reports its end")
}

/// After a refusal, `state()` is the CONNACK's return code, and stays so.
#[case(finding = "F-65")]
fn refusal_sets_the_state(t: &Test) -> Outcome {
    let code = t.each("code", 1..=5);
    let client = t.client()?;
    t.answer(Request::Connect, connack(code));
    t.given(|| client.must_fail(plain_connect()))?;
    expect_lasting_state(client, code.into())
}

/// The header's macros from `MQTT_CONNECTION_TIMEOUT` to `MQTT_CONNECT_UNAUTHORIZED` are what `state()` gives.
#[case]
fn macros_name_the_states(t: &Test) -> Outcome {
    let states = [-4, -3, -2, -1, 0, 1, 2, 3, 4, 5];
    expect_eq(
        "their values",
        states.map(|state| t.call(Sketch::StateMacro(state))),
        states.map(i64::from),
    )
}

/// When the transport cannot be opened, `state()` is MQTT_CONNECT_FAILED.
#[case]
fn transport_failure_sets_the_state(t: &Test) -> Outcome {
    let client = t.client()?;
    t.step(Stimulus::RefuseConnect);
    client.must_fail(plain_connect())?;
    client.expect_state(CONNECT_FAILED)
}

/// With no CONNACK, `state()` becomes MQTT_CONNECTION_TIMEOUT.
#[case(finding = "F-65")]
fn silence_sets_the_state(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.mute(Request::Connect);
    t.given(|| client.must_fail(plain_connect()))?;
    expect_lasting_state(client, TIMED_OUT)
}

/// The wait for CONNACK lasts as long as ever when `millis()` wraps during it.
#[case(needs(WideClock))]
fn times_out_across_clock_rollover(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.step(Stimulus::ClockWrapsIn(t.timeout() / 2));
    expect_gives_up(t, client)
}

/// The wait for a CONNACK, or for its rest, ends even if `millis()` never shows the exact time-out.
#[case]
fn times_out_on_a_coarse_clock(t: &Test) -> Outcome {
    t.step(Stimulus::ClockTicksBy(7));
    expect_not_accepted(t, Packet(connack(0)[..t.each("bytes", [0, 2])].to_vec()))
}

/// While it waits for CONNACK or its rest, the client yields at least every 100 ms, however long
/// that takes and on every connect.
#[case(finding = "F-22")]
fn yields_while_waiting(t: &Test) -> Outcome {
    let client = t.client()?;
    let delays = [500, t.timeout() - TOLERANCE, t.timeout() + TOLERANCE];
    pairwise!(t; delay = delays, after_a_session = [false, true]);
    if after_a_session {
        t.given(|| client.must(plain_connect()))?;
        lose_connection(t, client)?;
    }
    let answer = Stimulus::answer(Request::Connect, connack(0));
    let is_split = delay == 500 && t.each("split", [false, true]);
    t.step(if is_split { answer.trickled(2, delay) } else { answer.after(delay) });
    client.call(plain_connect());
    expect_others_ran(t)
}

/// After a failed connect, `state()` is not that of an earlier attempt.
#[case(finding = "F-23")]
fn state_describes_the_latest_attempt(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?.with_buffer(SMALL_BUFFER)?;
    let (plain, long) = (plain_connect, &abc(client.send_capacity()));
    let answers = ["20 03 00 00 01", "20 02", "20", "20 00", "20 80 80 80 80 01", ""];
    let too_long = [
        Connect::new(long),
        plain().will(long, "m", 0, false),
        plain().will("w", long, 0, false),
        plain().login(long, "p"),
        plain().login("u", long),
    ];
    let options = t.each_call([plain()].into_iter().chain(too_long).map(Call::from));
    let count = if options == plain().into() { answers.len() } else { 1 };
    let answer = t.each("answer", answers.map(hex).into_iter().take(count));
    t.answer(Request::Connect, connack(5));
    t.given(|| client.must_fail(plain()))?;
    t.answer(Request::Connect, answer);
    client.must_fail(options)?;
    let state = client.call(Extension::State);
    expect(state != 5 && state != CONNECTED, "a state() that describes this failure", state)
}
