//! What the cases of `beginPublish` and `publish_P` share: only the topic passes through the buffer.

use crate::cases::prelude::*;

#[derive(Clone, Copy)]
pub enum Unbuffered {
    Streamed,
    Flash,
}

impl Unbuffered {
    /// The call that is given the topic.
    fn opening(self, t: &Test, topic: &str, payload: &[u8], qos: Option<u8>) -> Call {
        let length = payload.len() as u64;
        match self {
            Self::Streamed => {
                Extension::BeginPublish { topic: topic.into(), length, qos, retain: false }.into()
            }
            Self::Flash => {
                Publish { qos, ..Publish::bytes(topic, payload) }.progmem(plainest_memory(t)).into()
            }
        }
    }

    /// Says whether the message was taken.
    fn send(self, t: &Test, client: Client, topic: &str, payload: &[u8], qos: Option<u8>) -> bool {
        let accepted = client.tries(self.opening(t, topic, payload, qos));
        match self {
            Self::Streamed if accepted => {
                client.call(Call::write(payload));
                client.tries(Extension::EndPublish)
            }
            Self::Streamed => false,
            // Whether it reports a long message as sent is F-53's to judge.
            Self::Flash => accepted || !t.network.sent().is_empty(),
        }
    }
}

/// Sweeps the topic around the largest that the buffer holds, behind a fixed header of each size.
pub fn expect_topic_in_bounds(t: &Test, how: Unbuffered) -> Outcome {
    let short = [-2, -1, 0, 1, 2, 3, 4, 5, 8, 64, 256, 300, 65_536].map(|excess| (excess, 1));
    // A long payload is slow to send, so each is tried only where its header first overflows.
    let long = [(0, 128), (3, 128), (2, 1 << 14), (1, 1 << 21)];
    let levels =
        [None, Some(1)].into_iter().filter(|qos| t.offers(&how.opening(t, "a", b"", *qos)));
    let (excess, length) = t.each_named(short.into_iter().chain(long), |(excess, length)| {
        format!("bytes over {excess}, payload length {length}")
    });
    let buffers = Buffer::all(t).into_iter().take(if length > 128 { 1 } else { usize::MAX });
    let (buffer, qos) = (t.each("buffer", buffers), t.each("QoS", levels));
    let client = connected_with(t, buffer, Sink::Callback)?;
    let room = client.send_capacity() - HEADER_ROOM - 2 - qos.map_or(0, |_| 2);
    let (topic, payload) = (abc(room.saturating_add_signed(excess)), vec![b'x'; length]);
    if length > 1 << 20 && how.send(t, client, &abc(room + 300), b"x", qos) {
        // The topic does not pass through the buffer, so the slow payload would show no more.
        let message = |id| publish(&abc(room + 300), "x").qos(qos.unwrap_or(0), id);
        return t.expect_whole_or_refused(true, message);
    }
    let accepted = how.send(t, client, &topic, &payload, qos);
    if !accepted && excess <= 0 {
        // A guard that is too strict is charged to the finding only once its trigger has been met.
        how.send(t, client, &abc(room + 300), b"x", qos);
    }
    expect(accepted || excess > 0, "a topic that fits the buffer is sent", "it is refused")?;
    t.expect_whole_or_refused(accepted, |id| publish(&topic, &payload).qos(qos.unwrap_or(0), id))?;
    client.expect_alive_or_closed()
}
