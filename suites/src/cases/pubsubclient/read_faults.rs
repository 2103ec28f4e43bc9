//! Sweeps: a split, a stall, a failed read and a drop at every byte that a client receives.

use crate::cases::mqtt::read_faults::Conversation;
use crate::cases::prelude::*;

/// Wherever one `read()` gives -1 although bytes are available, the client tries again or closes.
#[case(finding = "F-15", checks = "4.8.0-2")]
fn failed_read_at_every_byte(t: &Test) -> Outcome {
    Conversation::plain(t)?.with_fault_at_each_byte(t, Fault::FailRead).expect_complete_or_closed(t)
}
