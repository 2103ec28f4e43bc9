//! Dials and writes that take time.

use crate::cases::prelude::*;

/// How long ESP8266's `write()` waits for room before it falls short.
const STALL: Millis = 5000;

/// The wait for CONNACK begins once the transport is open, however long that took.
#[case(finding = "F-71")]
fn connects_after_a_slow_dial(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    let times = [t.timeout() + 2000, t.timeout().max(t.keep_alive()) + 15_000];
    t.each_quirk(times.map(|time| Quirk::DialTakes(time.min(120_000))));
    t.step(Stimulus::answer(Request::Connect, connack(0)).after(t.timeout() / 4));
    client.must(plain_connect())?;
    t.sent();
    client.run(TOLERANCE);
    client.expect_alive()
}

/// Time that passes inside a write, of a ping, a PUBACK or the callback's own message, sets off no time-out.
#[case(finding = "F-72")]
fn slow_writes_set_off_no_timer(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.each_quirk([20, 500].map(Quirk::WriteTakes));
    t.step(Stimulus::Latency(50));
    t.call(Reaction::Call(Box::new(Publish::bytes("c", "x").into())));
    for qos in [0, 1] {
        client.receive(publish("a", "x").qos(qos, 7));
        client.run(t.keep_alive() + 2000);
    }
    expect(t.network.is_open(), "the connection stays up", "the client closes it")
}

/// Once writes fail, each after a stall, the call soon gives up, however long its payload is.
#[case(finding = "F-73")]
fn gives_up_on_stalled_writes(t: &Test) -> Outcome {
    t.each_quirk([Quirk::ShortWriteTakes(STALL)]);
    let client = t.client()?.with_short_timeout()?.connected()?;
    let (short, long) = (abc(client.send_capacity().saturating_sub(20).min(200)), abc(1000));
    let way = t.each("call", ["publish", "publish_P", "write"]);
    t.step(Fault::BlockWrites(t.each("bytes taken", [1, 20])));
    match way {
        "publish" => _ = client.call(Publish::bytes("a/b", &short)),
        "publish_P" => _ = client.call(Publish::bytes("a/b", &long).progmem(Memory::Flash)),
        _ if client.tries(Call::begin_publish("a/b", long.len())) => {
            client.call(Call::write(&long));
            client.call(Extension::EndPublish);
        }
        _ => {}
    }
    // A client may try again a few times, or until its time-out.
    expect_within("the longest call", t.longest_call(), 0..=t.timeout() + 4 * STALL)
}
