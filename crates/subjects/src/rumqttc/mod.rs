//! The adapter for rumqttc: a plain application, which neither repairs nor hides what it does.

mod arguments;
mod driver;
mod socket;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use client_api::{Adapter, Call, Connect, Report, Reporter, Settings};
use conform_harness::subject::*;
use mock_transport::Network;
use rumqttc::{Event, Outgoing, Packet, SubscribeReasonCode};

pub use arguments::options;
pub use driver::{Driver, Input, Polled};

/// Near those of the C++ libraries, so that one case suits both.
pub const DEFAULTS: Settings = Settings {
    buffer: 1024,
    keep_alive: 15,
    socket_timeout: 15,
    transfer_limit: None,
    board: client_api::Board::Host,
};

pub const KIND: Kind = Kind { api: "rumqttc", built_in: &["rumqttc"], identify: None, open, load };

fn open(order: Order) -> Result<Box<dyn Subject>> {
    ensure!(
        order.library.is_none() && order.defines.is_empty(),
        "rumqttc is built in, and takes no library or define"
    );
    ensure!(
        order.board == client_api::Board::Host,
        "rumqttc is built in, and runs only on the host: leave out --board {}",
        order.board.name()
    );
    Ok(Box::new(LinkedIn))
}

fn load(_: &Path) -> Result<Factory> {
    Ok(Rc::new(|network, report| {
        Box::new(Rumqttc(RefCell::new(Program::new(network.clone(), report))))
    }))
}

struct LinkedIn;

impl Subject for LinkedIn {
    fn describe(&self) -> Result<Description> {
        let built_in = Some("the rumqttc crate, linked in; no compiler or sanitizers");
        Ok(Description { built_in, ..Description::default() })
    }

    fn build(&self, _: Variant) -> Result<PathBuf> {
        Ok(PathBuf::new())
    }
}

struct Rumqttc(RefCell<Program>);

impl Adapter for Rumqttc {
    fn start(&self, call: &Call) {
        let program = &mut *self.0.borrow_mut();
        let result = match self.offers(call) {
            true => program.call(call).map(Ok),
            false => Some(Err("rumqttc has no such call".into())),
        };
        result.into_iter().for_each(|result| (program.report)(Report::Returned(result)));
    }

    fn resume(&self) {
        let program = &mut *self.0.borrow_mut();
        program
            .await_connack()
            .into_iter()
            .for_each(|value| (program.report)(Report::Returned(Ok(value.into()))));
    }

    fn offers(&self, call: &Call) -> bool {
        let is_neutral = match call {
            Call::Publish(publish) => publish.progmem.is_none() && publish.claimed.is_none(),
            _ => call.extension().is_none(),
        };
        is_neutral && !call.clone().arguments().iter().any(|argument| argument.is_wrapped())
    }

    fn defaults(&self) -> Settings {
        DEFAULTS
    }
}

struct Program {
    network: Network,
    report: Reporter,
    /// For the next connection.
    settings: Settings,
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
    fn new(network: Network, report: Reporter) -> Self {
        let (driver, connected, left, subscription, refused) = Default::default();
        Self { network, report, settings: DEFAULTS, driver, connected, left, subscription, refused }
    }

    /// `None` while the call is unfinished.
    fn call(&mut self, call: &Call) -> Option<i64> {
        match call {
            Call::New(_) => *self = Self::new(self.network.clone(), self.report.clone()),
            // A connection keeps the limits that it began with.
            Call::SetBufferSize(_) if self.connected && !self.left => return Some(0),
            Call::SetKeepAlive(_) | Call::SetSocketTimeout(_) | Call::SetBufferSize(_) => {
                self.settings.apply(call)
            }
            Call::ReceiveBufferSize | Call::SendBufferSize => {
                return Some(self.settings.buffer as i64);
            }
            Call::Connect(connect) => return self.connect(connect).map(i64::from),
            Call::Loop => return Some(self.run(Input::Read).into()),
            Call::Connected => return Some(self.run(Input::Left).into()),
            request => return Some(self.request(request).into()),
        }
        Some(1)
    }

    fn connect(&mut self, connect: &Connect) -> Option<bool> {
        if !self.left && self.run(Input::Left) {
            return Some(true);
        }
        let Some(options) = options(connect, self.settings) else { return Some(false) };
        let network = &self.network;
        let driver = self.driver.get_or_insert_with(|| Driver::new(network, options.clone()));
        let mut event_loop = driver.event_loop();
        // After DISCONNECT it still holds the old connection, and would not dial.
        if event_loop.network.is_some() {
            driver::as_subject(|| event_loop.clean());
        }
        event_loop.mqtt_options = options;
        event_loop.network_options.set_connection_timeout(self.settings.socket_timeout.into());
        drop(event_loop);
        self.await_connack()
    }

    fn await_connack(&mut self) -> Option<bool> {
        let polled = self.driver.as_mut()?.next(Input::Read)?;
        (self.connected, self.left) = (true, false);
        self.handle(polled);
        Some(self.run(Input::Left))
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
        let report = &self.report;
        match polled {
            Ok(Event::Incoming(Packet::Publish(message))) => {
                report(Report::Delivered {
                    topic: message.topic.into(),
                    payload: message.payload.into(),
                });
            }
            Ok(Event::Incoming(Packet::SubAck(answer)))
                if answer.return_codes.contains(&SubscribeReasonCode::Failure) =>
            {
                report(Report::Note(format!("poll() gives a refusal of id {}", answer.pkid)));
                self.refused |= self.subscription == Some(answer.pkid);
            }
            Ok(Event::Outgoing(Outgoing::Subscribe(id))) => self.subscription = Some(id),
            Ok(Event::Outgoing(Outgoing::Disconnect)) => self.left = true,
            Ok(_) => {}
            Err(error) => {
                report(Report::Note(format!("poll() fails: {error}")));
                self.connected = false;
            }
        }
    }
}
