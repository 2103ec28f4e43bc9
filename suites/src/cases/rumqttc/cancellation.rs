//! An application that uses `select!` or a time-out drops rumqttc's pending `poll` at any stage.

use std::time::Duration;

use mock_transport::Event::{Note, Step as Did};
use rumqttc::{Event, Packet as Incoming, QoS};

use crate::cases::mqtt::session::expect_again;
use crate::cases::prelude::*;
use conform_subjects::rumqttc::{DEFAULTS, Driver, Input, Polled, options};

/// More than a socket holds, so that writing it takes several polls.
const LARGE: usize = 1 << 20;
const KEEP_ALIVE: Millis = DEFAULTS.keep_alive as Millis * 1000;
const TIMEOUT: Millis = DEFAULTS.socket_timeout as Millis * 1000;

struct App<'a> {
    t: &'a Test,
    driver: Driver,
    /// The topics of the messages that `poll` has given.
    topics: Vec<String>,
    failed: bool,
}

impl<'a> App<'a> {
    fn new(t: &'a Test) -> Self {
        t.without_the_model();
        let settings = Settings { buffer: 2 * LARGE, ..DEFAULTS };
        let options = options(&Connect::new(CLIENT_ID).clean(false), settings);
        let mut driver = Driver::new(&t.network, options.expect("valid options"));
        driver.event_loop().network_options.set_connection_timeout(TIMEOUT / 1000);
        Self { t, driver, topics: Vec::new(), failed: false }
    }

    fn connected(t: &'a Test) -> Outcome<Self> {
        let mut app = Self::new(t);
        t.given(|| app.expect_connects())?;
        app.run(0);
        Ok(app)
    }

    fn expect_connects(&mut self) -> Outcome {
        let began = self.t.network.now();
        let polled = loop {
            match self.driver.next(Input::Read) {
                Some(polled) => break polled,
                None => self.t.block(began),
            }
        };
        let accepted = matches!(polled, Ok(Event::Incoming(Incoming::ConnAck(_))));
        expect(accepted, "poll() gives the CONNACK", format_args!("{polled:?}"))?;
        self.failed = false;
        expect_eq("packet types", self.t.sent().iter().map(|sent| sent[0]).collect(), vec![0x10])
    }

    /// Polls for this long, or until an error.
    fn run(&mut self, time: Millis) {
        let end = self.t.network.now() + time;
        while !self.failed {
            match self.driver.next(Input::Read) {
                Some(polled) => self.note(polled),
                None if self.t.network.now() >= end => break,
                None => self.t.network.advance(LOOP_PERIOD.min(end - self.t.network.now())),
            }
        }
    }

    fn note(&mut self, polled: Polled) {
        match polled {
            Ok(Event::Incoming(Incoming::Publish(message))) => self.topics.push(message.topic),
            Ok(_) => {}
            Err(error) => {
                self.t.network.record(|| Note(format!("poll() fails: {error}")));
                self.failed = true;
            }
        }
    }

    fn publish(&self, topic: &str, qos: QoS, payload: &[u8]) {
        self.t.network.record(|| Did(format!("queue a message on {topic}")));
        self.driver.client.try_publish(topic, qos, false, payload).expect("room in the queue");
    }

    /// Polls once more, finds that `poll` is pending, and drops it.
    fn drop_poll(&mut self) -> Outcome {
        let polled = self.driver.step();
        self.t.given(|| expect(polled.is_pending(), "poll() is pending", format!("{polled:?}")))?;
        self.t.network.record(|| Did("drop the pending poll()".into()));
        self.driver.cancel();
        Ok(())
    }

    /// Drops `poll` with a large message part written, and gives that packet.
    fn drop_in_flush(&mut self) -> Outcome<Packet> {
        let payload = abc(LARGE);
        self.publish("large", QoS::AtMostOnce, payload.as_ref());
        self.drop_poll()?;
        Ok(publish("large", payload))
    }

    fn expect_alive(&mut self) -> Outcome {
        self.t.send(publish("probe", "?").qos1(7));
        self.run(0);
        expect_eq("topics delivered", std::mem::take(&mut self.topics), vec!["probe".into()])?;
        self.t.expect_sent([puback(7)])
    }

    fn expect_gave_up(&self) -> Outcome {
        let gave_up = self.failed && !self.t.network.is_open();
        expect(gave_up, "poll() fails and the client closes", "it is still waiting")
    }
}

/// A `poll` dropped while it dials has sent nothing, and the next one connects.
#[case(checks = "3.1.0-1")]
fn dropped_while_dialling(t: &Test) -> Outcome {
    let mut app = App::new(t);
    app.drop_poll()?;
    t.expect_nothing_sent()?;
    app.expect_connects()?;
    app.expect_alive()
}

/// After a `poll` dropped before all of CONNACK has come, the next starts on a new connection.
#[case(checks = "3.1.0-2")]
fn dropped_awaiting_connack(t: &Test) -> Outcome {
    t.answer(Request::Connect, &connack(0)[..t.each("bytes of CONNACK", 0..4)]);
    let mut app = App::new(t);
    app.run(1000);
    app.drop_poll()?;
    t.sent();
    app.expect_connects()?;
    expect_eq("connections", t.network.usage().connections, 2)?;
    app.expect_alive()
}

