//! Arguments that MQTT, or C, does not allow.

use crate::cases::mqtt::arguments::{overloads, refuses_each};
use crate::cases::prelude::*;

/// `subscribe` and `unsubscribe` refuse a NULL filter.
#[case(finding = "F-08")]
fn null_filter(t: &Test) -> Outcome {
    refuses_each(
        t,
        [
            Call::subscribe(Arg::Null),
            Call::subscribe_at(Arg::Null, 1),
            Call::unsubscribe(Arg::Null),
        ],
    )
}

/// By each overload, `connect` sends these flags and fields, or refuses and can then be called again.
fn expect_null_taken_as_empty(t: &Test, options: Connect, flags: u8, fields: &[&str]) -> Outcome {
    let (client, call) = (t.client()?, t.each_offered_call(overloads(options)));
    let packet = match call {
        Call::Connect(Connect { login: None, .. }) => connect_packet(t, flags, fields),
        _ => connect_packet(t, flags | 0xc0, &[fields, &["u", "p"]].concat()),
    };
    t.expect_whole_or_refused(client.tries(call), |_| packet.clone())?;
    expect_recovers(t, client)
}

/// A NULL client id is refused, or taken as empty.
#[case(finding = "F-24")]
fn null_client_id(t: &Test) -> Outcome {
    expect_null_taken_as_empty(t, Connect::new(Arg::Null), 0x02, &[""])
}

/// A NULL text is published as an empty payload, or refused. A NULL topic is refused, and a
/// `write` of NULL takes nothing.
#[case(finding = "F-55")]
fn null_text(t: &Test) -> Outcome {
    if t.each("NULL is", ["the text", "another argument"]) != "the text" {
        let message = Publish::bytes(Arg::Null, "x");
        let calls =
            [message.clone().into(), message.progmem(Memory::Flash).into(), Call::write(Arg::Null)];
        let call = t.each_offered_call(calls);
        return t.connected()?.must_refuse(call);
    }
    let plain = Publish::text("a/b", Arg::Null);
    let retained = plain.clone().retain(true);
    let calls = [plain, retained.clone(), retained.progmem(Memory::Flash)].map(Call::from);
    let call = t.each_offered_call(calls);
    let retain = matches!(call, Call::Publish(Publish { retain: Some(true), .. }));
    let accepted = t.connected()?.tries(call);
    t.expect_whole_or_refused(accepted, |_| publish("a/b", "").retain(retain))
}

/// A NULL will message is refused, or taken as empty.
#[case(finding = "F-24")]
fn null_will_message(t: &Test) -> Outcome {
    let options = plain_connect().will("w/t", Arg::Null, 0, false);
    expect_null_taken_as_empty(t, options, 0x06, &[CLIENT_ID, "w/t", ""])
}

/// `beginPublish` and `publish_P` refuse an illegal topic, as `publish` does.
#[case(finding = "F-26", checks = "3.3.2-2 4.7.3-1")]
fn illegal_streamed_topic(t: &Test) -> Outcome {
    let calls = |topic| {
        [Call::begin_publish(topic, 0), Publish::bytes(topic, "x").progmem(Memory::Flash).into()]
    };
    refuses_each(t, [&b""[..], b"a/#", b"a/+/b", b"\xc0\xaf"].into_iter().flat_map(calls))
}

/// `beginPublish` refuses a length that makes the packet longer than MQTT allows, even if the sum wraps.
#[case(finding = "F-33", needs(Streaming))]
fn packet_over_the_protocol_limit(t: &Test) -> Outcome {
    let topic = abc(t.each("topic length", [3, 40]));
    let fields = 2 + topic.len();
    let limits = [(1 << 28) - 1, (1 << 31) - 1, 0xffff_ffff, usize::MAX];
    let lengths = limits.into_iter().flat_map(|limit| [limit - fields + 1, limit]);
    refuses_each(t, lengths.map(|length| Call::begin_publish(&topic, length)))
}
