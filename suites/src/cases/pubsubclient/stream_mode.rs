//! With a `Stream` set, inbound payloads are written to it.

use crate::cases::inbound::*;
use crate::cases::mqtt::buffer::small_client;
use crate::cases::prelude::*;

fn streaming_client(t: &Test) -> Outcome<Client<'_>> {
    small_client(t)?.with(Extension::SetStream)
}

/// The stream gets the payload alone, without the topic or the id, and the callback runs too.
#[case(needs(SetStream))]
fn gets_the_payload(t: &Test) -> Outcome {
    let (qos, payload) = (t.each("QoS", 0..=1), t.each("payload", ["", "78", "00 ff 68"].map(hex)));
    let retain = t.each("retain", [false, true]);
    streaming_client(t)?.receive(publish("a/b", &payload).qos(qos, 0x1234).retain(retain));
    t.expect_streamed(&payload)?;
    t.expect_delivered([("a/b", payload)])?;
    t.expect_sent((qos == 1).then(|| puback(0x1234)))
}

/// A payload larger than the buffer reaches the stream whole, and framing is kept.
#[case(needs(SetStream))]
fn takes_more_than_the_buffer(t: &Test) -> Outcome {
    let excess = t.each("bytes over", [1, 100, 1000]);
    let client = streaming_client(t)?.with(Extension::SetCallback(false))?;
    let payload = payload_filling(client.capacity() + excess, 0);
    client.receive(publish("a/b", &payload));
    t.expect_streamed(&payload)?;
    client.with(Extension::SetCallback(true))?.expect_alive()
}

/// A payload of 64 KiB reaches the stream whole, and any callback gets its start, unless the client closes.
#[case(finding = "F-54", needs(SetStream))]
fn takes_more_than_64_kib(t: &Test) -> Outcome {
    let sink = t.each("sink", [Sink::Stream, Sink::CallbackAndStream]);
    let payload = abc(t.each("length", [65_536 + 1, 65_536 - 6]));
    let client = connected_with(t, Buffer::Default, sink)?;
    streams_an_excess(t, client, 40)?;
    t.send(publish("a/b", &payload));
    t.unrecorded("loop(), as it writes to the stream", || client.poll());
    let streamed = t.streamed();
    if streamed.is_empty() {
        return client.expect_closed();
    }
    expect_eq("bytes streamed", streamed, hex("").then(payload))?;
    expect_eq("callbacks", t.delivered().len(), sink.has_callback().into())?;
    client.with(Extension::SetCallback(true))?.expect_alive()
}

/// A message whose size is 0 or little more in 16 bits is streamed, announced to the callback and
/// acknowledged, unless the client closes.
#[case(finding = "F-54", needs(SetStream))]
fn announces_a_message_of_64_kib(t: &Test) -> Outcome {
    let (over, qos) = (t.each("bytes over 64 KiB", [0, 1, 4, 16]), t.each("QoS", 0..=1));
    let payload = payload_filling(65_536 + over, qos);
    let client = connected_with(t, Buffer::Default, Sink::CallbackAndStream)?;
    // Whether the callback can read all that it is given is another finding's matter.
    t.call(Reaction::Glance);
    t.send(publish("a/b", &payload).qos(qos, 7));
    t.unrecorded("loop(), as it writes to the stream", || client.poll());
    let streamed = t.streamed();
    if streamed.is_empty() {
        return client.expect_closed();
    }
    expect_eq("bytes streamed", streamed, hex("").then(payload))?;
    t.expect_delivered([("a/b", "")])?;
    t.expect_sent((qos == 1).then(|| puback(7)))
}

/// The buffer ends just behind the topic or the packet id, or inside the id. The client may close.
fn keeps_none_of_the_payload(t: &Test) -> Outcome {
    let (qos, id_bytes_over) = t.each("QoS and id bytes over", [(0, 0), (1, 0), (1, 1), (1, 2)]);
    let client = with_each_buffer(t, Sink::CallbackAndStream)?;
    if id_bytes_over > 0 {
        // A client that bounds no field at all fails here, which is F-02's to judge.
        client.receive(hex("30 03 00 02 61"));
        t.expect_lawful()?;
        lose_connection(t, client)?;
        client.connected()?;
    }
    let payload = abc(4);
    let (mut topic, _) =
        message_filling(client.capacity() + id_bytes_over + payload.len(), qos, true);
    topic.truncate(topic.len() - payload.len());
    client.receive(publish(&topic, &payload).qos(qos, 0x0707));
    let delivered = t.delivered();
    let is_start = delivered.iter().all(|it| payload.as_bytes().starts_with(&it.payload));
    expect(is_start, "no more than a start of the payload", format_args!("{delivered:?}"))
}

