//! `beginPublish`, `write`, `print` and `endPublish`.

use crate::cases::mqtt::buffer::small_client;
use crate::cases::prelude::*;
use crate::cases::pubsubclient::buffer::around_the_edge;
use crate::cases::pubsubclient::buffer::expect_at_the_edge;

/// Streams a message on `a/b` with these writes, each of which must take all that it is given.
fn expect_streamed(
    t: &Test,
    payload: impl AsRef<[u8]>,
    writes: impl IntoIterator<Item = Call>,
) -> Outcome {
    let (client, length) = (t.connected()?, payload.as_ref().len());
    client.must(Call::begin_publish("a/b", length))?;
    let written: i64 = writes.into_iter().map(|write| client.call(write)).sum();
    expect_eq("bytes that write() took", written as usize, length)?;
    client.must(Extension::EndPublish)?;
    t.expect_sent([publish("a/b", payload)])?;
    client.expect_alive()
}

/// A payload written in blocks goes out as one PUBLISH.
#[case(needs(Streaming))]
fn writes_blocks(t: &Test) -> Outcome {
    expect_streamed(t, b"ab\0\xffcd", [&b"ab"[..], b"", b"\0\xff", b"cd"].map(Call::write))
}

/// A payload written a byte at a time goes out as one PUBLISH.
#[case(needs(Streaming))]
fn writes_single_bytes(t: &Test) -> Outcome {
    expect_streamed(
        t,
        [0, 0x61, 0xff],
        [0, 0x61, 0xff].map(|byte| Extension::WriteByte(byte).into()),
    )
}

/// The client is a `Print`, so text and numbers can be printed into the payload.
#[case(needs(Streaming))]
fn prints(t: &Test) -> Outcome {
    expect_streamed(
        t,
        "t=-42\r\n",
        [Call::from(Extension::Print("t=".into())), Call::from(Extension::PrintlnNumber(-42))],
    )
}

/// An empty payload needs no write.
#[case(needs(Streaming))]
fn sends_an_empty_payload(t: &Test) -> Outcome {
    expect_streamed(t, "", [])
}

/// A streamed payload may be larger than the buffer, up to a Remaining Length of 65,535.
#[case(needs(Streaming))]
fn steps_the_remaining_length(t: &Test) -> Outcome {
    let payload = abc(t.each("Remaining Length", [127, 128, 16_383, 16_384, 65_535]) - 5);
    t.unrecorded("the streamed publish", || {
        expect_streamed(t, &payload, payload.as_bytes().chunks(4000).map(Call::write))
    })
}

/// RETAIN is set when asked for, on that streamed message alone.
#[case(needs(Streaming))]
fn sets_retain(t: &Test) -> Outcome {
    let client = t.connected()?;
    for retain in [true, false] {
        client.must(Extension::BeginPublish { topic: "a".into(), length: 1, qos: None, retain })?;
        client.must(Call::write("x"))?;
        client.must(Extension::EndPublish)?;
    }
    t.expect_sent([publish("a", "x").retain(true), publish("a", "x")])
}

/// Without a connection, `beginPublish` fails and sends nothing.
#[case(needs(Streaming))]
fn fails_without_a_connection(t: &Test) -> Outcome {
    t.client()?.must_refuse(Call::begin_publish("a", 1))
}

/// A client with the first half of `abcd` written.
fn half_way(t: &Test) -> Outcome<Client<'_>> {
    let client = t.connected()?;
    t.given(|| {
        client.must(Call::begin_publish("a/b", 4)).and_then(|()| client.must(Call::write("ab")))
    })?;
    Ok(client)
}

/// Writes the second half. The message went out intact, or stops short and is reported as failed.
fn expect_intact(t: &Test, client: Client) -> Outcome {
    client.call(Call::write("cd"));
    let ended = client.tries(Extension::EndPublish);
    let (packet, stream) = (publish("a/b", "abcd"), Packet(t.network.take_sent()));
    let intact = wire::packets(&stream).any(|sent| *sent == *packet);
    let abandoned = packet.starts_with(&stream) && !(ended && client.tries(Call::Connected));
    expect(intact || abandoned, format_args!("sends {packet:?}"), format_args!("sends {stream:?}"))
}

