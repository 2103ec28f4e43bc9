//! The sets of symptoms that several findings share.

use conform_harness::Symptom::{self, *};

pub const MEMORY: &[Symptom] = &[Corruption];
/// The client acts on a packet that it should have closed on, or misreads it.
pub const ACCEPTS: &[Symptom] =
    &[StaysConnected, FalseMessage, FalseSuccess, Unacknowledged, Forbidden];
/// What the client sends is no longer the packets that it was asked for.
pub const BROKEN_STREAM: &[Symptom] =
    &[Splice, Forbidden, Unasked, FalseSuccess, Unacknowledged, StaysConnected];
/// The client has lost its place in its input, and may take what follows for any packet.
pub const LOST_PLACE: &[Symptom] = &[
    FalseMessage,
    LostMessage,
    Unacknowledged,
    StaysConnected,
    Forbidden,
    FalseSuccess,
    Corruption,
    Hang,
];
