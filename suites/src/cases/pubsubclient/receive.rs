//! Well-formed messages at QoS 0.

use crate::cases::prelude::*;

/// With nothing to read, `loop` returns true at once.
#[case]
fn idle_loop_returns_at_once(t: &Test) -> Outcome {
    t.connected()?.must(Call::Loop)?;
    expect_within("the time taken", t.network.now(), 0..=LOOP_PERIOD)?;
    t.expect_nothing_delivered()
}
