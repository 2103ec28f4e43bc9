//! Pings, and noticing a broker that has gone.

use crate::cases::prelude::*;

/// How many intervals a client may go on for with its pings unanswered. The standard gives no figure.
pub const MOST_UNANSWERED: Millis = 6;

pub fn pinging(t: &Test) -> Outcome<Client<'_>> {
    t.client()?.with(Call::SetKeepAlive(10))?.connected()
}

pub fn expect_never_silent(t: &Test, client: Client) -> Outcome {
    let silence = t.network.usage().longest_silence;
    expect_within("the longest silence", silence, 0..=t.keep_alive() + TOLERANCE)?;
    client.must(Call::Connected)
}

/// An idle client sends PINGREQ, and nothing else, within each interval and stays connected.
#[case(checks = "3.1.2-23")]
fn pings_when_idle(t: &Test) -> Outcome {
    let client = t.connected()?;
    client.run(t.keep_alive() * 5);
    expect_never_silent(t, client)?;
    t.expect_nothing_sent()
}

/// The interval that was set is the one kept, from one second to over 18 hours.
#[case(needs(SetKeepAlive), checks = "3.1.2-23")]
fn keeps_the_interval_that_was_set(t: &Test) -> Outcome {
    let seconds = t.each("seconds", [1, 66, 65_535]);
    let client = t.client()?.with(Call::SetKeepAlive(seconds))?.connected()?;
    for _ in 0..2 {
        client.publish("a", "x")?;
        t.wait(t.keep_alive() - 500);
        client.run(500 + TOLERANCE);
    }
    expect_never_silent(t, client)
}

/// A client that only receives QoS 0 still pings: inbound traffic does not count.
#[case(checks = "3.1.2-23")]
fn pings_while_receiving(t: &Test) -> Outcome {
    let client = t.client()?.with(Call::SetKeepAlive(1000))?.connected()?;
    for _ in 0..4 {
        t.wait(t.keep_alive() / 4 - LOOP_PERIOD);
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
    let pings = t.sent_with_pings().len();
    expect(pings <= 12, "at most 12 pings in three intervals", pings)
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
    let client = pinging(t)?;
    expect_gives_up(t, client)?;
    client.expect_reconnects()
}

/// A keep-alive of 0 turns the mechanism off: the client does not time itself out.
#[case(finding = "F-43", needs(KeepAliveOff))]
fn zero_turns_it_off(t: &Test) -> Outcome {
    let client = t.client()?.with(Call::SetKeepAlive(0))?.connected()?;
    t.step(Stimulus::Latency(TOLERANCE));
    client.run(60_000);
    client.expect_alive()
}
