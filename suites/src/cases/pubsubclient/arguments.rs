//! Arguments that MQTT, or C, does not allow.

use crate::cases::mqtt::arguments::refuses_each;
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

/// A NULL client id is refused, or taken as empty.
#[case(finding = "F-24")]
fn null_client_id(t: &Test) -> Outcome {
    let accepted = t.client()?.tries(Connect::new(Arg::Null));
    t.expect_whole_or_refused(accepted, |_| connect_packet(t, 0x02, &[""]))
}

/// A NULL text is published as an empty payload, or refused.
#[case(finding = "F-55")]
fn null_text(t: &Test) -> Outcome {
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
    let accepted = t.client()?.tries(plain_connect().will("w/t", Arg::Null, 0, false));
    t.expect_whole_or_refused(accepted, |_| connect_packet(t, 0x06, &[CLIENT_ID, "w/t", ""]))
}

/// `beginPublish` and `publish_P` refuse an illegal topic, as `publish` does.
#[case(finding = "F-26", needs(Streaming, PublishP), checks = "3.3.2-2 4.7.3-1")]
fn illegal_streamed_topic(t: &Test) -> Outcome {
    let calls = |topic| {
        [Call::begin_publish(topic, 0), Publish::bytes(topic, "x").progmem(Memory::Flash).into()]
    };
    refuses_each(t, ["", "a/#"].into_iter().flat_map(calls))
}

/// `beginPublish` refuses a length that makes the packet longer than MQTT allows.
#[case(finding = "F-33", needs(Streaming))]
fn packet_over_the_protocol_limit(t: &Test) -> Outcome {
    refuses_each(
        t,
        [268_435_451, 0xffff_ffff, usize::MAX].map(|length| Call::begin_publish("a/b", length)),
    )
}
