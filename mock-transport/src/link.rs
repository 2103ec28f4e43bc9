//! The client's side of the network.

use std::cell::RefCell;
use std::rc::Rc;

use crate::clock::{FRUITLESS_POLL, GLANCE};
use crate::connection::Connection;
use crate::world::World;
use crate::{Event, Millis, Traffic};

/// A byte stream and a clock that behave as Arduino's `Client`, `millis` and `delay` do.
///
/// - [`connected`](Self::connected) holds while unread bytes remain, even after the broker closes.
/// - [`stop`](Self::stop) drops unread bytes, and [`connect`](Self::connect) stops first.
/// - A write to a link that is closed or down takes nothing.
///
/// Time moves while a client waits, so one that polls for ever meets its own time-out. Since a
/// byte last moved, the call began or the client slept, the first three fruitless polls are free
/// and each later one takes 1 ms; looking at the clock or the link's status counts as a sixteenth of a poll. A call
/// that outwaits the network's patience, makes 500,000 writes or writes 8 MiB has hung.
#[derive(Clone)]
pub struct Link(pub(crate) Rc<RefCell<World>>);

impl Link {
    /// Opens a connection, unless the script refuses it.
    pub fn connect(&self, host: &str, port: u16) -> bool {
        self.stop();
        let world = &mut *self.0.borrow_mut();
        let address = format!("{host}:{port}");
        world.show(Traffic::Dialled(&address));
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
            world.tap.show(world.clock.now, Traffic::Closed, &connection.monitor.session);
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
            if connection.fails_read(world.clock.now) {
                world.show(Traffic::FailedRead);
                world.record(|| Event::Fault("read() gives -1".into()));
            } else {
                byte = connection.take_byte();
            }
        } else if world
            .connection
            .as_ref()
            .is_some_and(|it| it.is_cut || it.down && it.is_read_in_part())
        {
            world.show(Traffic::FailedRead);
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
        world.usage.yields += 1;
        world.call.last_yield = world.clock.now + time;
        match time {
            0 => world.spin(GLANCE),
            _ => {
                world.clock.note_rest();
                world.wait(time)
            }
        }
    }
}
