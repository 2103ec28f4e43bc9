//! What a case works with: a test whose link leads to mosquitto, and a second client.

use std::rc::Rc;

use crate::{Client, Outcome, Test, expect_eq};
use client_api::Connect;
use mock_transport::Packet;
use mock_transport::packet::{connack, connect, suback, subscribe};

use super::bridge::Bridge;
use super::peer::Peer;

/// Tells a worker the broker's port on the loopback address.
pub const PORT_VARIABLE: &str = "PUBSUB_CONFORM_BROKER_PORT";

pub struct Stage<'a> {
    pub t: &'a Test,
    /// The client id and the topic. No other case on this mosquitto uses it.
    pub name: &'a str,
    port: u16,
    bridge: Rc<Bridge>,
}

impl<'a> Stage<'a> {
    pub fn perform(t: &Test, body: impl FnOnce(&Stage) -> Outcome) -> Outcome {
        let port = std::env::var(PORT_VARIABLE).ok().and_then(|port| port.parse().ok());
        let (port, name) =
            (port.expect("the runner names a broker"), &format!("p{}", std::process::id()));
        let bridge = Rc::new(Bridge::new(port));
        t.network.relay_to(bridge.clone());
        let stage = Stage { t, name, port, bridge };
        let outcome = body(&stage);
        t.network.link().stop();
        // A disagreement is nearer the cause than what the case then missed.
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
