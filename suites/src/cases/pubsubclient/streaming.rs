//! `beginPublish`, `write`, `print` and `endPublish`.

use crate::cases::prelude::*;
use crate::cases::pubsubclient::unbuffered::{Unbuffered, expect_topic_in_bounds};

/// How a sketch hands bytes over.
#[derive(Clone, Copy, Debug)]
enum Writes {
    OneBlock,
    TwoBlocks,
    SingleBytes,
    Printed,
    /// By `write_P`, where a fork has it.
    FromFlash,
}

impl Writes {
    fn all(t: &Test) -> impl Iterator<Item = Self> {
        let from_flash = t.offers(&Call::write(Arg::Flash(Vec::new()))).then_some(Self::FromFlash);
        [Self::OneBlock, Self::TwoBlocks, Self::SingleBytes, Self::Printed]
            .into_iter()
            .chain(from_flash)
    }

    /// As most sketches do, it looks at no result.
    fn write(self, client: Client, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        let (first, second) = bytes.split_at(bytes.len() * 7 / 10);
        let calls = match self {
            Self::OneBlock => vec![Call::write(bytes)],
            Self::TwoBlocks => vec![Call::write(first), Call::write(second)],
            Self::SingleBytes => bytes.iter().map(|it| Extension::WriteByte(*it).into()).collect(),
            Self::Printed => vec![Extension::Print(bytes.into()).into()],
            Self::FromFlash => vec![Call::write(Arg::Flash(bytes.into()))],
        };
        calls.into_iter().for_each(|call| _ = client.call(call));
    }
}

/// No call, or one that is refused for its argument, to make between the steps of a streamed publish.
fn each_refused_call(t: &Test) -> Option<Call> {
    let too_long = abc(t.defaults().buffer + 300);
    let calls =
        [Publish::bytes(&too_long, "x").into(), Call::subscribe(&too_long), Call::SetBufferSize(0)];
    let offered = calls.into_iter().filter(|call| t.offers(call)).map(Some);
    t.each_named([None].into_iter().chain(offered), |call| {
        call.as_ref()
            .map_or(String::new(), |call| format!("`{}` between", Step::Call(call.clone())))
    })
}

/// A short message is streamed, and reported as sent.
fn expect_streams(t: &Test, client: Client) -> Outcome {
    client.must(Call::begin_publish("c", 1))?;
    client.call(Call::write("x"));
    client.must(Extension::EndPublish)?;
    t.expect_sent([publish("c", "x")])
}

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
    let middles = [Arg::Bytes, Arg::Flash].map(|form| Call::write(form(b"\0\xff".into())));
    let writes =
        [Call::write("ab"), Call::write(""), t.each_offered_call(middles), Call::write("cd")];
    expect_streamed(t, b"ab\0\xffcd", writes)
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

const PAYLOAD: &str = "abcd";

/// Sweeps how much of `PAYLOAD` has been written. Gives the client, and the rest.
fn part_way(t: &Test) -> Outcome<(Client<'_>, &'static str)> {
    let (start, rest) = PAYLOAD.split_at(t.each("bytes written", [2, 0, 3]));
    let client = t.client()?.with_short_timeout()?.connected()?;
    t.given(|| {
        client.must(Call::begin_publish("a/b", PAYLOAD.len()))?;
        if start.is_empty() { Ok(()) } else { client.must(Call::write(start)) }
    })?;
    Ok((client, rest))
}

/// Writes the rest. The message went out intact, or stops short and is reported as failed.
fn expect_intact(t: &Test, client: Client, rest: &str) -> Outcome {
    client.call(Call::write(rest));
    // What `endPublish` says once the connection has gone is F-34's to judge.
    let ended = t.network.is_open() && client.tries(Extension::EndPublish);
    let (packet, stream) = (publish("a/b", PAYLOAD), Packet(t.network.take_sent()));
    let intact = wire::packets(&stream).any(|sent| *sent == *packet);
    let abandoned = packet.starts_with(&stream) && !(ended && client.tries(Call::Connected));
    expect(intact || abandoned, format_args!("sends {packet:?}"), format_args!("sends {stream:?}"))
}

/// An idle `loop` between writes changes nothing.
#[case(needs(Streaming))]
fn allows_an_idle_loop(t: &Test) -> Outcome {
    let (client, rest) = part_way(t)?;
    expect(client.poll(), "loop() goes on", "it says that the connection has ended")?;
    expect_intact(t, client, rest)?;
    client.expect_alive()
}

/// A streamed publish that a lost connection cut short does not block the next connection.
#[case(needs(Streaming), checks = "3.1.0-1")]
fn is_abandoned_with_its_connection(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.given(|| client.must(Call::begin_publish("a/b", 4)))?;
    lose_connection(t, client)?;
    if t.each("next is streamed", [false, true]) {
        return client.connected_again().and_then(|()| expect_streams(t, client));
    }
    client.expect_reconnects()
}

