//! Setting the callback, and everything that it can call.

use crate::cases::prelude::*;
use crate::cases::pubsubclient::two_clients::new_second;

/// The callback makes these calls when a QoS 1 message on that topic comes.
fn reacting<'a>(
    t: &'a Test,
    topic: &str,
    calls: impl IntoIterator<Item = Call>,
) -> Outcome<Client<'a>> {
    let client = t.connected()?;
    calls.into_iter().for_each(|call| _ = t.call(Call::on_message(call)));
    client.receive(publish(topic, "hello").qos1(0x1234));
    t.call(Sketch::OnMessage(None));
    t.expect_delivered([(topic, "hello")])?;
    Ok(client)
}

/// The message was acknowledged once, before or after the callback. Gives the other packets.
fn sent_besides_the_puback(t: &Test) -> Outcome<Vec<Packet>> {
    let (pubacks, others): (Vec<_>, _) = t.sent().into_iter().partition(|packet| packet[0] == 0x40);
    expect_eq("acknowledgements", pubacks, vec![puback(0x1234)]).map(|()| others)
}

/// A callback that is set while connected gets the next message.
#[case]
fn can_be_set_late(t: &Test) -> Outcome {
    let client = t.client()?.with(Extension::SetCallback(false))?.connected()?;
    client.call(Extension::SetCallback(true));
    client.expect_alive()
}

/// With the callback set to NULL, a message is dropped and the next is still found.
#[case]
fn can_be_cleared(t: &Test) -> Outcome {
    let client = t.connected()?.with(Extension::SetCallback(false))?;
    client.receive(publish("a", "x"));
    client.call(Extension::SetCallback(true));
    client.expect_alive()
}

/// Where the callback is a `std::function`, a lambda with captures works.
#[case(needs(StdFunction))]
fn can_capture(t: &Test) -> Outcome {
    let client = t.connected()?.with(Extension::SetCallback(false))?;
    client.call(Extension::SetCapturingCallback);
    client.expect_alive()
}

/// A NUL after the payload of a short message spoils neither its acknowledgement nor the next one.
#[case]
fn can_terminate_the_payload(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.call(Reaction::Terminate);
    client.receive(publish("a", "1").qos1(0x0101).then(publish("b", "2")));
    t.expect_delivered([("a", "1"), ("b", "2")])?;
    t.expect_sent([puback(0x0101)])
}

/// The callback can publish, and the message is still acknowledged under its own id.
#[case(checks = "2.3.1-6")]
fn can_publish(t: &Test) -> Outcome {
    let client = reacting(t, "a", [Publish::bytes("out/x", abc(30)).into()])?;
    expect_eq("packets sent", sent_besides_the_puback(t)?, vec![publish("out/x", abc(30))])?;
    client.expect_alive()
}

/// Whatever the callback sends, a QoS 2 message still goes through its own handshake.
#[case(needs(ReceiveQos2), checks = "4.3.3-2")]
fn can_send_during_qos2(t: &Test) -> Outcome {
    let message = Publish::bytes("out/x", "1");
    let calls =
        [message.clone().into(), message.progmem(Memory::Flash).into(), Call::subscribe("b")];
    let (call, client) = (t.each_offered_call(calls), t.connected()?);
    t.call(Call::on_message(call));
    client.receive(publish("a", "hello").qos2(7));
    let mut answers = t.sent();
    answers
        .retain(|it| matches!(wire::type_name(it[0]), "PUBACK" | "PUBREC" | "PUBREL" | "PUBCOMP"));
    expect_eq("acknowledgements", answers, vec![pubrec(7), pubcomp(7)])
}

/// The callback can stream a message.
#[case(needs(Streaming))]
fn can_stream(t: &Test) -> Outcome {
    reacting(
        t,
        "a",
        [Call::begin_publish("out", 2), Call::write("ok"), Call::from(Extension::EndPublish)],
    )?;
    expect_eq("packets sent", sent_besides_the_puback(t)?, vec![publish("out", "ok")])
}

/// The callback can subscribe and unsubscribe.
#[case]
fn can_subscribe(t: &Test) -> Outcome {
    let client = reacting(t, "a", [Call::subscribe("b/#"), Call::unsubscribe("c")])?;
    let types: Vec<_> = sent_besides_the_puback(t)?.iter().map(|packet| packet[0]).collect();
    expect_eq("first bytes", Packet(types), hex("82 a2"))?;
    client.expect_alive()
}

/// The callback finds the client connected.
#[case]
fn can_ask_for_the_state(t: &Test) -> Outcome {
    reacting(t, "a", [Call::Connected, Call::from(Extension::State)])?;
    expect_eq("connected() and state()", t.reaction_results(), vec![1, CONNECTED])
}

