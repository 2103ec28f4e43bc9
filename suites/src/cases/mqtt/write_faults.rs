//! Sweeps: a short write, and a drop, at every byte of every packet that a client sends.

use crate::cases::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outbound {
    Connect,
    Publish,
    Flash,
    Streamed,
    StreamedBytes,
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
    pub fn packet(self, t: &Test, id: u16) -> Packet {
        match self {
            Self::Connect => connect_packet(t, 0x02, &[CLIENT_ID]),
            Self::Publish | Self::Flash | Self::Streamed | Self::StreamedBytes => {
                publish("a/b", "hi")
            }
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
    pub fn prepare(self, t: &Test) -> Outcome<Client<'_>> {
        let client = t.client()?.with_short_timeout()?;
        if self != Self::Connect {
            client.connected()?;
        }
        match self {
            Self::Pubrel => t.send(pubrec(
                t.given(|| crate::cases::mqtt::qos_out::unanswered(t, client, "x", 2))?,
            )),
            Self::Pubcomp => {
                t.answer(Request::Pubrec, []);
                client.receive(publish("a", "x").qos2(7));
                t.sent();
                t.send(pubrel(7));
            }
            _ => self.make_due(t),
        }
        Ok(client)
    }

    /// Gives a connected client cause to send a ping or a first acknowledgement.
    pub fn make_due(self, t: &Test) {
        match self {
            Self::Ping => t.wait(t.keep_alive() + 1),
            Self::Puback => t.send(publish("a", "x").qos1(7)),
            Self::Pubrec => t.send(publish("a", "x").qos2(7)),
            _ => {}
        }
    }

    /// Makes the client send it. Says whether a call reported that it was sent.
    pub fn provoke(self, client: Client) -> bool {
        let message = Publish::bytes("a/b", "hi");
        match self {
            Self::Connect => client.tries(plain_connect()),
            Self::Publish => client.tries(message),
            Self::Flash => client.tries(message.progmem(Memory::Flash)),
            Self::Qos1 => client.tries(message.qos(1)),
            Self::Streamed => streams(client, &[Call::write("hi")]),
            Self::StreamedBytes => {
                streams(client, &b"hi".map(|byte| Extension::WriteByte(byte).into()))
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

    /// Sweeps the fault over the packet from `first` on. Gives the client and the report.
    pub fn cut(
        self,
        t: &Test,
        first: usize,
        fault: fn(usize) -> Fault,
    ) -> Outcome<(Client<'_>, bool)> {
        let taken = t.each("bytes taken", first..self.packet(t, 1).len());
        let client = self.prepare(t)?;
        t.step(fault(taken));
        Ok((client, self.provoke(client)))
    }
}

/// Streams two bytes by these writes. Says whether every call reported success.
fn streams(client: Client, writes: &[Call]) -> bool {
    let each = 2 / writes.len() as i64;
    let written = client.tries(Call::begin_publish("a/b", 2))
        && writes.iter().all(|write| client.call(write.clone()) == each);
    // What `endPublish` says once the connection has gone is F-34's to judge.
    let needs_ending = written || client.tries(Call::Connected);
    needs_ending && client.tries(Extension::EndPublish) && written
}

/// If the link drops inside a packet, no call reports it as sent, and a new connection works.
pub fn expect_survives_a_drop(t: &Test, outbound: Outbound) -> Outcome {
    let (client, reported) = outbound.cut(t, 0, Fault::DropAfterWriting)?;
    expect(!reported, "what was not sent is reported as failed", "the call reports success")?;
    client.poll();
    client.must_fail(Call::Connected)?;
    // Whether a payload lingers, to spoil the next publish, is F-37's to judge.
    client.connected_again()?;
    expect_delivered_a_start(t, [("a", hex("78"))])?;
    client.expect_alive()
}

/// The link drops at each byte of a ping or a PUBACK: the client notices, and a new connection works.
#[case(checks = "3.1.0-1")]
fn drop_in_a_reply(t: &Test) -> Outcome {
    expect_survives_a_drop(t, t.each("packet", [Outbound::Ping, Outbound::Puback]))
}
