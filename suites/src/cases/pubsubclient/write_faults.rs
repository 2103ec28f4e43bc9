//! Sweeps: a short write, and a drop, at every byte of every packet that a client sends.

use crate::cases::mqtt::write_faults::Outbound;
use crate::cases::mqtt::write_faults::expect_survives_a_drop;
use crate::cases::prelude::*;

/// How often the link takes less than it is offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortage {
    Once,
    FourTimes,
    EveryWrite,
    /// After the first short write it takes nothing.
    ForGood,
}

impl Shortage {
    pub const ALL: [Self; 4] = [Self::Once, Self::FourTimes, Self::EveryWrite, Self::ForGood];

    pub fn begin_after(self, t: &Test, taken: usize) {
        match self {
            Self::Once => _ = t.step(Fault::ShortWrite(taken)),
            Self::FourTimes => (taken..taken + 4).for_each(|at| _ = t.step(Fault::ShortWrite(at))),
            Self::EveryWrite => _ = t.step(Fault::LimitWrites(taken.max(1))),
            Self::ForGood => _ = t.step(Fault::BlockWrites(taken.max(1))),
        }
    }
}

/// What could put another packet on the link.
fn sequels(t: &Test) -> Vec<Step> {
    let message = Publish::bytes("c", "x");
    let flash = message.clone().progmem(Memory::Flash).into();
    let streamed = Call::begin_publish("c", 0);
    let calls = [message.into(), flash, streamed, Call::subscribe("c"), Call::Disconnect];
    let others = [Stimulus::send(publish("c", "x").qos1(9)).into(), Step::Wait(t.keep_alive() + 1)];
    calls.into_iter().filter(|call| t.offers(call)).map(Step::Call).chain(others).collect()
}

/// The packet that has just been cut short is finished, or else no call reports success and nothing
/// follows it, whatever the sequel.
pub fn expect_finished_or_given_up(
    t: &Test,
    client: Client,
    packet: impl Fn(u16) -> Packet,
    reported: bool,
    sequel: Step,
) -> Outcome {
    let has_begun = !t.network.sent().is_empty();
    let sequel_reported = t.step(sequel) != 0;
    client.poll();
    let (stream, one, other) = (Packet(t.network.take_sent()), packet(0x0101), packet(0x0202));
    // Where the two differ lies the id, which is the client's choice.
    let agrees = |sent: &[u8]| {
        sent.iter().zip(one.iter().zip(&*other)).all(|(it, (one, other))| it == one || one != other)
    };
    if wire::packets(&stream).take(if has_begun { 1 } else { usize::MAX }).any(agrees) {
        return Ok(());
    }
    t.meets_no_statement("the client gives the packet up");
    expect(!reported, "what was not sent is reported as failed", "the call reports success")?;
    if has_begun {
        let expected = format_args!("nothing more is sent, or the packet is finished: {one:?}");
        expect(agrees(&stream), expected, format_args!("the link carries {stream:?}"))?;
        expect(!sequel_reported, "the next call fails", "it reports success")?;
    }
    if client.tries(Call::Connected) {
        client.run(t.timeout() + TOLERANCE);
    }
    let is_over =
        !client.tries(Call::Connected) || t.network.sent().len() + stream.len() >= one.len();
    expect(is_over, "the packet is finished, or the connection ends", "the client stays connected")
}

/// Sweeps each shortage over each packet from `first` on.
fn expect_not_spliced(t: &Test, packets: &[Outbound], first: usize) -> Outcome {
    let outbound = *t.each("packet", packets);
    let sequels = sequels(t);
    let length = outbound.packet(t, 1).len();
    let [taken, shortage, sequel] =
        t.each_row([length - first, Shortage::ALL.len(), sequels.len()]);
    let taken = t.each("bytes taken", [first + taken]);
    let shortage = t.each("short", [Shortage::ALL[shortage]]);
    let sequel = t.each_step([sequels[sequel].clone()]);
    let client = outbound.prepare(t)?;
    shortage.begin_after(t, taken);
    let began = t.network.now();
    let reported = outbound.provoke(client);
    let took = t.network.now() - began;
    let packet = |id: u16| match outbound {
        // Which keep-alive it announces is the baseline's to judge.
        Outbound::Connect => connect(CLIENT_ID, id),
        _ => outbound.packet(t, id),
    };
    expect_finished_or_given_up(t, client, packet, reported, sequel)?;
    // On a link that stays blocked, a client may go on trying until its time-out.
    if outbound == Outbound::Connect && shortage != Shortage::ForGood {
        expect_within("the time that connect() takes", took, 0..=t.timeout() / 2)?;
    }
    if client.tries(Call::Connected) {
        client.call(Call::Disconnect);
    }
    // Whether a payload lingers, to spoil the next publish, is F-37's to judge.
    client.connected_again()?;
    t.delivered();
    client.expect_alive()?;
    client.must(Call::subscribe("c"))
}

