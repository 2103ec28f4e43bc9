//! Pings, and noticing a broker that has gone.

use crate::cases::mqtt::keep_alive::expect_gives_up;
use crate::cases::mqtt::keep_alive::expect_never_silent;
use crate::cases::mqtt::keep_alive::pinging;
use crate::cases::prelude::*;

/// A sketch that comes back late to `loop` pings then, and does not take its own delay for the broker's.
#[case]
fn pings_after_a_late_loop(t: &Test) -> Outcome {
    let client = pinging(t)?;
    t.wait(t.keep_alive() * 5 / 4);
    client.run(TOLERANCE);
    expect_eq("packets sent", t.sent_with_pings(), vec![pingreq()])?;
    client.expect_alive()
}

/// When its pings go unanswered, `state()` becomes MQTT_CONNECTION_TIMEOUT.
#[case]
fn silence_sets_the_state(t: &Test) -> Outcome {
    let client = pinging(t)?;
    expect_gives_up(t, client)?;
    client.expect_state(TIMED_OUT)
}

/// Pings stay on time, and the connection up, when `millis()` wraps.
#[case(checks = "3.1.2-23")]
fn pings_across_clock_rollover(t: &Test) -> Outcome {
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
#[case]
fn times_out_across_clock_rollover(t: &Test) -> Outcome {
    let client = t.client()?.with(Call::SetKeepAlive(10))?;
    t.step(Stimulus::ClockWrapsIn(t.keep_alive() * 3 / 2));
    expect_gives_up(t, client.connected()?)
}

/// A client whose ping has gone out, to be answered by these bytes.
fn pinged(t: &Test, answer: Packet) -> Outcome<Client<'_>> {
    let client = pinging(t)?;
    t.step(Stimulus::answer(Request::Ping, answer).after(10));
    t.wait(t.keep_alive() + 1);
    t.given(|| client.must(Call::Loop))?;
    Ok(client)
}

/// A PINGRESP that is waiting to be read counts, however late `loop` is called.
#[case(finding = "F-44")]
fn reads_before_judging(t: &Test) -> Outcome {
    let client = pinged(t, pingresp())?;
    t.wait(t.keep_alive() + 1);
    client.must(Call::Loop)
}

/// The client does not time out while it works through messages that are ahead of the PINGRESP.
#[case(finding = "F-44")]
fn drains_before_judging(t: &Test) -> Outcome {
    let backlog = (0..20).fold(hex(""), |backlog, _| backlog.then(publish("a", "x")));
    let client = pinged(t, backlog.then(pingresp()))?;
    (0..21).try_for_each(|_| {
        t.wait(t.keep_alive() / 15);
        client.must(Call::Loop)
    })
}
