//! Packets that no broker may send. The client closes, and delivers nothing.

use crate::cases::inbound::*;
use crate::cases::prelude::*;

fn rejects_each(t: &Test, packets: impl IntoIterator<Item = Packet>) -> Outcome {
    let (packet, sink) = (t.each("packet", packets), t.each("sink", Sink::all(t)));
    let client = connected_with(t, Buffer::Default, sink)?;
    takes_valid(t, client, sink, "a", 0)?;
    expect_rejected(t, client, packet)
}

/// The client takes a valid message at that QoS, and rejects this one, retained or not.
fn rejects_message(t: &Test, qos: u8, message: Packet) -> Outcome {
    let (retain, sink) =
        (t.each("retain", [false, true]), t.each("sink", sinks_with_a_callback(t)));
    let client = connected_with(t, Buffer::Default, sink)?;
    takes_valid(t, client, sink, "a/b", qos)?;
    expect_rejected(t, client, message.retain(retain))
}

/// A topic is rejected wherever in it one of these stands.
fn rejects_in_a_topic(t: &Test, illegal: impl IntoIterator<Item = Packet>) -> Outcome {
    let places =
        [("", ""), ("a/", ""), ("", "/b"), ("a", "b"), ("küche/a/rather/long/topic/é", "")];
    pairwise!(t; bytes = illegal, between = places, qos = 0..=1, sink = sinks_with_a_callback(t), flags = Flags::ALL);
    let topic = Packet(between.0.into()).then(bytes).then(between.1);
    let client = connected_with(t, Buffer::Default, sink)?;
    takes_valid(t, client, sink, &format!("{}é{}", between.0, between.1), qos)?;
    // What follows the topic would complete a character that is cut short.
    expect_rejected(t, client, flags.on(frame(0x30, field(topic).then([0x80; 2])).qos(qos, 0x8080)))
}

/// A PUBLISH that declares this topic length, and ends after `present` more bytes.
fn cut_short(qos: u8, declared: usize, present: usize) -> Packet {
    frame(0x30 | qos << 1, Packet((declared as u16).to_be_bytes().into()).then(abc(present)))
}

/// The packet is neither delivered nor answered. With no callback, the client need not look into it at all.
fn expect_unused(t: &Test, client: Client, sink: Sink, packet: Packet) -> Outcome {
    if sink.has_callback() {
        expect_rejected(t, client, packet)?;
    } else {
        client.receive(packet);
        if t.network.is_open() {
            t.meets_no_statement("with no callback, the client ignores the packet");
        }
    }
    // The packet is whole, so a client that waits is reading into the next one.
    expect_no_waiting(t)?;
    expect_all_or_nothing(t, disconnect())
}

/// A topic length that runs past the end of the buffer is rejected.
#[case(finding = "F-02", checks = "4.8.0-1")]
fn topic_past_the_buffer(t: &Test) -> Outcome {
    // In a buffer over 64 KiB every topic length fits, so only the packet's own length bounds it.
    let largest = t.offers(&Call::SetBufferSize(0)).then_some(Buffer::Largest);
    let buffer = t.each("buffer", [Buffer::Default].into_iter().chain(largest));
    let sinks = if buffer == Buffer::Default { Sink::all(t) } else { sinks_with_a_callback(t) };
    let (qos, sink) = (t.each("QoS", 0..=1), t.each("sink", sinks));
    let client = connected_with(t, buffer, sink)?;
    // These turn small or negative in 8 or 16 bits, some only once a header and an id are added.
    let wrapping = [0x0101, 0x8000, 0xfff9, 0xfffa, 0xfffc, 0xfffe, 0xffff];
    let length =
        t.each("topic length", [client.capacity().min(0xfffe)].into_iter().chain(wrapping));
    takes_valid(t, client, sink, "a", qos)?;
    expect_unused(t, client, sink, cut_short(qos, length, 4))
}