/// The callback can disconnect. Nothing follows DISCONNECT, and the client can connect again.
#[case(checks = "3.14.4-2")]
fn can_disconnect(t: &Test) -> Outcome {
    let client = reacting(t, "a", [Call::Disconnect])?;
    if !t.sent().contains(&disconnect()) {
        t.meets_no_statement("the library sends no DISCONNECT");
    }
    client.must_fail(Call::Connected)?;
    client.expect_reconnects()
}

/// The callback can clear itself, and its message is still acknowledged.
#[case]
fn can_clear_itself(t: &Test) -> Outcome {
    let client = reacting(t, "a", [Call::from(Extension::SetCallback(false))])?;
    sent_besides_the_puback(t)?;
    client.receive(publish("b", "x"));
    t.expect_nothing_delivered()
}

/// A client whose messages go to a stream, or nowhere.
fn without_a_callback(t: &Test) -> Outcome<Client<'_>> {
    let sink = t.each("sink", Sink::all(t).into_iter().filter(|sink| !sink.has_callback()));
    connected_with(t, Buffer::Default, sink)
}

/// With no callback, a QoS 1 message is still acknowledged, under its own id.
#[case(finding = "F-17", checks = "4.5.0-2")]
fn absent_still_acknowledges(t: &Test) -> Outcome {
    let client = without_a_callback(t)?;
    // The longest makes the Remaining Length two bytes long.
    let lengths = [2, 0, 130].into_iter().filter(|length| length + 50 < t.defaults().buffer);
    pairwise!(t; id = [7, 0x1234], topic_length = [3, 40], length = lengths, retain = [false, true]);
    client.receive(publish(&abc(topic_length), abc(length)).qos1(id).retain(retain));
    t.expect_sent([puback(id)]).violates("4.5.0-2")
}

/// With no callback, a QoS 2 message still goes through its handshake.
#[case(finding = "F-17", needs(ReceiveQos2), checks = "4.5.0-2")]
fn absent_still_completes_qos2(t: &Test) -> Outcome {
    without_a_callback(t)?.receive(publish("a/b", "hi").qos2(7));
    t.expect_sent([pubrec(7), pubcomp(7)]).violates("4.5.0-2")
}

/// The callback makes one of these calls with the pointers that it was given, and then `rest`. The
/// packet holds what they pointed to, unless the call is refused.
fn expect_own_arguments(t: &Test, calls: &[Call], rest: &[Call]) -> Outcome {
    let call = t.each_offered_call(calls.to_vec());
    // A second byte of Remaining Length moves both arguments. The last lie past the default buffer.
    let short = [(1, 5), (1, 40), (4, 5), (4, 130), (30, 1), (30, 40), (1, 130), (70, 5)];
    let (topic_length, length) = t.each("lengths", short.into_iter().chain([(300, 5), (4, 600)]));
    let (topic, payload) = (abc(topic_length), abc(length).to_uppercase());
    let (client, qos) = (t.connected()?, t.each("QoS", 0..=1));
    let needed = topic_length + length + 50;
    if needed > client.capacity() && needed > client.with_buffer(1024)?.capacity() {
        t.skip("the buffer cannot hold such a message");
        return Ok(());
    }
    [&call].into_iter().chain(rest).for_each(|call| _ = t.call(Call::on_message(call.clone())));
    client.receive(publish(&topic, &payload).qos(qos, 0x1234));
    t.call(Sketch::OnMessage(None));
    t.expect_delivered([(&topic, &payload)])?;
    let sent = if qos == 0 { t.sent() } else { sent_besides_the_puback(t)? };
    // The model has compared what the packet holds.
    // Whether `publish_P` reports a long message as sent is F-53's to judge.
    let least = usize::from(t.reaction_results().first() != Some(&0));
    let most = if topic_length + length > 100 { 1 } else { least };
    let is_right = (least..=most).contains(&sent.len());
    expect(is_right, "one packet, or none if the call fails", format_args!("sends {sent:?}"))?;
    client.expect_alive_or_closed()
}

/// Publishes that are given the callback's topic, its payload or both.
fn forwards() -> [Publish; 5] {
    [
        Publish::bytes(Arg::Topic, "x"),
        Publish::bytes(Arg::Topic, Arg::Payload),
        Publish::bytes("o", Arg::Payload),
        Publish::bytes("out/topic", Arg::Topic),
        Publish::bytes("out/a/longer/topic", Arg::Payload),
    ]
}

/// A request that is given the callback's own topic or payload sends those bytes, or is refused.
#[case(finding = "F-41")]
fn can_publish_to_its_topic(t: &Test) -> Outcome {
    let text = Publish::text(Arg::Topic, "x").into();
    let retained = Publish::bytes(Arg::Topic, Arg::Payload).retain(true).into();
    let others = [
        text,
        retained,
        Call::subscribe(Arg::Topic),
        Call::subscribe_at(Arg::Topic, 1),
        Call::unsubscribe(Arg::Topic),
    ];
    expect_own_arguments(t, &[&forwards().map(Call::from)[..], &others].concat(), &[])
}

