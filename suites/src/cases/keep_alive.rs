//! Pings, and noticing a broker that has gone.

use super::prelude::*;

/// How many intervals a client may go on for with its pings unanswered. The standard gives no figure.
const MOST_UNANSWERED: Millis = 6;

fn pinging(t: &Bench) -> Outcome<Client<'_>> {
    t.client()?.with(Call::SetKeepAlive(10))?.connected()
}

fn expect_never_silent(t: &Bench, client: Client) -> Outcome {
    let silence = t.network.usage().longest_silence;
    expect_within("the longest silence", silence, 0..=t.keep_alive() + TOLERANCE)?;
    client.must(Call::Connected)
}

/// An idle client sends PINGREQ, and nothing else, within each interval and stays connected.
#[case(mqtt, checks = "3.1.2-23")]
fn pings_when_idle(t: &Bench) -> Outcome {
    let client = t.connected()?;
    client.run(t.keep_alive() * 5);
    expect_never_silent(t, client)?;
    t.expect_nothing_sent()
}

/// The interval that was set is the one kept, from one second to over 18 hours.
#[case(mqtt, needs(SetKeepAlive), checks = "3.1.2-23")]
fn keeps_the_interval_that_was_set(t: &Bench) -> Outcome {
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
#[case(mqtt, checks = "3.1.2-23")]
fn pings_while_receiving(t: &Bench) -> Outcome {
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
#[case(mqtt)]
fn stays_up_while_publishing(t: &Bench) -> Outcome {
    let client = pinging(t)?;
    for _ in 0..9 {
        client.run(t.keep_alive() / 2);
        client.publish("a", "x")?;
    }
    expect_never_silent(t, client)
}

/// Pings are legal at any time, but an idle client sends no more than four in an interval.
#[case(mqtt)]
fn does_not_flood(t: &Bench) -> Outcome {
    let client = pinging(t)?;
    t.step(Stimulus::Latency(1000));
    client.run(t.keep_alive() * 3);
    let pings = t.sent_with_pings().len();
    expect(pings <= 12, "at most 12 pings in three intervals", pings)
}

/// A PINGRESP that takes a quarter of the interval is in time.
#[case(mqtt)]
fn waits_for_a_slow_answer(t: &Bench) -> Outcome {
    let client = pinging(t)?;
    t.step(Stimulus::Latency(t.keep_alive() / 4));
    client.run(t.keep_alive() * 4);
    expect_never_silent(t, client)
}

/// A message that overtakes the PINGRESP is delivered, and the PINGRESP still counts.
#[case(mqtt)]
fn takes_a_message_before_the_answer(t: &Bench) -> Outcome {
    let client = pinging(t)?;
    t.answer(Request::Ping, publish("a", "x").then(pingresp()));
    client.run(t.keep_alive() * 4);
    t.expect_delivered([("a", "x")])?;
    expect_never_silent(t, client)
}

/// A sketch that comes back late to `loop` pings then, and does not take its own delay for the broker's.
#[case(sketch)]
fn pings_after_a_late_loop(t: &Bench) -> Outcome {
    let client = pinging(t)?;
    t.wait(t.keep_alive() * 5 / 4);
    client.run(TOLERANCE);
    expect_eq("packets sent", t.sent_with_pings(), vec![pingreq()])?;
    client.expect_alive()
}

fn expect_gives_up(t: &Bench, client: Client) -> Outcome {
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
#[case(mqtt)]
fn closes_on_a_silent_broker(t: &Bench) -> Outcome {
    let client = pinging(t)?;
    expect_gives_up(t, client)?;
    client.expect_reconnects()
}

/// When its pings go unanswered, `state()` becomes MQTT_CONNECTION_TIMEOUT.
#[case(sketch)]
fn silence_sets_the_state(t: &Bench) -> Outcome {
    let client = pinging(t)?;
    expect_gives_up(t, client)?;
    client.expect_state(TIMED_OUT)
}

/// Pings stay on time, and the connection up, when `millis()` wraps.
#[case(sketch, checks = "3.1.2-23")]
fn pings_across_clock_rollover(t: &Bench) -> Outcome {
    let client = t.client()?.with(Call::SetKeepAlive(10))?;
    // Before the first ping, while it awaits its answer, and later.
    t.step(Stimulus::ClockWrapsIn(
        t.each("wraps after", [1, 5, 11, 15].map(|tenths| t.keep_alive() * tenths / 10)),
    ));
    client.connected()?;
    t.step(Stimulus::Latency(t.keep_alive() / 5));
    client.run(t.keep_alive() * 3);
    expect_never_silent(t, client)?;
    let pings = t.sent_with_pings().len();
    expect(pings <= 12, "at most 12 pings in three intervals", pings)
}

/// A silent broker is noticed even if `millis()` wraps meanwhile.
#[case(sketch)]
fn times_out_across_clock_rollover(t: &Bench) -> Outcome {
    let client = t.client()?.with(Call::SetKeepAlive(10))?;
    t.step(Stimulus::ClockWrapsIn(t.keep_alive() * 3 / 2));
    expect_gives_up(t, client.connected()?)
}

/// A keep-alive of 0 turns the mechanism off: the client does not time itself out.
#[case(mqtt, finding = "F-43", needs(KeepAliveOff))]
fn zero_turns_it_off(t: &Bench) -> Outcome {
    let client = t.client()?.with(Call::SetKeepAlive(0))?.connected()?;
    t.step(Stimulus::Latency(TOLERANCE));
    client.run(60_000);
    client.expect_alive()
}

/// A client whose ping has gone out, to be answered by these bytes.
fn pinged(t: &Bench, answer: Packet) -> Outcome<Client<'_>> {
    let client = pinging(t)?;
    t.step(Stimulus::answer(Request::Ping, answer).after(10));
    t.wait(t.keep_alive() + 1);
    t.given(|| client.must(Call::Loop))?;
    Ok(client)
}

/// A PINGRESP that is waiting to be read counts, however late `loop` is called.
#[case(sketch, finding = "F-44")]
fn reads_before_judging(t: &Bench) -> Outcome {
    let client = pinged(t, pingresp())?;
    t.wait(t.keep_alive() + 1);
    client.must(Call::Loop)
}

/// The client does not time out while it works through messages that are ahead of the PINGRESP.
#[case(sketch, finding = "F-44")]
fn drains_before_judging(t: &Bench) -> Outcome {
    let backlog = (0..20).fold(hex(""), |backlog, _| backlog.then(publish("a", "x")));
    let client = pinged(t, backlog.then(pingresp()))?;
    (0..21).try_for_each(|_| {
        t.wait(t.keep_alive() / 15);
        client.must(Call::Loop)
    })
}