/// A topic length that runs past the packet, by however little, is rejected.
#[case(finding = "F-02", checks = "4.8.0-1")]
fn topic_past_the_packet(t: &Test) -> Outcome {
    let (missing, qos) = (t.each("bytes missing", [1, 2, 3, 14]), t.each("QoS", 0..=1));
    pairwise!(t; present = [2, 0, 130, 270], sink = Sink::all(t), buffer = Buffer::all(t), flags = Flags::ALL);
    let client = connected_with(t, buffer, sink)?;
    let present = present.min(client.capacity() - 24);
    takes_valid(t, client, sink, &abc(present + missing), qos)?;
    expect_unused(t, client, sink, flags.on(cut_short(qos, present + missing, present)))
}

fn rejects_a_cut_id(t: &Test, qos: u8) -> Outcome {
    let id_bytes = t.each("bytes of the id", 0..=1);
    pairwise!(t; topic_length = [1, 130, 270, 0], sink = Sink::all(t), buffer = Buffer::all(t), flags = Flags::ALL);
    let client = connected_with(t, buffer, sink)?;
    let length = topic_length.min(client.capacity() - 8);
    takes_valid(t, client, sink, &abc(length.max(1)), qos)?;
    expect_unused(t, client, sink, flags.on(cut_short(qos, length, length + id_bytes)))
}

/// A QoS 1 PUBLISH that ends before its packet id does is rejected, and not acknowledged.
#[case(finding = "F-02", checks = "4.8.0-1")]
fn id_past_the_packet(t: &Test) -> Outcome {
    rejects_a_cut_id(t, 1)
}

/// A QoS 2 PUBLISH that ends before its packet id does is rejected, and not acknowledged.
#[case(finding = "F-02", needs(ReceiveQos2), checks = "4.8.0-1")]
fn qos2_id_past_the_packet(t: &Test) -> Outcome {
    rejects_a_cut_id(t, 2)
}

/// A PUBLISH too short for a topic length is rejected, without reading or waiting for more.
#[case(finding = "F-13", checks = "4.8.0-1")]
fn publish_without_a_topic_length(t: &Test) -> Outcome {
    let rest = t.each("length and body", ["00", "01 00", "80 00", "81 00 00"].map(hex));
    pairwise!(t; flags = [0, 1, 2, 4, 11], sink = Sink::all(t));
    // A client that reads on shows by waiting, so other flags need no bytes to follow.
    let followers = ["", "00", "d0 00"].map(hex).into_iter().take(if flags == 0 { 3 } else { 1 });
    let next = t.each("followed by", followers);
    let client = connected_with(t, Buffer::Default, sink)?;
    takes_valid(t, client, sink, "a", 0)?;
    expect_rejected(t, client, Packet(vec![0x30 | flags]).then(rest).then(next))?;
    expect_no_waiting(t)
}

/// A packet whose fixed flags are wrong for its type is rejected.
#[case(finding = "F-18", checks = "2.2.2-2")]
fn wrong_flags(t: &Test) -> Outcome {
    let valid =
        [puback(1), pubrec(1), pubrel(1), pubcomp(1), suback(1, &[0]), unsuback(1), pingresp()];
    let flipped = |packet: Packet| [1, 2, 4, 8].map(|flag| frame(packet[0] ^ flag, &packet[2..]));
    rejects_each(t, valid.into_iter().flat_map(flipped))
}

/// A packet of a reserved type is rejected.
#[case(finding = "F-18", checks = "4.8.0-1")]
fn reserved_type(t: &Test) -> Outcome {
    rejects_each(t, ["00 00", "f0 00", "02 02 00 01", "ff 02 00 01"].map(hex))
}

/// A packet that only clients send is rejected.
#[case(finding = "F-18", checks = "4.8.0-1")]
fn client_only_type(t: &Test) -> Outcome {
    let whole = [connect("b", 15), subscribe(1, "a", 0), unsubscribe(1, "a")];
    rejects_each(t, ["10 00", "e0 00", "82 02 00 01"].map(hex).into_iter().chain(whole))
}

