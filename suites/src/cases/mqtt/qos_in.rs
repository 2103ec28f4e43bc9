//! Receiving at QoS 1 and 2.

use crate::cases::inbound::*;
use crate::cases::prelude::*;

const UNORDERED_IDS: [u16; 5] = [900, 3, 0xffff, 1, 256];

fn burst(qos: u8) -> Packet {
    UNORDERED_IDS
        .iter()
        .fold(hex(""), |burst, id| burst.then(publish("a", id.to_string()).qos(qos, *id)))
}

fn expect_burst_delivered(t: &Test) -> Outcome {
    t.expect_delivered(UNORDERED_IDS.map(|id| ("a", id.to_string())))
}

/// A QoS 1 message is delivered once, without its id, and acknowledged under that id.
#[case(checks = "2.3.1-6 3.3.4-1 4.3.2-2")]
fn acknowledges_qos1(t: &Test) -> Outcome {
    let id = t.each("id", [0x0001, 0x00ff, 0x0100, 0x1234, 0xffff]);
    t.connected()?.receive(publish("lamp/set", "on").qos1(id));
    t.expect_delivered([("lamp/set", "on")])?;
    t.expect_sent([puback(id)]).violates("3.3.4-1 4.3.2-2")
}

/// A QoS 1 message with an empty payload is delivered and acknowledged.
#[case]
fn acknowledges_an_empty_message(t: &Test) -> Outcome {
    t.connected()?.receive(publish("a", "").qos1(7));
    t.expect_delivered([("a", "")])?;
    t.expect_sent([puback(7)])
}

/// DUP and RETAIN change neither the delivery nor the PUBACK.
#[case(checks = "2.2.2-1")]
fn ignores_dup_and_retain(t: &Test) -> Outcome {
    t.connected()?.receive(publish("a", "x").qos1(7).dup().retain(true));
    t.expect_delivered([("a", "x")])?;
    t.expect_sent([puback(7)])
}

/// After its PUBACK an id denotes a new message, whether DUP is set or not.
#[case(checks = "4.3.2-2")]
fn qos1_id_is_free_after_puback(t: &Test) -> Outcome {
    let client = t.connected()?;
    client.receive(publish("a", "1").qos1(7));
    t.expect_delivered([("a", "1")])?;
    client.receive(publish("a", "2").qos1(7));
    client.receive(publish("a", "3").qos1(7).dup());
    t.expect_delivered([("a", "2"), ("a", "3")]).violates("4.3.2-2")?;
    t.expect_sent([7, 7, 7].map(puback))
}

/// PUBACKs go out in the order in which their messages came.
#[case(checks = "4.6.0-2")]
fn pubacks_keep_order(t: &Test) -> Outcome {
    t.connected()?.receive(burst(1));
    expect_burst_delivered(t)?;
    t.expect_sent(UNORDERED_IDS.map(puback))
}

/// A message on a topic that the client has left is still acknowledged.
#[case(checks = "4.5.0-2")]
fn acknowledges_after_unsubscribing(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.given(|| {
        client.must(Call::subscribe_at("a", 1)).and_then(|()| client.must(Call::unsubscribe("a")))
    })?;
    client.poll();
    t.sent();
    client.receive(publish("a", "x").qos1(7));
    t.expect_sent([puback(7)]).violates("4.5.0-2")
}

/// A QoS 2 message is never taken for another QoS: it is received as QoS 2, or the client closes.
#[case(finding = "F-09", checks = "3.3.4-1 4.3.3-2")]
fn qos2_is_received_or_closed_on(t: &Test) -> Outcome {
    let (dup, retain) = (t.each("DUP", [false, true]), t.each("retain", [false, true]));
    pairwise!(t; payload = ["hi", ""], id = [7, 0x1234], sink = sinks_with_a_callback(t));
    let client = connected_with(t, Buffer::Default, sink)?;
    takes_valid(t, client, sink, "a/b", 1)?;
    let message = publish("a/b", payload).qos2(id).retain(retain);
    client.receive(if dup { message.dup() } else { message });
    if !t.network.is_open() {
        t.meets_no_statement("the client closes on QoS 2");
        t.expect_nothing_delivered()?;
        return client.expect_closed();
    }
    t.expect_sent([pubrec(id), pubcomp(id)]).violates("4.3.3-2")?;
    t.expect_delivered([("a/b", payload)])?;
    client.expect_alive()
}

