//! The client's side of the network.

use std::cell::RefCell;
use std::rc::Rc;

use crate::clock::{FRUITLESS_POLL, GLANCE};
use crate::connection::Connection;
use crate::network::World;
use crate::{Event, Fault, Millis, Pace, Traffic};

const MOST_WRITES_IN_A_CALL: usize = 500_000;
const MOST_BYTES_IN_A_CALL: usize = 8 << 20;

/// A byte stream and a clock that behave as Arduino's `Client`, `millis` and `delay` do.
///
/// - [`connected`](Self::connected) holds while unread bytes remain, even after the broker closes.
/// - [`stop`](Self::stop) drops unread bytes, and [`connect`](Self::connect) stops first.
/// - A write to a link that is closed or down takes nothing.
///
/// Time moves while a client waits, so one that polls for ever meets its own time-out. Since a
/// byte last moved or the call began, the first three fruitless polls are free and each later one
/// takes 1 ms; looking at the clock or the link's status counts as a sixteenth of a poll. A call
/// that outwaits the network's patience, makes 500,000 writes or writes 8 MiB has hung.
#[derive(Clone)]
pub struct Link(pub(crate) Rc<RefCell<World>>);

impl Link {
    /// Opens a connection, unless the script refuses it.
    pub fn connect(&self, host: &str, port: u16) -> bool {
        self.stop();
        let world = &mut *self.0.borrow_mut();
        let address = format!("{host}:{port}");
        world.usage.dialled.push(address.clone());
        if std::mem::take(&mut world.refuses_connect) {
            world.record(|| Event::Fault(format!("opening {} is refused", address.escape_debug())));
            return false;
        }
        // Charged like a poll, so that reconnecting for ever is a hang too.
        world.spin(FRUITLESS_POLL);
        let mut connection = Connection::default();
        world.next_faults.drain(..).for_each(|fault| connection.arm(world.clock.now, fault));
        world.connection = Some(connection);
        world.relay.iter().for_each(|relay| relay.open());
        world.usage.connections += 1;
        world.usage.last_write = world.clock.now;
        world.show(Traffic::Opened);
        world.record(|| Event::Opened(address));
        world.advance(0);
        true
    }

    /// Closes the connection, if one is open.
    pub fn stop(&self) {
        let world = &mut *self.0.borrow_mut();
        if let Some(connection) = world.connection.take() {
            world.show(Traffic::Closed);
            world.record(|| Event::ClientClosed { unread: connection.unread.len() });
            world.relay.iter().for_each(|relay| relay.close());
        }
    }

    /// Whether the far end is there, or bytes from it remain to be read.
    pub fn connected(&self) -> bool {
        let world = &mut *self.0.borrow_mut();
        world.spin(GLANCE);
        world.connection.as_ref().is_some_and(|open| !open.down || open.available() > 0)
    }

    /// Offers bytes, and says how many the link took.
    pub fn write(&self, offered: &[u8]) -> usize {
        let world = &mut *self.0.borrow_mut();
        world.usage.largest_write = world.usage.largest_write.max(offered.len());
        let up = world.connection.as_mut().filter(|connection| !connection.down);
        let taken = up.map(|connection| connection.take_write(offered.len()));
        if let Some((taken, left)) = taken.map(|taken| offered.split_at(taken)) {
            world.show(Traffic::Wrote { taken, left });
        }
        let taken = taken.unwrap_or(0);
        // One line says it for a client that retries thousands of times.
        if taken < offered.len() && (taken > 0 || world.clock.waited == 0) {
            world.record(|| {
                Event::Fault(format!("write() takes {taken} of {} bytes", offered.len()))
            });
        }
        match taken {
            0 => world.spin(FRUITLESS_POLL),
            _ => world.transmit(&offered[..taken]),
        }
        taken
    }

    /// How many bytes can be read now.
    pub fn available(&self) -> usize {
        let world = &mut *self.0.borrow_mut();
        let count = world.connection.as_ref().map_or(0, Connection::available);
        world.spin(if count == 0 { FRUITLESS_POLL } else { GLANCE });
        count
    }

