//! Judges everything that a client writes on one connection.

use crate::session::Session;
use crate::wire::{self, Framing, Sender, Violation};

/// Watches one connection, and reports the first rule that the client breaks on it.
///
/// It checks each packet's framing, flags and strings, that CONNECT comes first and once, that ids
/// are free, that acknowledgements are owed and in order, and that nothing follows DISCONNECT.
/// Once the broker has sent a malformed packet, nobody can say what is owed, so ids and
/// acknowledgements are no longer judged.
#[derive(Default)]
pub struct Monitor {
    pub(crate) session: Session,
    violated: bool,
}

impl Monitor {
    /// Notes bytes that the broker sent.
    pub fn broker_sent(&mut self, bytes: &[u8]) {
        self.session.broker_sent(bytes, |_, _| {});
    }

    /// Judges bytes that the client wrote. What follows a violation means little, so a monitor
    /// reports only one.
    pub fn client_wrote(&mut self, bytes: &[u8]) -> Result<(), Violation> {
        self.client_wrote_packets(bytes, |_, _| {})
    }

    pub(crate) fn client_wrote_packets(
        &mut self,
        bytes: &[u8],
        mut each: impl FnMut(&[u8], &Session),
    ) -> Result<(), Violation> {
        let (mut verdict, mut outbound) = (Ok(()), std::mem::take(&mut self.session.outbound));
        outbound.push(bytes, |packet| {
            if verdict.is_ok() {
                verdict = self.check_packet(packet);
            }
            each(packet, &self.session);
        });
        self.session.outbound = outbound;
        let verdict = verdict.and_then(|()| self.check_unfinished());
        if self.violated {
            return Ok(());
        }
        self.violated = verdict.is_err();
        verdict
    }

    /// The start of a packet that the client has not finished.
    pub fn unfinished(&self) -> &[u8] {
        self.session.unfinished()
    }

    fn check_packet(&mut self, packet: &[u8]) -> Result<(), Violation> {
        self.check_turn(packet[0])?;
        if self.answers_a_ping(packet[0]) && packet.len() == 2 {
            return Ok(());
        }
        let followed = self.session.sent(&wire::check(packet, Sender::Client)?);
        if self.session.broker_misbehaved() { Ok(()) } else { followed }
    }

    fn check_unfinished(&self) -> Result<(), Violation> {
        let Some(&first_byte) = self.unfinished().first() else { return Ok(()) };
        self.check_turn(first_byte)?;
        if !self.answers_a_ping(first_byte) {
            wire::check_first_byte(first_byte, Sender::Client)?;
        }
        let is_framed = wire::framing(self.unfinished()) != Framing::Broken;
        if is_framed { Ok(()) } else { Err(Violation::fifth_length_byte()) }
    }

    /// No server may send PINGREQ, so what a client makes of one is not scored.
    fn answers_a_ping(&self, first_byte: u8) -> bool {
        self.session.broker_misbehaved() && first_byte == 0xd0
    }

    fn check_turn(&self, first_byte: u8) -> Result<(), Violation> {
        let is_connect = first_byte >> 4 == 1;
        Violation::unless(!self.session.disconnected, "MQTT-3.14.4-2", "bytes follow DISCONNECT")?;
        Violation::unless(
            self.session.connected || is_connect,
            "MQTT-3.1.0-1",
            "the first packet is not CONNECT",
        )?;
        Violation::unless(
            !(self.session.connected && is_connect),
            "MQTT-3.1.0-2",
            "a second CONNECT is sent",
        )
    }
}
