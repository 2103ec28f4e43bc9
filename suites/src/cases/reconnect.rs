//! A new connection starts clean, whatever state the last one ended in.

use super::prelude::*;

/// After `disconnect`, a new connection opens with CONNECT and works.
#[case(mqtt, checks = "3.1.0-1")]
fn after_disconnect(t: &Bench) -> Outcome {
    expect_recovers(t, t.connected()?)
}

/// After the broker closes, a new connection works, time after time.
#[case(mqtt, checks = "3.1.0-1")]
fn after_loss(t: &Bench) -> Outcome {
    let client = t.connected()?;
    (0..5).try_for_each(|_| lose_connection(t, client).and_then(|()| client.expect_reconnects()))
}

/// `connect` alone recovers from a loss that no other call has noticed.
#[case(sketch, checks = "3.1.0-1")]
fn after_unnoticed_loss(t: &Bench) -> Outcome {
    let client = t.connected()?;
    t.step(Fault::Close(0));
    client.expect_reconnects()
}

fn after_failure(t: &Bench, failure: Stimulus) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.step(failure);
    t.given(|| client.must_fail(plain_connect()))?;
    client.expect_reconnects()
}

/// After a refusal, the next CONNECT goes out on a new connection.
#[case(mqtt, checks = "3.1.0-2")]
fn after_refusal(t: &Bench) -> Outcome {
    after_failure(t, Stimulus::answer(Request::Connect, connack(3)))
}

/// After a CONNACK that came too late, the next CONNECT goes out on a new connection.
#[case(mqtt, checks = "3.1.0-2")]
fn after_a_late_connack(t: &Bench) -> Outcome {
    after_failure(t, Stimulus::answer(Request::Connect, connack(5)).after(t.timeout() + 1000))
}

/// After the transport failed to open, the next attempt works.
#[case(mqtt)]
fn after_transport_failure(t: &Bench) -> Outcome {
    after_failure(t, Stimulus::RefuseConnect)
}

/// A ping that the last connection left unanswered is not held against the next.
#[case(mqtt)]
fn forgets_an_unanswered_ping(t: &Bench) -> Outcome {
    let client = t.connected()?;
    t.mute(Request::Ping);
    client.run(t.keep_alive() + TOLERANCE);
    lose_connection(t, client)?;
    client.must(plain_connect())?;
    t.sent();
    client.run(t.keep_alive() * 3);
    client.expect_alive()
}

/// A long time offline is not taken for silence on the new connection.
#[case(mqtt)]
fn restarts_its_timers(t: &Bench) -> Outcome {
    let client = t.connected()?;
    lose_connection(t, client)?;
    t.wait(t.keep_alive() * 10);
    t.step(Stimulus::Latency(TOLERANCE));
    client.must(plain_connect())?;
    t.sent();
    client.run(1000);
    client.expect_alive()
}

/// Each CONNECT carries its own arguments, and nothing of the last one's.
#[case(sketch, checks = "3.1.2-11 3.1.2-18")]
fn forgets_the_last_arguments(t: &Bench) -> Outcome {
    let client = t
        .client()?
        .connected_with(Connect::new("first").login("u", "p").will("w", "m", 1, true))?;
    lose_connection(t, client)?;
    client.must(plain_connect())?;
    t.expect_sent([connect_packet(t, 0x02, &[CLIENT_ID])])
}

/// Messages left unread by `disconnect` are neither delivered nor acknowledged afterwards.
#[case(sketch)]
fn drops_unread_input(t: &Bench) -> Outcome {
    let client = t.connected()?;
    t.send(publish("old", "x").qos1(3));
    client.call(Call::Disconnect);
    client.expect_reconnects()
}

/// Given another transport that is already open, the client sends CONNECT on it first.
#[case(sketch, finding = "F-29", checks = "3.1.0-1")]
fn on_a_new_transport(t: &Bench) -> Outcome {
    let client = t.connected()?;
    t.step(Step::OpenTransport(1));
    client.call(Call::SetClient(1));
    client.must(plain_connect())?;
    client.publish("a", "x")
}

/// A transport that the sketch has opened itself is not taken for a session: CONNECT comes first.
#[case(sketch, finding = "F-29", checks = "3.1.0-1")]
fn on_a_transport_that_the_sketch_opened(t: &Bench) -> Outcome {
    let client = t.client()?;
    t.step(Step::OpenTransport(0));
    client.must_fail(Call::Connected)?;
    client.must_refuse(Publish::bytes("a", "x"))?;
    client.expect_reconnects()
}

/// Nor does a streamed or flash publish go out on such a transport before CONNECT.
#[case(sketch, finding = "F-29", needs(Streaming, PublishP), checks = "3.1.0-1")]
fn streams_nothing_before_connect(t: &Bench) -> Outcome {
    let call = t.each_call([
        Call::begin_publish("a", 1),
        Publish::bytes("a", "x").progmem(Memory::Flash).into(),
    ]);
    let client = t.client()?;
    t.step(Step::OpenTransport(0));
    client.must_refuse(call)
}
