//! Carries the link to mosquitto, and holds each of its answers against the scripted broker's.

use std::cell::RefCell;

use crate::{Failure, Outcome, expect};
use mock_transport::notation::Excerpt;
use mock_transport::{Packet, Relay, wire};

use super::peer::Peer;

pub struct Bridge {
    port: u16,
    peer: RefCell<Option<Peer>>,
    /// The first disagreement, or failure to reach mosquitto.
    trouble: RefCell<Option<Box<Failure>>>,
}

/// The scripted broker routes no messages, so those are all that mosquitto may add.
fn is_message(packet: &[u8]) -> bool {
    packet[0] >> 4 == 3
}

fn shown(packet: &[u8]) -> String {
    format!("{} ({})", Excerpt(packet), wire::describe(packet))
}

impl Bridge {
    pub fn new(port: u16) -> Self {
        Self { port, peer: RefCell::default(), trouble: RefCell::default() }
    }

    /// Waits for a packet that answers no request.
    pub fn receive(&self) -> Outcome<Packet> {
        self.with_peer(Peer::receive)
    }

    pub fn expect_agreement(&self) -> Outcome {
        self.trouble.take().map_or(Ok(()), Err)
    }

    fn with_peer<T>(&self, work: impl FnOnce(&mut Peer) -> Outcome<T>) -> Outcome<T> {
        let mut peer = self.peer.borrow_mut();
        work(peer.as_mut().ok_or_else(|| Failure::new("a connection to mosquitto", "none"))?)
    }

    fn note(&self, outcome: Outcome) {
        if let Err(failure) = outcome {
            self.trouble.borrow_mut().get_or_insert(failure);
        }
    }
}

impl Relay for Bridge {
    fn open(&self) {
        self.note(Peer::dial(self.port).map(|peer| *self.peer.borrow_mut() = Some(peer)));
    }

    fn exchange(&self, request: &[u8], scripted: Option<&[u8]>) -> Vec<u8> {
        let mut received = Vec::new();
        self.note(self.with_peer(|peer| {
            peer.send(request)?;
            // An answer that the script lacks comes to light at the next request, or the close.
            let Some(scripted) = scripted else { return Ok(()) };
            let answer = loop {
                let packet = peer.receive()?;
                received.extend_from_slice(&packet);
                if !is_message(&packet) {
                    break packet;
                }
            };
            let (request, script) = (wire::describe(request), shown(scripted));
            expect(
                *answer == *scripted,
                format_args!("mosquitto answers {request} as the scripted broker does: {script}"),
                shown(&answer),
            )
        }));
        received
    }

    fn close(&self) {
        let Some(peer) = self.peer.take() else { return };
        self.note(peer.close().and_then(|rest| {
            rest.iter().try_for_each(|packet| {
                expect(
                    is_message(packet),
                    "no answer that the scripted broker lacks",
                    shown(packet),
                )
            })
        }));
    }
}
