//! Publishing at QoS 0 from memory.

use crate::cases::prelude::*;

fn expect_published(t: &Test, topic: &str, payload: impl AsRef<[u8]>) -> Outcome {
    t.connected()?.publish(topic, &payload)?;
    t.expect_sent([publish(topic, payload)])
}

/// A QoS 0 PUBLISH has clear flags, then the topic, then the payload with no id between.
#[case(checks = "2.3.1-5 3.3.1-2 3.3.2-1 4.3.1-1")]
fn sends_topic_and_payload(t: &Test) -> Outcome {
    expect_published(t, "a/b", "hello")
}

/// RETAIN is set when asked for, on that message alone.
#[case]
fn sets_retain(t: &Test) -> Outcome {
    let client = t.connected()?;
    client.must(Publish::bytes("a", "x").retain(true))?;
    client.must(Publish::bytes("a", "y").retain(false))?;
    t.expect_sent([publish("a", "x").retain(true), publish("a", "y")])
}

/// An empty retained message, which clears a topic, can be sent.
#[case]
fn sends_an_empty_payload(t: &Test) -> Outcome {
    t.connected()?.must(Publish::bytes("a/b", "").retain(true))?;
    t.expect_sent([publish("a/b", "").retain(true)])
}

/// Every byte value in a payload, NUL included, goes out unchanged.
#[case]
fn sends_a_binary_payload(t: &Test) -> Outcome {
    let first = t.each("from byte", [0, 64, 128, 192]);
    expect_published(t, "a", (first..=first + 63).collect::<Vec<u8>>())
}

/// A topic's length counts its bytes of UTF-8.
#[case(checks = "1.5.3-1 3.3.2-1")]
fn sends_a_utf8_topic(t: &Test) -> Outcome {
    expect_published(t, "küche/温度/𝄞", "x")
}

/// Spaces, empty levels, letter case and a leading `$` in a topic are left alone.
#[case]
fn leaves_the_topic_alone(t: &Test) -> Outcome {
    expect_published(t, t.each("topic", ["/", "/a", "a/", "a//b", " A b ", "$aws/x"]), "x")
}

/// A topic of 256 bytes or more has a high byte in its length.
#[case(needs(LargeBuffer), checks = "3.3.2-1")]
fn sends_a_long_topic(t: &Test) -> Outcome {
    let topic = abc(t.each("length", [255, 256, 700]));
    t.client()?.with_buffer(1000)?.connected()?.publish(&topic, "x")?;
    t.expect_sent([publish(&topic, "x")])
}

/// The Remaining Length takes a second byte at 128 and a third at 16,384.
#[case(needs(LargeBuffer))]
fn steps_the_remaining_length(t: &Test) -> Outcome {
    let payload = abc(t.each("Remaining Length", [127, 128, 255, 256, 16_383, 16_384]) - 3);
    t.client()?.with_buffer(LARGE_BUFFER)?.connected()?.publish("a", &payload)?;
    t.expect_sent([publish("a", payload)])
}

/// Messages go out in order, and a short one holds nothing of the long one before it.
#[case]
fn keeps_order(t: &Test) -> Outcome {
    let client = t.connected()?;
    let payloads = [40, 1, 0, 17].map(abc);
    payloads.iter().try_for_each(|payload| client.publish("a", payload))?;
    t.expect_sent(payloads.map(|payload| publish("a", payload)))
}

/// A QoS 0 message is never sent again, on this connection or the next.
#[case(needs(KeepSession), checks = "4.3.1-1")]
fn never_repeats_qos0(t: &Test) -> Outcome {
    let client = t.client()?.connected_with(resuming())?;
    client.publish("a", "x")?;
    client.run(t.keep_alive() * 2);
    t.expect_sent([publish("a", "x")])?;
    lose_connection(t, client)?;
    client.must(resuming())?;
    client.poll();
    t.expect_sent([connect_packet(t, 0, &[CLIENT_ID])])
}
