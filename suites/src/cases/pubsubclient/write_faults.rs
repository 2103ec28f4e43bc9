//! Sweeps: a short write, and a drop, at every byte of every packet that a client sends.

use crate::cases::mqtt::write_faults::Outbound;
use crate::cases::mqtt::write_faults::expect_survives_a_drop;
use crate::cases::prelude::*;

/// After a short write the client finishes the packet, or reports failure and sends no more.
fn expect_not_spliced(t: &Test, outbound: Outbound, first: usize) -> Outcome {
    let (client, taken, reported) = outbound.cut(t, first, Fault::ShortWrite)?;
    let next_reported = client.tries(Publish::bytes("c", "x"));
    client.poll();
    let stream = Packet(t.network.take_sent());
    if stream.len() == taken {
        expect(
            !reported && !next_reported,
            "what was not sent is reported as failed",
            "a call reports success",
        )?;
    } else {
        let id = wire::packets(&stream).next().and_then(|packet| wire::decode(packet).ok()?.id());
        let packet = outbound.packet(t, id.unwrap_or(1));
        let expected = format_args!("nothing more is sent, or the packet is finished: {packet:?}");
        expect(stream.starts_with(&packet), expected, format_args!("the link carries {stream:?}"))?;
    }
    expect_recovers(t, client)
}

/// The link drops at each byte of each request: the call fails, and a new connection works.
#[case(checks = "3.1.0-1")]
fn drop_in_a_request(t: &Test) -> Outcome {
    use Outbound::*;
    expect_survives_a_drop(
        t,
        t.each("packet", [Connect, Publish, Subscribe, Unsubscribe, Disconnect]),
    )
}

/// The link drops at each byte of a streamed or flash publish: a call fails, and a new connection works.
#[case(needs(Streaming, PublishP), checks = "3.1.0-1")]
fn drop_in_an_unbuffered_publish(t: &Test) -> Outcome {
    expect_survives_a_drop(t, t.each("packet", [Outbound::Flash, Outbound::Streamed]))
}

/// When the link takes nothing of a request, the call fails unless it then sends the packet whole.
#[case]
fn zero_write_is_reported(t: &Test) -> Outcome {
    let outbound =
        t.each("packet", [Outbound::Publish, Outbound::Subscribe, Outbound::Unsubscribe]);
    let client = outbound.prepare(t)?;
    t.step(Fault::ShortWrite(0));
    t.expect_whole_or_refused(outbound.provoke(client), |id| outbound.packet(t, id))?;
    client.expect_alive_or_closed()
}

/// A link that never takes another byte does not hold a call for longer than the time-out.
#[case]
fn blocked_link_does_not_hang(t: &Test) -> Outcome {
    use Outbound::*;
    let (_, _, reported) =
        t.each("packet", [Publish, Puback, Disconnect]).cut(t, 1, Fault::BlockWrites)?;
    expect(!reported, "what was not sent is reported as failed", "the call reports success")?;
    expect_within("the longest call", t.network.usage().longest_call, 0..=t.timeout() + TOLERANCE)
}

/// After a short write of DISCONNECT nothing but its rest is sent, and a new connection works.
#[case]
fn short_disconnect(t: &Test) -> Outcome {
    let (client, ..) = Outbound::Disconnect.cut(t, 0, Fault::ShortWrite)?;
    client.must_fail(Publish::bytes("c", "x"))?;
    client.expect_reconnects()
}

/// After a short write of CONNECT the client finishes it, or fails without waiting for an answer.
#[case(finding = "F-05")]
fn short_connect(t: &Test) -> Outcome {
    expect_not_spliced(t, Outbound::Connect, 0)?;
    expect_no_waiting(t)
}

/// After a short write of PUBLISH the client finishes it, or fails and never uses that link again.
#[case(finding = "F-05")]
fn short_publish(t: &Test) -> Outcome {
    expect_not_spliced(t, Outbound::Publish, 1)
}

/// After a short write of `publish_P` the client finishes it, or fails and never uses that link again.
#[case(finding = "F-05", needs(PublishP))]
fn short_flash_publish(t: &Test) -> Outcome {
    expect_not_spliced(t, Outbound::Flash, 1)
}

/// After a short write of a streamed publish the client finishes it, or fails and never uses that link again.
#[case(finding = "F-05", needs(Streaming))]
fn short_streamed_publish(t: &Test) -> Outcome {
    expect_not_spliced(t, Outbound::Streamed, 1)
}

/// After a short write of SUBSCRIBE or UNSUBSCRIBE the client finishes it, or fails and never uses that link again.
#[case(finding = "F-05")]
fn short_subscribe(t: &Test) -> Outcome {
    expect_not_spliced(t, t.each("packet", [Outbound::Subscribe, Outbound::Unsubscribe]), 1)
}

/// After a short write of PINGREQ the client finishes it, or never uses that link again.
#[case(finding = "F-05")]
fn short_ping(t: &Test) -> Outcome {
    expect_not_spliced(t, Outbound::Ping, 1)
}

/// After a short or empty write of PUBACK the client finishes it, or never uses that link again.
#[case(finding = "F-05", checks = "4.5.0-2")]
fn short_puback(t: &Test) -> Outcome {
    expect_not_spliced(t, Outbound::Puback, 0)
}

/// After a short write of a QoS 1 PUBLISH the client finishes it, or fails and never uses that link again.
#[case(finding = "F-05", needs(PublishQos1))]
fn short_qos1_publish(t: &Test) -> Outcome {
    expect_not_spliced(t, Outbound::Qos1, 1)
}

/// After a short write in a QoS 2 handshake the client finishes the packet, or never uses that link again.
#[case(finding = "F-05", needs(PublishQos1, PublishQos2, ReceiveQos2))]
fn short_qos2_handshake(t: &Test) -> Outcome {
    expect_not_spliced(
        t,
        t.each("packet", [Outbound::Pubrec, Outbound::Pubrel, Outbound::Pubcomp]),
        0,
    )
}
