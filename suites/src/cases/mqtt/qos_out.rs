//! Publishing at QoS 1 and 2, for clients that can.

use crate::cases::prelude::*;

/// Publishes a message on `a` that the broker leaves unanswered, and gives its id.
pub fn unanswered(t: &Test, client: Client, payload: &str, qos: u8) -> Outcome<u16> {
    t.answer(Request::Publish, []);
    client.must(Publish::bytes("a", payload).qos(qos))?;
    t.expect_sent_with_id(|id| [publish("a", payload).qos(qos, id)])
}

/// Makes a call that publishes "hi", and those that finish it if it is streamed.
pub fn publish_hi(client: Client, call: Call) -> Outcome {
    client.must(call.clone())?;
    if matches!(call, Call::Extension(Extension::BeginPublish { .. })) {
        client.must(Call::write("hi"))?;
        client.must(Extension::EndPublish)?;
    }
    Ok(())
}

/// The client has answered these PUBRECs. Gives all that it has sent.
fn expect_released(t: &Test, ids: &[u16]) -> Outcome<Vec<Packet>> {
    let sent = t.sent();
    let is_whole = ids.iter().all(|id| sent.contains(&pubrel(*id)));
    let outcome =
        expect(is_whole, format_args!("a PUBREL for each of {ids:?}"), format_args!("{sent:?}"));
    // A client that has closed owes nothing on this connection.
    outcome.violates(if t.network.is_open() { "4.3.3-1" } else { "" }).map(|()| sent)
}

/// Each way that the library offers to publish "hi" on `a/b` at QoS 1.
pub fn each_qos1_overload(t: &Test, retain: bool) -> Call {
    let (bytes, text) = (Publish::bytes("a/b", "hi"), Publish::text("a/b", "hi"));
    let from_flash = [bytes.clone().progmem(Memory::Flash), text.clone().progmem(Memory::Ram)];
    let whole =
        [bytes, text].into_iter().chain(from_flash).map(|form| form.qos(1).retain(retain).into());
    let streamed = Call::from(Extension::BeginPublish {
        topic: "a/b".into(),
        length: 2,
        qos: Some(1),
        retain,
    });
    t.each_offered_call(whole.chain([streamed]))
}

/// A QoS 1 PUBLISH first goes out with an id and DUP clear, and its PUBACK draws nothing.
#[case(needs(PublishQos1), checks = "2.3.1-1 4.3.2-1")]
fn sends_qos1(t: &Test) -> Outcome {
    let retain = t.each("retain", [false, true]);
    let (call, client) = (each_qos1_overload(t, retain), t.connected()?);
    publish_hi(client, call)?;
    client.poll();
    t.expect_sent_with_id(|id| [publish("a/b", "hi").qos1(id).retain(retain)])?;
    client.expect_alive()
}

/// The overloads that take a QoS send no id at QoS 0, and do not take the retain flag for the QoS.
#[case(needs(PublishQos1), checks = "2.3.1-5")]
fn sends_qos0_without_an_id(t: &Test) -> Outcome {
    let retain = t.each("retain", [false, true]);
    let forms = [Publish::bytes("a/b", "hi"), Publish::text("a/b", "hi")];
    let call = t.each_offered_call(forms.map(|form| form.qos(0).retain(retain).into()));
    t.connected()?.must(call)?;
    t.expect_sent([publish("a/b", "hi").retain(retain)])
}

/// A publish at a QoS above 2 is refused.
#[case(needs(PublishQos1), checks = "3.3.1-4")]
fn refuses_qos3(t: &Test) -> Outcome {
    let qos = t.each("QoS", [3, 4, 0xff]);
    t.connected()?.must_refuse(Publish::bytes("a", "x").qos(qos))
}

/// The two directions have separate ids: an inbound message may have that of one in flight.
#[case(needs(PublishQos1))]
fn shares_no_ids_with_the_broker(t: &Test) -> Outcome {
    let client = t.connected()?;
    let id = t.given(|| unanswered(t, client, "out", 1))?;
    client.receive(publish("b", "in").qos1(id).then(puback(id)));
    t.expect_delivered([("b", "in")])?;
    t.expect_sent([puback(id)])?;
    client.expect_alive()
}

/// Several messages can be in flight, and be acknowledged in any order.
#[case(needs(PublishQos1), checks = "2.3.1-2 4.3.2-1")]
fn takes_pubacks_in_any_order(t: &Test) -> Outcome {
    let client = t.connected()?;
    let ids = [
        unanswered(t, client, "1", 1)?,
        unanswered(t, client, "2", 1)?,
        unanswered(t, client, "3", 1)?,
    ];
    [1, 2, 0].iter().for_each(|index| client.receive(puback(ids[*index])));
    client.expect_alive()
}

/// A QoS 2 PUBLISH's PUBREC draws PUBREL with the flags 0010 and that id; PUBCOMP draws nothing.
#[case(needs(PublishQos1, PublishQos2), checks = "2.3.1-6 3.6.1-1 4.3.3-1")]
fn sends_qos2(t: &Test) -> Outcome {
    let client = t.connected()?;
    let id = unanswered(t, client, "hi", 2)?;
    client.receive(pubrec(id));
    expect_eq("packets sent", expect_released(t, &[id])?, vec![pubrel(id)])?;
    client.expect_alive()
}

/// PUBRELs go out in the order in which their PUBRECs came.
#[case(needs(PublishQos1, PublishQos2), checks = "4.6.0-4")]
fn pubrels_keep_order(t: &Test) -> Outcome {
    let client = t.connected()?;
    let ids = [
        unanswered(t, client, "1", 2)?,
        unanswered(t, client, "2", 2)?,
        unanswered(t, client, "3", 2)?,
    ];
    let shuffled = [ids[2], ids[0], ids[1]];
    client.receive(shuffled.iter().fold(hex(""), |burst, id| burst.then(pubrec(*id))));
    expect_eq("packets sent", expect_released(t, &ids)?, shuffled.map(pubrel).into())
}

/// A PUBREC that comes several keep-alive intervals late still draws its PUBREL.
#[case(needs(PublishQos1, PublishQos2), checks = "4.1.0-1 4.1.0-2")]
fn answers_a_late_pubrec(t: &Test) -> Outcome {
    let client = t.connected()?;
    let id = t.given(|| unanswered(t, client, "hi", 2))?;
    t.mute(Request::Publish);
    client.run(t.keep_alive() * 4);
    t.sent();
    client.receive(pubrec(id));
    expect_eq("packets sent", expect_released(t, &[id])?, vec![pubrel(id)])
}