/// A Remaining Length above 65,535 is framed rightly, or refused.
#[case(finding = "F-04", needs(Streaming))]
fn frames_a_length_over_64_kib(t: &Test) -> Outcome {
    let steps = [1 << 17, (1 << 21) - 1, 1 << 21, 1 << 24, (1 << 28) - 1];
    // Up to 65,540, the payload alone still fits in 16 bits.
    let remaining = t.each("Remaining Length", (65_536..=65_541).chain([70_000]).chain(steps));
    let topic = abc(t.each("topic length", [3, 40]));
    let client = t.connected()?;
    t.given(|| expect_streams(t, client))?;
    if !client.tries(Call::begin_publish(&topic, remaining - 2 - topic.len())) {
        t.expect_nothing_sent()?;
        return if client.tries(Call::Connected) { expect_streams(t, client) } else { Ok(()) };
    }
    // Enough to push out a header that is being held back.
    client.call(Call::write(abc(client.send_capacity())));
    let (expected, mut sent) = (header(0x30, remaining).then(field(&topic)), t.network.take_sent());
    sent.truncate(expected.len());
    if sent.is_empty() {
        t.not_exercised("the header is still held back");
    }
    let right = expected.starts_with(&sent);
    expect(right, format_args!("a start of {expected:?}"), format_args!("{:?}", Packet(sent)))
}

/// A payload of 64 KiB or more, in one `write` or several, goes out whole unless it was refused.
#[case(finding = "F-04", needs(Streaming))]
fn sends_a_payload_over_64_kib(t: &Test) -> Outcome {
    // With its topic, the longest payload that 16 bits can announce is over 64 KiB too.
    let long = t.defaults().board.largest_size().min(70_000) as usize;
    let (length, block) = t.each("length and block", [(65_536, 65_536), (long, 4000)]);
    let (client, payload) = (t.connected()?, abc(length));
    t.given(|| expect_streams(t, client))?;
    let accepted = client.tries(Call::begin_publish("a/b", length));
    if accepted {
        let write = |block: &[u8]| client.call(Call::write(block)) as usize;
        let written =
            t.unrecorded("the writes", || payload.as_bytes().chunks(block).map(write).sum());
        expect_eq("bytes that write() took", written, length)?;
        client.must(Extension::EndPublish)?;
    }
    t.expect_whole_or_refused(accepted, |_| publish("a/b", &payload))
}

/// Near the buffer size, the topic of `beginPublish` is sent whole or refused, in bounds.
#[case(finding = "F-30", sanitized, needs(Streaming))]
fn topic_at_the_edge(t: &Test) -> Outcome {
    expect_topic_in_bounds(t, Unbuffered::Streamed)
}

/// `endPublish` reports failure if the link did not take the whole payload, and for that message alone.
#[case(finding = "F-34", needs(Streaming))]
fn end_reports_a_lost_payload(t: &Test) -> Outcome {
    use Fault::*;
    let buffers_filled = t.each("buffers filled", 0..=2);
    let client = connected_with(t, Buffer::Default, Sink::Callback)?.with_buffer(SMALL_BUFFER)?;
    let payload = abc(buffers_filled * client.send_capacity() + 36);
    let cuts = [0, 10, payload.len() - 1].into_iter();
    let faults = cuts.flat_map(|at| [ShortWrite(at), DropAfterWriting(at), BlockWrites(at)]);
    let between = each_refused_call(t);
    // Only a link that recovers leaves the client nothing but its memory of the loss.
    let faults = faults
        .chain([Close(0), LimitWrites(10)])
        .filter(|fault| between.is_none() || *fault == ShortWrite(10));
    pairwise!(t; fault = faults, writes = Writes::all(t));
    t.given(|| client.must(Call::begin_publish("a/b", payload.len())))?;
    t.step(fault);
    writes.write(client, &payload);
    between.into_iter().for_each(|call| _ = client.call(call));
    if client.tries(Extension::EndPublish) {
        return t.expect_sent([publish("a/b", payload)]);
    }
    lose_connection(t, client)?;
    client.connected_again()?;
    expect_streams(t, client)
}

/// With fewer bytes written than declared, `endPublish` fails and no packet is swallowed.
#[case(finding = "F-35", needs(Streaming))]
fn too_few_bytes(t: &Test) -> Outcome {
    let (client, _) = part_way(t)?;
    each_refused_call(t).into_iter().for_each(|call| _ = client.call(call));
    client.must_fail(Extension::EndPublish)?;
    let held_back = t.sent().is_empty();
    let accepted = client.tries(Publish::bytes("c", "x"));
    if held_back {
        t.expect_whole_or_refused(accepted, |_| publish("c", "x"))
    } else {
        t.expect_nothing_sent()
    }
}

/// `endPublish` fails however many bytes are owed, and the next connection owes none.
#[case(finding = "F-35", needs(Streaming))]
fn far_too_few_bytes(t: &Test) -> Outcome {
    pairwise!(t; owed = [1, 256, 32_768], writes = Writes::all(t));
    let client = t.connected()?;
    t.given(|| expect_streams(t, client))?;
    t.given(|| client.must(Call::begin_publish("a/b", PAYLOAD.len() + owed)))?;
    writes.write(client, PAYLOAD);
    client.must_fail(Extension::EndPublish)?;
    lose_connection(t, client)?;
    // Whether a payload lingers, to spoil the next publish, is F-37's to judge.
    client.connected_again()?;
    client.expect_alive()
}

