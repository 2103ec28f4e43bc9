//! Settings so large that a timer in too few bits would fire early.

use crate::cases::mqtt::connack::expect_gives_up;
use crate::cases::mqtt::keep_alive::expect_few_pings;
use crate::cases::prelude::*;

/// One setting past 16 bits of milliseconds is short enough to wait out.
const WAITED_OUT: Millis = 66_000;

/// Just past where seconds wrap in 8 and 15 bits, milliseconds in 15 and 16, and microseconds in 31 and 32.
fn each_large_setting(t: &Test) -> u16 {
    t.each("seconds", [33, 66, 132, 256, 2148, 4295, 32_768, 65_535])
}

/// With a long keep-alive and a broker that takes 600 ms, the client stays up and pings seldom.
#[case(finding = "F-59", needs(SetKeepAlive))]
fn long_keep_alive_is_not_cut_short(t: &Test) -> Outcome {
    let client = t.client()?.with(Call::SetKeepAlive(each_large_setting(t)))?;
    client.must(plain_connect())?;
    t.step(Stimulus::Latency(600));
    for _ in 0..25 {
        let next = t.network.now() + t.keep_alive() / 10;
        client.run(1000);
        t.wait(next.saturating_sub(t.network.now()));
    }
    // The sketch has looked in ten times in each interval.
    let longest = t.keep_alive() * 5 / 4;
    expect_within("the longest silence", t.network.usage().longest_silence, 0..=longest)?;
    expect_few_pings(t)?;
    client.expect_alive()
}

/// A client with a long time-out, and a wait that is well inside it.
fn patient(t: &Test) -> Outcome<(Client<'_>, Millis)> {
    let client = t.client()?.with(Call::SetKeepAlive(60))?;
    client.call(Call::SetSocketTimeout(each_large_setting(t)));
    Ok((client, (t.timeout() / 16).min(5000)))
}

/// With a long time-out, the client waits for a CONNACK that takes a few seconds, but not for ever.
#[case(finding = "F-59", needs(SetSocketTimeout))]
fn long_timeout_awaits_connack(t: &Test) -> Outcome {
    let (client, wait) = patient(t)?;
    t.step(Stimulus::answer(Request::Connect, connack(0)).after(wait));
    client.must(plain_connect())?;
    if t.timeout() != WAITED_OUT {
        return Ok(());
    }
    lose_connection(t, client)?;
    expect_gives_up(t, client)
}

/// With a long time-out, the client waits for the rest of a packet that stalls for a few seconds, but not for ever.
#[case(finding = "F-59", needs(SetSocketTimeout))]
fn long_timeout_awaits_a_packet(t: &Test) -> Outcome {
    let (client, wait) = patient(t)?;
    let message = publish("a", "xy");
    let (head, tail) = message.split_at(t.each("cut after", [1, 6]));
    client.connected()?;
    t.send(head);
    t.step(Stimulus::send(tail).after(wait));
    client.run(wait + TOLERANCE);
    t.expect_delivered([("a", "xy")])?;
    client.expect_alive()?;
    if t.timeout() == WAITED_OUT {
        client.receive(head);
        expect_within("the longest call", t.longest_call(), 0..=WAITED_OUT + TOLERANCE)?;
    }
    Ok(())
}
