//! SUBSCRIBE, UNSUBSCRIBE and their answers.

use crate::cases::inbound::*;
use crate::cases::prelude::*;

const FILTERS: [&str; 8] = ["#", "+", "a/#", "+/a/#", "a/+/b", "+/+", "/", "$SYS/#"];

/// SUBSCRIBE has the flags 0010, an id, and one filter with its QoS.
#[case(checks = "2.3.1-1 3.8.1-1 3.8.3-3 3.8.3-4")]
fn sends_filter_and_qos(t: &Test) -> Outcome {
    let qos = t.each("QoS", 0..=1);
    t.connected()?.must(Call::subscribe_at("a/b", qos))?;
    t.expect_sent_with_id(|id| [subscribe(id, "a/b", qos)]).map(drop)
}

/// QoS 2 is asked for only by a client that can then receive it; others refuse.
#[case]
fn asks_for_qos2_or_refuses(t: &Test) -> Outcome {
    let client = t.connected()?;
    let accepted = client.tries(Call::subscribe_at("a", 2));
    t.expect_whole_or_refused(accepted, |id| subscribe(id, "a", 2))?;
    if accepted {
        client.receive(publish("a", "x").qos2(7));
        t.expect_sent([pubrec(7), pubcomp(7)])?;
        t.expect_delivered([("a", "x")])?;
    }
    Ok(())
}

/// A subscription at a QoS above 2 is refused.
#[case(checks = "3.8.3-4")]
fn refuses_qos3(t: &Test) -> Outcome {
    let qos = t.each("QoS", [3, 4, 0x80, 0xff]);
    t.connected()?.must_refuse(Call::subscribe_at("a", qos))
}

/// Legal wildcards go out unchanged.
#[case(checks = "4.7.1-2 4.7.1-3")]
fn sends_wildcards(t: &Test) -> Outcome {
    let filter = t.each("filter", FILTERS);
    expect_both_sent(t, t.connected()?, filter)
}

fn expect_both_sent(t: &Test, client: Client, filter: &str) -> Outcome {
    client.must(Call::subscribe_at(filter, 1))?;
    t.expect_sent_with_id(|id| [subscribe(id, filter, 1)])?;
    client.must(Call::unsubscribe(filter))?;
    t.expect_sent_with_id(|id| [unsubscribe(id, filter)]).map(drop)
}

/// A filter's length counts its bytes of UTF-8.
#[case(checks = "3.8.3-1 3.10.3-1")]
fn sends_a_utf8_filter(t: &Test) -> Outcome {
    expect_both_sent(t, t.connected()?, "küche/+/温度")
}

/// A long filter steps the Remaining Length, and has a high byte in its own length.
#[case(needs(LargeBuffer), checks = "3.8.3-1 3.10.3-1")]
fn sends_a_long_filter(t: &Test) -> Outcome {
    let filter = abc(t.each("length", [122, 123, 124, 255, 256]));
    expect_both_sent(t, large_client(t)?.connected()?, &filter)
}

/// UNSUBSCRIBE has the flags 0010, an id, and one filter with no QoS byte.
#[case(checks = "2.3.1-1 3.10.1-1 3.10.3-1 3.10.3-2")]
fn sends_unsubscribe(t: &Test) -> Outcome {
    t.connected()?.must(Call::unsubscribe("a/b"))?;
    t.expect_sent_with_id(|id| [unsubscribe(id, "a/b")]).map(drop)
}

/// SUBACK and UNSUBACK draw no answer and no callback.
#[case]
fn takes_acknowledgements_quietly(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.given(|| expect_both_sent(t, client, "a"))?;
    client.poll();
    client.expect_alive()
}

/// A grant of a lower QoS than was asked for is no failure.
#[case]
fn accepts_a_lower_grant(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.step(Stimulus::Grant(vec![0]));
    client.must(Call::subscribe_at("a", 1))?;
    client.poll();
    t.sent();
    client.expect_alive()
}

/// A message that overtakes the SUBACK or UNSUBACK is delivered and acknowledged.
#[case(checks = "4.5.0-2")]
fn takes_a_message_before_the_answer(t: &Test) -> Outcome {
    let request = t.each_call([Call::subscribe_at("a", 1), Call::unsubscribe("a")]);
    let client = t.connected()?;
    t.step(Stimulus::send(publish("a", "x").qos1(0x4242)).after(10));
    client.must(request)?;
    client.run(100);
    t.expect_delivered([("a", "x")])?;
    expect_eq("the last packet sent", t.sent().pop(), Some(puback(0x4242)))
}

/// A refusal is a legal SUBACK: the client stays in step or closes, and can go on.
#[case]
fn survives_a_refusal(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.step(Stimulus::Grant(vec![0x80]));
    client.call(Call::subscribe("a"));
    client.poll();
    t.sent();
    client.expect_alive_or_closed()?;
    expect_recovers(t, client)
}

/// The caller can see that the broker refused: `subscribe` returns false, or the client closes.
#[case(finding = "F-10")]
fn reports_a_refusal(t: &Test) -> Outcome {
    expect_refusal_seen(t, 0)
}

pub fn expect_refusal_seen(t: &Test, latency: Millis) -> Outcome {
    let calls =
        [Call::subscribe("a/b"), Call::subscribe_at("a/b", 0), Call::subscribe_at("a/b", 1)];
    let call = t.each_offered_call(calls);
    pairwise!(t; behind_a_message = [false, true], another_follows = [false, true], sink = Sink::all(t));
    let client = connected_with(t, Buffer::Default, sink)?;
    t.given(|| {
        client
            .must(call.clone())
            .and_then(|()| expect(client.poll(), "a grant is taken", "the client closes"))
    })?;
    t.step(Stimulus::Latency(latency));
    t.step(Stimulus::Grant(vec![0x80]));
    if behind_a_message {
        t.send(publish("a/b", "x"));
    }
    let accepted = client.tries(call);
    if another_follows {
        client.call(Call::subscribe_at("c", 0));
    }
    let has_closed = !client.run(1000);
    expect(
        !accepted || has_closed,
        "subscribe() returns false, or the client closes",
        "it returns true and stays connected",
    )
}
