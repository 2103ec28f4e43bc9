//! Expectations about the wire and the application.

use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;

use mock_transport::notation::Excerpt;
use mock_transport::{Millis, Packet, wire};

use crate::{Bench, Delivery};

/// A failed expectation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub expected: String,
    pub actual: String,
}

pub type Outcome<T = ()> = Result<T, Mismatch>;

impl Mismatch {
    pub fn new(expected: impl Display, actual: impl Display) -> Self {
        Self { expected: expected.to_string(), actual: actual.to_string() }
    }
}

pub fn expect(holds: bool, expected: impl Display, otherwise: impl Display) -> Outcome {
    if holds { Ok(()) } else { Err(Mismatch::new(expected, otherwise)) }
}

pub fn expect_eq<T: PartialEq + Debug>(what: &str, actual: T, expected: T) -> Outcome {
    expect(actual == expected, format_args!("{what}: {expected:?}"), format_args!("{actual:?}"))
}

pub fn expect_within(what: &str, actual: Millis, bounds: RangeInclusive<Millis>) -> Outcome {
    let (least, most) = (bounds.start(), bounds.end());
    expect(
        bounds.contains(&actual),
        format_args!("{what}: {least} to {most} ms"),
        format_args!("{actual} ms"),
    )
}

fn listed(packets: &[Packet]) -> String {
    let one = |packet: &Packet| format!("{} ({})", Excerpt(packet), wire::describe(packet));
    match packets {
        [] => "nothing".into(),
        _ => packets.iter().take(8).map(one).collect::<Vec<_>>().join(", then "),
    }
}

impl Bench {
    /// The packets sent since the last look, and any start of another. A ping is legal at any
    /// moment, so pings are left out.
    pub fn sent(&self) -> Vec<Packet> {
        self.sent_with_pings().into_iter().filter(|packet| **packet != [0xc0, 0]).collect()
    }

    pub fn sent_with_pings(&self) -> Vec<Packet> {
        let stream = self.network.take_sent();
        let mut rest = &stream[..];
        let mut packets: Vec<_> = std::iter::from_fn(|| wire::next_packet(&mut rest)).collect();
        packets.extend((!rest.is_empty()).then_some(rest));
        packets.into_iter().map(|packet| Packet(packet.to_vec())).collect()
    }

    /// Exactly these packets have been sent since the last look.
    pub fn expect_sent(&self, expected: impl IntoIterator<Item = Packet>) -> Outcome {
        let expected: Vec<_> = expected.into_iter().collect();
        self.expect_sent_with_id(|_| expected.clone()).map(drop)
    }

    /// As `expect_sent`, under whichever id the client chose for the first packet. Gives that id.
    pub fn expect_sent_with_id<P: IntoIterator<Item = Packet>>(
        &self,
        expected: impl Fn(u16) -> P,
    ) -> Outcome<u16> {
        let actual = self.sent();
        let id = actual.first().and_then(|packet| wire::decode(packet).ok()?.id());
        let id = id.filter(|id| *id != 0).unwrap_or(1);
        let expected: Vec<_> = expected(id).into_iter().collect();
        if actual == expected {
            return Ok(id);
        }
        Err(Mismatch::new(
            format!("sends {}", listed(&expected)),
            format!("sends {}", listed(&actual)),
        ))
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
        self.expect_sent_with_id(|id| accepted.then(|| packet(id))).map(drop).map_err(|mismatch| {
            Mismatch {
                expected: format!("having returned {accepted}, it {}", mismatch.expected),
                ..mismatch
            }
        })
    }

    /// The messages handed to the application since the last look.
    pub fn delivered(&self) -> Vec<Delivery> {
        self.application.delivered.take()
    }

    pub fn expect_delivered<T: AsRef<[u8]>, P: AsRef<[u8]>>(
        &self,
        expected: impl IntoIterator<Item = (T, P)>,
    ) -> Outcome {
        let delivery = |(topic, payload): (T, P)| Delivery {
            topic: topic.as_ref().to_vec(),
            payload: payload.as_ref().to_vec(),
        };
        expect_eq(
            "messages delivered",
            self.delivered(),
            expected.into_iter().map(delivery).collect(),
        )
    }

    pub fn expect_nothing_delivered(&self) -> Outcome {
        self.expect_delivered::<&str, &str>([])
    }

    /// The client may drop this message. Says whether it was delivered.
    pub fn expect_whole_or_undelivered(
        &self,
        topic: &str,
        payload: impl AsRef<[u8]>,
    ) -> Outcome<bool> {
        let delivered = !self.application.delivered.borrow().is_empty();
        self.expect_delivered(delivered.then_some((topic, payload))).map(|()| delivered)
    }

    /// What the client has written to the sketch's `Stream` since the last look.
    pub fn streamed(&self) -> Packet {
        Packet(self.application.streamed.take())
    }

    /// The byte of the client object, other than 0 or never written, that the callback's NUL last
    /// replaced. ASan cannot see the overflow of a buffer that lies inside the object.
    pub fn overwritten(&self) -> Option<u8> {
        self.application.overwritten.get()
    }

    /// What the calls made from the callback have returned since the last look.
    pub fn reaction_results(&self) -> Vec<i64> {
        self.application.reaction_results.take()
    }

    /// Neither the wire monitor nor the application has anything to complain of. Every case ends
    /// with this.
    pub fn expect_lawful(&self) -> Outcome {
        match self.network.violations().first() {
            Some(violation) => {
                Err(Mismatch::new("nothing on the wire that MQTT forbids", violation))
            }
            None => self.application.harm.borrow().clone().map_or(Ok(()), Err),
        }
    }
}