    /// The next byte, where Arduino gives -1 for `None`.
    pub fn read(&self) -> Option<u8> {
        let world = &mut *self.0.borrow_mut();
        let mut byte = None;
        if let Some(connection) = world.connection.as_mut().filter(|open| open.available() > 0) {
            if connection.strikes(Fault::FailRead(0)) {
                world.record(|| Event::Fault("read() gives -1".into()));
            } else {
                byte = connection.take_byte();
            }
        }
        if byte.is_some() {
            world.bytes_read += 1;
            world.clock.note_progress();
            world.advance(0);
        } else {
            world.spin(FRUITLESS_POLL);
        }
        byte
    }

    /// Reads until nothing more is available or a read fails.
    pub fn read_available(&self) -> Vec<u8> {
        std::iter::from_fn(|| self.read()).collect()
    }

    /// The next byte, left unread.
    pub fn peek(&self) -> Option<u8> {
        (self.available() > 0)
            .then(|| self.0.borrow().connection.as_ref()?.unread.front().copied())?
    }

    /// The client's clock, which wraps at 2^64.
    pub fn millis(&self) -> u64 {
        let world = &mut *self.0.borrow_mut();
        world.spin(GLANCE);
        world.clock.millis()
    }

    /// Lets other tasks run for this long. `delay(0)` is Arduino's `yield()`.
    pub fn delay(&self, time: Millis) {
        let world = &mut *self.0.borrow_mut();
        let time = time.min(world.patience + 1);
        world.call.last_yield = world.clock.now + time;
        match time {
            0 => world.spin(GLANCE),
            _ => world.wait(time),
        }
    }
}

impl World {
    fn spin(&mut self, cost: u32) {
        if self.clock.spin(cost) {
            self.wait(1);
        }
    }

    fn wait(&mut self, time: Millis) {
        self.advance(time);
        self.clock.waited += time;
        let (now, usage) = (self.clock.now, &mut self.usage);
        usage.longest_call = usage.longest_call.max(now - self.call.began);
        usage.longest_without_yield = usage.longest_without_yield.max(now - self.call.last_yield);
        if self.clock.waited > self.patience {
            self.hang(&format!("one call waited {} s with no byte moving", self.patience / 1000));
        }
    }

    fn transmit(&mut self, bytes: &[u8]) {
        self.call.writes += 1;
        self.call.bytes_written += bytes.len();
        if self.call.writes > MOST_WRITES_IN_A_CALL
            || self.call.bytes_written > MOST_BYTES_IN_A_CALL
        {
            self.hang("one call writes without end");
        }
        self.clock.note_progress();
        self.usage.last_write = self.clock.now;
        self.sent.extend_from_slice(bytes);
        self.record(|| Event::Sent(bytes.to_vec()));
        let Some(connection) = &mut self.connection else { return };
        let mut answers = Vec::new();
        let verdict = connection.monitor.client_wrote_packets(bytes, |packet| {
            let scripted = self.broker.answer(packet);
            answers.extend(match &self.relay {
                Some(relay) => {
                    let scripted = scripted.as_ref().map(|(answer, _)| &answer[..]);
                    Some((relay.exchange(packet, scripted), Pace::default()))
                }
                None => scripted,
            });
        });
        // A link that drops on the request's last byte carries no answer.
        if !connection.faults.contains(&Fault::DropAfterWriting(0)) {
            answers
                .into_iter()
                .for_each(|(answer, pace)| connection.queue(self.clock.now, answer, pace));
        }
        if let Err(violation) = verdict {
            self.record(|| Event::Violation(violation.to_string()));
            self.show(Traffic::Broke(&violation));
            self.violations.push(violation);
        }
        self.advance(0);
    }

    fn hang(&mut self, reason: &str) -> ! {
        self.record(|| Event::Note(reason.into()));
        (self.on_hang)(reason);
        panic!("the client hangs: {reason}");
    }
}