/// Bytes beyond the declared length do not go out.
#[case(finding = "F-35", needs(Streaming))]
fn too_many_bytes(t: &Test) -> Outcome {
    let (client, rest) = part_way(t)?;
    let excess = t.each("excess", ["e0 00", "30"].map(hex));
    t.each("writes", Writes::all(t)).write(client, Packet(rest.into()).then(excess));
    client.call(Extension::EndPublish);
    let (packet, stream) = (publish("a/b", PAYLOAD), Packet(t.network.take_sent()));
    expect(
        packet.starts_with(&stream),
        format_args!("no more than {packet:?}"),
        format_args!("{stream:?}"),
    )
}

/// Bytes written outside a streamed publish do not go out, then or later.
#[case(finding = "F-35", needs(Streaming))]
fn bytes_without_a_publish(t: &Test) -> Outcome {
    let (client, writes) = (t.connected()?, t.each("writes", Writes::all(t)));
    match t.each("streamed before", ["nothing", "a message", "a header, on a lost connection"]) {
        "nothing" => {}
        "a message" => t.given(|| expect_streams(t, client))?,
        _ => t.given(|| {
            client.must(Call::begin_publish("a/b", 40))?;
            lose_connection(t, client)?;
            client.connected_again()
        })?,
    }
    writes.write(client, publish("z", "on"));
    client.call(Extension::EndPublish);
    t.expect_nothing_sent()?;
    if client.tries(Call::Connected) { expect_streams(t, client) } else { Ok(()) }
}

/// A ping that falls due is not written into an unfinished payload.
#[case(finding = "F-36", needs(Streaming))]
fn defers_a_ping(t: &Test) -> Outcome {
    let (client, rest) = part_way(t)?;
    client.run(2 * (t.keep_alive() + TOLERANCE));
    expect_intact(t, client, rest)
}

/// An acknowledgement is not written into an unfinished payload, and is not lost either.
#[case(finding = "F-36", needs(Streaming))]
fn defers_an_acknowledgement(t: &Test) -> Outcome {
    let (client, rest) = part_way(t)?;
    client.receive(publish("a", "x").qos1(7));
    expect_intact(t, client, rest)?;
    client.run(1000);
    t.expect_lawful()
}

/// No other call writes its packet into an unfinished payload.
#[case(finding = "F-36", needs(Streaming))]
fn keeps_other_calls_out(t: &Test) -> Outcome {
    let message = Publish::bytes("c", "x");
    let others =
        [Publish::text("c", "x"), message.clone().progmem(Memory::Flash), message.clone().qos(1)];
    let requests = [message.into(), Call::subscribe("c"), Call::unsubscribe("c")];
    let ends = [Call::begin_publish("c", 0), Call::Disconnect];
    let call = t.each_offered_call(requests.into_iter().chain(others.map(Call::from)).chain(ends));
    let (client, rest) = part_way(t)?;
    // A refusal must not end the guard.
    client.call(call.clone());
    if t.network.is_open() {
        client.call(call);
    }
    expect_intact(t, client, rest)
}

/// Input that needs no answer, read between writes, leaves the payload as it was written.
#[case(finding = "F-37", needs(Streaming))]
fn survives_input(t: &Test) -> Outcome {
    let (client, rest) = part_way(t)?;
    client.receive(publish("a", abc(t.each("payload length", [1, 100]))));
    expect_intact(t, client, rest)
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
    client.call(Call::SetBufferSize(t.each("size", [32, 50, 51, 512])));
    client.must(Call::write(&payload[50..]))?;
    client.must(Extension::EndPublish)?;
    t.expect_sent([publish("a/b", payload)])
}

/// Bytes that were written on a lost connection do not go out on the next, wherever it was lost.
#[case(finding = "F-37", needs(Streaming))]
fn leaves_nothing_for_the_next_connection(t: &Test) -> Outcome {
    // `None` is between the writes of a streamed publish; a number, that far into a plain one.
    let client = match t.each("lost at", [None].into_iter().chain((0..9).map(Some))) {
        None => part_way(t)?.0,
        Some(taken) => {
            let client = t.connected()?;
            t.step(Fault::DropAfterWriting(taken));
            client.call(Publish::bytes("a/b", "hi"));
            client
        }
    };
    lose_connection(t, client)?;
    if t.each("next is streamed", [true, false]) {
        client.connected_again().and_then(|()| expect_streams(t, client))
    } else {
        client.expect_reconnects()
    }
}

/// Bytes that were written with no connection do not go out with a later message.
#[case(finding = "F-37", needs(Streaming))]
fn keeps_nothing_from_before_connect(t: &Test) -> Outcome {
    let client = t.client()?;
    if t.each("after a connection", [false, true]) {
        lose_connection(t, client.connected()?)?;
    }
    t.each("writes", Writes::all(t)).write(client, "ab");
    client.expect_reconnects()
}
