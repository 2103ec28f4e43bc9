//! Packets that no broker may send. The client closes, and delivers nothing.

use crate::cases::prelude::*;

fn rejects_each(t: &Test, packets: impl IntoIterator<Item = Packet>) -> Outcome {
    let packet = t.each("packet", packets);
    expect_rejected(t, t.client()?.with_short_timeout()?.connected()?, packet)
}

/// A topic length that runs past the end of the buffer is rejected.
#[case(finding = "F-02", checks = "4.8.0-1")]
fn topic_past_the_buffer(t: &Test) -> Outcome {
    let client = t.connected()?;
    let length = t.each("topic length", [client.capacity().min(0xfffe) as u16, 0xffff]);
    expect_rejected(t, client, frame(0x30, length.to_be_bytes()))
}

/// A topic length that runs past the packet, but stays inside the buffer, is rejected.
#[case(finding = "F-02", checks = "4.8.0-1")]
fn topic_past_the_packet(t: &Test) -> Outcome {
    rejects_each(t, ["30 04 00 03 61 62", "30 04 00 10 61 62", "32 04 00 10 61 62"].map(hex))
}

/// A QoS 1 PUBLISH that ends before its packet id does is rejected, and not acknowledged.
#[case(finding = "F-02", checks = "4.8.0-1")]
fn id_past_the_packet(t: &Test) -> Outcome {
    rejects_each(t, ["32 03 00 01 61", "32 04 00 01 61 07"].map(hex))?;
    expect_all_or_nothing(t, disconnect())
}

/// A PUBLISH too short for a topic length is rejected, without reading or waiting for more.
#[case(finding = "F-13", checks = "4.8.0-1")]
fn publish_without_a_topic_length(t: &Test) -> Outcome {
    let runt = t.each("packet", ["30 00", "30 01 00", "32 00"].map(hex));
    let next = t.each("followed by", ["", "00", "d0 00"].map(hex));
    expect_rejected(t, t.client()?.with_short_timeout()?.connected()?, runt.then(next))?;
    expect_no_waiting(t)
}

/// A packet whose fixed flags are wrong for its type is rejected.
#[case(finding = "F-18", checks = "2.2.2-2")]
fn wrong_flags(t: &Test) -> Outcome {
    let acks = [0x41, 0x52, 0x60, 0x6a, 0x74, 0xb8].map(|first_byte| frame(first_byte, [0, 1]));
    rejects_each(t, acks.into_iter().chain(["d1 00", "91 03 00 01 00"].map(hex)))
}

/// A packet of a reserved type is rejected.
#[case(finding = "F-18", checks = "4.8.0-1")]
fn reserved_type(t: &Test) -> Outcome {
    rejects_each(t, ["00 00", "f0 00"].map(hex))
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
    let codes = t.each("codes", ["03", "07", "81", "00 00"].map(hex));
    let client = t.connected()?;
    t.step(Stimulus::Grant(codes.0));
    client.call(Call::subscribe("a"));
    client.poll();
    client.expect_closed()
}

/// A topic that holds U+0000 is rejected, not delivered as the topic in front of it.
#[case(finding = "F-19", checks = "1.5.3-2 4.7.3-2")]
fn topic_with_a_nul(t: &Test) -> Outcome {
    rejects_each(t, ["a/b\0x", "\0", "a\0"].map(|topic| publish(topic, "hi")))
}

/// A topic that is not UTF-8 is rejected.
#[case(finding = "F-19", checks = "1.5.3-1")]
fn topic_not_utf8(t: &Test) -> Outcome {
    let overlong = ["c0 af", "c0 80", "e0 9f bf", "f0 8f bf bf"];
    let out_of_range = ["ed a0 80", "ed bf bf", "f4 90 80 80", "f8 88 80 80 80", "ff"];
    let broken = ["80", "61 c3", "c3 61", "e2 82"];
    let topics = overlong.into_iter().chain(out_of_range).chain(broken);
    rejects_each(t, topics.map(|topic| raw_publish(&hex(topic), "\u{80}")))
}

/// A topic that holds a wildcard is rejected.
#[case(finding = "F-19", checks = "4.8.0-1")]
fn topic_with_a_wildcard(t: &Test) -> Outcome {
    rejects_each(t, ["a/#", "+", "a+b"].map(|topic| publish(topic, "hi")))
}

/// An empty topic is rejected.
#[case(finding = "F-19", checks = "4.8.0-1")]
fn empty_topic(t: &Test) -> Outcome {
    rejects_each(t, [publish("", "hi"), publish("", "").qos1(1)])
}

/// A QoS 1 PUBLISH with the packet id 0 is rejected.
#[case(finding = "F-20", checks = "4.8.0-1")]
fn packet_id_zero(t: &Test) -> Outcome {
    expect_rejected(t, t.connected()?, publish("a", "hi").qos1(0))
}

/// A QoS 0 PUBLISH with DUP set is rejected.
#[case(finding = "F-20", checks = "4.8.0-1")]
fn dup_at_qos0(t: &Test) -> Outcome {
    expect_rejected(t, t.connected()?, publish("a", "hi").dup())
}

/// A PUBLISH with QoS 3 is rejected.
#[case(finding = "F-09", checks = "3.3.1-4")]
fn qos3(t: &Test) -> Outcome {
    let packet = publish("a/b", "hi").qos(3, 7);
    rejects_each(t, [packet.clone(), packet.dup().retain(true)])
}
