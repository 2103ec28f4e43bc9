//! The end of a connection, by either side.

use super::prelude::*;

/// Gives what `disconnect` sends. Whether it must send anything is F-11's to judge.
fn goodbye(t: &Bench, client: Client) -> Vec<Packet> {
    client.call(Call::Disconnect);
    let sent = t.sent();
    if sent.is_empty() {
        t.moot("the library sends no DISCONNECT");
    }
    sent
}

/// If the client says goodbye, it is with exactly `e0 00`.
#[case(mqtt, checks = "3.14.1-1")]
fn is_well_formed(t: &Bench) -> Outcome {
    let client = t.connected()?;
    t.given(|| client.expect_alive())?;
    let sent = goodbye(t, client);
    expect(sent.is_empty() || sent == [disconnect()], "sends e0 00", format_args!("sends {sent:?}"))
}

/// After `disconnect`, the client is not connected and `state()` is MQTT_DISCONNECTED.
#[case(sketch)]
fn sets_the_state(t: &Bench) -> Outcome {
    let client = t.connected()?;
    client.call(Call::Disconnect);
    client.must_fail(Call::Connected)?;
    client.must_fail(Call::Loop)?;
    client.expect_state(DISCONNECTED)
}

/// Nothing follows DISCONNECT: no publish, acknowledgement or ping.
#[case(mqtt, finding = "F-49", checks = "3.14.4-2")]
fn is_the_last_packet(t: &Bench) -> Outcome {
    let client = t.connected()?;
    goodbye(t, client);
    client.call(Publish::bytes("a", "x"));
    client.receive(publish("a", "x").qos1(1));
    t.wait(t.keep_alive() + TOLERANCE);
    client.poll();
    expect_eq("packets sent", t.sent_with_pings(), vec![])
}

/// A second `disconnect` sends nothing.
#[case(sketch, checks = "3.14.4-2")]
fn twice_is_harmless(t: &Bench) -> Outcome {
    let client = t.connected()?;
    goodbye(t, client);
    client.call(Call::Disconnect);
    t.expect_nothing_sent()?;
    client.expect_state(DISCONNECTED)
}

/// A `disconnect` before any `connect` does no harm.
#[case(sketch)]
fn before_connect_is_harmless(t: &Bench) -> Outcome {
    let client = t.client()?;
    client.call(Call::Disconnect);
    client.expect_reconnects()
}

/// When the broker closes, the client notices and closes its own end.
#[case(mqtt)]
fn notices_the_broker_closing(t: &Bench) -> Outcome {
    let client = t.connected()?;
    t.step(Fault::Close(0));
    expect(!client.poll(), "loop() returns false", "it returns true")?;
    client.expect_closed()
}

/// When the broker closes, `state()` becomes MQTT_CONNECTION_LOST, whichever call notices.
#[case(sketch)]
fn loss_sets_the_state(t: &Bench) -> Outcome {
    let call = t.each_call([Call::Connected, Call::Loop, Publish::bytes("a", "x").into()]);
    let client = t.connected()?;
    t.step(Fault::Close(0));
    client.must_fail(call)?;
    client.expect_state(LOST)
}

/// A message that arrived before the broker closed is delivered, by the next connection at latest.
#[case(mqtt)]
fn delivers_what_came_before_the_close(t: &Bench) -> Outcome {
    let client = t.connected()?;
    t.send(publish("a", "last"));
    t.step(Fault::Close(0));
    client.poll();
    client.expect_reconnects_and(|| t.expect_delivered([("a", "last")]))
}

/// Without a connection, every request fails and sends nothing.
#[case(sketch)]
fn requests_fail_without_a_connection(t: &Bench) -> Outcome {
    let requests = [Publish::bytes("a", "x").into(), Publish::text("a", "x").into()];
    let request =
        t.each_call(requests.into_iter().chain([Call::subscribe("a"), Call::unsubscribe("a")]));
    let was_connected = t.each("after a connection", [false, true]);
    let client = t.client()?;
    if was_connected {
        lose_connection(t, client.connected()?)?;
    }
    client.must_refuse(request)
}

/// A plain `disconnect()` sends DISCONNECT, so that the broker drops the will.
#[case(mqtt, finding = "F-11")]
fn sends_disconnect(t: &Bench) -> Outcome {
    let client = t.client()?.connected_with(plain_connect().will("w", "gone", 0, false))?;
    client.call(Call::Disconnect);
    t.expect_sent([disconnect()])
}

/// Having disconnected, the client closes the transport, even if the broker keeps its end open.
#[case(mqtt, finding = "F-49", checks = "3.14.4-1")]
fn closes_the_transport(t: &Bench) -> Outcome {
    let client = t.connected()?;
    goodbye(t, client);
    client.run(1000);
    client.expect_closed()
}
