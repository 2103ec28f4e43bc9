//! What each client does with the real broker. The bridge compares every answer along the way.

use conform_harness::Capability::{self, *};
use conform_harness::{Outcome, expect, expect_eq};
use mock_transport::Request;
use mock_transport::notation::abc;
use mock_transport::packet::*;
use pubsub_sys::{Call, Publish};

use super::mosquitto::{PASSWORD, USER};
use super::peer::Peer;
use super::stage::Stage;

pub struct Exercise {
    pub name: &'static str,
    pub needs: Option<Capability>,
    pub body: fn(&Stage) -> Outcome,
}

const fn exercise(
    name: &'static str,
    needs: Option<Capability>,
    body: fn(&Stage) -> Outcome,
) -> Exercise {
    Exercise { name, needs, body }
}

pub const EXERCISES: &[Exercise] = &[
    exercise("connect", None, |s| s.connected(s.options())?.must(Call::Connected)),
    exercise("right_credentials", None, right_credentials),
    exercise("wrong_credentials", None, wrong_credentials),
    exercise("resumed_session", Some(KeepSession), resumed_session),
    exercise("will", None, will),
    exercise("retain", None, retain),
    exercise("publish_qos0", None, |s| publishes(s, 0)),
    exercise("publish_qos1", Some(PublishQos1), |s| publishes(s, 1)),
    exercise("publish_qos2", Some(PublishQos2), |s| publishes(s, 2)),
    exercise("subscribe_qos0", None, |s| receives(s, 0)),
    exercise("subscribe_qos1", None, |s| receives(s, 1)),
    exercise("subscribe_qos2", Some(SubscribeQos2), |s| receives(s, 2)),
    exercise("unsubscribe", None, unsubscribes),
    exercise("ping", None, pings),
    exercise("disconnect", None, disconnects),
];

/// mosquitto numbers its messages to each client from 1.
fn message(s: &Stage, payload: impl AsRef<[u8]>, qos: u8) -> Packet {
    let message = publish(s.name, payload);
    if qos == 0 { message } else { message.qos(qos, 1) }
}

/// mosquitto has dealt with all that this peer sent, and has nothing waiting for it.
fn expect_quiet(peer: &mut Peer) -> Outcome {
    peer.send(&pingreq())?;
    peer.expect(pingresp())
}

fn right_credentials(s: &Stage) -> Outcome {
    s.connected(s.options().login(USER, PASSWORD))?.must(Call::Connected)
}

fn wrong_credentials(s: &Stage) -> Outcome {
    // The scripted broker knows no passwords, so a case refuses like this.
    s.t.answer(Request::Connect, connack(5));
    let client = s.t.client()?;
    client.must_fail(s.options().login(USER, "wrong"))?;
    client.expect_closed()
}

fn resumed_session(s: &Stage) -> Outcome {
    let client = s.t.client()?;
    let sessions = [(false, connack(0)), (false, connack_resumed()), (true, connack(0))];
    sessions.into_iter().try_for_each(|(clean, answer)| {
        client.must(s.options().clean(clean))?;
        expect_eq("CONNACK", Packet(s.t.network.received()), answer)?;
        client.call(Call::Disconnect);
        Ok(())
    })
}

fn will(s: &Stage) -> Outcome {
    let mut watcher = s.watcher(1)?;
    s.connected(s.options().will(s.name, "gone", 1, true))?;
    s.t.network.link().stop();
    watcher.expect(message(s, "gone", 1))?;
    s.watcher(1)?.expect(message(s, "gone", 1).retain(true))
}

fn retain(s: &Stage) -> Outcome {
    let mut watcher = s.watcher(0)?;
    let client = s.connected(s.options())?;
    client.must(Publish::bytes(s.name, "kept").retain(true))?;
    watcher.expect(message(s, "kept", 0))?;
    client.must(Call::subscribe(s.name))?;
    s.pass_on(client, message(s, "kept", 0).retain(true))?;
    s.t.expect_delivered([(s.name, "kept")])
}

fn publishes(s: &Stage, qos: u8) -> Outcome {
    let mut watcher = s.watcher(qos)?;
    let client = s.connected(s.options())?;
    let call = Publish::bytes(s.name, abc(50));
    client.must(if qos == 0 { call } else { call.qos(qos) })?;
    expect(client.poll(), "the client stays connected", "it does not")?;
    watcher.expect(message(s, abc(50), qos))
}

fn receives(s: &Stage, qos: u8) -> Outcome {
    let client = s.connected(s.options())?;
    client.must(Call::subscribe_at(s.name, qos))?;
    s.t.sent();
    let mut other = s.other()?;
    other.send(&message(s, abc(50), qos))?;
    if qos == 2 {
        other.expect(pubrec(1))?;
        other.send(&pubrel(1))?;
    }
    s.pass_on(client, message(s, abc(50), qos))?;
    s.t.expect_delivered([(s.name, abc(50))])?;
    s.t.expect_sent(match qos {
        0 => vec![],
        1 => vec![puback(1)],
        _ => vec![pubrec(1), pubcomp(1)],
    })
}

fn unsubscribes(s: &Stage) -> Outcome {
    let client = s.connected(s.options())?;
    let marker = format!("{}/marker", s.name);
    client.must(Call::subscribe(s.name))?;
    client.must(Call::subscribe(&marker))?;
    client.must(Call::unsubscribe(s.name))?;
    let mut other = s.other()?;
    other.send(&message(s, "unwanted", 0).then(publish(&marker, "wanted")))?;
    s.pass_on(client, publish(&marker, "wanted"))?;
    s.t.expect_delivered([(&marker, "wanted")])
}

fn pings(s: &Stage) -> Outcome {
    let client = s.connected(s.options())?;
    let alive = client.run(3 * s.t.keep_alive());
    expect(alive, "the client stays connected", "it does not")?;
    let pinged = s.t.sent_with_pings().contains(&pingreq());
    expect_eq("it pings", pinged, s.t.keep_alive() > 0)
}

/// Whether a client sends DISCONNECT is for the cases to judge. Here mosquitto must act on what
/// the wire showed: the will is dropped after a DISCONNECT, and published without one.
fn disconnects(s: &Stage) -> Outcome {
    let mut watcher = s.watcher(0)?;
    s.connected(s.options().will(s.name, "gone", 0, false))?.call(Call::Disconnect);
    s.t.network.link().stop();
    if s.t.sent() != [disconnect()] {
        watcher.expect(message(s, "gone", 0))?;
    }
    expect_quiet(&mut watcher)
}
