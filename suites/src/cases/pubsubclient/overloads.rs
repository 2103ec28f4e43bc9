//! The overloads that forks have added for `F()` and `String`. Each sends what it was given.

use crate::cases::prelude::*;

type Form = fn(Vec<u8>) -> Arg;

const WRAPPED: [Form; 2] = [Arg::Flash, Arg::String];

/// Lengths of a name: the least, and some past the pieces in which flash is copied.
fn each_name(t: &Test) -> String {
    abc(t.each("length", [1, 33, 90]))
}

/// Every overload of `publish` and `publish_P` that takes such a topic or such a text.
fn publishes(topic: &str, payload: &str) -> Vec<Publish> {
    let forms = [Arg::Bytes, Arg::Flash, Arg::String];
    let mut shapes = Vec::new();
    for topic in forms.map(|form| form(topic.into())) {
        shapes.extend(WRAPPED.map(|form| Publish::text(topic.clone(), form(payload.into()))));
        if topic.is_wrapped() {
            let plain = [Publish::text(topic.clone(), payload), Publish::bytes(topic, payload)];
            shapes.extend(plain.clone().map(|it| it.progmem(Memory::Flash)));
            shapes.extend(plain);
        }
    }
    let with_flags = |it: Publish| {
        let retained = it.clone().retain(true);
        [it.clone(), retained.clone(), retained.qos(0), it.qos(1)]
    };
    shapes.into_iter().flat_map(with_flags).collect()
}

/// `publish` sends the topic, payload, QoS and retain flag that it was given.
#[case]
fn publishes_what_it_was_given(t: &Test) -> Outcome {
    let (topic, payload) = (each_name(t), t.each("payload", ["hello", ""]));
    let calls = publishes(&topic, payload).into_iter().map(Call::from);
    let call = t.each_offered_call(calls);
    let Call::Publish(Publish { qos, retain, .. }) = call else { unreachable!() };
    t.connected()?.must(call)?;
    let message = publish(&topic, payload).retain(retain == Some(true));
    t.expect_sent_with_id(|id| [message.clone().qos(qos.unwrap_or(0), id)]).map(drop)
}

/// `beginPublish` sends the topic, QoS and retain flag that it was given.
#[case(needs(Streaming))]
fn streams_to_the_topic_given(t: &Test) -> Outcome {
    let topic = each_name(t);
    let (qos, retain) = (t.each("QoS", [None, Some(1)]), t.each("retain", [false, true]));
    let begin = |form: Form| {
        Extension::BeginPublish { topic: form(topic.clone().into()), length: 2, qos, retain }.into()
    };
    let (call, client) = (t.each_offered_call(WRAPPED.map(begin)), t.connected()?);
    client.must(call)?;
    client.must(Call::write("hi"))?;
    client.must(Extension::EndPublish)?;
    let message = publish(&topic, "hi").retain(retain);
    t.expect_sent_with_id(|id| [message.clone().qos(qos.unwrap_or(0), id)]).map(drop)
}

/// `subscribe` sends the filter and the QoS that it was given.
#[case]
fn subscribes_to_the_filter_given(t: &Test) -> Outcome {
    let (filter, qos) = (each_name(t) + "/#", t.each("QoS", [None, Some(0), Some(1)]));
    let calls = WRAPPED.map(|form| Call::Subscribe { filter: form(filter.clone().into()), qos });
    let call = t.each_offered_call(calls);
    t.connected()?.must(call)?;
    t.expect_sent_with_id(|id| [subscribe(id, &filter, qos.unwrap_or(0))]).map(drop)
}

/// `unsubscribe` sends the filter that it was given.
#[case]
fn unsubscribes_from_the_filter_given(t: &Test) -> Outcome {
    let filter = each_name(t) + "/#";
    let call =
        t.each_offered_call(WRAPPED.map(|form| Call::unsubscribe(form(filter.clone().into()))));
    t.connected()?.must(call)?;
    t.expect_sent_with_id(|id| [unsubscribe(id, &filter)]).map(drop)
}

/// `connect` sends the client id that it was given as a `String`.
#[case]
fn connects_with_the_id_given(t: &Test) -> Outcome {
    t.client()?.must(Connect::new(Arg::String(CLIENT_ID.into())))?;
    t.expect_sent([connect_packet(t, 0x02, &[CLIENT_ID])])
}
