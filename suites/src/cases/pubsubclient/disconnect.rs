//! The end of a connection, by either side.

use crate::cases::mqtt::disconnect::goodbye;
use crate::cases::prelude::*;

/// After `disconnect`, the client is not connected and `state()` is MQTT_DISCONNECTED.
#[case]
fn sets_the_state(t: &Test) -> Outcome {
    let client = t.connected()?;
    client.call(Call::Disconnect);
    client.must_fail(Call::Connected)?;
    client.must_fail(Call::Loop)?;
    client.expect_state(DISCONNECTED)
}

/// A second `disconnect` sends nothing.
#[case(checks = "3.14.4-2")]
fn twice_is_harmless(t: &Test) -> Outcome {
    let client = t.connected()?;
    goodbye(t, client);
    client.call(Call::Disconnect);
    t.expect_nothing_sent()?;
    client.expect_state(DISCONNECTED)
}

/// A `disconnect` before any `connect` does no harm.
#[case]
fn before_connect_is_harmless(t: &Test) -> Outcome {
    let client = t.client()?;
    client.call(Call::Disconnect);
    client.expect_reconnects()
}

/// When the broker closes, `state()` becomes MQTT_CONNECTION_LOST, whichever call notices.
#[case]
fn loss_sets_the_state(t: &Test) -> Outcome {
    let call = t.each_call([Call::Connected, Call::Loop, Publish::bytes("a", "x").into()]);
    let client = t.connected()?;
    t.step(Fault::Close(0));
    client.must_fail(call)?;
    client.expect_state(LOST)
}

/// Without a connection, every request fails and sends nothing.
#[case]
fn requests_fail_without_a_connection(t: &Test) -> Outcome {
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