/// An idle `loop` between writes changes nothing.
#[case(needs(Streaming))]
fn allows_an_idle_loop(t: &Test) -> Outcome {
    let client = half_way(t)?;
    client.must(Call::Loop)?;
    expect_intact(t, client)?;
    client.expect_alive()
}

/// A streamed publish that a lost connection cut short does not block the next connection.
#[case(needs(Streaming), checks = "3.1.0-1")]
fn is_abandoned_with_its_connection(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.given(|| client.must(Call::begin_publish("a/b", 4)))?;
    lose_connection(t, client)?;
    client.expect_reconnects()
}

/// A Remaining Length above 65,535 is framed rightly, or refused.
#[case(finding = "F-04", needs(Streaming))]
fn frames_a_length_over_64_kib(t: &Test) -> Outcome {
    let remaining = t.each("Remaining Length", [65_536, 70_000, 2_097_151, 2_097_152, 268_435_455]);
    let client = t.connected()?;
    if !client.tries(Call::begin_publish("a/b", remaining - 5)) {
        return t.expect_nothing_sent();
    }
    // Enough to push out a header that is being held back.
    client.call(Call::write(abc(client.send_capacity())));
    let (expected, mut sent) = (header(0x30, remaining).then(field("a/b")), t.network.take_sent());
    sent.truncate(expected.len());
    let right = expected.starts_with(&sent);
    expect(right, format_args!("a start of {expected:?}"), format_args!("{:?}", Packet(sent)))
}

/// A payload of 64 KiB, given to one `write`, goes out whole unless it was refused.
#[case(finding = "F-04", needs(Streaming))]
fn sends_a_payload_over_64_kib(t: &Test) -> Outcome {
    let (client, payload) = (t.connected()?, abc(65_536));
    let accepted = client.tries(Call::begin_publish("a/b", payload.len()));
    if accepted {
        t.unrecorded("a write of 65,536 bytes", || client.must(Call::write(&payload)))?;
        client.must(Extension::EndPublish)?;
    }
    t.expect_whole_or_refused(accepted, |_| publish("a/b", &payload))
}

/// Near the buffer size, the topic of `beginPublish` is sent whole or refused, in bounds.
#[case(finding = "F-30", sanitized, needs(Streaming))]
fn topic_at_the_edge(t: &Test) -> Outcome {
    let client = small_client(t)?;
    let (length, fits) = around_the_edge(t, client, 2);
    let accepted =
        client.tries(Call::begin_publish(abc(length), 0)) && client.tries(Extension::EndPublish);
    expect_at_the_edge(t, accepted, fits, |_| publish(&abc(length), ""))
}

/// `endPublish` reports failure if the link did not take the whole payload.
#[case(finding = "F-34", needs(Streaming))]
fn end_reports_a_lost_payload(t: &Test) -> Outcome {
    let fault =
        t.each("fault", [Fault::Close(0), Fault::DropAfterWriting(1), Fault::BlockWrites(1)]);
    let client = half_way(t)?.with_short_timeout()?;
    t.step(fault);
    client.call(Call::write("cd"));
    client.must_fail(Extension::EndPublish)
}

/// With fewer bytes written than declared, `endPublish` fails and no packet is swallowed.
#[case(finding = "F-35", needs(Streaming))]
fn too_few_bytes(t: &Test) -> Outcome {
    let client = half_way(t)?;
    client.must_fail(Extension::EndPublish)?;
    let held_back = t.sent().is_empty();
    let accepted = client.tries(Publish::bytes("c", "x"));
    if held_back {
        t.expect_whole_or_refused(accepted, |_| publish("c", "x"))
    } else {
        t.expect_nothing_sent()
    }
}

