//! Arguments that MQTT, or C, does not allow.

use crate::cases::mqtt::arguments::refuses_each;
use crate::cases::mqtt::arguments::with_will;
use crate::cases::prelude::*;

/// A string that holds U+0000, which C cannot pass, is refused.
#[case(finding = "F-26", checks = "1.5.3-2 4.7.3-2")]
fn nul_in_a_string(t: &Test) -> Outcome {
    let name = "a\0b";
    let requests =
        [Publish::bytes(name, "x").into(), Call::subscribe(name), Call::unsubscribe(name)];
    let connects =
        [Connect::new(name).into(), with_will(name), plain_connect().login(name, "p").into()];
    refuses_each(t, requests.into_iter().chain(connects))
}
