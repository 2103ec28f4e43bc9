//! SUBSCRIBE, UNSUBSCRIBE and their answers.

use crate::cases::prelude::*;

/// With no QoS given, it asks for 0.
#[case]
fn defaults_to_qos0(t: &Test) -> Outcome {
    t.connected()?.must(Call::subscribe("a/b"))?;
    t.expect_sent_with_id(|id| [subscribe(id, "a/b", 0)]).map(drop)
}
