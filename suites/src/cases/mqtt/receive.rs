//! Well-formed messages at QoS 0.

use crate::cases::inbound::*;
use crate::cases::prelude::*;

fn expect_received(t: &Test, client: Client, topic: &str, payload: impl AsRef<[u8]>) -> Outcome {
    client.receive(publish(topic, &payload));
    t.expect_delivered([(topic, payload)])?;
    client.expect_alive()
}

/// A QoS 0 message is delivered once, its payload starting right after the topic, and not answered.
#[case(checks = "2.3.1-5 3.3.4-1")]
fn delivers_topic_and_payload(t: &Test) -> Outcome {
    expect_received(t, t.connected()?, "a/b", "hello")
}

/// An empty payload is delivered as such.
#[case]
fn delivers_an_empty_payload(t: &Test) -> Outcome {
    expect_received(t, t.connected()?, "a", "")
}

/// Every byte value in a payload, NUL and 0xff included, is delivered unchanged.
#[case]
fn delivers_a_binary_payload(t: &Test) -> Outcome {
    let first = t.each("from byte", [0, 64, 128, 192]);
    expect_received(t, t.connected()?, "a", (first..=first + 63).collect::<Vec<u8>>())
}

/// A payload that looks like a packet is only a payload.
#[case]
fn does_not_parse_the_payload(t: &Test) -> Outcome {
    expect_received(t, t.connected()?, "a", publish("z", "on").qos1(1))
}

/// A retained message is delivered like any other.
#[case]
fn delivers_a_retained_message(t: &Test) -> Outcome {
    t.connected()?.receive(publish("a/b", "kept").retain(true));
    t.expect_delivered([("a/b", "kept")])?;
    t.expect_nothing_sent()
}

/// A topic with characters of two, three and four bytes is delivered byte for byte.
#[case]
fn delivers_a_utf8_topic(t: &Test) -> Outcome {
    let topic = t.each(
        "topic",
        ["küche/温度/𝄞", "\u{a0}\u{7ff}\u{800}", "\u{d7ff}\u{e000}", "\u{10000}\u{10fffd}"],
    );
    expect_received(t, t.connected()?, topic, "x")
}

/// U+FEFF in a topic is a character like any other, even at the start.
#[case(checks = "1.5.3-3")]
fn keeps_a_byte_order_mark(t: &Test) -> Outcome {
    let topic = t.each("topic", ["\u{feff}a", "a\u{feff}b"]);
    let client = t.connected()?;
    takes_valid(t, client, Sink::Callback, "a", 0)?;
    client.receive(publish(topic, "x"));
    t.expect_delivered([(topic, "x")]).violates("1.5.3-3")?;
    client.expect_alive()
}

/// Spaces, empty levels, letter case and a leading `$` in a topic are delivered as they came.
#[case]
fn leaves_the_topic_alone(t: &Test) -> Outcome {
    expect_received(
        t,
        t.connected()?,
        t.each("topic", ["/", "/a", "a/", "a//b", " A b ", "$SYS/x"]),
        "x",
    )
}

/// A topic with a control character is delivered intact, or the client closes.
#[case]
fn may_close_on_a_control_character(t: &Test) -> Outcome {
    let topic = t.each("topic", ["a\u{1}b", "a\u{7f}", "a\u{ffff}"]);
    let client = t.connected()?;
    client.receive(publish(topic, "x"));
    if t.expect_whole_or_undelivered(topic, "x")? {
        client.expect_alive()
    } else {
        client.expect_closed()
    }
}

/// A topic of 256 bytes or more is delivered whole.
#[case(needs(LargeBuffer), checks = "3.3.2-1")]
fn delivers_a_long_topic(t: &Test) -> Outcome {
    let topic = abc(t.each("length", [255, 256, 700]));
    expect_received(t, large_client(t)?.connected()?, &topic, "x")
}

/// A short message after a long one holds nothing of it.
#[case]
fn keeps_messages_apart(t: &Test) -> Outcome {
    let client = t.connected()?;
    expect_received(t, client, "a/rather/long/topic", abc(40))?;
    expect_received(t, client, "b", "1")
}

/// Each of two copies of a message, as overlapping subscriptions give, is delivered.
#[case]
fn delivers_every_copy(t: &Test) -> Outcome {
    t.connected()?.receive(publish("a", "x").then(publish("a", "x")));
    t.expect_delivered([("a", "x"), ("a", "x")])
}

/// An answer to nothing that was asked is ignored, or the client closes. It delivers nothing.
#[case]
fn survives_a_stray_answer(t: &Test) -> Outcome {
    let stray = t.each(
        "packet",
        [pingresp(), puback(77), pubcomp(77), suback(77, &[0]), unsuback(77), connack(0)],
    );
    let client = t.connected()?;
    client.receive(stray);
    client.expect_alive_or_closed()
}

/// A PINGREQ from the broker is answered, ignored or closed on, and framing is kept.
#[case]
fn survives_a_ping_from_the_broker(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.given(|| client.expect_alive())?;
    client.receive(pingreq());
    expect_all_or_nothing(t, pingresp())?;
    client.expect_alive_or_closed()
}
