//! Two live clients, as a sketch has that bridges two brokers. They share nothing.

use crate::cases::mqtt::keep_alive::{MOST_UNANSWERED, expect_few_pings};
use crate::cases::prelude::*;

pub fn new_second() -> Call {
    Call::on_second(Call::New(Server { address: Address::Host("second.test".into()), port: 8883 }))
}

/// The first of two connected clients, whichever was made first. The second has had these calls.
fn both(t: &Test, setters: impl IntoIterator<Item = Call>) -> Outcome<Client<'_>> {
    let is_older = t.each("the second is older", [false, true]);
    if is_older {
        t.call(new_second());
    }
    let client = t.client()?.with(Call::SetKeepAlive(10))?;
    if !is_older {
        t.call(new_second());
    }
    setters.into_iter().map(Call::on_second).try_fold(client, Client::with)?.connected()?;
    client.must(Call::on_second(Connect::new("n2")))?;
    client.must(Call::on_second(Call::subscribe("#")))?;
    client.call(Call::on_second(Call::Loop));
    Ok(client)
}

fn second_receives(t: &Test, bytes: Packet) {
    t.call(Sketch::SendToSecond(bytes.0));
    t.call(Call::on_second(Call::Loop));
}

/// Each client's messages reach its own callback, and its packets its own broker.
#[case]
fn keep_their_messages_apart(t: &Test) -> Outcome {
    let client = both(t, [])?;
    second_receives(t, publish("theirs", "2").qos1(7));
    client.must(Call::on_second(Publish::bytes("theirs", "2")))?;
    client.expect_alive()?;
    client.must(Call::on_second(Call::Connected))
}

/// A callback that uses the other client still has its own topic and payload afterwards.
#[case]
fn keep_their_buffers_apart(t: &Test) -> Outcome {
    let calls = [
        Publish::bytes("elsewhere", abc(30)).into(),
        Publish::bytes(Arg::Topic, Arg::Payload).into(),
        Call::Loop,
        Call::SetBufferSize(500),
    ];
    let call = t.each_offered_call(calls.map(Call::on_second));
    let client = both(t, [])?;
    t.call(Sketch::SendToSecond(publish("elsewhere", abc(30)).0));
    t.call(Call::on_message(call));
    client.receive(publish("a/b", "hello").qos1(3));
    t.expect_delivered([("a/b", "hello")])?;
    t.expect_sent([puback(3)])
}

/// The other client may send and receive in the middle of a streamed publish.
#[case(needs(Streaming))]
fn keep_their_streams_apart(t: &Test) -> Outcome {
    let client = both(t, [])?;
    client.must(Call::begin_publish("a", 4))?;
    client.must(Call::write("ab"))?;
    client.must(Call::on_second(Publish::bytes("theirs", abc(20))))?;
    second_receives(t, publish("theirs", abc(20)));
    client.must(Call::write("cd"))?;
    client.must(Extension::EndPublish)?;
    t.expect_sent([publish("a", "abcd")])
}

/// One client's keep-alive, time-out and buffer size are not the other's.
#[case]
fn keep_their_settings_apart(t: &Test) -> Outcome {
    let client =
        both(t, [Call::SetKeepAlive(1), Call::SetSocketTimeout(1), Call::SetBufferSize(40)])?;
    expect_eq("the keep-alive in CONNECT", t.announced_keep_alive(), t.keep_alive())?;
    t.step(Stimulus::send(publish("a", abc(60))).trickled(40, 2000));
    client.run(t.keep_alive() * 3);
    t.expect_delivered([("a", abc(60))])?;
    expect_few_pings(t)?;
    client.expect_alive()
}

/// One client's traffic neither puts off the other's pings nor answers them.
#[case]
fn keep_their_timers_apart(t: &Test) -> Outcome {
    let client = both(t, [])?;
    t.mute(Request::Ping);
    for _ in 0..4 * MOST_UNANSWERED {
        client.call(Call::on_second(Publish::bytes("theirs", "2")));
        second_receives(t, publish("theirs", "2"));
        client.run(t.keep_alive() / 4);
    }
    client.expect_closed()?;
    expect_eq("the first packet sent", t.sent_with_pings().into_iter().next(), Some(pingreq()))
}

/// One client stays connected when the other disconnects or is destroyed, and the other way round.
#[case]
fn keep_their_connections_apart(t: &Test) -> Outcome {
    let end = t.each_call([Call::on_second(Call::Disconnect), new_second()]);
    let client = both(t, [])?;
    client.call(end);
    client.expect_alive()?;
    client.must(Call::on_second(Connect::new("n2")))?;
    client.call(Call::Disconnect);
    client.must(Call::on_second(Call::Connected))
}

/// A QoS 2 message that one client is receiving does not make the other take its own for a repeat.
#[case(needs(ReceiveQos2))]
fn keep_their_sessions_apart(t: &Test) -> Outcome {
    let client = both(t, [])?;
    second_receives(t, publish("theirs", "2").qos2(7));
    client.receive(publish("a", "1").qos2(7));
    client.poll();
    t.expect_delivered([("a", "1")])
}
