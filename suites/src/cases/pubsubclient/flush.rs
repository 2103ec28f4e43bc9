//! `flush()`, which drops input on one transport and is needed to send on another.

use crate::cases::mqtt::write_faults::Outbound;
use crate::cases::prelude::*;

/// A message that waits while the client sends one of these packets is still delivered.
fn expect_input_kept(t: &Test, packets: &[Outbound]) -> Outcome {
    t.each_quirk([Quirk::FlushDropsInput]);
    let outbound = *t.each("packet", packets);
    let client = outbound.prepare(t)?;
    t.send(publish("waiting", "x"));
    outbound.provoke(client);
    client.poll();
    let last = t.delivered().pop().map(|message| message.topic);
    expect(last == Some("waiting".into()), "delivers the message that waited", "it does not")
}

/// Input that waits while the client sends a request, a ping or a PUBACK is not flushed away.
#[case(finding = "F-66", needs(Esp32Build))]
fn keeps_waiting_input(t: &Test) -> Outcome {
    use Outbound::*;
    let packets = [Publish, Flash, Streamed, StreamedBytes, Subscribe, Unsubscribe, Ping, Puback];
    expect_input_kept(t, &packets)
}

/// Input that waits during the handshakes of QoS 1 and 2 is not flushed away.
#[case(finding = "F-66", needs(Esp32Build, PublishQos1, PublishQos2, ReceiveQos2))]
fn keeps_waiting_input_in_a_handshake(t: &Test) -> Outcome {
    use Outbound::*;
    expect_input_kept(t, &[Qos1, Pubrec, Pubrel, Pubcomp])
}

/// Messages that arrive together, behind the CONNACK or later, are not flushed away.
#[case(finding = "F-66", needs(Esp32Build))]
fn keeps_a_burst(t: &Test) -> Outcome {
    t.each_quirk([Quirk::FlushDropsInput]);
    let (qos, client) = (t.each("QoS", [0, 1]), t.client()?);
    let burst = publish("a", "1").qos(qos, 1).then(publish("a", "2").qos(qos, 2));
    if t.habits[Habit::NeedsSubscription] == 0 && t.each("behind the CONNACK", [false, true]) {
        t.step(Stimulus::answer(Request::Connect, connack(0).then(burst)).after(20));
        client.must(plain_connect())?;
    } else {
        client.connected()?;
        t.send(burst);
    }
    client.poll();
    t.expect_delivered([("a", "1"), ("a", "2")])
}

/// `disconnect` makes a transport that holds output send it, before it stops the transport.
#[case(finding = "F-67")]
fn sends_held_output_before_closing(t: &Test) -> Outcome {
    use Outbound::*;
    t.each_quirk([Quirk::HoldsOutput]);
    let (last, client) = (t.each("after", [Publish, Streamed, Subscribe]), t.connected()?);
    if t.each("with input waiting", [false, true]) {
        t.send(publish("a", "x"));
    }
    expect(last.provoke(client), "the request succeeds", "it reports failure")?;
    client.call(Call::Disconnect);
    // The model knows what was still held.
    t.expect_lawful()
}
