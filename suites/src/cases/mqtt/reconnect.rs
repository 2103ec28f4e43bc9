//! A new connection starts clean, whatever state the last one ended in.

use crate::cases::prelude::*;

/// After `disconnect`, a new connection opens with CONNECT and works.
#[case(checks = "3.1.0-1")]
fn after_disconnect(t: &Test) -> Outcome {
    expect_recovers(t, t.connected()?)
}

/// After the broker closes, a new connection works, time after time.
#[case(checks = "3.1.0-1")]
fn after_loss(t: &Test) -> Outcome {
    let client = t.connected()?;
    (0..5).try_for_each(|_| lose_connection(t, client).and_then(|()| client.expect_reconnects()))
}

fn after_failure(t: &Test, failure: Stimulus) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.step(failure);
    t.given(|| client.must_fail(plain_connect()))?;
    client.expect_reconnects()
}

/// After a refusal, the next CONNECT goes out on a new connection.
#[case(checks = "3.1.0-2")]
fn after_refusal(t: &Test) -> Outcome {
    after_failure(t, Stimulus::answer(Request::Connect, connack(3)))
}

/// After a CONNACK that came too late, the next CONNECT goes out on a new connection.
#[case(checks = "3.1.0-2")]
fn after_a_late_connack(t: &Test) -> Outcome {
    after_failure(t, Stimulus::answer(Request::Connect, connack(5)).after(t.timeout() + 1000))
}

/// After the transport failed to open, the next attempt works.
#[case]
fn after_transport_failure(t: &Test) -> Outcome {
    after_failure(t, Stimulus::RefuseConnect)
}

/// A ping that the last connection left unanswered is not held against the next.
#[case]
fn forgets_an_unanswered_ping(t: &Test) -> Outcome {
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
#[case]
fn restarts_its_timers(t: &Test) -> Outcome {
    let client = t.connected()?;
    lose_connection(t, client)?;
    t.wait(t.keep_alive() * 10);
    t.step(Stimulus::Latency(TOLERANCE));
    client.must(plain_connect())?;
    t.sent();
    client.run(1000);
    client.expect_alive()
}
