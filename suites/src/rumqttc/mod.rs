//! The adapter for rumqttc: a plain application, which neither repairs nor hides what it does.

mod arguments;
mod driver;
mod socket;

use std::cell::RefCell;
use std::rc::Rc;

use conform_harness::{Adapter, Application, Subject};
use mock_transport::Event::Note;
use pubsub_sys::{Call, Connect, Constructor, Defaults};
use rumqttc::{Event, Outgoing, Packet, SubscribeReasonCode};

pub use arguments::options;
pub use driver::{Driver, Input, Polled};

/// Near those of the C++ libraries, so that one case suits both.
pub const DEFAULTS: Defaults =
    Defaults { buffer: 1024, keep_alive: 15, socket_timeout: 15, transfer_limit: None };

pub fn subject() -> Subject {
    Rc::new(|application| Box::new(Rumqttc(RefCell::new(Program::new(application)))))
}

struct Rumqttc(RefCell<Program>);

impl Adapter for Rumqttc {
    fn call(&self, call: &Call) -> Result<i64, String> {
        match self.offers(call) {
            true => Ok(self.0.borrow_mut().call(call)),
            false => Err("rumqttc has no such call".into()),
        }
    }

    fn offers(&self, call: &Call) -> bool {
        use Call::*;
        match call {
            New(constructor) => {
                matches!(constructor, Constructor::Server { callback: true, stream: false, .. })
            }
            Publish(publish) => publish.progmem.is_none(),
            SetKeepAlive(_) | SetSocketTimeout(_) | SetBufferSize(_) => true,
            ReceiveBufferSize | SendBufferSize | Loop | Connected => true,
            Connect(_) | Subscribe { .. } | Unsubscribe(_) | Disconnect => true,
            _ => false,
        }
    }

    fn defaults(&self) -> Defaults {
        DEFAULTS
    }
}

struct Program {
    application: Rc<Application>,
    /// For the next connection.
    settings: Defaults,
    /// Made by the first `Connect` and then kept, since it holds the session.
    driver: Option<Driver>,
    /// From CONNACK until an error. Polling at any other time would reconnect.
    connected: bool,
    /// DISCONNECT has gone out. Whether that ends the connection is up to rumqttc.
    left: bool,
    /// The id of the latest request, if it was a SUBSCRIBE, and whether that has been refused.
    subscription: Option<u16>,
    refused: bool,
}

impl Program {
    fn new(application: Rc<Application>) -> Self {
        let (driver, connected, left, subscription, refused) = Default::default();
        Self { application, settings: DEFAULTS, driver, connected, left, subscription, refused }
    }

    fn call(&mut self, call: &Call) -> i64 {
        match call {
            Call::New(_) => *self = Self::new(self.application.clone()),
            Call::SetKeepAlive(seconds) => self.settings.keep_alive = *seconds,
            Call::SetSocketTimeout(seconds) => self.settings.socket_timeout = *seconds,
            // A connection keeps the limits that it began with.
            Call::SetBufferSize(_) if self.connected && !self.left => return 0,
            Call::SetBufferSize(size) => self.settings.buffer = *size as usize,
            Call::ReceiveBufferSize | Call::SendBufferSize => return self.settings.buffer as i64,
            Call::Connect(connect) => return self.connect(connect).into(),
            Call::Loop => return self.run(Input::Read).into(),
            Call::Connected => return self.run(Input::Left).into(),
            request => return self.request(request).into(),
        }
        1
    }

    fn connect(&mut self, connect: &Connect) -> bool {
        if !self.left && self.run(Input::Left) {
            return true;
        }
        let Some(options) = options(connect, self.settings) else { return false };
        let network = &self.application.network;
        let driver = self.driver.get_or_insert_with(|| Driver::new(network, options.clone()));
        let mut event_loop = driver.event_loop();
        // After DISCONNECT it still holds the old connection, and would not dial.
        if event_loop.network.is_some() {
            driver::as_subject(|| event_loop.clean());
        }
        event_loop.mqtt_options = options;
        event_loop.network_options.set_connection_timeout(self.settings.socket_timeout.into());
        drop(event_loop);
        let polled = driver.wait();
        (self.connected, self.left) = (true, false);
        self.handle(polled);
        self.run(Input::Left)
    }

    fn request(&mut self, request: &Call) -> bool {
        let submit =
            |driver: &Driver| driver::as_subject(|| arguments::submit(&driver.client, request));
        if !self.run(Input::Left) || self.driver.as_ref().and_then(submit).is_none() {
            return false;
        }
        (self.subscription, self.refused) = (None, false);
        let awaits_answer = matches!(request, Call::Subscribe { .. });
        self.run(if awaits_answer { Input::Read } else { Input::Left }) && !self.refused
    }

    /// Handles every event that there is at this time, and says whether it is still connected.
    fn run(&mut self, input: Input) -> bool {
        while self.connected
            && let Some(polled) = self.driver.as_mut().and_then(|driver| driver.next(input))
        {
            self.handle(polled);
        }
        self.connected
    }

    fn handle(&mut self, polled: Polled) {
        let network = &self.application.network;
        match polled {
            Ok(Event::Incoming(Packet::Publish(message))) => {
                self.application.deliver(message.topic.into(), message.payload.into());
            }
            Ok(Event::Incoming(Packet::SubAck(answer)))
                if answer.return_codes.contains(&SubscribeReasonCode::Failure) =>
            {
                network.record(|| Note(format!("poll() gives a refusal of id {}", answer.pkid)));
                self.refused |= self.subscription == Some(answer.pkid);
            }
            Ok(Event::Outgoing(Outgoing::Subscribe(id))) => self.subscription = Some(id),
            Ok(Event::Outgoing(Outgoing::Disconnect)) => self.left = true,
            Ok(_) => {}
            Err(error) => {
                network.record(|| Note(format!("poll() fails: {error}")));
                self.connected = false;
            }
        }
    }
}
