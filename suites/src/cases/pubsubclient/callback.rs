//! Setting the callback, and everything that it can call.

use crate::cases::prelude::*;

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

/// With no callback, a QoS 1 message is still acknowledged.
#[case(finding = "F-17", checks = "4.5.0-2")]
fn absent_still_acknowledges(t: &Test) -> Outcome {
    t.connected()?.with(Extension::SetCallback(false))?.receive(publish("a/b", "hi").qos1(7));
    t.expect_sent([puback(7)])
}

/// With no callback, a QoS 2 message still goes through its handshake.
#[case(finding = "F-17", needs(ReceiveQos2), checks = "4.5.0-2")]
fn absent_still_completes_qos2(t: &Test) -> Outcome {
    t.connected()?.with(Extension::SetCallback(false))?.receive(publish("a/b", "hi").qos2(7));
    t.expect_sent([pubrec(7), pubcomp(7)])
}

fn expect_own_topic(t: &Test, calls: impl IntoIterator<Item = Call>) -> Outcome {
    let topic = abc(t.each("topic length", [1, 3, 4, 5, 30]));
    reacting(t, &topic, calls)?;
    let accepted = t.reaction_results().first() != Some(&0);
    expect_eq(
        "packets sent",
        sent_besides_the_puback(t)?,
        Vec::from_iter(accepted.then(|| publish(&topic, "x"))),
    )
}

/// Publishing to the topic pointer that the callback was given sends that topic, or is refused.
#[case(finding = "F-41")]
fn can_publish_to_its_topic(t: &Test) -> Outcome {
    expect_own_topic(t, [Publish::bytes(Arg::Topic, "x").into()])
}

/// So does `beginPublish`, given the topic pointer that the callback was given.
#[case(finding = "F-41", needs(Streaming))]
fn can_stream_to_its_topic(t: &Test) -> Outcome {
    expect_own_topic(
        t,
        [Call::begin_publish(Arg::Topic, 1), Call::write("x"), Call::from(Extension::EndPublish)],
    )
}

/// So does `publish_P`, given the topic pointer that the callback was given.
#[case(finding = "F-41", needs(PublishP))]
fn can_publish_flash_to_its_topic(t: &Test) -> Outcome {
    expect_own_topic(t, [Publish::bytes(Arg::Topic, "x").progmem(Memory::Flash).into()])
}

/// The callback's arguments stay valid after it calls `setBufferSize`.
#[case(finding = "F-42", sanitized, needs(SetBufferSize))]
fn can_resize_the_buffer(t: &Test) -> Outcome {
    let size = t.each("size", [32, 2048]);
    let client = t.connected()?;
    t.call(Call::on_message(Call::SetBufferSize(size)));
    t.call(Reaction::Reread);
    client.receive(publish("a/b", "hello").qos1(7));
    t.expect_sent([puback(7)])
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
