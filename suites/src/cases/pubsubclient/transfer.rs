//! Builds with `MQTT_MAX_TRANSFER_SIZE`, for transports that take only so much in one write.

use crate::cases::prelude::*;
use crate::cases::pubsubclient::write_faults::{Shortage, expect_finished_or_given_up};

fn limit(t: &Test) -> usize {
    t.defaults().transfer_limit.expect("a case that needs a transfer limit")
}

fn expect_within_the_limit(t: &Test) -> Outcome {
    let (largest, limit) = (t.network.usage().largest_write, limit(t));
    expect(
        largest <= limit,
        format_args!("no write over {limit} bytes"),
        format_args!("one of {largest}"),
    )
}

fn expect_published_in_chunks(t: &Test) -> Outcome {
    let client = t.client()?.with_buffer(1024)?.connected()?;
    let largest = client.send_capacity() - HEADER_ROOM;
    if largest <= limit(t) {
        t.skip("the buffer holds no packet over the transfer limit");
    }
    let sizes = [limit(t) - 1, limit(t), limit(t) + 1, 2 * limit(t), 900];
    let payload =
        payload_filling(t.each("packet size", sizes.map(|size| size.clamp(8, largest))), 0);
    client.publish("a/b", &payload)?;
    t.expect_sent([publish("a/b", payload)])?;
    expect_within_the_limit(t)
}

/// A PUBLISH around the limit, or several times it, goes out whole in writes within it.
#[case(needs(TransferLimit))]
fn chunks_a_publish(t: &Test) -> Outcome {
    expect_published_in_chunks(t)
}

/// CONNECT, SUBSCRIBE and UNSUBSCRIBE go out whole in writes within the limit.
#[case(needs(TransferLimit))]
fn chunks_other_requests(t: &Test) -> Outcome {
    let (client, name) = (t.client()?.with_buffer(1024)?, abc(limit(t) + 5));
    client.must(Connect::new(&name))?;
    t.expect_sent([connect_packet(t, 0x02, &[&name])])?;
    client.must(Call::subscribe(&name))?;
    t.expect_sent_with_id(|id| [subscribe(id, &name, 0)])?;
    client.must(Call::unsubscribe(&name))?;
    t.expect_sent_with_id(|id| [unsubscribe(id, &name)])?;
    expect_within_the_limit(t)
}

/// When the link drops during any chunk, the publish fails.
#[case(needs(TransferLimit))]
fn reports_a_lost_chunk(t: &Test) -> Outcome {
    let taken = t.each("bytes taken", [1, limit(t), limit(t) + 1]);
    let client = t.client()?.with_buffer(1024)?.with_short_timeout()?.connected()?;
    t.step(Fault::DropAfterWriting(taken));
    client.must_fail(Publish::bytes("a/b", abc(limit(t) + 10)))
}

/// After a short write in any chunk the client finishes the packet, or fails and never uses that link again.
#[case(finding = "F-05", needs(TransferLimit))]
fn short_chunk(t: &Test) -> Outcome {
    let taken = t.each("bytes taken", [1, limit(t) - 1, limit(t), limit(t) + 1]);
    let (shortage, payload) = (t.each("short", Shortage::ALL), abc(limit(t) + 10));
    let client = t.client()?.with_buffer(1024)?.with_short_timeout()?.connected()?;
    shortage.begin_after(t, taken);
    let reported = client.tries(Publish::bytes("a/b", &payload));
    let sequel = Step::Call(Publish::bytes("c", "x").into());
    expect_finished_or_given_up(t, client, |_| publish("a/b", &payload), reported, sequel)
}

/// A limit of 256 or more works like any other.
#[case(finding = "F-38", needs(WideTransferLimit))]
fn chunks_at_a_wide_limit(t: &Test) -> Outcome {
    expect_published_in_chunks(t)
}

fn expect_streamed_in_chunks(t: &Test, topic: &str, payload: &str) -> Outcome {
    let client = t.client()?.with_buffer(1024)?.connected()?;
    client.must(Call::begin_publish(topic, payload.len()))?;
    client.must(Call::write(payload))?;
    client.must(Extension::EndPublish)?;
    t.expect_sent([publish(topic, payload)])?;
    expect_within_the_limit(t)
}

/// A streamed payload goes out in writes within the limit.
#[case(finding = "F-39", needs(TransferLimit, Streaming))]
fn chunks_a_streamed_payload(t: &Test) -> Outcome {
    let length = t.each("length", [limit(t) + 1, 2 * limit(t), 2 * limit(t) + 1, 400]);
    expect_streamed_in_chunks(t, "a/b", &abc(length))
}

/// The shorter one is over the limit only with the four bytes before it.
fn topic_over_the_limit(t: &Test) -> String {
    abc(t.each("topic length", [limit(t) - 3, limit(t) + 20]))
}

/// The long topic of a streamed publish goes out in writes within the limit.
#[case(finding = "F-39", needs(TransferLimit, Streaming))]
fn chunks_a_streamed_topic(t: &Test) -> Outcome {
    expect_streamed_in_chunks(t, &topic_over_the_limit(t), "x")
}

/// The long topic of a `publish_P` goes out in writes within the limit.
#[case(finding = "F-39", needs(TransferLimit, PublishP))]
fn chunks_a_flash_topic(t: &Test) -> Outcome {
    let topic = topic_over_the_limit(t);
    t.client()?
        .with_buffer(1024)?
        .connected()?
        .call(Publish::bytes(&topic, "x").progmem(Memory::Flash));
    t.expect_sent([publish(&topic, "x")])?;
    expect_within_the_limit(t)
}