/// A packet of a fixed size that has another is rejected.
#[case(finding = "F-18", checks = "4.8.0-1")]
fn wrong_length(t: &Test) -> Outcome {
    let sizes = |first_byte| [&[][..], &[1], &[0, 1, 0]].map(|body| frame(first_byte, body));
    let acks = [0x40, 0x50, 0x62, 0x70, 0xb0].into_iter().flat_map(sizes);
    rejects_each(t, acks.chain(["d0 01 00", "90 00", "90 02 00 01"].map(hex)))
}

/// A SUBACK with a reserved return code, or more codes than there were filters, is rejected.
#[case(finding = "F-18", checks = "4.8.0-1")]
fn wrong_suback_codes(t: &Test) -> Outcome {
    let codes = t.each("codes", ["03", "07", "40", "81", "ff", "00 00"].map(hex));
    let client = t.connected()?;
    t.step(Stimulus::Grant(codes.0));
    client.call(Call::subscribe("a"));
    client.poll();
    client.expect_closed().violates("4.8.0-1")
}

/// A topic that holds U+0000 is rejected, not delivered as the topic in front of it.
#[case(finding = "F-19", checks = "1.5.3-2 4.7.3-2")]
fn topic_with_a_nul(t: &Test) -> Outcome {
    rejects_in_a_topic(t, [hex("00")])
}

/// A topic that is not UTF-8 is rejected.
#[case(finding = "F-19", checks = "1.5.3-1")]
fn topic_not_utf8(t: &Test) -> Outcome {
    let overlong = ["c0 af", "c0 80", "e0 9f bf", "f0 8f bf bf"];
    let out_of_range = ["ed a0 80", "ed bf bf", "f4 90 80 80", "f8 88 80 80 80", "ff"];
    let broken = ["80", "61 c3", "c3 61", "c3 c3", "e2 82", "e2 82 61", "f0 9d 84"];
    rejects_in_a_topic(t, overlong.into_iter().chain(out_of_range).chain(broken).map(hex))
}

/// A topic that holds a wildcard is rejected.
#[case(finding = "F-19", checks = "4.8.0-1")]
fn topic_with_a_wildcard(t: &Test) -> Outcome {
    rejects_in_a_topic(t, ["#", "+"].map(|wildcard| Packet(wildcard.into())))
}

/// An empty topic is rejected.
#[case(finding = "F-19", checks = "4.8.0-1")]
fn empty_topic(t: &Test) -> Outcome {
    let (qos, payload) = (t.each("QoS", 0..=1), t.each("payload", ["hi", ""]));
    rejects_message(t, qos, raw_publish(b"", payload).qos(qos, 1))
}

/// A QoS 1 PUBLISH with the packet id 0 is rejected.
#[case(finding = "F-20", checks = "4.8.0-1")]
fn packet_id_zero(t: &Test) -> Outcome {
    let message = publish("a", t.each("payload", ["hi", ""])).qos1(0);
    rejects_message(t, 1, t.each("packet", [message.clone(), message.dup()]))
}

/// A QoS 2 PUBLISH with a packet id of 0 is rejected.
#[case(finding = "F-20", needs(ReceiveQos2), checks = "4.8.0-1")]
fn qos2_packet_id_zero(t: &Test) -> Outcome {
    let message = publish("a", "hi").qos2(0);
    rejects_message(t, 2, t.each("packet", [message.clone(), message.dup()]))
}

/// A QoS 0 PUBLISH with DUP set is rejected.
#[case(finding = "F-20", checks = "4.8.0-1")]
fn dup_at_qos0(t: &Test) -> Outcome {
    rejects_message(t, 0, publish("a", "hi").dup())
}

/// A PUBLISH with QoS 3 is rejected, before any of it reaches a stream.
#[case(finding = "F-09", checks = "3.3.1-4")]
fn qos3(t: &Test) -> Outcome {
    let message = publish("a/b", t.each("payload", ["hi", ""])).qos(3, 7);
    rejects_message(t, 1, t.each("packet", [message.clone(), message.dup()]))?;
    t.expect_streamed("")
}