/// Bytes beyond the declared length do not go out.
#[case(finding = "F-35", needs(Streaming))]
fn too_many_bytes(t: &Test) -> Outcome {
    let client = half_way(t)?;
    let excess = b"cd\xe0\x00";
    match t.each("written as", ["a block", "single bytes"]) {
        "a block" => _ = client.call(Call::write(excess)),
        _ => excess.iter().for_each(|byte| _ = client.call(Extension::WriteByte(*byte))),
    }
    client.call(Extension::EndPublish);
    let (packet, stream) = (publish("a/b", "abcd"), Packet(t.network.take_sent()));
    expect(
        packet.starts_with(&stream),
        format_args!("no more than {packet:?}"),
        format_args!("{stream:?}"),
    )
}

/// Bytes written outside a streamed publish do not go out, then or later.
#[case(finding = "F-35", needs(Streaming))]
fn bytes_without_a_publish(t: &Test) -> Outcome {
    let client = t.connected()?;
    client.call(Call::write(publish("z", "on")));
    client.call(Extension::EndPublish);
    t.expect_nothing_sent()
}

/// A ping that falls due is not written into an unfinished payload.
#[case(finding = "F-36", needs(Streaming))]
fn defers_a_ping(t: &Test) -> Outcome {
    let client = half_way(t)?;
    client.run(2 * (t.keep_alive() + TOLERANCE));
    expect_intact(t, client)
}

/// An acknowledgement is not written into an unfinished payload.
#[case(finding = "F-36", needs(Streaming))]
fn defers_an_acknowledgement(t: &Test) -> Outcome {
    let client = half_way(t)?;
    client.receive(publish("a", "x").qos1(7));
    expect_intact(t, client)
}

/// No other call writes its packet into an unfinished payload.
#[case(finding = "F-36", needs(Streaming))]
fn keeps_other_calls_out(t: &Test) -> Outcome {
    let requests = [Publish::bytes("c", "x").into(), Call::subscribe("c"), Call::unsubscribe("c")];
    let call =
        t.each_call(requests.into_iter().chain([Call::begin_publish("c", 0), Call::Disconnect]));
    let client = half_way(t)?.with_short_timeout()?;
    client.call(call);
    expect_intact(t, client)
}

/// Input that needs no answer, read between writes, leaves the payload as it was written.
#[case(finding = "F-37", needs(Streaming))]
fn survives_input(t: &Test) -> Outcome {
    let client = half_way(t)?;
    client.receive(publish("a", "x"));
    expect_intact(t, client)
}

/// Resizing the buffer between writes leaves the payload as it was written.
#[case(finding = "F-37", needs(Streaming, SetBufferSize))]
fn survives_a_resize(t: &Test) -> Outcome {
    let (client, payload) = (t.connected()?, abc(60));
    t.given(|| {
        client
            .must(Call::begin_publish("a/b", 60))
            .and_then(|()| client.must(Call::write(&payload[..50])))
    })?;
    client.call(Call::SetBufferSize(32));
    client.must(Call::write(&payload[50..]))?;
    client.must(Extension::EndPublish)?;
    t.expect_sent([publish("a/b", payload)])
}

/// Bytes that were written on a lost connection do not go out on the next, wherever it was lost.
#[case(finding = "F-37", needs(Streaming))]
fn leaves_nothing_for_the_next_connection(t: &Test) -> Outcome {
    // `None` is between the writes of a streamed publish; a number, that far into a plain one.
    let client = match t.each("lost at", [None].into_iter().chain((0..9).map(Some))) {
        None => half_way(t)?,
        Some(taken) => {
            let client = t.connected()?;
            t.step(Fault::DropAfterWriting(taken));
            client.call(Publish::bytes("a/b", "hi"));
            client
        }
    };
    lose_connection(t, client)?;
    client.connected()?.must(Call::begin_publish("c", 1))?;
    client.call(Call::write("x"));
    client.must(Extension::EndPublish)?;
    t.expect_sent([publish("c", "x")])
}

/// Bytes that were written with no connection do not go out with a later message.
#[case(finding = "F-37", needs(Streaming))]
fn keeps_nothing_from_before_connect(t: &Test) -> Outcome {
    let client = t.client()?;
    client.call(Call::write("ab"));
    client.expect_reconnects()
}
