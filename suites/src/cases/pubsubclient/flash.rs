//! `publish_P`, whose payload lies in flash.

use crate::cases::prelude::*;
use crate::cases::pubsubclient::unbuffered::{Unbuffered, expect_topic_in_bounds};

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

/// A message whose Remaining Length has several bytes is reported as sent.
#[case(finding = "F-53", needs(PublishP))]
fn reports_a_long_message_as_sent(t: &Test) -> Outcome {
    let remaining = t.each("Remaining Length", [128, 256, 16_384]);
    t.connected()?.must(from_flash("a", abc(remaining - 3)))
}

/// Without a connection, it fails and sends nothing.
#[case(needs(PublishP))]
fn fails_without_a_connection(t: &Test) -> Outcome {
    t.client()?.must_refuse(from_flash("a", "x"))
}

/// A `publish_P` whose Remaining Length is above 65,535 is framed rightly, or refused.
#[case(finding = "F-04", needs(PublishP))]
fn frames_a_payload_over_64_kib(t: &Test) -> Outcome {
    let payload = abc(t.each("length", [65_531, 65_535, 65_536, 131_072]));
    let client = t.connected()?;
    t.unrecorded("the publish_P", || client.call(from_flash("a/b", &payload)));
    expect_all_or_nothing(t, publish("a/b", payload))
}

/// Near the buffer size, the topic of `publish_P` is sent whole or refused, in bounds.
#[case(finding = "F-30", sanitized, needs(PublishP))]
fn topic_at_the_edge(t: &Test) -> Outcome {
    expect_topic_in_bounds(t, Unbuffered::Flash)
}

/// Text in flash is measured through the accessors, whatever its length and bytes.
#[case(finding = "F-31", needs(PublishP))]
fn measures_text_in_flash(t: &Test) -> Outcome {
    let message = |text: &str| Publish::text("a/b", text).progmem(Memory::Flash);
    let client = t.client()?.with_buffer(320)?.connected()?;
    let texts = [5, 0, 1, 64, 127, 128, 255, 256, 300].map(abc).into_iter().chain(["é°".into()]);
    // Whether longer text is cut is F-32's to judge.
    let capacity = client.send_capacity();
    let text =
        t.each_named(texts.filter(|it| it.len() <= capacity), |it| format!("length {}", it.len()));
    let levels = [None, Some(1)]
        .into_iter()
        .filter(|qos| t.offers(&Publish { qos: *qos, ..message("") }.into()));
    pairwise!(t; retain = [false, true], qos = levels);
    let reported = client.tries(Publish { qos, ..message(&text).retain(retain) });
    t.expect_sent_with_id(|id| [publish("a/b", &text).retain(retain).qos(qos.unwrap_or(0), id)])?;
    // The report for a longer one is F-53's to judge.
    expect(reported || text.len() > 100, "publish_P() succeeds", "it reports failure")
}

/// Text that is longer than the buffer is sent whole, or not at all.
#[case(finding = "F-32", needs(PublishP))]
fn does_not_cut_long_text(t: &Test) -> Outcome {
    let client = connected_with(t, t.each("buffer", Buffer::all(t)), Sink::Callback)?;
    let text = abc(client.send_capacity() + t.each("bytes over", [1, 2, 18, 256, 1100]));
    let reported = client.tries(Publish::text("a/b", &text).progmem(plainest_memory(t)));
    t.expect_whole_or_refused(reported || !t.network.sent().is_empty(), |_| publish("a/b", &text))
}

/// Text of 64 KiB or more is sent whole or not at all: its measure does not wrap.
#[case(finding = "F-32", needs(PublishP))]
fn does_not_cut_text_over_64_kib(t: &Test) -> Outcome {
    let (client, text) = (t.connected()?, abc(65_536 + 300));
    // Whether the header that announces it is right is F-04's to judge.
    t.without_the_model();
    t.unrecorded("the publish_P", || {
        client.call(Publish::text("a/b", &text).progmem(plainest_memory(t)))
    });
    let sent = t.network.take_sent().len();
    expect(
        sent == 0 || sent > text.len(),
        "sends all of it, or nothing",
        format_args!("{sent} bytes"),
    )
}