/// Of a payload larger than the buffer, the callback is given only what was kept.
#[case(finding = "F-52", needs(SetStream))]
fn gives_the_callback_what_was_kept(t: &Test) -> Outcome {
    if t.each("the buffer ends in", ["the payload", "the fields"]) == "the fields" {
        return keeps_none_of_the_payload(t);
    }
    let qos = t.each("QoS", 0..=1);
    pairwise!(t; bytes_over = [1, 2, 3, 8, 256, 1000, 40_000], buffer = Buffer::all(t), flags = Flags::ALL);
    let client = connected_with(t, buffer, Sink::CallbackAndStream)?;
    let payload = payload_filling(client.capacity() + bytes_over, qos);
    client.receive(flags.on(publish("a/b", &payload).qos(qos, 7)));
    t.expect_streamed(&payload)?;
    let delivered = t.delivered();
    let is_start = matches!(&delivered[..], [only] if only.topic == b"a/b" && payload.as_bytes().starts_with(&only.payload));
    expect(is_start, "one callback, with the start of the payload", format_args!("{delivered:?}"))?;
    t.expect_sent((qos == 1).then(|| puback(7)))?;
    client.expect_alive()
}

/// The payload is found behind a topic of 256 bytes or more.
#[case(needs(SetStream, LargeBuffer))]
fn skips_a_long_topic(t: &Test) -> Outcome {
    let client = large_client(t)?.with(Extension::SetStream)?.connected()?;
    client.receive(publish(&abc(300), "hello"));
    t.expect_streamed("hello")
}

/// The payloads of several messages follow each other in the stream.
#[case(needs(SetStream))]
fn appends_each_payload(t: &Test) -> Outcome {
    streaming_client(t)?
        .receive(publish("a", "12").then(publish("bcd", "3").qos1(1)).then(publish("e", "45")));
    t.expect_streamed("12345")
}

/// Nothing of any other type of packet reaches the stream.
#[case(needs(SetStream))]
fn gets_no_control_packet(t: &Test) -> Outcome {
    let client = t.client()?.with(Extension::SetStream)?.connected()?;
    client.must(Call::subscribe_at("a", 1))?;
    client.must(Call::unsubscribe("a"))?;
    client.run(t.keep_alive() + 2 * TOLERANCE);
    t.expect_streamed("")
}

/// The stream gets payloads even when there is no callback.
#[case(needs(SetStream))]
fn needs_no_callback(t: &Test) -> Outcome {
    streaming_client(t)?.with(Extension::SetCallback(false))?.receive(publish("a/b", "hello"));
    t.expect_streamed("hello")
}

/// With a stream set, a topic or packet id that ends past the buffer is never read from there.
#[case(finding = "F-02", needs(SetStream))]
fn topic_longer_than_the_buffer(t: &Test) -> Outcome {
    pairwise!(t; bytes_over = [1, 2, 10], qos = 0..=1, buffer = Buffer::all(t), flags = Flags::ALL);
    let client = connected_with(t, buffer, Sink::CallbackAndStream)?;
    let (topic, _) = message_filling(client.capacity() + bytes_over, qos, true);
    client.receive(flags.on(publish(&topic, "x").qos(qos, 0x1234)));
    t.expect_whole_or_undelivered(&topic, "x")?;
    if t.network.is_open() {
        t.expect_sent((qos == 1).then(|| puback(0x1234)))?;
    }
    client.expect_alive_or_closed()
}

/// With a stream and no callback, the payload behind a topic that passes the buffer is streamed, unless the client closes.
#[case(needs(SetStream))]
fn gets_the_payload_behind_any_topic(t: &Test) -> Outcome {
    pairwise!(t; bytes_over = [-1, 0, 1, 2, 10, 300], buffer = Buffer::all(t));
    let client = connected_with(t, buffer, Sink::Stream)?;
    let (topic, _) = message_filling(client.capacity().saturating_add_signed(bytes_over), 0, true);
    client.receive(publish(&topic, "hello"));
    if t.network.is_open() { t.expect_streamed("hello") } else { client.expect_closed() }
}

/// The packet id of a QoS 2 message does not reach the stream.
#[case(finding = "F-09", needs(SetStream))]
fn gets_no_qos2_id(t: &Test) -> Outcome {
    let client = streaming_client(t)?;
    let message = publish("a/b", "hi").qos2(7);
    client.receive(t.each("packet", [message.clone(), message.dup().retain(true)]));
    if t.network.is_open() {
        return t.expect_streamed("hi");
    }
    let streamed = t.streamed();
    expect(
        b"hi".starts_with(&streamed),
        "streams the payload, or nothing",
        format_args!("streams {streamed:?}"),
    )?;
    t.expect_nothing_delivered()
}
