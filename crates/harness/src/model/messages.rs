//! The messages that have arrived, and the deliveries and answers that they call for.

use std::collections::{BTreeSet, VecDeque};

use mock_transport::Session;
use mock_transport::notation::Quote;
use mock_transport::wire::{self, Publish};

use super::setup::Setup;
use crate::failure::{Outcome, Symptom, wrong};

/// How far past an optional message a delivery is matched with a twin that is due.
const LOOKAHEAD: usize = 64;

const PUBREC: u8 = 0x50;
const PUBCOMP: u8 = 0x70;

#[derive(Clone)]
struct Message {
    topic: Vec<u8>,
    payload: Vec<u8>,
    /// It must be delivered. Any other may be.
    is_due: bool,
    /// With a stream set, the callback may get only its start.
    may_be_cut: bool,
    /// The id of a QoS 2 message whose PUBREL has not come, until when it may be held back.
    unreleased: Option<u16>,
}

#[derive(Default)]
pub struct Messages {
    undelivered: VecDeque<Message>,
    /// The QoS 2 ids whose PUBREL has not come on this connection. A PUBLISH under one is a repeat.
    receiving: BTreeSet<u16>,
    /// Those of earlier connections. Whether their session lives on is the client's to know.
    doubtful: BTreeSet<u16>,

    speaks_qos2: bool,
    /// Settings changed while bytes were on their way.
    is_unsettled: bool,
    /// The message that was delivered last came in a packet that fills the buffer.
    pub last_was_full: bool,
}

impl Messages {
    /// Says whether a right client may close on it, as one that cannot subscribe at QoS 2 may.
    pub fn arrived(&mut self, publish: &Publish, fits: bool, setup: &Setup) -> bool {
        let unreleased = publish.id.filter(|_| publish.qos == 2);
        if unreleased.is_some_and(|id| !self.receiving.insert(id)) {
            return true;
        }
        let is_due =
            fits && setup.has_callback && unreleased.is_none_or(|id| !self.doubtful.contains(&id));
        let (topic, payload) = (publish.topic.to_vec(), publish.payload.to_vec());
        let may_be_cut = !fits;
        self.undelivered.push_back(Message { topic, payload, is_due, may_be_cut, unreleased });
        unreleased.is_some() || is_discouraged(publish.topic)
    }

    /// A PUBREL has arrived. Says whether the client was waiting for it.
    pub fn released(&mut self, id: u16) -> bool {
        let held = self.undelivered.iter_mut().rev().find(|held| held.unreleased == Some(id));
        if let Some(message) = held {
            message.unreleased = None;
        }
        self.receiving.remove(&id)
    }

    /// The client has sent a packet with this first byte.
    pub fn sent(&mut self, first_byte: u8) {
        self.speaks_qos2 |= first_byte == PUBREC;
    }

    pub fn delivered(&mut self, topic: &[u8], payload: &[u8], has_stream: bool) -> Outcome {
        let is_it = |message: &Message| message.topic == topic && message.payload == payload;
        let is_its_start = |message: &Message| {
            let may_be_cut = has_stream && (message.may_be_cut || self.is_unsettled);
            may_be_cut && message.topic == topic && message.payload.starts_with(payload)
        };
        let first = self.undelivered.iter().position(|next| is_it(next) || is_its_start(next));
        let Some((at, taken)) = first.and_then(|at| Some((at, self.undelivered.remove(at)?)))
        else {
            return wrong(
                Symptom::FalseMessage,
                "only what the broker has validly sent is delivered, whole and once",
                format!("delivers {} on {}", Quote(payload), Quote(topic)),
            );
        };
        self.last_was_full = taken.may_be_cut;
        // The client may have dropped that one and delivered a later twin, which is then not owed.
        let mut later = self.undelivered.range_mut(at..).take(LOOKAHEAD);
        if !taken.is_due
            && let Some(twin) = later.find(|twin| twin.is_due && is_it(twin))
        {
            twin.is_due = false;
            twin.unreleased = twin.unreleased.or(taken.unreleased);
            self.last_was_full = false;
        }
        Ok(())
    }

    pub fn make_optional(&mut self) {
        self.is_unsettled |= !self.undelivered.is_empty();
        self.undelivered.iter_mut().for_each(|message| message.is_due = false);
    }

    /// The connection has closed.
    pub fn forgive(&mut self) {
        self.make_optional();
        self.doubtful.append(&mut self.receiving);
    }

    /// The client has had its time.
    pub fn settle(&mut self, session: &Session) -> Outcome {
        let is_lost = |message: &&Message| message.is_due && message.unreleased.is_none();
        if let Some(Message { topic, payload, .. }) = self.undelivered.iter().find(is_lost) {
            let expected = format!("delivers {} on {}, or closes", Quote(payload), Quote(topic));
            return wrong(Symptom::LostMessage, expected, "it does neither");
        }
        if let Some(answer) = session.owed().find(|answer| answer[0] != PUBCOMP || self.speaks_qos2)
        {
            let expected = format!("sends {}, or closes", wire::describe(&answer));
            return wrong(Symptom::Unacknowledged, expected, "it does neither");
        }
        self.undelivered.retain(|message| message.unreleased.is_some());
        self.is_unsettled = false;
        Ok(())
    }
}

/// Whether it holds a character on which section 1.5.3 lets a receiver close.
fn is_discouraged(topic: &[u8]) -> bool {
    let is_non_character =
        |point: u32| point & 0xfffe == 0xfffe || (0xfdd0..=0xfdef).contains(&point);
    let mut letters = topic.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    letters.any(|letter| letter.is_control() || is_non_character(letter.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A payload, whether it fits the buffer, and what a right client may deliver of it.
    const FATES: [(&str, bool, Option<&str>); 8] = [
        ("", true, Some("")),
        ("a", true, Some("a")),
        ("ab", true, Some("ab")),
        ("ab", false, Some("ab")),
        ("ab", false, Some("a")),
        ("ab", false, None),
        ("ac", false, Some("a")),
        ("a", false, Some("")),
    ];

    #[test]
    fn every_right_run_of_five_look_alikes_passes() {
        for number in 0..FATES.len().pow(5) {
            let run = [0, 1, 2, 3, 4].map(|at| FATES[number / FATES.len().pow(at) % FATES.len()]);
            let mut messages = arrived(run.map(|(payload, fits, _)| (payload, fits)));
            for payload in run.iter().filter_map(|(.., delivered)| *delivered) {
                assert!(messages.delivered(b"t", payload.as_bytes(), true).is_ok(), "{run:?}");
            }
            assert!(messages.settle(&Session::default()).is_ok(), "{run:?}");
        }
    }

    #[test]
    fn look_alikes_excuse_no_loss_and_no_repeat() {
        let twins = || arrived([("ab", false), ("a", true), ("a", true)]);
        let after = |deliveries| {
            let mut messages = twins();
            (0..deliveries).all(|_| messages.delivered(b"t", b"a", true).is_ok())
                && messages.settle(&Session::default()).is_ok()
        };
        assert_eq!([0, 1, 2, 3, 4].map(after), [false, false, true, true, false]);
    }

    fn arrived(payloads: impl IntoIterator<Item = (&'static str, bool)>) -> Messages {
        let message = |(payload, fits): (&str, bool)| Message {
            topic: b"t".into(),
            payload: payload.into(),
            is_due: fits,
            may_be_cut: !fits,
            unreleased: None,
        };
        Messages { undelivered: payloads.into_iter().map(message).collect(), ..Messages::default() }
    }
}
