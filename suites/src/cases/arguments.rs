//! Arguments that MQTT, or C, does not allow.

use super::prelude::*;

const NOT_UTF8: [&[u8]; 4] = [b"\xc0\xaf", b"a\xff", b"\xed\xa0\x80", b"\xe2\x82"];

fn with_will(topic: impl Into<Arg>) -> Call {
    plain_connect().will(topic, "m", 0, false).into()
}

/// A `connect` is tried on a new client, and any other call on a connected one.
fn client_for<'a>(t: &'a Bench, call: &Call) -> Outcome<Client<'a>> {
    if matches!(call, Call::Connect(_)) { t.client() } else { t.connected() }
}

fn refuses_each(t: &Bench, calls: impl IntoIterator<Item = Call>) -> Outcome {
    let call = t.each_call(calls);
    client_for(t, &call)?.must_refuse(call)
}

/// `subscribe` and `unsubscribe` refuse a NULL filter.
#[case(sketch, finding = "F-08")]
fn null_filter(t: &Bench) -> Outcome {
    refuses_each(
        t,
        [
            Call::subscribe(Arg::Null),
            Call::subscribe_at(Arg::Null, 1),
            Call::unsubscribe(Arg::Null),
        ],
    )
}

/// A NULL client id is refused, or taken as empty.
#[case(sketch, finding = "F-24")]
fn null_client_id(t: &Bench) -> Outcome {
    let accepted = t.client()?.tries(Connect::new(Arg::Null));
    t.expect_whole_or_refused(accepted, |_| connect_packet(t, 0x02, &[""]))
}

/// A NULL text is published as an empty payload, or refused.
#[case(sketch, finding = "F-55")]
fn null_text(t: &Bench) -> Outcome {
    let plain = Publish::text("a/b", Arg::Null);
    let retained = plain.clone().retain(true);
    let calls = [plain, retained.clone(), retained.progmem(Memory::Flash)].map(Call::from);
    let call = t.each_offered_call(calls);
    let retain = matches!(call, Call::Publish(Publish { retain: Some(true), .. }));
    let accepted = t.connected()?.tries(call);
    t.expect_whole_or_refused(accepted, |_| publish("a/b", "").retain(retain))
}

/// A NULL will message is refused, or taken as empty.
#[case(sketch, finding = "F-24")]
fn null_will_message(t: &Bench) -> Outcome {
    let accepted = t.client()?.tries(plain_connect().will("w/t", Arg::Null, 0, false));
    t.expect_whole_or_refused(accepted, |_| connect_packet(t, 0x06, &[CLIENT_ID, "w/t", ""]))
}

/// A will QoS above 2 is refused.
#[case(mqtt, finding = "F-25", checks = "3.1.2-14")]
fn will_qos_above_2(t: &Bench) -> Outcome {
    refuses_each(t, [3, 4, 8, 16].map(|qos| plain_connect().will("w", "m", qos, false).into()))
}

/// An empty client id never goes out with CleanSession clear.
#[case(mqtt, finding = "F-25", needs(KeepSession), checks = "3.1.3-7")]
fn empty_id_keeping_its_session(t: &Bench) -> Outcome {
    t.client()?.call(Connect::new("").clean(false));
    t.expect_lawful()
}

/// A password never goes out without a user name.
#[case(mqtt, finding = "F-25", checks = "3.1.2-22")]
fn password_without_a_user(t: &Bench) -> Outcome {
    let user = t.each("user", [Arg::Null, "".into()]);
    t.client()?.call(plain_connect().login(user, "secret"));
    t.expect_lawful()
}

/// An empty topic, filter or will topic is refused.
#[case(mqtt, finding = "F-26", checks = "4.7.3-1")]
fn empty_topic_or_filter(t: &Bench) -> Outcome {
    refuses_each(
        t,
        [Publish::bytes("", "x").into(), Call::subscribe(""), Call::unsubscribe(""), with_will("")],
    )
}

/// A topic that holds a wildcard is refused.
#[case(mqtt, finding = "F-26", checks = "3.3.2-2 4.7.1-1")]
fn wildcard_in_a_topic(t: &Bench) -> Outcome {
    refuses_each(t, ["a/#", "+", "a+b"].map(|topic| Publish::bytes(topic, "x").into()))
}

