//! SUBSCRIBE, UNSUBSCRIBE and their answers.

use crate::cases::mqtt::subscribe::expect_refusal_seen;
use crate::cases::prelude::*;

/// With no QoS given, it asks for 0.
#[case]
fn defaults_to_qos0(t: &Test) -> Outcome {
    t.connected()?.must(Call::subscribe("a/b"))?;
    t.expect_sent_with_id(|id| [subscribe(id, "a/b", 0)]).map(drop)
}

/// A refusal can be seen even if the SUBACK takes its time.
#[case(finding = "F-10")]
fn reports_a_late_refusal(t: &Test) -> Outcome {
    expect_refusal_seen(t, 300)
}