/// A client that is holding back the PUBREL, which the broker would send by itself.
fn holding_pubrel(t: &Test, options: Connect) -> Outcome<Client<'_>> {
    let client = t.client()?.connected_with(options)?;
    t.mute(Request::Pubrec);
    Ok(client)
}

/// A QoS 2 message draws PUBREC, and only its PUBREL draws PUBCOMP, each under its id.
#[case(finding = "F-09", needs(ReceiveQos2), checks = "2.3.1-6 3.3.4-1 4.3.3-2")]
fn qos2_goes_through_its_handshake(t: &Test) -> Outcome {
    let id = t.each("id", [0x0001, 0x0100, 0x1234, 0xffff]);
    let client = holding_pubrel(t, plain_connect())?;
    client.receive(publish("a/b", "hi").qos2(id));
    t.expect_sent([pubrec(id)]).violates("3.3.4-1 4.3.3-2")?;
    client.receive(pubrel(id));
    t.expect_sent([pubcomp(id)]).violates("4.3.3-2")?;
    t.expect_delivered([("a/b", "hi")])
}

/// PUBRECs go out in the order in which their messages came.
#[case(finding = "F-09", needs(ReceiveQos2), checks = "4.6.0-3")]
fn pubrecs_keep_order(t: &Test) -> Outcome {
    let client = holding_pubrel(t, plain_connect())?;
    client.receive(burst(2));
    t.expect_sent(UNORDERED_IDS.map(pubrec))?;
    UNORDERED_IDS.iter().for_each(|id| client.receive(pubrel(*id)));
    expect_burst_delivered(t)
}

/// After its PUBCOMP, or its PUBACK, an id denotes a new message.
#[case(finding = "F-09", needs(ReceiveQos2), checks = "4.3.3-2")]
fn qos2_id_is_free_after_pubcomp(t: &Test) -> Outcome {
    let client = t.connected()?;
    client.receive(publish("a", "1").qos(t.each("first at QoS", [2, 1]), 7));
    t.expect_delivered([("a", "1")])?;
    client.receive(publish("a", "2").qos2(7));
    t.expect_delivered([("a", "2")]).violates("4.3.3-2")
}

/// In a clean session, an id that the last session left open denotes a new message.
#[case(finding = "F-09", needs(ReceiveQos2, KeepSession))]
fn qos2_id_is_free_in_a_clean_session(t: &Test) -> Outcome {
    let client = holding_pubrel(t, resuming())?;
    client.receive(publish("a", "old").qos2(7));
    lose_connection(t, client)?;
    t.delivered();
    client.connected()?.receive(publish("a", "new").qos2(7));
    t.expect_sent([pubrec(7), pubcomp(7)])?;
    t.expect_delivered([("a", "new")]).violates("3.1.2-6")
}

fn expect_repeat_not_delivered(
    t: &Test,
    client: Client,
    between: impl FnOnce() -> Outcome,
) -> Outcome {
    pairwise!(t;
        other_messages = [0, 1, 4, 16],
        repeats = [1, 2],
        id = [7, 0xff00, 0xffff],
        flags = [Flags::Dup, Flags::Plain, Flags::DupAndRetain],
        has_stream = [false, true],
    );
    if has_stream {
        client.with(Extension::SetStream)?;
    }
    let message = publish("a/b", "hi").qos2(id);
    client.receive(&message);
    t.expect_lawful()?;
    t.given(|| t.expect_sent([pubrec(id)]))?;
    // One exchange ends and the others stay open, so the client must hold more than the last id.
    // Each of their ids differs from it in one bit.
    let others: Vec<u16> = (0..other_messages).map(|nth| id ^ 1 << ((8 + 7 * nth) % 16)).collect();
    others.iter().for_each(|other| client.receive(publish("o", "").qos2(*other)));
    if other_messages > 4 && !t.network.is_open() {
        t.skip("the client closes rather than hold so many ids");
    }
    others.iter().take(1).for_each(|other| client.receive(pubrel(*other)));
    between()?;
    t.sent();
    t.mute(Request::Pubrec);
    for _ in 0..repeats {
        client.receive(flags.on(message.clone()));
        t.expect_sent([pubrec(id)]).violates("4.3.3-2")?;
    }
    client.receive(pubrel(id));
    others.iter().skip(1).for_each(|other| client.receive(pubrel(*other)));
    let (its, rest): (Vec<_>, Vec<_>) =
        t.delivered().into_iter().partition(|it| it.topic == b"a/b");
    expect_eq("deliveries", its.len(), 1).violates(if its.len() > 1 { "4.3.3-2" } else { "" })?;
    expect_eq("deliveries of the other messages", rest.len(), others.len())?;
    let copies = t.streamed().windows(2).filter(|bytes| bytes == b"hi").count();
    expect(copies <= 1, "the stream gets the payload once", format_args!("{copies} times"))?;
    expect_taken_as_new(t, client, id)
}

