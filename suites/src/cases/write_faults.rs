//! Sweeps: a short write, and a drop, at every byte of every packet that a client sends.

use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outbound {
    Connect,
    Publish,
    Flash,
    Streamed,
    Qos1,
    Subscribe,
    Unsubscribe,
    Ping,
    Puback,
    Pubrec,
    Pubrel,
    Pubcomp,
    Disconnect,
}

impl Outbound {
    fn packet(self, t: &Bench, id: u16) -> Packet {
        match self {
            Self::Connect => connect_packet(t, 0x02, &[CLIENT_ID]),
            Self::Publish | Self::Flash | Self::Streamed => publish("a/b", "hi"),
            Self::Qos1 => publish("a/b", "hi").qos1(id),
            Self::Subscribe => subscribe(id, "a/b", 0),
            Self::Unsubscribe => unsubscribe(id, "a/b"),
            Self::Ping => pingreq(),
            Self::Puback => puback(7),
            Self::Pubrec => pubrec(7),
            Self::Pubrel => pubrel(id),
            Self::Pubcomp => pubcomp(7),
            Self::Disconnect => disconnect(),
        }
    }

    /// A client that is about to send this packet.
    fn prepare(self, t: &Bench) -> Outcome<Client<'_>> {
        let client = t.client()?.with_short_timeout()?;
        if self != Self::Connect {
            client.connected()?;
        }
        match self {
            Self::Ping => t.wait(t.keep_alive() + 1),
            Self::Puback => t.send(publish("a", "x").qos1(7)),
            Self::Pubrec => t.send(publish("a", "x").qos2(7)),
            Self::Pubrel => {
                t.send(pubrec(t.given(|| super::qos_out::unanswered(t, client, "x", 2))?))
            }
            Self::Pubcomp => {
                t.answer(Request::Pubrec, []);
                client.receive(publish("a", "x").qos2(7));
                t.sent();
                t.send(pubrel(7));
            }
            _ => {}
        }
        Ok(client)
    }

    /// Makes the client send it. Says whether a call reported that it was sent.
    fn provoke(self, client: Client) -> bool {
        let message = Publish::bytes("a/b", "hi");
        match self {
            Self::Connect => client.tries(plain_connect()),
            Self::Publish => client.tries(message),
            Self::Flash => client.tries(message.progmem(Memory::Flash)),
            Self::Qos1 => client.tries(message.qos(1)),
            Self::Streamed => {
                let written = client.tries(Call::begin_publish("a/b", 2))
                    && client.call(Call::write("hi")) == 2;
                client.tries(Call::EndPublish) && written
            }
            Self::Subscribe => client.tries(Call::subscribe("a/b")),
            Self::Unsubscribe => client.tries(Call::unsubscribe("a/b")),
            Self::Disconnect => client.tries(Call::Disconnect),
            Self::Ping | Self::Puback | Self::Pubrec | Self::Pubrel | Self::Pubcomp => {
                client.poll();
                false
            }
        }
    }

    /// Sweeps the fault over the packet from `first` on. Gives the client, the point and the report.
    fn cut(
        self,
        t: &Bench,
        first: usize,
        fault: fn(usize) -> Fault,
    ) -> Outcome<(Client<'_>, usize, bool)> {
        let taken = t.each("bytes taken", first..self.packet(t, 1).len());
        let client = self.prepare(t)?;
        t.step(fault(taken));
        Ok((client, taken, self.provoke(client)))
    }
}

