//! What each client does with the real broker. The bridge compares every answer along the way.

use conform_harness::interop::{PASSWORD, Peer, Stage, USER};
use mock_transport::packet;

use crate::cases::prelude::*;

/// mosquitto accepts the CONNECT.
#[case]
fn connect(t: &Test) -> Outcome {
    Stage::perform(t, |s| s.connected(s.options())?.must(Call::Connected))
}

/// mosquitto accepts a user name and its password.
#[case]
fn right_credentials(t: &Test) -> Outcome {
    Stage::perform(t, |s| s.connected(s.options().login(USER, PASSWORD))?.must(Call::Connected))
}

/// mosquitto refuses a wrong password, and the client closes.
#[case]
fn wrong_credentials(t: &Test) -> Outcome {
    Stage::perform(t, |s| {
        // The scripted broker knows no passwords, so a case refuses like this.
        s.t.answer(Request::Connect, connack(5));
        let client = s.t.client()?;
        client.must_fail(s.options().login(USER, "wrong"))?;
        client.expect_closed()
    })
}

/// mosquitto keeps a session, or drops it, as CleanSession asks.
#[case(needs(KeepSession))]
fn resumed_session(t: &Test) -> Outcome {
    Stage::perform(t, |s| {
        let client = s.t.client()?;
        let sessions = [(false, connack(0)), (false, connack_resumed()), (true, connack(0))];
        sessions.into_iter().try_for_each(|(clean, answer)| {
            client.must(s.options().clean(clean))?;
            expect_eq("CONNACK", Packet(s.t.network.received()), answer)?;
            client.call(Call::Disconnect);
            Ok(())
        })
    })
}

/// mosquitto publishes the will, with its QoS and retain flag, when the link drops.
#[case]
fn will(t: &Test) -> Outcome {
    Stage::perform(t, |s| {
        let mut watcher = s.watcher(1)?;
        s.connected(s.options().will(s.name, "gone", 1, true))?;
        s.t.network.link().stop();
        watcher.expect(message(s, "gone", 1))?;
        s.watcher(1)?.expect(message(s, "gone", 1).retain(true))
    })
}

/// A retained message comes back to a later subscription.
#[case]
fn retain(t: &Test) -> Outcome {
    Stage::perform(t, |s| {
        let mut watcher = s.watcher(0)?;
        let client = s.connected(s.options())?;
        client.must(Publish::bytes(s.name, "kept").retain(true))?;
        watcher.expect(message(s, "kept", 0))?;
        client.must(Call::subscribe(s.name))?;
        s.pass_on(client, message(s, "kept", 0).retain(true))?;
        s.t.expect_delivered([(s.name, "kept")])
    })
}

/// A message at QoS 0 reaches another client of mosquitto.
#[case]
fn publish_qos0(t: &Test) -> Outcome {
    Stage::perform(t, |s| publishes(s, 0))
}

/// A message at QoS 1 reaches another client of mosquitto.
#[case(needs(PublishQos1))]
fn publish_qos1(t: &Test) -> Outcome {
    Stage::perform(t, |s| publishes(s, 1))
}

/// A message at QoS 2 reaches another client of mosquitto.
#[case(needs(PublishQos2))]
fn publish_qos2(t: &Test) -> Outcome {
    Stage::perform(t, |s| publishes(s, 2))
}

/// Another client's message at QoS 0 is delivered and acknowledged.
#[case]
fn subscribe_qos0(t: &Test) -> Outcome {
    Stage::perform(t, |s| receives(s, 0))
}

/// Another client's message at QoS 1 is delivered and acknowledged.
#[case]
fn subscribe_qos1(t: &Test) -> Outcome {
    Stage::perform(t, |s| receives(s, 1))
}

/// Another client's message at QoS 2 is delivered and acknowledged.
#[case(needs(SubscribeQos2))]
fn subscribe_qos2(t: &Test) -> Outcome {
    Stage::perform(t, |s| receives(s, 2))
}

/// After UNSUBSCRIBE, mosquitto sends no more of that topic.
#[case]
fn unsubscribe(t: &Test) -> Outcome {
    Stage::perform(t, |s| {
        let client = s.connected(s.options())?;
        let marker = format!("{}/marker", s.name);
        client.must(Call::subscribe(s.name))?;
        client.must(Call::subscribe(&marker))?;
        client.must(Call::unsubscribe(s.name))?;
        let mut other = s.other()?;
        other.send(&message(s, "unwanted", 0).then(publish(&marker, "wanted")))?;
        s.pass_on(client, publish(&marker, "wanted"))?;
        s.t.expect_delivered([(&marker, "wanted")])
    })
}

/// mosquitto answers the pings.
#[case]
fn ping(t: &Test) -> Outcome {
    Stage::perform(t, |s| {
        let client = s.connected(s.options())?;
        let alive = client.run(3 * s.t.keep_alive());
        expect(alive, "the client stays connected", "it does not")?;
        let pinged = s.t.sent_with_pings().contains(&pingreq());
        expect_eq("it pings", pinged, s.t.keep_alive() > 0)
    })
}

/// mosquitto drops the will after a DISCONNECT, and publishes it without one.
#[case]
fn disconnect(t: &Test) -> Outcome {
    Stage::perform(t, |s| {
        let mut watcher = s.watcher(0)?;
        s.connected(s.options().will(s.name, "gone", 0, false))?.call(Call::Disconnect);
        s.t.network.link().stop();
        if s.t.sent() != [packet::disconnect()] {
            watcher.expect(message(s, "gone", 0))?;
        }
        expect_quiet(&mut watcher)
    })
}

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
