//! A far end that has gone, behind a transport that still says it is connected.

use crate::cases::mqtt::keep_alive::{MOST_UNANSWERED, pinging};
use crate::cases::prelude::*;

fn requests(t: &Test) -> Vec<Call> {
    let message = || Publish::bytes("a", "x");
    let calls = [message().into(), message().qos(1).into(), Call::subscribe("a")];
    calls
        .into_iter()
        .chain([message().progmem(plainest_memory(t)).into()])
        .filter(|it| t.offers(it))
        .collect()
}

/// The client closes in time, though the sketch makes this call so often in each interval.
fn expect_notices(t: &Test, client: Client, call: Call, often: Millis) -> Outcome {
    // No loop() then falls on an exact interval.
    t.wait(7);
    let end = t.network.now() + t.keep_alive() * MOST_UNANSWERED;
    while t.network.now() < end && client.run(t.keep_alive() / often) {
        client.call(call.clone());
    }
    client.expect_closed()
}

/// When every write takes nothing and nothing arrives, the client closes, and can connect again.
#[case(finding = "F-57")]
fn closes_when_writes_take_nothing(t: &Test) -> Outcome {
    let call = t.each_call([Call::Connected].into_iter().chain(requests(t)));
    let (healthy_for, client) = (t.each("tenths of an interval before", [0, 9, 15]), pinging(t)?);
    t.given(|| Ok(client.run(t.keep_alive() * healthy_for / 10)))?;
    t.step(Fault::BlockWrites(0));
    expect_notices(t, client, call, 3)?;
    client.expect_reconnects()
}

/// A client that keeps sending closes all the same when the broker has stopped answering.
#[case(finding = "F-58")]
fn closes_while_busy(t: &Test) -> Outcome {
    let call = t.each_call(requests(t));
    pairwise!(t; calls_in_an_interval = [2, 5], healthy_intervals = [0, 2]);
    let client = pinging(t)?;
    t.given(|| Ok(client.run(t.keep_alive() * healthy_intervals)))?;
    t.step(Stimulus::Mute(None));
    expect_notices(t, client, call, calls_in_an_interval)
}