/// A will topic that holds a wildcard is refused.
#[case(mqtt, finding = "F-26", checks = "4.7.1-1")]
fn wildcard_in_a_will_topic(t: &Bench) -> Outcome {
    refuses_each(t, ["w/#", "w/+"].map(with_will))
}

fn refuses_filters(t: &Bench, filters: [&str; 3]) -> Outcome {
    refuses_each(
        t,
        filters.into_iter().flat_map(|filter| [Call::subscribe(filter), Call::unsubscribe(filter)]),
    )
}

/// A filter whose `#` is not a whole last level is refused.
#[case(mqtt, finding = "F-26", checks = "4.7.1-2")]
fn misplaced_hash(t: &Bench) -> Outcome {
    refuses_filters(t, ["a#", "a/#/b", "#a"])
}

/// A filter whose `+` is not a whole level is refused.
#[case(mqtt, finding = "F-26", checks = "4.7.1-3")]
fn misplaced_plus(t: &Bench) -> Outcome {
    refuses_filters(t, ["a+", "a/+b", "++"])
}

/// A topic or filter that is not UTF-8 is refused.
#[case(mqtt, finding = "F-26", checks = "1.5.3-1 3.3.2-1 3.8.3-1 3.10.3-1")]
fn topic_not_utf8(t: &Bench) -> Outcome {
    let calls =
        |name| [Publish::bytes(name, "x").into(), Call::subscribe(name), Call::unsubscribe(name)];
    refuses_each(t, NOT_UTF8.into_iter().flat_map(calls))
}

/// A client id, will topic or user name that is not UTF-8 is refused.
#[case(mqtt, finding = "F-26", checks = "1.5.3-1 3.1.3-4 3.1.3-10 3.1.3-11")]
fn connect_string_not_utf8(t: &Bench) -> Outcome {
    let calls = |name| {
        [Connect::new(name).into(), with_will(name), plain_connect().login(name, "p").into()]
    };
    refuses_each(t, NOT_UTF8.into_iter().flat_map(calls))
}

/// A string that holds U+0000, which C cannot pass, is refused.
#[case(rumqttc, finding = "F-26", checks = "1.5.3-2 4.7.3-2")]
fn nul_in_a_string(t: &Bench) -> Outcome {
    let name = "a\0b";
    let requests =
        [Publish::bytes(name, "x").into(), Call::subscribe(name), Call::unsubscribe(name)];
    let connects =
        [Connect::new(name).into(), with_will(name), plain_connect().login(name, "p").into()];
    refuses_each(t, requests.into_iter().chain(connects))
}

/// `beginPublish` and `publish_P` refuse an illegal topic, as `publish` does.
#[case(sketch, finding = "F-26", needs(Streaming, PublishP), checks = "3.3.2-2 4.7.3-1")]
fn illegal_streamed_topic(t: &Bench) -> Outcome {
    let calls = |topic| {
        [Call::begin_publish(topic, 0), Publish::bytes(topic, "x").progmem(Memory::Flash).into()]
    };
    refuses_each(t, ["", "a/#"].into_iter().flat_map(calls))
}

/// A topic or filter of more than 65,535 bytes is refused, however large the buffer.
#[case(mqtt, finding = "F-33", checks = "4.7.3-3")]
fn topic_over_65535_bytes(t: &Bench) -> Outcome {
    let name = abc(65_536 + 1);
    let call = match t.each("call", ["publish", "subscribe", "unsubscribe"]) {
        "publish" => Publish::bytes(name, "x").into(),
        "subscribe" => Call::subscribe(name),
        _ => Call::unsubscribe(name),
    };
    t.client()?.with_buffer(70_000)?.connected()?.must_refuse(call)
}

/// `beginPublish` refuses a length that makes the packet longer than MQTT allows.
#[case(sketch, finding = "F-33", needs(Streaming))]
fn packet_over_the_protocol_limit(t: &Bench) -> Outcome {
    refuses_each(
        t,
        [268_435_451, 0xffff_ffff, usize::MAX].map(|length| Call::begin_publish("a/b", length)),
    )
}
