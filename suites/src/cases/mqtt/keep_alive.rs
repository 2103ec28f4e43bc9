//! Pings, and noticing a broker that has gone.

use crate::cases::prelude::*;

/// How many intervals a client may go on for with its pings unanswered. The standard gives no figure.
pub const MOST_UNANSWERED: Millis = 6;

pub fn pinging(t: &Test) -> Outcome<Client<'_>> {
    t.client()?.with(Call::SetKeepAlive(10))?.connected()
}

/// The promise is the keep-alive that CONNECT carried, whatever the sketch has set.
pub fn expect_never_silent(t: &Test, client: Client) -> Outcome {
    let (silence, promised) = (t.network.usage().longest_silence, t.announced_keep_alive());
    if promised > 0 {
        expect_within("the longest silence", silence, 0..=promised + TOLERANCE)
            .violates("3.1.2-23")?;
    }
    client.must(Call::Connected)
}

/// At most four in an interval, for three intervals.
pub fn expect_few_pings(t: &Test) -> Outcome {
    let pings = t.sent_with_pings().iter().filter(|packet| **packet == pingreq()).count();
    expect(pings <= 12, "at most 12 pings", pings)
}

/// An idle client sends PINGREQ, and nothing else, within each interval and stays connected.
#[case(checks = "3.1.2-23")]
fn pings_when_idle(t: &Test) -> Outcome {
    let client = t.connected()?;
    client.run(t.keep_alive() * 5);
    expect_never_silent(t, client)?;
    t.expect_nothing_sent()
}

/// The interval that was set is the one kept, from one second to over 9 hours.
#[case(needs(SetKeepAlive), checks = "3.1.2-23")]
fn keeps_the_interval_that_was_set(t: &Test) -> Outcome {
    let seconds = t.each("seconds", [1, 66, 32_767]);
    let client = t.client()?.with(Call::SetKeepAlive(seconds))?.connected()?;
    for _ in 0..2 {
        client.publish("a", "x")?;
        t.wait(t.announced_keep_alive().saturating_sub(500));
        client.run(500 + TOLERANCE);
    }
    expect_never_silent(t, client)
}

/// A client that only receives QoS 0 still pings: inbound traffic does not count.
#[case(checks = "3.1.2-23")]
fn pings_while_receiving(t: &Test) -> Outcome {
    let client = t.client()?.with(Call::SetKeepAlive(1000))?.connected()?;
    let due = t.network.usage().last_write + t.announced_keep_alive();
    for quarters_left in (0..4).rev() {
        let next = due.saturating_sub(quarters_left * t.announced_keep_alive() / 4 + LOOP_PERIOD);
        t.wait(next.saturating_sub(t.network.now()));
        t.send(publish("a", "x"));
        client.run(LOOP_PERIOD);
    }
    client.run(2 * TOLERANCE);
    expect_never_silent(t, client)
}

/// A client that only publishes stays connected, though the broker says nothing unasked.
#[case]
fn stays_up_while_publishing(t: &Test) -> Outcome {
    let client = pinging(t)?;
    for _ in 0..9 {
        client.run(t.keep_alive() / 2);
        client.publish("a", "x")?;
    }
    expect_never_silent(t, client)
}

/// Pings are legal at any time, but an idle client sends no more than four in an interval.
#[case]
fn does_not_flood(t: &Test) -> Outcome {
    let client = pinging(t)?;
    t.step(Stimulus::Latency(1000));
    client.run(t.keep_alive() * 3);
    expect_few_pings(t)
}

/// A PINGRESP that takes a quarter of the interval is in time.
#[case]
fn waits_for_a_slow_answer(t: &Test) -> Outcome {
    let client = pinging(t)?;
    t.step(Stimulus::Latency(t.keep_alive() / 4));
    client.run(t.keep_alive() * 4);
    expect_never_silent(t, client)
}

/// A message that overtakes the PINGRESP is delivered, and the PINGRESP still counts.
#[case]
fn takes_a_message_before_the_answer(t: &Test) -> Outcome {
    let client = pinging(t)?;
    t.answer(Request::Ping, publish("a", "x").then(pingresp()));
    client.run(t.keep_alive() * 4);
    t.expect_delivered([("a", "x")])?;
    expect_never_silent(t, client)
}

