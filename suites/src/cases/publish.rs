//! Publishing at QoS 0 from memory.

use super::prelude::*;

fn expect_published(t: &Bench, topic: &str, payload: impl AsRef<[u8]>) -> Outcome {
    t.connected()?.publish(topic, &payload)?;
    t.expect_sent([publish(topic, payload)])
}

/// A QoS 0 PUBLISH has clear flags, then the topic, then the payload with no id between.
#[case(mqtt, checks = "2.3.1-5 3.3.1-2 3.3.2-1 4.3.1-1")]
fn sends_topic_and_payload(t: &Bench) -> Outcome {
    expect_published(t, "a/b", "hello")
}

/// The overloads that take a C string send it without its NUL.
#[case(sketch)]
fn sends_text(t: &Bench) -> Outcome {
    let (retain, text) =
        (t.each("retain", [None, Some(false), Some(true)]), t.each("text", ["", "hello"]));
    t.connected()?.must(Publish { retain, ..Publish::text("a/b", text) })?;
    t.expect_sent([publish("a/b", text).retain(retain == Some(true))])
}

/// RETAIN is set when asked for, on that message alone.
#[case(mqtt)]
fn sets_retain(t: &Bench) -> Outcome {
    let client = t.connected()?;
    client.must(Publish::bytes("a", "x").retain(true))?;
    client.must(Publish::bytes("a", "y").retain(false))?;
    t.expect_sent([publish("a", "x").retain(true), publish("a", "y")])
}

/// An empty retained message, which clears a topic, can be sent.
#[case(mqtt)]
fn sends_an_empty_payload(t: &Bench) -> Outcome {
    t.connected()?.must(Publish::bytes("a/b", "").retain(true))?;
    t.expect_sent([publish("a/b", "").retain(true)])
}

/// NULL with a length of 0 is an empty payload, or is refused.
#[case(sketch)]
fn takes_null_for_no_bytes(t: &Bench) -> Outcome {
    let accepted = t.connected()?.tries(Publish::bytes("a/b", Arg::Null));
    t.expect_whole_or_refused(accepted, |_| publish("a/b", ""))
}

/// Every byte value in a payload, NUL included, goes out unchanged.
#[case(mqtt)]
fn sends_a_binary_payload(t: &Bench) -> Outcome {
    let first = t.each("from byte", [0, 64, 128, 192]);
    expect_published(t, "a", (first..=first + 63).collect::<Vec<u8>>())
}

/// A topic's length counts its bytes of UTF-8.
#[case(mqtt, checks = "1.5.3-1 3.3.2-1")]
fn sends_a_utf8_topic(t: &Bench) -> Outcome {
    expect_published(t, "küche/温度/𝄞", "x")
}

/// Spaces, empty levels, letter case and a leading `$` in a topic are left alone.
#[case(mqtt)]
fn leaves_the_topic_alone(t: &Bench) -> Outcome {
    expect_published(t, t.each("topic", ["/", "/a", "a/", "a//b", " A b ", "$aws/x"]), "x")
}

/// A topic of 256 bytes or more has a high byte in its length.
#[case(mqtt, needs(LargeBuffer), checks = "3.3.2-1")]
fn sends_a_long_topic(t: &Bench) -> Outcome {
    let topic = abc(t.each("length", [255, 256, 700]));
    t.client()?.with_buffer(1000)?.connected()?.publish(&topic, "x")?;
    t.expect_sent([publish(&topic, "x")])
}

/// The Remaining Length takes a second byte at 128 and a third at 16,384.
#[case(mqtt, needs(LargeBuffer))]
fn steps_the_remaining_length(t: &Bench) -> Outcome {
    let payload = abc(t.each("Remaining Length", [127, 128, 255, 256, 16_383, 16_384]) - 3);
    t.client()?.with_buffer(LARGE_BUFFER)?.connected()?.publish("a", &payload)?;
    t.expect_sent([publish("a", payload)])
}

/// Messages go out in order, and a short one holds nothing of the long one before it.
#[case(mqtt)]
fn keeps_order(t: &Bench) -> Outcome {
    let client = t.connected()?;
    let payloads = [40, 1, 0, 17].map(abc);
    payloads.iter().try_for_each(|payload| client.publish("a", payload))?;
    t.expect_sent(payloads.map(|payload| publish("a", payload)))
}

/// A QoS 0 message is never sent again, on this connection or the next.
#[case(mqtt, needs(KeepSession), checks = "4.3.1-1")]
fn never_repeats_qos0(t: &Bench) -> Outcome {
    let client = t.client()?.connected_with(resuming())?;
    client.publish("a", "x")?;
    client.run(t.keep_alive() * 2);
    t.expect_sent([publish("a", "x")])?;
    lose_connection(t, client)?;
    client.must(resuming())?;
    client.poll();
    t.expect_sent([connect_packet(t, 0, &[CLIENT_ID])])
}
