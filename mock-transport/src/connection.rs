//! One connection: the bytes on their way, and the faults waiting to strike.

use std::collections::VecDeque;

use crate::wire::{self, Framing, Reassembler};
use crate::{Fault, Millis, Monitor, Pace};

#[derive(Default)]
pub struct Connection {
    pub monitor: Monitor,
    /// The far end has gone. Bytes that had arrived can still be read.
    pub down: bool,
    /// It dropped, and lost the rest of a packet that the client had begun to read.
    pub is_cut: bool,
    pub unread: VecDeque<u8>,
    /// Every byte that has arrived.
    pub received: Vec<u8>,
    /// Pieces that have yet to arrive, each with its time.
    pub on_the_way: VecDeque<(Millis, Vec<u8>)>,
    pub closes_at: Option<Millis>,
    /// Until then nothing is available, whatever has arrived.
    pub paused_until: Option<Millis>,
    /// The faults that count bytes, each holding the count that is left.
    pub faults: Vec<Fault>,
    /// How many bytes the transport has taken and not yet sent. The monitor has seen them.
    pub held_output: usize,
    /// The answers to those bytes, while the transport holds any.
    undrawn: Option<Vec<(Vec<u8>, Pace)>>,
    /// How many of the unread bytes answer the call under way, and came in no time.
    pub just_answered: usize,
    pub has_reported_its_end: bool,
    /// All that the broker has put on its way, cut into packets.
    queued: Reassembler,
    /// Answers that wait until the broker has finished the packet that it is sending.
    held: Vec<(Vec<u8>, Pace)>,
}

impl Connection {
    fn quiet_from(&self, now: Millis) -> Millis {
        self.on_the_way.back().map_or(now, |(at, _)| now.max(*at))
    }

    fn is_inside_a_packet(&self) -> bool {
        !self.queued.pending().is_empty()
            && wire::framing(self.queued.pending()) == Framing::Partial
    }

    /// No broker writes an answer into the middle of another packet, or goes on after refusing a CONNECT.
    pub fn answer(&mut self, now: Millis, bytes: Vec<u8>, pace: Pace) {
        if let Some(undrawn) = &mut self.undrawn {
            return undrawn.push((bytes, pace));
        }
        if self.is_inside_a_packet() {
            return self.held.push((bytes, pace));
        }
        let refuses = self.received.is_empty() && matches!(bytes[..], [0x20, 2, 0, 1..=255]);
        self.queue(now, bytes, pace);
        if refuses {
            self.arm(now, Fault::Close(0));
        }
    }

    pub fn hold_answers(&mut self) {
        self.undrawn.get_or_insert_default();
    }

    pub fn release_output(&mut self, now: Millis) {
        self.held_output = 0;
        for (bytes, pace) in self.undrawn.take().unwrap_or_default() {
            self.answer(now, bytes, pace);
        }
    }

    /// Gives how many bytes it drops. No real answer comes in no time, so those are spared.
    pub fn drop_input(&mut self) -> usize {
        self.unread.drain(..self.unread.len().saturating_sub(self.just_answered)).len()
    }

    pub fn send(&mut self, now: Millis, bytes: Vec<u8>, pace: Pace) {
        self.queue(now, bytes, pace);
        std::mem::take(&mut self.held)
            .into_iter()
            .for_each(|(bytes, pace)| self.answer(now, bytes, pace));
    }

    fn queue(&mut self, now: Millis, bytes: Vec<u8>, pace: Pace) {
        if self.down || bytes.is_empty() {
            return;
        }
        self.queued.push(&bytes, |_| {});
        let start = self.quiet_from(now) + pace.after;
        if pace.chunk == 0 {
            return self.on_the_way.push_back((start, bytes));
        }
        let pieces = bytes.chunks(pace.chunk).zip(0..);
        self.on_the_way
            .extend(pieces.map(|(piece, index)| (start + index * pace.gap, piece.to_vec())));
    }

    pub fn arm(&mut self, now: Millis, fault: Fault) {
        match fault {
            Fault::Close(after) => self.closes_at = Some(self.quiet_from(now) + after),
            counted => self.faults.push(counted),
        }
    }

    pub fn next_event(&self) -> Option<Millis> {
        self.on_the_way
            .front()
            .map(|(at, _)| *at)
            .into_iter()
            .chain(self.closes_at)
            .chain(self.paused_until)
            .min()
    }

    pub fn go_down(&mut self) {
        self.down = true;
        self.closes_at = None;
        self.paused_until = None;
        self.on_the_way.clear();
    }

    /// How many of the offered bytes the link takes.
    pub fn take_write(&mut self, offered: usize) -> usize {
        use Fault::*;
        let room = self.faults.iter().filter_map(|fault| match fault {
            ShortWrite(room) | BlockWrites(room) | LimitWrites(room) | DropAfterWriting(room) => {
                Some(*room)
            }
            _ => None,
        });
        let taken = room.fold(offered, usize::min);
        self.faults.retain_mut(|fault| {
            let recovers = *fault == ShortWrite(taken) && taken < offered;
            if let ShortWrite(room) | BlockWrites(room) | DropAfterWriting(room) = fault {
                *room -= taken;
            }
            !recovers
        });
        taken
    }

    /// Removes a fault whose count has run out, and says whether there was one.
    pub fn strikes(&mut self, fault: Fault) -> bool {
        let position = self.faults.iter().position(|armed| *armed == fault);
        position.map(|position| self.faults.remove(position)).is_some()
    }

    /// Whether a fault makes this read fail.
    pub fn fails_read(&mut self, now: Millis) -> bool {
        let pause = self.faults.iter().find_map(|fault| match fault {
            Fault::FailReadAndPause(0, pause) => Some(*pause),
            _ => None,
        });
        // Time brings no more events once the far end has gone.
        self.paused_until = pause.filter(|_| !self.down).map(|pause| now + pause);
        self.strikes(pause.map_or(Fault::FailRead(0), |pause| Fault::FailReadAndPause(0, pause)))
    }

    pub fn take_byte(&mut self) -> Option<u8> {
        let byte = self.unread.pop_front()?;
        for fault in &mut self.faults {
            if let Fault::DropAfterReading(left)
            | Fault::FailRead(left)
            | Fault::FailReadAndPause(left, _) = fault
            {
                *left = left.saturating_sub(1);
            }
        }
        Some(byte)
    }

    /// Whether the client has read only a part of some packet.
    pub fn is_read_in_part(&self) -> bool {
        let read = &self.received[..self.received.len().saturating_sub(self.unread.len())];
        wire::packets(read).map(<[u8]>::len).sum::<usize>() < read.len()
    }

    /// Bytes that a drop is about to lose do not count.
    pub fn available(&self) -> usize {
        let unread = if self.paused_until.is_some() { 0 } else { self.unread.len() };
        self.faults.iter().fold(unread, |count, fault| match fault {
            Fault::DropAfterReading(left) => count.min(*left),
            _ => count,
        })
    }
}