/// After a short write the client finishes the packet, or reports failure and sends no more.
fn expect_not_spliced(t: &Bench, outbound: Outbound, first: usize) -> Outcome {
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

/// If the link drops inside a packet, no call reports it as sent, and a new connection works.
fn expect_survives_a_drop(t: &Bench, outbound: Outbound) -> Outcome {
    let (client, _, reported) = outbound.cut(t, 0, Fault::DropAfterWriting)?;
    expect(!reported, "what was not sent is reported as failed", "the call reports success")?;
    client.poll();
    client.must_fail(Call::Connected)?;
    // Whether a payload lingers, to spoil the next publish, is F-37's to judge.
    client.connected_again()?;
    expect_delivered_a_start(t, [("a", hex("78"))])?;
    client.expect_alive()
}

/// The link drops at each byte of each request: the call fails, and a new connection works.
#[case(sketch, checks = "3.1.0-1")]
fn drop_in_a_request(t: &Bench) -> Outcome {
    use Outbound::*;
    expect_survives_a_drop(
        t,
        t.each("packet", [Connect, Publish, Subscribe, Unsubscribe, Disconnect]),
    )
}

/// The link drops at each byte of a ping or a PUBACK: the client notices, and a new connection works.
#[case(mqtt, checks = "3.1.0-1")]
fn drop_in_a_reply(t: &Bench) -> Outcome {
    expect_survives_a_drop(t, t.each("packet", [Outbound::Ping, Outbound::Puback]))
}

/// The link drops at each byte of a streamed or flash publish: a call fails, and a new connection works.
#[case(sketch, needs(Streaming, PublishP), checks = "3.1.0-1")]
fn drop_in_an_unbuffered_publish(t: &Bench) -> Outcome {
    expect_survives_a_drop(t, t.each("packet", [Outbound::Flash, Outbound::Streamed]))
}

/// When the link takes nothing of a request, the call fails unless it then sends the packet whole.
#[case(sketch)]
fn zero_write_is_reported(t: &Bench) -> Outcome {
    let outbound =
        t.each("packet", [Outbound::Publish, Outbound::Subscribe, Outbound::Unsubscribe]);
    let client = outbound.prepare(t)?;
    t.step(Fault::ShortWrite(0));
    t.expect_whole_or_refused(outbound.provoke(client), |id| outbound.packet(t, id))?;
    client.expect_alive_or_closed()
}

/// A link that never takes another byte does not hold a call for longer than the time-out.
#[case(sketch)]
fn blocked_link_does_not_hang(t: &Bench) -> Outcome {
    use Outbound::*;
    let (_, _, reported) =
        t.each("packet", [Publish, Puback, Disconnect]).cut(t, 1, Fault::BlockWrites)?;
    expect(!reported, "what was not sent is reported as failed", "the call reports success")?;
    expect_within("the longest call", t.network.usage().longest_call, 0..=t.timeout() + TOLERANCE)
}

/// After a short write of DISCONNECT nothing but its rest is sent, and a new connection works.
#[case(sketch)]
fn short_disconnect(t: &Bench) -> Outcome {
    let (client, ..) = Outbound::Disconnect.cut(t, 0, Fault::ShortWrite)?;
    client.must_fail(Publish::bytes("c", "x"))?;
    client.expect_reconnects()
}

/// After a short write of CONNECT the client finishes it, or fails without waiting for an answer.
#[case(sketch, finding = "F-05")]
fn short_connect(t: &Bench) -> Outcome {
    expect_not_spliced(t, Outbound::Connect, 0)?;
    expect_no_waiting(t)
}

/// After a short write of PUBLISH the client finishes it, or fails and never uses that link again.
#[case(sketch, finding = "F-05")]
fn short_publish(t: &Bench) -> Outcome {
    expect_not_spliced(t, Outbound::Publish, 1)
}

/// After a short write of `publish_P` the client finishes it, or fails and never uses that link again.
#[case(sketch, finding = "F-05", needs(PublishP))]
fn short_flash_publish(t: &Bench) -> Outcome {
    expect_not_spliced(t, Outbound::Flash, 1)
}

/// After a short write of a streamed publish the client finishes it, or fails and never uses that link again.
#[case(sketch, finding = "F-05", needs(Streaming))]
fn short_streamed_publish(t: &Bench) -> Outcome {
    expect_not_spliced(t, Outbound::Streamed, 1)
}

/// After a short write of SUBSCRIBE or UNSUBSCRIBE the client finishes it, or fails and never uses that link again.
#[case(sketch, finding = "F-05")]
fn short_subscribe(t: &Bench) -> Outcome {
    expect_not_spliced(t, t.each("packet", [Outbound::Subscribe, Outbound::Unsubscribe]), 1)
}

/// After a short write of PINGREQ the client finishes it, or never uses that link again.
#[case(sketch, finding = "F-05")]
fn short_ping(t: &Bench) -> Outcome {
    expect_not_spliced(t, Outbound::Ping, 1)
}

/// After a short or empty write of PUBACK the client finishes it, or never uses that link again.
#[case(sketch, finding = "F-05", checks = "4.5.0-2")]
fn short_puback(t: &Bench) -> Outcome {
    expect_not_spliced(t, Outbound::Puback, 0)
}

/// After a short write of a QoS 1 PUBLISH the client finishes it, or fails and never uses that link again.
#[case(sketch, finding = "F-05", needs(PublishQos1))]
fn short_qos1_publish(t: &Bench) -> Outcome {
    expect_not_spliced(t, Outbound::Qos1, 1)
}

/// After a short write in a QoS 2 handshake the client finishes the packet, or never uses that link again.
#[case(sketch, finding = "F-05", needs(PublishQos1, PublishQos2, ReceiveQos2))]
fn short_qos2_handshake(t: &Bench) -> Outcome {
    expect_not_spliced(
        t,
        t.each("packet", [Outbound::Pubrec, Outbound::Pubrel, Outbound::Pubcomp]),
        0,
    )
}
