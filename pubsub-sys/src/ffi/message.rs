//! What the callback is given.

use super::machine::{Machine, Pointer};

/// What a client's memory holds before its constructor runs, so that a forgotten member shows.
pub(super) const DIRT: u8 = 0xA5;

/// A length above this is a wrapped or uninitialised one.
const LONGEST_PAYLOAD: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub struct Delivery {
    pub topic: Pointer,
    pub payload: Pointer,
    pub length: u64,
}

/// The callback's arguments. Each method goes to the library's memory anew, as a sketch would, and
/// through instrumented code, so that a bad pointer ends in a sanitizer report.
pub struct Message {
    pub(super) delivery: Delivery,
    pub(super) machine: &'static dyn Machine,
    /// The block of the client object, and its size.
    pub(super) client: (Pointer, usize),
}

impl Message {
    /// The length as the library gave it, however absurd.
    pub fn length(&self) -> u64 {
        self.delivery.length
    }

    pub fn topic(&self) -> Vec<u8> {
        let topic = self.delivery.topic;
        self.machine.read(topic, self.machine.text_length(topic))
    }

    /// Whether the length is at most 16 MiB.
    pub fn has_possible_length(&self) -> bool {
        self.delivery.length <= LONGEST_PAYLOAD
    }

    /// `None` if the length is over 16 MiB.
    pub fn payload(&self) -> Option<Vec<u8>> {
        let Delivery { payload, length, .. } = self.delivery;
        self.has_possible_length().then(|| self.machine.read(payload, length as usize))
    }

    /// Writes a NUL at `payload[length]`, as many sketches do. ASan cannot see that overflow a
    /// buffer inside the client object, so this returns the byte that it overwrote there, unless
    /// that was 0 or had never been written.
    pub fn terminate(&self) -> Option<u8> {
        let Delivery { payload, length, .. } = self.delivery;
        let end = payload.wrapping_add(length);
        let is_in_client =
            end.wrapping_sub(self.machine.address(self.client.0)) < self.client.1 as u64;
        let overwritten = is_in_client.then(|| self.machine.read(end, 1)[0]);
        self.machine.terminate(payload, length);
        overwritten.filter(|byte| ![0, DIRT].contains(byte))
    }
}