pub fn expect_gives_up(t: &Test, client: Client) -> Outcome {
    t.mute(Request::Ping);
    let start = t.network.now();
    client.run(t.keep_alive() * MOST_UNANSWERED);
    client.expect_closed()?;
    expect_eq("the first packet sent", t.sent_with_pings().into_iter().next(), Some(pingreq()))?;
    expect_within(
        "the time to give up",
        t.network.now() - start,
        t.keep_alive() / 2..=t.keep_alive() * MOST_UNANSWERED,
    )
}

/// When its pings go unanswered the client closes, and can connect again.
#[case]
fn closes_on_a_silent_broker(t: &Test) -> Outcome {
    // On the coarser clock, millis() never shows the exact interval.
    t.step(Stimulus::ClockTicksBy(t.each("milliseconds to a tick", [1, 7])));
    let client = pinging(t)?;
    expect_gives_up(t, client)?;
    client.expect_reconnects()
}

/// A keep-alive of 0 turns the mechanism off: the client does not time itself out.
#[case(finding = "F-43", needs(KeepAliveOff))]
fn zero_turns_it_off(t: &Test) -> Outcome {
    pairwise!(t;
        latency = [TOLERANCE, 20, 3000],
        pause = [0, 70_000, 70_000_000],
        traffic = ["none", "out", "in"],
        after_a_session = [false, true],
    );
    let client = t.client()?;
    if after_a_session && t.offers(&Call::SetKeepAlive(0)) {
        client.connected()?.run(t.keep_alive() + TOLERANCE);
        lose_connection(t, client)?;
    }
    client.with(Call::SetKeepAlive(0))?.must(plain_connect())?;
    t.sent();
    expect_eq("the keep-alive in CONNECT", t.announced_keep_alive(), 0)?;
    t.step(Stimulus::Latency(latency));
    for _ in 0..3 {
        match traffic {
            "out" => client.publish("a", "x")?,
            "in" => client.receive(publish("a", "x")),
            _ => {}
        }
        t.wait(pause);
        client.run(12_000);
    }
    expect_few_pings(t)?;
    t.delivered();
    client.expect_alive()
}

/// A keep-alive that is set during a session leaves the promise in its CONNECT standing.
#[case(finding = "F-56", needs(SetKeepAlive), checks = "3.1.2-23")]
fn keeps_what_it_announced(t: &Test) -> Outcome {
    pairwise!(t; seconds = [60, 11, 30_000, 0, 2], set_after = [0, 6000, 10_500], latency = [20, 300], then = ["nothing", "the setter again", "connect"]);
    let client = pinging(t)?;
    t.step(Stimulus::Latency(latency));
    t.given(|| Ok(client.run(set_after)))?;
    client.call(Call::SetKeepAlive(seconds));
    if !t.network.is_open() {
        t.meets_no_statement("the setter ends the session");
        return client.expect_reconnects();
    }
    match then {
        "the setter again" => _ = client.call(Call::SetKeepAlive(seconds)),
        "connect" => _ = client.call(plain_connect()),
        _ => {}
    }
    if !t.network.is_open() || t.network.usage().connections > 1 {
        t.skip("connect() ends the session that has begun");
    }
    client.run(25_000);
    expect_never_silent(t, client)
}

/// The next connection announces, and keeps, the keep-alive that was set last, be that during a session or after it.
#[case(needs(SetKeepAlive), checks = "3.1.2-23")]
fn renews_the_interval(t: &Test) -> Outcome {
    let settings = [
        (None, Some(4)),
        (None, Some(20)),
        (Some(4), None),
        (Some(20), None),
        (Some(600), Some(4)),
    ];
    let (during, after) = t.each("seconds set during and after", settings);
    let client = pinging(t)?;
    let set = |seconds: Option<u16>| seconds.map(|it| client.call(Call::SetKeepAlive(it)));
    set(during);
    lose_connection(t, client)?;
    set(after);
    client.connected()?;
    expect_eq("the keep-alive in CONNECT", t.announced_keep_alive(), t.keep_alive())?;
    client.run(t.keep_alive() * 3);
    expect_never_silent(t, client)?;
    expect_few_pings(t)
}
