//! Pings, and noticing a broker that has gone.

use crate::cases::mqtt::keep_alive::{
    expect_few_pings, expect_gives_up, expect_never_silent, pinging,
};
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
#[case(finding = "F-65")]
fn silence_sets_the_state(t: &Test) -> Outcome {
    let client = pinging(t)?;
    t.given(|| expect_gives_up(t, client))?;
    expect_lasting_state(client, TIMED_OUT)
}

/// Pings stay on time, and the connection up, when `millis()` wraps.
#[case(needs(WideClock), checks = "3.1.2-23")]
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
    expect_few_pings(t)
}

/// A silent broker is noticed even if `millis()` wraps meanwhile.
#[case(needs(WideClock))]
fn times_out_across_clock_rollover(t: &Test) -> Outcome {
    let client = t.client()?.with(Call::SetKeepAlive(10))?;
    t.step(Stimulus::ClockWrapsIn(t.keep_alive() * 3 / 2));
    expect_gives_up(t, client.connected()?)
}

/// A client whose ping has gone out, to be answered behind this many messages.
fn pinged(t: &Test, backlog: u16, qos: u8) -> Outcome<Client<'_>> {
    let client = pinging(t)?;
    let answer = (1..=backlog).fold(hex(""), |all, id| all.then(publish("a", "x").qos(qos, id)));
    let answer = Stimulus::answer(Request::Ping, answer.then(pingresp()));
    t.step(answer.after(t.habits[Habit::LoopRest] + 20));
    t.wait(t.announced_keep_alive() + 1);
    t.given(|| loops_after(t, client, 0))?;
    if t.network.unused_answers() > 0 {
        t.not_exercised("the client has not pinged");
    }
    Ok(client)
}

fn loops_after(t: &Test, client: Client, pause: Millis) -> Outcome {
    t.wait(pause);
    client.call(Call::Loop);
    client.must(Call::Connected)
}

/// The client is none the worse, and still notices a broker that falls silent.
fn expect_carries_on(t: &Test, client: Client, messages: u16) -> Outcome {
    client.run(t.keep_alive() * 2);
    t.expect_delivered((0..messages).map(|_| ("a", "x")))?;
    client.must(Call::Connected)?;
    t.sent();
    expect_gives_up(t, client)
}

/// A PINGRESP that is waiting to be read counts, however late `loop` is called.
#[case(finding = "F-44")]
fn reads_before_judging(t: &Test) -> Outcome {
    let (intervals, backlog) = (t.each("intervals late", [1, 2, 20]), t.each("backlog", [0, 1, 3]));
    let client = pinged(t, backlog, 0)?;
    loops_after(t, client, t.keep_alive() * intervals + 1)?;
    expect_carries_on(t, client, backlog)
}

/// The client does not time out while it works through messages that are ahead of the PINGRESP,
/// and is not silent for so long meanwhile that a broker would close.
#[case(finding = "F-44")]
fn drains_before_judging(t: &Test) -> Outcome {
    pairwise!(t; backlog = [20, 60, 300], qos = 0..=1, loops_in_an_interval = [15, 2]);
    let client = pinged(t, backlog, qos)?;
    (0..=backlog)
        .try_for_each(|_| loops_after(t, client, t.keep_alive() / loops_in_an_interval))?;
    let allowed = t.announced_keep_alive() * 3 / 2 + TOLERANCE + 2 * t.habits[Habit::LoopRest];
    expect_within("the longest silence", t.network.usage().longest_silence, 0..=allowed)?;
    expect_carries_on(t, client, backlog)
}
