//! What goes into CONNECT.

use crate::cases::mqtt::connect::expect_connect;
use crate::cases::prelude::*;

/// A will's QoS, retain flag and message are ignored when its topic is NULL.
#[case(checks = "3.1.2-11 3.1.2-13 3.1.2-15")]
fn ignores_a_will_without_a_topic(t: &Test) -> Outcome {
    expect_connect(t, plain_connect().will(Arg::Null, "gone", 2, true), 0x02, &[CLIENT_ID])
}

/// NULL for both credentials means that there are none.
#[case(checks = "3.1.2-18 3.1.2-20")]
fn omits_null_credentials(t: &Test) -> Outcome {
    expect_connect(t, plain_connect().login(Arg::Null, Arg::Null), 0x02, &[CLIENT_ID])
}

/// A password is binary: its bytes go out unchanged.
#[case(checks = "3.1.2-21")]
fn sends_a_binary_password(t: &Test) -> Outcome {
    let password = [0xff, 0x01, 0xc0];
    t.client()?.must(plain_connect().login("u", password))?;
    let without_password = connect_packet(t, 0xc2, &[CLIENT_ID, "u"]);
    t.expect_sent([frame(0x10, [&without_password[2..], &field(password)].concat())])
}
