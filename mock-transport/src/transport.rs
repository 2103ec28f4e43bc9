//! The link as a sketch sees it: Arduino's `Client`, with its codes and a board's quirks.

use std::cell::RefMut;

use crate::clock::GLANCE;
use crate::connection::Connection;
use crate::quirk::Quirks;
use crate::world::World;
use crate::{Event, Link, Millis, Quirk, Traffic};

/// What a transport that holds output has room for.
const HELD_AT_MOST: usize = 512;
/// A shorter wait between polls is no rest: the polls' own cost must still move time.
const SHORTEST_REST_MICROS: u32 = 100;

/// A [`Link`] that gives the results of Arduino's `Client`, and has the script's [`Quirk`]s.
#[derive(Clone)]
pub struct Transport(pub(crate) Link);

impl Transport {
    fn world(&self) -> RefMut<'_, World> {
        self.0.0.borrow_mut()
    }

    fn quirks(&self) -> Quirks {
        self.world().quirks
    }

    /// Gives 1, or else 0 or a code.
    pub fn connect(&self, host: &str, port: u16) -> i32 {
        let Quirks { dial_time, connect_code, .. } = self.quirks();
        self.stop();
        self.world().block(dial_time, Quirk::DialTakes);
        if self.0.connect(host, port) {
            return 1;
        }
        connect_code.map_or(0, |code| self.world().give(code, Quirk::ConnectFailsWith, "connect"))
    }

    /// Closes the connection, with whatever output it holds.
    pub fn stop(&self) {
        {
            let world = &mut *self.world();
            let held = world.up().map_or(0, |connection| connection.held_output);
            if held > 0 {
                world.show(Traffic::OutputDropped(held));
                world.record(|| Event::Fault(format!("stop() drops {held} bytes of held output")));
            }
        }
        self.0.stop();
    }

    /// As [`Link::connected`].
    pub fn connected(&self) -> bool {
        let is_connected = self.0.connected();
        let world = &mut *self.world();
        let hides_input = is_connected && world.quirks.closes_before_read && world.up().is_none();
        if hides_input {
            world.show(Traffic::Quirk(Quirk::ClosesBeforeRead));
            world.record(|| Event::Fault("connected() is false, with input unread".into()));
        }
        is_connected && !hides_input
    }

    /// Gives how many bytes the link took, or a code made unsigned.
    pub fn write(&self, offered: &[u8]) -> usize {
        let quirks = self.quirks();
        if self.world().up().is_none() {
            return self.0.write(offered);
        }
        self.world().block(quirks.write_time, Quirk::WriteTakes);
        if quirks.holds_output {
            self.world().up().into_iter().for_each(Connection::hold_answers);
        }
        let taken = self.0.write(offered);
        let world = &mut *self.world();
        let Some(connection) = world.up() else { return taken };
        if quirks.holds_output {
            connection.held_output += taken;
            if connection.held_output >= HELD_AT_MOST {
                world.release_output();
            }
        }
        if taken < offered.len() {
            world.block(quirks.short_write_time, Quirk::ShortWriteTakes);
        }
        match quirks.write_code.filter(|_| taken == 0 && !offered.is_empty()) {
            Some(code) => world.give(code, Quirk::WriteFailsWith, "write") as usize,
            None => taken,
        }
    }

    /// Sends the output that is held, or drops the input.
    pub fn flush(&self) {
        let world = &mut *self.world();
        let drops = world.quirks.flush_drops_input;
        let dropped = world.connection.as_mut().filter(|_| drops).map_or(0, Connection::drop_input);
        if dropped > 0 {
            world.show(Traffic::InputDropped(dropped));
            world.record(|| Event::Fault(format!("flush() drops {dropped} bytes of input")));
        }
        world.release_output();
    }

    /// Gives a count or a code.
    pub fn available(&self) -> i32 {
        self.world().look_for_input();
        let count = self.0.available();
        let world = &mut *self.world();
        if let Some(code) = world.quirks.available_code
            && let Some(ended) = world.connection.as_mut().filter(|it| it.down && count == 0)
            && ended.available() == 0
            && !std::mem::replace(&mut ended.has_reported_its_end, true)
        {
            world.show(Traffic::FailedRead);
            return world.give(code, Quirk::AvailableFailsWith, "available");
        }
        count.try_into().unwrap_or(i32::MAX)
    }

    /// Gives a byte, or else -1 or a code.
    pub fn read(&self) -> i32 {
        self.next_byte().map_or_else(|code| code.unwrap_or(-1), i32::from)
    }

    /// Gives at most `size` bytes and perhaps none, or else -1 or a code.
    pub fn read_block(&self, size: usize) -> Result<Vec<u8>, i32> {
        let mut block = Vec::new();
        while block.len() < size {
            match self.next_byte() {
                Ok(byte) => block.push(byte),
                Err(_) if !block.is_empty() => break,
                Err(None) if self.quirks().block_read_gives_zero => {
                    self.world().show(Traffic::Quirk(Quirk::BlockReadGivesZero));
                    break;
                }
                Err(code) => return Err(code.unwrap_or(-1)),
            }
        }
        Ok(block)
    }

    /// Fails with a code, or with none if there is no input.
    fn next_byte(&self) -> Result<u8, Option<i32>> {
        let has_input = self.world().look_for_input();
        self.0.read().ok_or_else(|| has_input.then(|| self.fail_read()))
    }

    fn fail_read(&self) -> i32 {
        let world = &mut *self.world();
        let (Some(code), Some(connection)) = (world.quirks.read_code, &mut world.connection) else {
            return -1;
        };
        connection.unread.clear();
        connection.go_down();
        world.show(Traffic::Down);
        world.give(code, Quirk::ReadFailsWith, "read")
    }

    /// Gives the next byte and leaves it unread, or else -1.
    pub fn peek(&self) -> i32 {
        self.world().look_for_input();
        self.0.peek().map_or(-1, i32::from)
    }

    /// As [`Link::millis`].
    pub fn millis(&self) -> u64 {
        self.0.millis()
    }

    /// Lets other tasks run for this long. `delay(0)` is `yield()`.
    pub fn delay(&self, time: Millis) {
        if time == 0 && self.quirks().yield_starves {
            let world = &mut *self.world();
            world.usage.yields += 1;
            return world.spin(GLANCE);
        }
        self.0.delay(time);
    }

    /// Time passes, and no other task runs.
    pub fn delay_microseconds(&self, time: u32) {
        let world = &mut *self.world();
        if time >= SHORTEST_REST_MICROS {
            world.clock.note_rest();
        }
        match world.clock.add_micros(time) {
            0 => world.spin(GLANCE),
            due => world.wait(due.min(world.patience + 1)),
        }
    }
}

