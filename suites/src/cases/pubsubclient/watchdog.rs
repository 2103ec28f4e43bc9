//! Waits on a board whose watchdog is fed by another task.

use crate::cases::inbound::*;
use crate::cases::prelude::*;

/// No call has kept other tasks from running for more than 100 ms.
pub fn expect_others_ran(t: &Test) -> Outcome {
    if t.defaults().board == Board::Avr {
        t.skip("an AVR has no other task to run");
    }
    let longest = t.network.usage().longest_without_yield;
    expect_within("the longest time in which no other task runs", longest, 0..=100)
}

/// Where a yield does not feed the watchdog, the client sleeps while it waits for CONNACK or its rest.
#[case(finding = "F-22", needs(Esp32Build))]
fn sleeps_until_the_connack(t: &Test) -> Outcome {
    t.each_quirk([Quirk::YieldStarves]);
    let (client, answer) = (t.client()?, Stimulus::answer(Request::Connect, connack(0)));
    let wait = (t.timeout() / 2).min(2000);
    t.step(if t.each("split", [false, true]) {
        answer.trickled(2, wait)
    } else {
        answer.after(wait)
    });
    client.call(plain_connect());
    expect_others_ran(t)
}

/// Where a yield does not feed the watchdog, the client sleeps while it waits inside a packet.
#[case(finding = "F-63", needs(Esp32Build))]
fn sleeps_inside_a_packet(t: &Test) -> Outcome {
    t.each_quirk([Quirk::YieldStarves]);
    let packet = publish("a/b", "hello").qos1(7);
    pairwise!(t; bytes_before = [1, 5, 11], sink = sinks_with_a_callback(t));
    let client = connected_with(t, Buffer::Default, sink)?;
    t.send(&packet[..bytes_before]);
    t.step(Stimulus::send(&packet[bytes_before..]).after(300));
    client.run(300);
    expect_others_ran(t)
}
