//! What one connection's packets call for, and what they excuse.

use mock_transport::notation::Excerpt;
use mock_transport::wire::{self, Body};
use mock_transport::{Arrival, Millis, Network, Session};

use super::messages::Messages;
use super::setup::{Setup, Trouble};
use crate::failure::{Outcome, Symptom, Violates, wrong};
use crate::habit::Habit;

#[derive(Default)]
pub struct Connection {
    opened: Millis,
    pub last_arrival: Millis,
    /// What the last write that was cut short left over.
    cut_off: Vec<u8>,
    pub has_subscribed: bool,
    /// How many bytes `flush()` has dropped in the call under way.
    pub dropped_input: usize,
}

impl Connection {
    pub fn new(now: Millis) -> Self {
        Self { opened: now, last_arrival: now, ..Self::default() }
    }

    /// The start of a packet can be reason enough to close, and a fork may run its timers early.
    pub fn may_time_out(&self, now: Millis, setup: &Setup, session: &Session) -> bool {
        !session.arriving().is_empty()
            || session.malformed.is_some()
            || setup.shortest_timer == 0
            || setup.is_slow && now - self.opened >= setup.shortest_timer / 2
    }

    pub fn wrote(&mut self, taken: &[u8], left: &[u8], session: &Session) -> Outcome {
        if session.unfinished().is_empty() {
            self.cut_off.clear();
        }
        let resumed = taken.len().min(self.cut_off.len());
        if taken[..resumed] != self.cut_off[..resumed] {
            let expected =
                format!("the rest of the packet ({}), or a close", Excerpt(&self.cut_off));
            return wrong(Symptom::Splice, expected, format!("sends {}", Excerpt(taken)));
        }
        self.cut_off.drain(..resumed);
        if self.cut_off.is_empty() {
            self.cut_off.extend(left);
        }
        Ok(())
    }

    /// A call has returned. Input may be dropped only from a session that is over.
    pub fn expect_input_kept(&mut self, network: &Network) -> Outcome {
        let dropped = std::mem::take(&mut self.dropped_input);
        let goes_on = |session: &Session| session.accepted == Some(true) && !session.disconnected;
        if dropped == 0 || !network.is_up() || network.session(goes_on) != Some(true) {
            return Ok(());
        }
        let actual = format!("its flush() drops {dropped} bytes of input");
        wrong(Symptom::DropsInput, "input is read, or the client closes", actual)
    }

    /// A streamed `write()` that reports a short count has made the rest its caller's business.
    pub fn leave_the_rest_to_the_caller(&mut self) {
        self.cut_off.clear();
    }

    pub fn received(
        &self,
        arrival: &Arrival,
        setup: &Setup,
        trouble: &mut Trouble,
        messages: &mut Messages,
    ) {
        // Some forks keep the last byte for a NUL.
        let fits = arrival.packet.len() < setup.capacity();
        // The standard leaves a padded Remaining Length open.
        let is_padded = matches!(wire::declared(arrival.packet), Some((header @ 3.., _)) if arrival.packet[header - 1] == 0);
        let is_odd = match arrival.checked.as_ref().map(|decoded| &decoded.body) {
            Err(_) => true,
            Ok(_) if arrival.is_first => false,
            Ok(Body::Publish(publish)) => messages.arrived(
                publish,
                fits,
                setup.has_callback
                    && (self.has_subscribed || setup.habits[Habit::NeedsSubscription] == 0),
            ),
            Ok(Body::Pubrel(id)) => !messages.released(*id),
            Ok(Body::Suback(_, codes)) => !arrival.is_awaited || !matches!(codes, [0 | 1]),
            Ok(_) => !arrival.is_awaited,
        };
        trouble.excuses_closing |= is_odd || is_padded || !fits;
    }
}

/// The client, which is still connected, has met nothing that it must close on.
pub fn expect_no_reason_to_close(session: &Session) -> Outcome {
    let stays =
        |expected: String| wrong(Symptom::StaysConnected, expected, "the connection stays up");
    match &session.malformed {
        Some(violation) => stays(format!("the client closes (MQTT-4.8.0-1), since {violation}"))
            .violates(violation.statements_for_a_receiver()),
        None if session.disconnected => {
            stays("the client closes (MQTT-3.14.4-1), since it has sent DISCONNECT".into())
                .violates("3.14.4-1")
        }
        None => Ok(()),
    }
}
