//! The adapter for PubSubClient and its forks.

use std::cell::Cell;
use std::rc::Rc;

use mock_transport::{Event, Link};
use pubsub_sys::{Call, Defaults, Handle, Host, Library, Message};

use crate::{Adapter, Application, Subject};

/// A compiled C++ library, on a board whose network is the mock.
pub struct Sketch {
    library: &'static Library,
    handle: Handle,
}

impl Sketch {
    pub fn subject(library: &'static Library) -> Subject {
        Rc::new(move |application| {
            let board = Board { link: application.network.link(), application };
            Box::new(Self { library, handle: Handle::new(library, Rc::new(board)) })
        })
    }
}

impl Adapter for Sketch {
    fn call(&self, call: &Call) -> Result<i64, String> {
        self.handle.call(call).map_err(|why| why.to_string())
    }

    fn offers(&self, call: &Call) -> bool {
        self.library.offers(call)
    }

    fn defaults(&self) -> Defaults {
        self.library.defaults()
    }

    fn handle(&self) -> Option<&Handle> {
        Some(&self.handle)
    }
}

/// The sketch has two transports and the network one link, which is that of the one opened last.
#[derive(Default)]
pub struct Transports {
    linked: Cell<u8>,
    /// The other is still open, to a broker that takes everything and says nothing.
    other_open: Cell<bool>,
}

impl Transports {
    pub fn open(&self, transport: u8, link: &Link, host: &str, port: u16) -> bool {
        if self.linked.replace(transport) != transport {
            self.other_open.set(link.connected());
        }
        link.connect(host, port)
    }
}

struct Board {
    application: Rc<Application>,
    link: Link,
}

impl Board {
    fn link(&self, transport: u8) -> Option<&Link> {
        let linked = self.application.transports.linked.get() == transport;
        if !linked {
            // Looking at the clock lets a client that polls the other transport time out.
            self.link.millis();
        }
        linked.then_some(&self.link)
    }

    fn other_open(&self) -> &Cell<bool> {
        &self.application.transports.other_open
    }
}

impl Host for Board {
    fn millis(&self) -> u64 {
        self.link.millis()
    }

    fn delay(&self, ms: u64) {
        self.link.delay(ms);
    }

    fn yield_now(&self) {
        self.link.delay(0);
    }

    fn connect(&self, transport: u8, host: &str, port: u16) -> bool {
        self.application.transports.open(transport, &self.link, host, port)
    }

    fn write(&self, transport: u8, bytes: &[u8]) -> usize {
        if let Some(link) = self.link(transport) {
            return link.write(bytes);
        }
        let note = || Event::Note(format!("writes {} bytes to transport {transport}", bytes.len()));
        self.application.network.record(note);
        if self.other_open().get() { bytes.len() } else { 0 }
    }

    fn available(&self, transport: u8) -> usize {
        self.link(transport).map_or(0, Link::available)
    }

    fn read(&self, transport: u8) -> Option<u8> {
        self.link(transport)?.read()
    }

    fn peek(&self, transport: u8) -> Option<u8> {
        self.link(transport)?.peek()
    }

    // The link holds nothing back, so there is nothing to flush.
    fn flush(&self, _: u8) {}

    fn stop(&self, transport: u8) {
        self.link(transport).map_or_else(|| self.other_open().set(false), Link::stop);
    }

    fn connected(&self, transport: u8) -> bool {
        self.link(transport).map_or(self.other_open().get(), Link::connected)
    }

    fn stream_write(&self, bytes: &[u8]) -> usize {
        self.application.streamed.borrow_mut().extend_from_slice(bytes);
        bytes.len()
    }

    fn message(&self, client: &Handle, message: &Message) {
        self.application.on_message(client, message);
    }
}
