//! Well-formed messages at QoS 0.

use crate::cases::prelude::*;

/// With nothing to read, `loop` keeps the connection and returns at once, or after its usual rest.
#[case]
fn idle_loop_returns_at_once(t: &Test) -> Outcome {
    expect(t.connected()?.poll(), "loop() keeps the connection", "it reports its end")?;
    expect_within("the longest call", t.longest_call(), 0..=LOOP_PERIOD)?;
    t.expect_nothing_delivered()
}
