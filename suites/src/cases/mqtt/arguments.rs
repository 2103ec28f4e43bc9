//! Arguments that MQTT, or C, does not allow.

use crate::cases::prelude::*;

const NOT_UTF8: [&[u8]; 4] = [b"\xc0\xaf", b"a\xff", b"\xed\xa0\x80", b"\xe2\x82"];

pub fn with_will(topic: impl Into<Arg>) -> Call {
    plain_connect().will(topic, "m", 0, false).into()
}

/// A `connect` is tried on a new client, and any other call on a connected one.
pub fn client_for<'a>(t: &'a Test, call: &Call) -> Outcome<Client<'a>> {
    if matches!(call, Call::Connect(_)) { t.client() } else { t.connected() }
}

pub fn refuses_each(t: &Test, calls: impl IntoIterator<Item = Call>) -> Outcome {
    let call = t.each_call(calls);
    client_for(t, &call)?.must_refuse(call)
}

/// A will QoS above 2 is refused.
#[case(finding = "F-25", checks = "3.1.2-14")]
fn will_qos_above_2(t: &Test) -> Outcome {
    refuses_each(t, [3, 4, 8, 16].map(|qos| plain_connect().will("w", "m", qos, false).into()))
}

/// An empty client id never goes out with CleanSession clear.
#[case(finding = "F-25", needs(KeepSession), checks = "3.1.3-7")]
fn empty_id_keeping_its_session(t: &Test) -> Outcome {
    t.client()?.call(Connect::new("").clean(false));
    t.expect_lawful()
}

/// A password never goes out without a user name.
#[case(finding = "F-25", checks = "3.1.2-22")]
fn password_without_a_user(t: &Test) -> Outcome {
    let user = t.each("user", [Arg::Null, "".into()]);
    t.client()?.call(plain_connect().login(user, "secret"));
    t.expect_lawful()
}

/// An empty topic, filter or will topic is refused.
#[case(finding = "F-26", checks = "4.7.3-1")]
fn empty_topic_or_filter(t: &Test) -> Outcome {
    refuses_each(
        t,
        [Publish::bytes("", "x").into(), Call::subscribe(""), Call::unsubscribe(""), with_will("")],
    )
}

/// A topic that holds a wildcard is refused.
#[case(finding = "F-26", checks = "3.3.2-2 4.7.1-1")]
fn wildcard_in_a_topic(t: &Test) -> Outcome {
    refuses_each(t, ["a/#", "+", "a+b"].map(|topic| Publish::bytes(topic, "x").into()))
}

/// A will topic that holds a wildcard is refused.
#[case(finding = "F-26", checks = "4.7.1-1")]
fn wildcard_in_a_will_topic(t: &Test) -> Outcome {
    refuses_each(t, ["w/#", "w/+"].map(with_will))
}

fn refuses_filters(t: &Test, filters: [&str; 3]) -> Outcome {
    refuses_each(
        t,
        filters.into_iter().flat_map(|filter| [Call::subscribe(filter), Call::unsubscribe(filter)]),
    )
}

/// A filter whose `#` is not a whole last level is refused.
#[case(finding = "F-26", checks = "4.7.1-2")]
fn misplaced_hash(t: &Test) -> Outcome {
    refuses_filters(t, ["a#", "a/#/b", "#a"])
}

/// A filter whose `+` is not a whole level is refused.
#[case(finding = "F-26", checks = "4.7.1-3")]
fn misplaced_plus(t: &Test) -> Outcome {
    refuses_filters(t, ["a+", "a/+b", "++"])
}

/// A topic or filter that is not UTF-8 is refused.
#[case(finding = "F-26", checks = "1.5.3-1 3.3.2-1 3.8.3-1 3.10.3-1")]
fn topic_not_utf8(t: &Test) -> Outcome {
    let calls =
        |name| [Publish::bytes(name, "x").into(), Call::subscribe(name), Call::unsubscribe(name)];
    refuses_each(t, NOT_UTF8.into_iter().flat_map(calls))
}

/// A client id, will topic or user name that is not UTF-8 is refused.
#[case(finding = "F-26", checks = "1.5.3-1 3.1.3-4 3.1.3-10 3.1.3-11")]
fn connect_string_not_utf8(t: &Test) -> Outcome {
    let calls = |name| {
        [Connect::new(name).into(), with_will(name), plain_connect().login(name, "p").into()]
    };
    refuses_each(t, NOT_UTF8.into_iter().flat_map(calls))
}

/// A topic or filter of more than 65,535 bytes is refused, however large the buffer.
#[case(finding = "F-33", checks = "4.7.3-3")]
fn topic_over_65535_bytes(t: &Test) -> Outcome {
    let name = abc(65_536 + 1);
    let call = match t.each("call", ["publish", "subscribe", "unsubscribe"]) {
        "publish" => Publish::bytes(name, "x").into(),
        "subscribe" => Call::subscribe(name),
        _ => Call::unsubscribe(name),
    };
    t.client()?.with_buffer(70_000)?.connected()?.must_refuse(call)
}
