//! What an exercise works with: a bench whose link leads to mosquitto, and a second client.

use std::rc::Rc;

use conform_harness::{Bench, Client, Outcome, expect_eq};
use mock_transport::Packet;
use mock_transport::packet::{connack, connect, suback, subscribe};
use pubsub_sys::Connect;

use super::bridge::Bridge;
use super::peer::Peer;

pub struct Stage<'a> {
    pub t: &'a Bench,
    /// The client id and the topic. No other exercise on this mosquitto uses it.
    pub name: &'a str,
    port: u16,
    bridge: Rc<Bridge>,
}

impl<'a> Stage<'a> {
    pub fn perform(t: &'a Bench, name: &'a str, port: u16, body: fn(&Stage) -> Outcome) -> Outcome {
        let bridge = Rc::new(Bridge::new(port));
        t.network.relay_to(bridge.clone());
        let stage = Self { t, name, port, bridge };
        let outcome = body(&stage);
        t.network.link().stop();
        // A disagreement is nearer the cause than what the exercise then missed.
        stage.bridge.expect_agreement().and(outcome)
    }

    pub fn options(&self) -> Connect {
        Connect::new(self.name)
    }

    pub fn connected(&self, options: Connect) -> Outcome<Client<'a>> {
        let client = self.t.client()?;
        client.must(options)?;
        self.t.sent();
        Ok(client)
    }

    /// Another client of mosquitto's, which sends and expects bare packets.
    pub fn other(&self) -> Outcome<Peer> {
        let mut other = Peer::dial(self.port)?;
        other.send(&connect("", 0))?;
        other.expect(connack(0))?;
        Ok(other)
    }

    /// Another client, subscribed to the topic.
    pub fn watcher(&self, qos: u8) -> Outcome<Peer> {
        let mut watcher = self.other()?;
        watcher.send(&subscribe(1, self.name, qos))?;
        watcher.expect(suback(1, &[qos]))?;
        Ok(watcher)
    }

    /// mosquitto sends the client this message, built as the cases build theirs. The client reads it.
    pub fn pass_on(&self, client: Client, message: Packet) -> Outcome {
        let packet = self.bridge.receive()?;
        client.receive(&packet);
        expect_eq("mosquitto sends", packet, message)
    }
}
