//! A sketch around a compiled library, on a board whose network is the mock.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use client_api::{Adapter, Call, Extension, Reaction, Report, Reporter, Settings, Sketch::*};
use conform_harness::subject::Factory;
use conform_harness::{HOST, PORT};
use mock_transport::{Network, Outlook, Stimulus, Transport};
use pubsub_sys::{Handle, Host, Library, Message};

/// The documented value of the first macro that `Handle::state_constants` gives.
const LOWEST_STATE: i16 = -4;
const SECONDS_TRANSPORT: u8 = 2;

pub fn factory(library: &'static Library) -> Factory {
    Rc::new(move |network, report| {
        let handle = Rc::new_cyclic(|handle| {
            let (linked, other_open, reactions, reacting, second, in_second) = Default::default();
            let (link, client) = (network.transport(), handle.clone());
            let sketch = Rc::new(Sketch {
                link,
                report,
                client,
                linked,
                other_open,
                reactions,
                reacting,
                second,
                in_second,
            });
            Program { library, handle: Handle::new(library, sketch.clone()), sketch }
        });
        Box::new(Running(handle))
    })
}

struct Program {
    library: &'static Library,
    handle: Handle,
    sketch: Rc<Sketch>,
}

struct Running(Rc<Program>);

impl Adapter for Running {
    fn start(&self, call: &Call) {
        self.0.make(call);
    }

    fn offers(&self, call: &Call) -> bool {
        match call.sketch() {
            Some(OnMessage(Some(Reaction::Call(call)))) => self.0.library.offers(call),
            Some(_) => true,
            None => self.0.library.offers(call),
        }
    }

    fn defaults(&self) -> Settings {
        self.0.library.defaults()
    }

    fn finish(&self) {
        let leaks = self.0.handle.finish();
        if !leaks.is_empty() {
            (self.0.sketch.report)(Report::Leaked(leaks));
        }
    }
}

impl Program {
    fn make(&self, call: &Call) {
        let (handle, sketch) = (&self.handle, &self.sketch);
        let mut result = Ok(0);
        match call.sketch() {
            None => {
                let is_second = is_for_second(call);
                if is_second {
                    sketch.second().0.begin_call();
                }
                let outer = sketch.in_second.replace(is_second);
                result = handle.call(call).or_else(|why| {
                    if !why.is_the_boards_limit() {
                        return Err(why.to_string());
                    }
                    (sketch.report)(Report::DoesNotFit(why.to_string()));
                    Ok(0)
                });
                sketch.in_second.set(outer);
            }
            Some(SendToSecond(bytes)) => sketch.second().0.script(Stimulus::send(bytes)),
            Some(OnMessage(None)) => sketch.reactions.borrow_mut().clear(),
            Some(OnMessage(Some(reaction))) => sketch.reactions.borrow_mut().push(reaction.clone()),
            Some(FailAllocation(nth)) => handle.fail_allocation(*nth),
            Some(OpenTransport(transport)) => _ = sketch.connect(*transport, HOST, PORT),
            Some(CountAllocations) => result = Ok(handle.allocations() as i64),
            Some(StateMacro(state)) => {
                let value = handle
                    .state_constants()
                    .get((i16::from(*state) - LOWEST_STATE) as usize)
                    .copied();
                result = value.map(i64::from).ok_or("the states go from -4 to 5".into());
            }
            // SAFETY: a factory is made only for a library that has been loaded, in a process that may die.
            #[allow(unsafe_code)]
            Some(SelfCheck(check)) => result = Ok(unsafe { handle.self_check(*check) }),
        }
        (sketch.report)(Report::Returned(result));
    }
}

fn is_for_second(call: &Call) -> bool {
    matches!(call.extension(), Some(Extension::Second(_)))
}

struct Sketch {
    link: Transport,
    report: Reporter,
    client: Weak<Program>,
    /// There are two transports and one link, which is that of the one opened last.
    linked: Cell<u8>,
    /// The other is still open, to a broker that takes everything and says nothing.
    other_open: Cell<bool>,
    reactions: RefCell<Vec<Reaction>>,
    reacting: Cell<bool>,
    /// The second client's network, whose broker answers at once. The clock is the first's.
    second: OnceCell<(Network, Transport)>,
    in_second: Cell<bool>,
}

impl Sketch {
    fn second(&self) -> &(Network, Transport) {
        self.second.get_or_init(|| {
            let network = Network::new();
            network.set_recording(false);
            // A hang is for the first network to report.
            network.set_patience(u32::MAX.into());
            let link = network.transport();
            (network, link)
        })
    }