/// A `poll` dropped while idle loses neither the connection nor the next request.
#[case]
fn dropped_while_idle(t: &Test) -> Outcome {
    let mut app = App::connected(t)?;
    app.drop_poll()?;
    app.publish("a", QoS::AtMostOnce, b"1");
    app.run(0);
    t.expect_sent([publish("a", "1")])?;
    app.expect_alive()
}

/// Dropping `poll` every second does not put the ping off.
#[case(checks = "3.1.2-23")]
fn dropped_often_still_pings(t: &Test) -> Outcome {
    let mut app = App::connected(t)?;
    for _ in 0..DEFAULTS.keep_alive {
        app.drop_poll()?;
        app.run(1000);
    }
    let sent = t.sent_with_pings();
    let statement = if sent.is_empty() { "3.1.2-23" } else { "" };
    expect_eq("packets sent", sent, vec![pingreq()]).violates(statement)
}

/// A `poll` dropped inside a packet keeps the bytes that it has read.
#[case(checks = "4.5.0-2")]
fn dropped_inside_a_packet(t: &Test) -> Outcome {
    let message = publish("lamp/set", "on").qos1(0x1234);
    let (head, tail) = message.split_at(t.each("cut after", 1..message.len()));
    let mut app = App::connected(t)?;
    t.send(head);
    app.run(0);
    app.drop_poll()?;
    t.send(tail);
    app.run(0);
    expect_eq("topics delivered", app.topics, vec!["lamp/set".into()])?;
    t.expect_sent([puback(0x1234)]).violates("4.5.0-2")
}

/// After a `poll` dropped in a flush, the next packet follows the whole of the unfinished one.
#[case]
fn dropped_in_a_flush_keeps_the_framing(t: &Test) -> Outcome {
    let mut app = App::connected(t)?;
    let large = app.drop_in_flush()?;
    app.publish("a", QoS::AtMostOnce, b"1");
    app.run(0);
    t.expect_sent([large, publish("a", "1")])
}

/// After a `poll` dropped in a flush, the next one finishes the packet with nothing to prompt it.
#[case]
fn dropped_in_a_flush_finishes_the_packet(t: &Test) -> Outcome {
    let mut app = App::connected(t)?;
    let large = app.drop_in_flush()?;
    app.run(1000);
    expect(t.network.unfinished().is_empty(), "the packet is finished", "its end is held back")?;
    t.expect_sent([large])
}

/// A request that waits for room to be written is not lost with the `poll` that took it.
#[case]
fn dropped_in_a_blocked_write_keeps_the_request(t: &Test) -> Outcome {
    let mut app = App::connected(t)?;
    let large = app.drop_in_flush()?;
    app.publish("a", QoS::AtMostOnce, b"1");
    // This takes the event of the large message, which leaves the next poll to take the request.
    let _ = app.driver.step();
    app.drop_poll()?;
    app.publish("b", QoS::AtMostOnce, b"2");
    app.run(0);
    t.expect_sent([large, publish("a", "1"), publish("b", "2")])
}

/// After a `poll` dropped in a flush, the client still gives up on a link that takes nothing.
#[case]
fn dropped_on_a_blocked_link_still_gives_up(t: &Test) -> Outcome {
    let mut app = App::connected(t)?;
    t.step(Fault::BlockWrites(10));
    app.drop_in_flush()?;
    t.unrecorded("polling on the blocked link", || app.run(2 * KEEP_ALIVE + TIMEOUT));
    app.expect_gave_up()
}

/// A `poll` dropped between the messages of a resumed session loses and repeats none of them.
#[case(checks = "4.4.0-1 4.6.0-1")]
fn dropped_while_resending(t: &Test) -> Outcome {
    const PAUSE: Millis = 200;
    let topics = ["a", "b", "c"];
    let resent_before = t.each("messages resent before", 0..topics.len() as Millis);
    let mut app = App::connected(t)?;
    app.driver.event_loop().mqtt_options.set_pending_throttle(Duration::from_millis(PAUSE));
    t.mute(Request::Publish);
    topics.iter().for_each(|topic| app.publish(topic, QoS::AtLeastOnce, b"1"));
    t.step(Fault::Close(PAUSE));
    app.run(PAUSE);
    let first = t.sent();
    t.given(|| expect_eq("messages sent", first.len(), topics.len()).and(app.expect_connects()))?;

    app.run(resent_before * PAUSE + PAUSE / 2);
    app.drop_poll()?;
    app.run(10 * PAUSE);
    // Whether DUP is set is another case's business.
    let marked = |packets: Vec<Packet>| packets.into_iter().map(Packet::dup).collect::<Vec<_>>();
    expect_again(marked(t.sent()), marked(first))
}

/// After a `poll` dropped with a ping out, the next one takes the PINGRESP.
#[case]
fn dropped_awaiting_pingresp(t: &Test) -> Outcome {
    let mut app = App::connected(t)?;
    t.step(Stimulus::Latency(1000));
    app.run(KEEP_ALIVE);
    app.drop_poll()?;
    app.run(KEEP_ALIVE + 1000);
    expect_eq("packets sent", t.sent_with_pings(), vec![pingreq(), pingreq()])?;
    app.expect_alive()
}

/// After a `poll` dropped with a ping out, the next one still notices that no PINGRESP comes.
#[case]
fn dropped_awaiting_pingresp_still_gives_up(t: &Test) -> Outcome {
    let mut app = App::connected(t)?;
    t.mute(Request::Ping);
    app.run(KEEP_ALIVE);
    app.drop_poll()?;
    app.run(KEEP_ALIVE);
    app.expect_gave_up()
}