/// A QoS 2 message under this id is delivered, though it says that it has been sent before.
fn expect_taken_as_new(t: &Test, client: Client, id: u16) -> Outcome {
    t.mute(Request::Pubrec);
    client.receive(publish("a/b", "new").qos2(id).dup());
    client.receive(pubrel(id));
    t.expect_delivered([("a/b", "new")])
}

/// Until its PUBREL, however late, a repeat of a QoS 2 message draws PUBREC but is not delivered.
#[case(finding = "F-21", needs(ReceiveQos2), checks = "4.1.0-2 4.3.3-2")]
fn qos2_repeat_is_not_delivered(t: &Test) -> Outcome {
    let delay = t.each("delay", [0, t.keep_alive() * 4]);
    let client = holding_pubrel(t, plain_connect())?;
    expect_repeat_not_delivered(t, client, || {
        expect(client.run(delay), "the connection stays up", "it does not")
    })
}

/// A QoS 2 message that is repeated when the session resumes is not delivered again.
#[case(finding = "F-21", needs(ReceiveQos2, KeepSession), checks = "3.1.2-4 4.1.0-1")]
fn qos2_repeat_after_resuming_is_not_delivered(t: &Test) -> Outcome {
    let client = holding_pubrel(t, resuming())?;
    expect_repeat_not_delivered(t, client, || {
        lose_connection(t, client)?;
        if t.each("after a refusal", [false, true]) {
            t.answer(Request::Connect, connack(3));
            t.given(|| client.must_fail(resuming()))?;
        }
        client.connected_with(resuming()).map(drop)
    })
}

/// An id is remembered only while its session lasts, whether the client or the broker ends that.
#[case(finding = "F-21", needs(ReceiveQos2, KeepSession))]
fn qos2_id_is_forgotten_with_its_session(t: &Test) -> Outcome {
    pairwise!(t; first_is_clean = [false, true], next_is_clean = [false, true], disconnects = [false, true]);
    let client = holding_pubrel(t, plain_connect().clean(first_is_clean))?;
    expect_repeat_is_held(t, client)?;
    if disconnects {
        client.call(Call::Disconnect);
    }
    lose_connection(t, client)?;
    t.answer(Request::Connect, connack(0));
    client.connected_with(plain_connect().clean(next_is_clean))?;
    t.delivered();
    expect_taken_as_new(t, client, 7)
}

/// The id 7 is left open, and the client is seen to remember it.
fn expect_repeat_is_held(t: &Test, client: Client) -> Outcome {
    let message = publish("a/b", "old").qos2(7);
    client.receive(message.clone().then(message.dup()));
    let deliveries = t.delivered().len();
    expect(deliveries <= 1, "at most one delivery", deliveries)
}

/// Every PUBREL draws a PUBCOMP: one that is repeated, one for no message, and one that follows a reconnect.
#[case(finding = "F-50", needs(ReceiveQos2, KeepSession), checks = "4.3.3-2")]
fn every_pubrel_is_answered(t: &Test) -> Outcome {
    let reconnect = t.each("after a reconnect", [false, true]);
    let ids = t.each("ids", [[7, 7], [0x1234, 7]]);
    let client = holding_pubrel(t, resuming())?;
    client.receive(publish("a", "x").qos2(7));
    t.expect_lawful()?;
    t.sent();
    if reconnect {
        lose_connection(t, client)?;
        client.connected_with(resuming())?;
    }
    client.receive(pubrel(ids[0]).then(pubrel(ids[1])));
    t.expect_sent(ids.map(pubcomp)).violates("4.3.3-2")
}