impl World {
    /// The connection, if it is open at both ends.
    fn up(&mut self) -> Option<&mut Connection> {
        self.connection.as_mut().filter(|connection| !connection.down)
    }

    /// A call on the transport gives an error code.
    fn give(&mut self, code: i16, quirk: fn(i16) -> Quirk, call: &str) -> i32 {
        self.show(Traffic::Quirk(quirk(code)));
        // One line says it for a client that retries thousands of times.
        if self.clock.waited == 0 {
            self.record(|| Event::Fault(format!("{call}() gives the code {code}")));
        }
        code.into()
    }

    /// The transport holds a call, and lets other tasks run. That is no wait of the client's, so it
    /// does not count towards a hang.
    fn block(&mut self, time: Millis, quirk: fn(Millis) -> Quirk) {
        if time > 0 {
            self.show(Traffic::Quirk(quirk(time)));
            self.call.last_yield = self.clock.now + time;
            self.pass(time);
        }
    }

    /// Says whether there is any.
    fn look_for_input(&mut self) -> bool {
        if self.quirks.holds_output {
            self.release_output();
        }
        let has_input = self.connection.as_ref().is_some_and(|open| open.available() > 0);
        if self.quirks.poll_yields && !has_input {
            self.call.last_yield = self.clock.now;
        }
        has_input
    }

    fn release_output(&mut self) {
        let now = self.clock.now;
        if let Some(connection) = self.up().filter(|connection| connection.held_output > 0) {
            connection.release_output(now);
            self.advance(0);
        }
    }
}
