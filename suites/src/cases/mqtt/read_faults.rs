//! Sweeps: a split, a stall, a failed read and a drop at every byte that a client receives.

use crate::cases::mqtt::qos_out::unanswered;
use crate::cases::prelude::*;

/// The second message hides a forged one, which shows if the client loses its place.
pub fn messages() -> [(&'static str, Packet); 2] {
    [("a", hex("68 69")), ("a/b", hex("78").then(publish("z", "on")))]
}

/// A conversation as the broker sends it, and the answers that it must draw.
pub struct Conversation<'a> {
    client: Client<'a>,
    inbound: Packet,
    answers: Vec<Packet>,
}

impl<'a> Conversation<'a> {
    /// Messages at QoS 0 and 1, and between them the answers to an UNSUBSCRIBE, a SUBSCRIBE and a ping.
    pub fn plain(t: &'a Test) -> Outcome<Self> {
        let client = t.client()?.with_short_timeout()?.connected()?;
        // A client that waits for these answers takes them here, and is swept over the rest.
        t.step(Stimulus::Latency(20));
        t.given(|| {
            client.must(Call::subscribe("a")).and_then(|()| client.must(Call::unsubscribe("b")))
        })?;
        t.wait(20);
        t.sent();
        let answers = Packet(t.network.link().read_available());
        t.step(Stimulus::Latency(0));
        let [first, second] = messages().map(|(topic, payload)| publish(topic, payload));
        Ok(Self {
            client,
            inbound: first.qos1(7).then(answers).then(second),
            answers: vec![puback(7)],
        })
    }

    /// The handshakes of QoS 1 and 2, with the client as sender and as receiver.
    pub fn assured(t: &'a Test) -> Outcome<Self> {
        let client = t.client()?.with_short_timeout()?.connected()?;
        let (one, two) =
            t.given(|| Ok((unanswered(t, client, "1", 1)?, unanswered(t, client, "2", 2)?)))?;
        t.mute(Request::Pubrec);
        let [first, second] = messages().map(|(topic, payload)| publish(topic, payload));
        let inbound =
            first.qos2(7).then(pubrel(7)).then(puback(one)).then(pubrec(two)).then(second);
        Ok(Self { client, inbound, answers: vec![pubrec(7), pubcomp(7), pubrel(two)] })
    }

    pub fn each_byte(&self, t: &Test) -> usize {
        t.each("after byte", 1..self.inbound.len())
    }

    pub fn paused_at_each_byte(self, t: &Test, pause: Millis) -> Self {
        let (before, after) = self.inbound.split_at(self.each_byte(t));
        t.send(before);
        t.step(Stimulus::send(after).after(pause));
        self.client.run(pause + TOLERANCE);
        self
    }

    pub fn with_fault_at_each_byte(self, t: &Test, fault: fn(usize) -> Fault) -> Self {
        t.step(fault(self.each_byte(t)));
        t.send(&self.inbound);
        self.client.run(TOLERANCE);
        self
    }

    pub fn expect_complete(self, t: &Test) -> Outcome {
        t.expect_delivered(messages())?;
        t.expect_sent(self.answers)?;
        self.client.expect_alive()?;
        expect_recovers(t, self.client)
    }

    /// It may have closed, having handled rightly whatever it handled.
    pub fn expect_complete_or_closed(self, t: &Test) -> Outcome {
        if t.network.is_up() {
            return self.expect_complete(t);
        }
        self.client.expect_closed()?;
        self.client.expect_reconnects_and(|| expect_delivered_a_start(t, messages()))
    }
}

/// However the broker's bytes are split in two, every packet is handled.
#[case(checks = "7.1.2-1")]
fn split_at_every_byte(t: &Test) -> Outcome {
    Conversation::plain(t)?.paused_at_each_byte(t, 30).expect_complete(t)
}

/// However the handshakes of QoS 1 and 2 are split in two, they complete.
#[case(finding = "F-09", needs(PublishQos1, PublishQos2, ReceiveQos2))]
fn split_at_every_byte_of_a_handshake(t: &Test) -> Outcome {
    Conversation::assured(t)?.paused_at_each_byte(t, 30).expect_complete(t)
}

/// However the CONNACK is split, it is accepted.
#[case(checks = "7.1.2-1")]
fn split_at_every_byte_of_the_connack(t: &Test) -> Outcome {
    let client = t.client()?;
    t.step(
        Stimulus::answer(Request::Connect, connack(0))
            .trickled(t.each("bytes to a piece", 1..4), 30),
    );
    client.expect_reconnects()
}

/// Wherever the link drops, nothing is delivered in part, and a new connection works.
#[case]
fn drop_at_every_byte(t: &Test) -> Outcome {
    Conversation::plain(t)?
        .with_fault_at_each_byte(t, Fault::DropAfterReading)
        .expect_complete_or_closed(t)
}

/// Wherever the link drops in the handshakes of QoS 1 and 2, a new connection works.
#[case(finding = "F-09", needs(PublishQos1, PublishQos2, ReceiveQos2))]
fn drop_at_every_byte_of_a_handshake(t: &Test) -> Outcome {
    Conversation::assured(t)?
        .with_fault_at_each_byte(t, Fault::DropAfterReading)
        .expect_complete_or_closed(t)
}

/// Wherever the link drops in the CONNACK, the connect fails and the next one works.
#[case]
fn drop_at_every_byte_of_the_connack(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.step(Fault::DropAfterReading(t.each("after byte", 1..4)));
    client.must_fail(plain_connect())?;
    client.expect_reconnects()
}

/// Wherever the link drops inside a packet, `loop` returns without waiting for the time-out.
#[case(finding = "F-16")]
fn drop_is_noticed_at_once(t: &Test) -> Outcome {
    Conversation::plain(t)?.with_fault_at_each_byte(t, Fault::DropAfterReading);
    expect_no_waiting(t)
}

/// Wherever the broker stalls for longer than the time-out, the client resumes the packet or closes.
#[case(finding = "F-14", checks = "4.8.0-2")]
fn stall_at_every_byte(t: &Test) -> Outcome {
    Conversation::plain(t)?
        .paused_at_each_byte(t, t.timeout() + TOLERANCE)
        .expect_complete_or_closed(t)
}

/// The same holds for a stall in the handshakes of QoS 1 and 2.
#[case(finding = "F-14", needs(PublishQos1, PublishQos2, ReceiveQos2), checks = "4.8.0-2")]
fn stall_at_every_byte_of_a_handshake(t: &Test) -> Outcome {
    Conversation::assured(t)?
        .paused_at_each_byte(t, t.timeout() + TOLERANCE)
        .expect_complete_or_closed(t)
}

/// The rest of a stalled payload is never delivered as a message of its own.
#[case(finding = "F-14", checks = "4.8.0-2")]
fn stall_forges_no_message(t: &Test) -> Outcome {
    let forged = publish("z", "on");
    let payload = hex("78 78").then(&forged);
    let packet = publish("a/b", &payload);
    let client = t.client()?.with_short_timeout()?.connected()?;
    t.send(&packet[..packet.len() - forged.len()]);
    t.step(Stimulus::send(forged).after(t.timeout() + TOLERANCE));
    client.run(t.timeout() + 2 * TOLERANCE);
    if t.expect_whole_or_undelivered("a/b", payload)? {
        client.expect_alive()
    } else {
        client.expect_closed()
    }
}
