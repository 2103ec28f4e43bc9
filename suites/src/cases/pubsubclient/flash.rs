//! `publish_P`, whose payload lies in flash.

use crate::cases::mqtt::buffer::small_client;
use crate::cases::prelude::*;
use crate::cases::pubsubclient::buffer::around_the_edge;
use crate::cases::pubsubclient::buffer::expect_at_the_edge;

fn from_flash(topic: &str, payload: impl Into<Arg>) -> Publish {
    Publish::bytes(topic, payload).progmem(Memory::Flash)
}

/// Bytes in flash are read through the accessors and sent unchanged, retained or not.
#[case(needs(PublishP))]
fn sends_bytes(t: &Test) -> Outcome {
    let (retain, payload) =
        (t.each("retain", [false, true]), t.each("payload", ["", "68 00 ff 80"].map(hex)));
    t.connected()?.must(from_flash("a/b", &payload).retain(retain))?;
    t.expect_sent([publish("a/b", payload).retain(retain)])
}

/// Text that lies in ordinary memory, as it may on ESP boards, is sent without its NUL.
#[case(needs(PublishP))]
fn sends_text_from_ram(t: &Test) -> Outcome {
    let retain = t.each("retain", [false, true]);
    t.connected()?.must(Publish::text("a/b", "hello").progmem(Memory::Ram).retain(retain))?;
    t.expect_sent([publish("a/b", "hello").retain(retain)])
}

/// A payload that steps the Remaining Length, and may be larger than the buffer, is sent whole.
#[case(needs(PublishP))]
fn steps_the_remaining_length(t: &Test) -> Outcome {
    let payload = abc(t.each("Remaining Length", [127, 128, 256, 16_383, 16_384]) - 3);
    t.connected()?.call(from_flash("a", &payload));
    t.expect_sent([publish("a", payload)])
}

/// A message whose Remaining Length has two bytes is reported as sent.
#[case(finding = "F-53", needs(PublishP))]
fn reports_a_long_message_as_sent(t: &Test) -> Outcome {
    t.connected()?.must(from_flash("a", abc(125)))
}

/// Without a connection, it fails and sends nothing.
#[case(needs(PublishP))]
fn fails_without_a_connection(t: &Test) -> Outcome {
    t.client()?.must_refuse(from_flash("a", "x"))
}

/// A payload of 64 KiB or more is framed rightly, or refused.
#[case(finding = "F-04", needs(PublishP))]
fn frames_a_payload_over_64_kib(t: &Test) -> Outcome {
    let payload = abc(65_536);
    let client = t.connected()?;
    t.unrecorded("publish_P of 65,536 bytes", || client.call(from_flash("a/b", &payload)));
    expect_all_or_nothing(t, publish("a/b", payload))
}

/// Near the buffer size, the topic of `publish_P` is sent whole or refused, in bounds.
#[case(finding = "F-30", sanitized, needs(PublishP))]
fn topic_at_the_edge(t: &Test) -> Outcome {
    let client = small_client(t)?;
    let (length, fits) = around_the_edge(t, client, 2);
    client.call(from_flash(&abc(length), "x"));
    expect_at_the_edge(t, !t.network.sent().is_empty(), fits, |_| publish(&abc(length), "x"))
}

/// Text in flash is measured through the accessors.
#[case(finding = "F-31", needs(PublishP))]
fn measures_text_in_flash(t: &Test) -> Outcome {
    t.connected()?.must(Publish::text("a/b", "hello").progmem(Memory::Flash))?;
    t.expect_sent([publish("a/b", "hello")])
}

/// Text that is longer than the buffer is sent whole, or not at all.
#[case(finding = "F-32", needs(PublishP))]
fn does_not_cut_long_text(t: &Test) -> Outcome {
    let client = small_client(t)?;
    let text = abc(client.send_capacity() + t.each("bytes over", [1, 18]));
    client.call(Publish::text("a/b", &text).progmem(Memory::Ram));
    expect_all_or_nothing(t, publish("a/b", text))
}