    fn link(&self, transport: u8) -> Option<&Transport> {
        if transport == SECONDS_TRANSPORT {
            return Some(&self.second().1);
        }
        let is_linked = self.linked.get() == transport;
        if !is_linked {
            // Looking at the clock lets a client that polls the other transport time out.
            self.link.millis();
        }
        is_linked.then_some(&self.link)
    }
}

impl Host for Sketch {
    fn millis(&self) -> u64 {
        self.link.millis()
    }

    fn delay(&self, ms: u64) {
        self.link.delay(ms);
    }

    fn yield_now(&self) {
        self.link.delay(0);
    }

    fn delay_microseconds(&self, microseconds: u32) {
        self.link.delay_microseconds(microseconds);
    }

    fn connect(&self, transport: u8, host: &str, port: u16) -> i32 {
        if transport == SECONDS_TRANSPORT {
            return self.second().1.connect(host, port);
        }
        if self.linked.replace(transport) != transport {
            self.other_open.set(self.link.connected());
        }
        self.link.connect(host, port)
    }

    fn write(&self, transport: u8, bytes: &[u8]) -> usize {
        if let Some(link) = self.link(transport) {
            return link.write(bytes);
        }
        (self.report)(Report::Note(format!(
            "writes {} bytes to transport {transport}",
            bytes.len()
        )));
        if self.other_open.get() { bytes.len() } else { 0 }
    }

    fn available(&self, transport: u8) -> i32 {
        self.link(transport).map_or(0, Transport::available)
    }

    fn read(&self, transport: u8) -> i32 {
        self.link(transport).map_or(-1, Transport::read)
    }

    fn read_block(&self, transport: u8, size: usize) -> Result<Vec<u8>, i32> {
        self.link(transport).ok_or(-1)?.read_block(size)
    }

    fn peek(&self, transport: u8) -> i32 {
        self.link(transport).map_or(-1, Transport::peek)
    }

    fn flush(&self, transport: u8) {
        self.link(transport).into_iter().for_each(Transport::flush);
    }

    fn stop(&self, transport: u8) {
        self.link(transport).map_or_else(|| self.other_open.set(false), Transport::stop);
    }

    fn connected(&self, transport: u8) -> bool {
        self.link(transport).map_or(self.other_open.get(), Transport::connected)
    }

    fn stream_write(&self, bytes: &[u8]) -> usize {
        (self.report)(Report::Streamed(bytes.to_vec()));
        bytes.len()
    }

    fn outlook(&self) -> Option<(u8, Outlook)> {
        Some((self.linked.get(), self.link.outlook()?))
    }

    fn charge(&self, cpu_ms: u32, growth: u64) {
        conform_sandbox::charge(cpu_ms, growth);
    }

    fn second_message(&self) {
        (self.report)(match self.in_second.get() {
            true => Report::Note("the second client delivers a message".into()),
            false => Report::Shared("the first client calls the second one's callback".into()),
        });
    }

    fn message(&self, message: &Message) {
        let (report, topic) = (&self.report, message.topic());
        let glances = self.reactions.borrow().contains(&Reaction::Glance);
        let payload =
            if glances { message.has_possible_length().then(Vec::new) } else { message.payload() };
        let Some(payload) = payload else {
            return report(Report::ImpossibleLength(message.length()));
        };
        if self.in_second.get() {
            return report(Report::Shared(
                "the second client calls the first one's callback".into(),
            ));
        }
        report(Report::Delivered { topic, payload });
        // A message that a nested loop() delivers draws no reaction, or there would be no end.
        let Some(client) = self.client.upgrade().filter(|_| !self.reacting.replace(true)) else {
            return;
        };
        for reaction in self.reactions.borrow().iter() {
            report(Report::Reacts(reaction.clone()));
            match reaction {
                Reaction::Terminate => {
                    message.terminate().into_iter().for_each(|byte| report(Report::Overwrote(byte)))
                }
                Reaction::Glance => {}
                Reaction::Reread => drop((message.topic(), message.payload())),
                Reaction::Call(call) if is_for_second(call) => {
                    let before = (message.topic(), message.payload());
                    client.make(call);
                    if before != (message.topic(), message.payload()) {
                        let what =
                            "the second client overwrites the message that the first is delivering";
                        report(Report::Shared(what.into()));
                    }
                }
                Reaction::Call(call) => client.make(call),
            }
        }
        self.reacting.set(false);
    }
}
