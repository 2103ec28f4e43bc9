//! Checks expectations about the wire and the application.

use mock_transport::notation::Excerpt;
use mock_transport::{Packet, wire};

use crate::application::Delivery;
use crate::expectation::{Expectation, Pattern};
use crate::failure::{Failure, Outcome, expect};
use crate::test::Test;

const CONNECT: u8 = 0x10;
const PINGREQ: [u8; 2] = [0xc0, 0];
const MOST_LISTED: usize = 8;

/// The packets of a stream, and any start of another.
fn packets(mut stream: &[u8]) -> Vec<Packet> {
    let mut packets: Vec<_> = std::iter::from_fn(|| wire::next_packet(&mut stream)).collect();
    packets.extend((!stream.is_empty()).then_some(stream));
    packets.into_iter().map(|packet| Packet(packet.to_vec())).collect()
}

fn listed(stream: &[u8]) -> String {
    let one = |packet: &Packet| format!("{} ({})", Excerpt(packet), wire::describe(packet));
    match stream {
        [] => "nothing".into(),
        _ => Vec::from_iter(packets(stream).iter().take(MOST_LISTED).map(one)).join(", then "),
    }
}

impl Test {
    pub fn expect(&self, expectation: &Expectation) -> Outcome {
        let seen = &self.application.seen;
        let contrast = |verb, expected: String, actual: String| {
            Err(Failure::new(format!("{verb} {expected}"), format!("{verb} {actual}")))
        };
        match expectation {
            Expectation::Sent { pattern, exactly } => {
                let (pings, connects) =
                    (pattern.names_packet(PINGREQ[0]), *exactly || pattern.names_packet(CONNECT));
                let counts = |packet: &Packet| {
                    (pings || **packet != PINGREQ) && (connects || packet[0] != CONNECT)
                };
                let sent: Vec<_> = self
                    .sent_with_pings()
                    .into_iter()
                    .filter(counts)
                    .flat_map(|packet| packet.0)
                    .collect();
                let wanted =
                    || pattern.known().map_or_else(|| pattern.to_string(), |bytes| listed(&bytes));
                if pattern.matches(&sent) {
                    Ok(())
                } else {
                    contrast("sends", wanted(), listed(&sent))
                }
            }
            Expectation::Streamed(pattern) => {
                let streamed = self.streamed();
                let wanted = || {
                    pattern
                        .known()
                        .map_or_else(|| pattern.to_string(), |bytes| format!("{:?}", Packet(bytes)))
                };
                if pattern.matches(&streamed) {
                    Ok(())
                } else {
                    contrast("streams", wanted(), format!("{streamed:?}"))
                }
            }
            Expectation::Delivered(wanted) => {
                let wanted = wanted.clone().map(|(topic, payload)| Delivery { topic, payload });
                let next = seen.borrow_mut().delivered.pop_front();
                let shown = |message: Option<_>| {
                    message.map_or("nothing more".into(), |it| format!("{it:?}"))
                };
                if next == wanted {
                    Ok(())
                } else {
                    contrast("delivers", shown(wanted), shown(next))
                }
            }
            Expectation::Succeeds(wanted) => expect(
                (seen.borrow().returned != 0) == *wanted,
                format_args!("returns {wanted}"),
                format_args!("returns {}", !wanted),
            ),
            Expectation::Returns(wanted) => {
                let value = seen.borrow().returned;
                expect(
                    value == *wanted,
                    format_args!("returns {wanted}"),
                    format_args!("returns {value}"),
                )
            }
            Expectation::Open(true) => {
                expect(self.network.is_open(), "the connection stays open", "the client closes it")
            }
            Expectation::Open(false) => {
                expect(!self.network.is_open(), "the client closes the connection", "it stays open")
            }
        }
    }

    /// The packets sent since the last look, and any start of another. A ping is legal at any
    /// moment, so pings are left out.
    pub fn sent(&self) -> Vec<Packet> {
        self.sent_with_pings().into_iter().filter(|packet| **packet != PINGREQ).collect()
    }

    pub fn sent_with_pings(&self) -> Vec<Packet> {
        packets(&self.network.take_sent())
    }

    /// Exactly these packets have been sent since the last look.
    pub fn expect_sent(&self, expected: impl IntoIterator<Item = Packet>) -> Outcome {
        let pattern = Pattern::of(expected.into_iter().flat_map(|packet| packet.0));
        self.expect(&Expectation::Sent { pattern, exactly: true })
    }

    /// As `expect_sent`, under whichever id the client chose for the first packet. Gives that id.
    pub fn expect_sent_with_id<P: IntoIterator<Item = Packet>>(
        &self,
        expected: impl Fn(u16) -> P,
    ) -> Outcome<u16> {
        let sent = self.network.sent();
        let id = wire::packets(&sent).find_map(|packet| wire::decode(packet).ok()?.id());
        let id = id.filter(|id| *id != 0).unwrap_or(1);
        self.expect_sent(expected(id)).map(|()| id)
    }

    pub fn expect_nothing_sent(&self) -> Outcome {
        self.expect_sent([])
    }

    /// A call that may refuse either succeeded and sent its packet whole, or failed and sent nothing.
    pub fn expect_whole_or_refused(
        &self,
        accepted: bool,
        packet: impl Fn(u16) -> Packet,
    ) -> Outcome {
        self.expect_sent_with_id(|id| accepted.then(|| packet(id))).map(drop).map_err(
            |mut failure| {
                failure.expected.insert_str(0, &format!("having returned {accepted}, it "));
                failure
            },
        )
    }

    /// The messages handed to the application since the last look.
    pub fn delivered(&self) -> Vec<Delivery> {
        self.application.seen.borrow_mut().delivered.drain(..).collect()
    }

    /// These messages have been delivered since the last look, and no more.
    pub fn expect_delivered<T: AsRef<[u8]>, P: AsRef<[u8]>>(
        &self,
        expected: impl IntoIterator<Item = (T, P)>,
    ) -> Outcome {
        let messages = expected
            .into_iter()
            .map(|(topic, payload)| Some((topic.as_ref().into(), payload.as_ref().into())));
        messages.chain([None]).try_for_each(|message| self.expect(&Expectation::Delivered(message)))
    }

    pub fn expect_nothing_delivered(&self) -> Outcome {
        self.expect(&Expectation::Delivered(None))
    }

    /// The client may drop this message. Says whether it was delivered.
    pub fn expect_whole_or_undelivered(
        &self,
        topic: &str,
        payload: impl AsRef<[u8]>,
    ) -> Outcome<bool> {
        let delivered = !self.application.seen.borrow().delivered.is_empty();
        self.expect_delivered(delivered.then_some((topic, payload))).map(|()| delivered)
    }

    /// What the client has written to the application's stream since the last look.
    pub fn streamed(&self) -> Packet {
        Packet(std::mem::take(&mut self.application.seen.borrow_mut().streamed))
    }

    pub fn expect_streamed(&self, bytes: impl AsRef<[u8]>) -> Outcome {
        self.expect(&Expectation::Streamed(Pattern::of(bytes.as_ref().iter().copied())))
    }

    /// The byte of the client object, other than 0 or never written, that the callback's NUL last
    /// replaced. ASan cannot see the overflow of a buffer that lies inside the object.
    pub fn overwritten(&self) -> Option<u8> {
        self.application.seen.borrow().overwritten
    }

    /// What the calls made from the callback have returned since the last look.
    pub fn reaction_results(&self) -> Vec<i64> {
        std::mem::take(&mut self.application.seen.borrow_mut().reaction_results)
    }
}