/// A short write is noticed in a long packet, however many bytes it leaves.
#[case(finding = "F-05")]
fn short_long_publish(t: &Test) -> Outcome {
    let client = t.client()?.with_buffer(1024)?.with_short_timeout()?.connected()?;
    let payload = abc((client.send_capacity() - 20).min(600));
    let (message, packet) = (Publish::bytes("a/b", &payload), publish("a/b", &payload));
    let flash = message.clone().progmem(Memory::Flash).into();
    let call =
        t.each_offered_call([message.into(), flash, Call::begin_publish("a/b", payload.len())]);
    let cuts = [2, 64, 256, packet.len().saturating_sub(256), packet.len() - 1];
    let cuts = cuts.into_iter().filter(|taken| (1..packet.len()).contains(taken));
    pairwise!(t; bytes_taken = cuts, short = [Shortage::Once, Shortage::ForGood]);
    short.begin_after(t, bytes_taken);
    let reported = client.tries(call.clone())
        && (call.extension().is_none()
            || client.call(Call::write(&payload)) == payload.len() as i64
                && client.tries(Extension::EndPublish));
    let sequel = Step::Call(Publish::bytes("c", "x").into());
    expect_finished_or_given_up(t, client, |_| packet.clone(), reported, sequel)
}

/// A short write is noticed on each connection, wherever messages go.
#[case(finding = "F-05")]
fn short_on_each_connection(t: &Test) -> Outcome {
    use Outbound::*;
    pairwise!(t; packet = [Subscribe, Ping, Puback], sink = Sink::all(t).into_iter().filter(|it| it.has_callback()), buffer = Buffer::all(t));
    let client = connected_with(t, buffer, sink)?;
    for _ in 0..2 {
        packet.make_due(t);
        t.step(Fault::ShortWrite(1));
        let (reported, sequel) = (packet.provoke(client), Step::Call(Call::unsubscribe("c")));
        expect_finished_or_given_up(t, client, |id| packet.packet(t, id), reported, sequel)?;
        lose_connection(t, client)?;
        client.connected()?;
    }
    Ok(())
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
#[case(checks = "3.1.0-1")]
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
    let (_, reported) =
        t.each("packet", [Publish, Puback, Disconnect]).cut(t, 1, Fault::BlockWrites)?;
    expect(!reported, "what was not sent is reported as failed", "the call reports success")?;
    expect_within("the longest call", t.longest_call(), 0..=t.timeout() + TOLERANCE)
}

/// After a short write of DISCONNECT nothing but its rest is sent, and a new connection works.
#[case]
fn short_disconnect(t: &Test) -> Outcome {
    let (client, _) = Outbound::Disconnect.cut(t, 0, Fault::ShortWrite)?;
    client.must_fail(Publish::bytes("c", "x"))?;
    client.expect_reconnects()
}

/// After a short write of CONNECT the client finishes it, or fails without waiting for an answer.
#[case(finding = "F-05")]
fn short_connect(t: &Test) -> Outcome {
    expect_not_spliced(t, &[Outbound::Connect], 0)
}

/// After a short write of PUBLISH the client finishes it, or fails and never uses that link again.
#[case(finding = "F-05")]
fn short_publish(t: &Test) -> Outcome {
    expect_not_spliced(t, &[Outbound::Publish], 1)
}

/// After a short write of `publish_P` the client finishes it, or fails and never uses that link again.
#[case(finding = "F-05", needs(PublishP))]
fn short_flash_publish(t: &Test) -> Outcome {
    expect_not_spliced(t, &[Outbound::Flash], 1)
}

/// After a short write of a streamed publish the client finishes it, or fails and never uses that link again.
#[case(finding = "F-05", needs(Streaming))]
fn short_streamed_publish(t: &Test) -> Outcome {
    expect_not_spliced(t, &[Outbound::Streamed, Outbound::StreamedBytes], 1)
}

/// After a short write of SUBSCRIBE or UNSUBSCRIBE the client finishes it, or fails and never uses that link again.
#[case(finding = "F-05")]
fn short_subscribe(t: &Test) -> Outcome {
    expect_not_spliced(t, &[Outbound::Subscribe, Outbound::Unsubscribe], 1)
}

/// After a short write of PINGREQ the client finishes it, or never uses that link again.
#[case(finding = "F-05")]
fn short_ping(t: &Test) -> Outcome {
    expect_not_spliced(t, &[Outbound::Ping], 1)
}

/// After a short or empty write of PUBACK the client finishes it, or never uses that link again.
#[case(finding = "F-05", checks = "4.5.0-2")]
fn short_puback(t: &Test) -> Outcome {
    expect_not_spliced(t, &[Outbound::Puback], 0)
}

/// After a short write of a QoS 1 PUBLISH the client finishes it, or fails and never uses that link again.
#[case(finding = "F-05", needs(PublishQos1))]
fn short_qos1_publish(t: &Test) -> Outcome {
    expect_not_spliced(t, &[Outbound::Qos1], 1)
}

/// After a short write in a QoS 2 handshake the client finishes the packet, or never uses that link again.
#[case(finding = "F-05", needs(PublishQos1, PublishQos2, ReceiveQos2))]
fn short_qos2_handshake(t: &Test) -> Outcome {
    expect_not_spliced(t, &[Outbound::Pubrec, Outbound::Pubrel, Outbound::Pubcomp], 0)
}