/// So does one that is made when memory has just run out. The client may also close.
#[case(finding = "F-41")]
fn can_publish_to_its_topic_short_of_memory(t: &Test) -> Outcome {
    let (call, nth) =
        (t.each_call(forwards().map(Call::from)), t.each("failing allocation", 1..=2));
    let client = t.connected()?;
    t.call(Call::on_message(call));
    t.call(Sketch::FailAllocation(nth));
    client.receive(publish("a/b", "HELLO"));
    t.call(Sketch::FailAllocation(0));
    // The model has compared what any packet holds.
    t.expect_whole_or_undelivered("a/b", "HELLO").map(drop)
}

/// So does `beginPublish`, given the topic pointer that the callback was given.
#[case(finding = "F-41", needs(Streaming))]
fn can_stream_to_its_topic(t: &Test) -> Outcome {
    let rest = [Call::write("x"), Extension::EndPublish.into()];
    expect_own_arguments(t, &[Call::begin_publish(Arg::Topic, 1)], &rest)
}

/// So does `publish_P`, given the pointers that the callback was given.
#[case(finding = "F-41", needs(PublishP))]
fn can_publish_flash_to_its_topic(t: &Test) -> Outcome {
    expect_own_arguments(t, &forwards().map(|it| it.progmem(plainest_memory(t)).into()), &[])
}

/// What a callback does first, which could make the client forget that it is in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Prelude {
    Nothing,
    Loop,
    LoopWithAMessage,
    SecondClientDelivers,
    Publish,
    Reconnect,
    Resize,
    ClearCallback,
}

impl Prelude {
    const ALL: [Self; 8] = [
        Self::Nothing,
        Self::Loop,
        Self::LoopWithAMessage,
        Self::SecondClientDelivers,
        Self::Publish,
        Self::Reconnect,
        Self::Resize,
        Self::ClearCallback,
    ];

    fn calls(self, t: &Test) -> Vec<Call> {
        match self {
            Self::Nothing => vec![],
            Self::Loop | Self::LoopWithAMessage => vec![Call::Loop],
            Self::SecondClientDelivers => {
                t.call(new_second());
                t.call(Call::on_second(Connect::new("n2")));
                t.call(Sketch::SendToSecond(publish("theirs", "2").0));
                vec![Call::on_second(Call::Loop)]
            }
            // With one buffer this overwrites the topic, which the NUL then still ends.
            Self::Publish => vec![Publish::bytes("o", [0]).into()],
            Self::Reconnect => vec![Call::Disconnect, plain_connect().into()],
            Self::Resize => vec![Call::SetBufferSize(500)],
            Self::ClearCallback => vec![Extension::SetCallback(false).into()],
        }
    }
}

/// The callback's arguments stay valid after it calls `setBufferSize`, and a later resize works.
#[case(finding = "F-42", sanitized, needs(SetBufferSize))]
fn can_resize_the_buffer(t: &Test) -> Outcome {
    let usual = t.defaults().buffer;
    let resizes = [32, usual as u32, 2048].map(Call::SetBufferSize).into_iter();
    let resizes = Vec::from_iter(resizes.chain(unequal_resizes(t, 2048, usual)));
    pairwise!(t; resize = 0..resizes.len(), qos = [1, 0], first = Prelude::ALL);
    // Where the acknowledgement goes after a reconnect is F-51's to judge.
    let qos = if first == Prelude::Reconnect { 0 } else { qos };
    let (client, message) = (t.connected()?, || publish("a/b", "hello"));
    for call in first.calls(t).into_iter().chain([resizes[resize].clone()]) {
        t.call(Call::on_message(call));
    }
    t.call(Reaction::Reread);
    t.send(message().qos(qos, 7));
    let is_followed = first == Prelude::LoopWithAMessage;
    if is_followed {
        t.send(message());
    }
    client.poll();
    t.call(Sketch::OnMessage(None));
    t.expect_delivered(vec![("a/b", "hello"); 1 + usize::from(is_followed)])?;
    let pubacks = Vec::from_iter(t.sent().into_iter().filter(|packet| packet[0] == 0x40));
    expect_eq("acknowledgements", pubacks, Vec::from_iter((qos == 1).then(|| puback(7))))?;
    client.call(Extension::SetCallback(true));
    client.must(Call::SetBufferSize(SMALL_BUFFER as u32))?;
    client.expect_alive()
}

/// If the callback reconnects, its message is not acknowledged on the new connection.
#[case(finding = "F-51", checks = "2.3.1-6")]
fn can_reconnect(t: &Test) -> Outcome {
    reacting(t, "a", [Call::Disconnect, plain_connect().into()])?;
    t.expect_lawful()
}

/// If the callback calls `loop`, messages are still acknowledged in the order in which they came.
#[case(finding = "F-51", checks = "4.6.0-2")]
fn can_loop(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.call(Call::on_message(Call::Loop));
    client.receive(publish("a", "1").qos1(9).then(publish("a", "2").qos1(3)));
    t.expect_sent([puback(9), puback(3)])
}
