//! The test's side of the network: it scripts, moves time between calls, and observes.

use std::cell::RefCell;
use std::rc::Rc;

use crate::broker::Broker;
use crate::clock::Clock;
use crate::connection::Connection;
use crate::tap::Tap;
use crate::world::{CurrentCall, Recorder, Usage, World};
use crate::{
    Entry, Event, Link, Millis, Quirk, Relay, Session, Stimulus, Timeline, Traffic, Transport,
    Violation,
};

/// A clock, a link and a broker. Clones share them.
#[derive(Clone)]
pub struct Network(Rc<RefCell<World>>);

impl Default for Network {
    fn default() -> Self {
        Self::new()
    }
}

impl Network {
    /// A network with no connection, whose broker accepts and answers everything.
    pub fn new() -> Self {
        Self(Rc::new(RefCell::new(World {
            clock: Clock::new(),
            broker: Broker::default(),
            relay: None,
            connection: None,
            quirks: Default::default(),
            refuses_connect: false,
            next_faults: Vec::new(),
            sent: Vec::new(),
            bytes_read: 0,
            violations: Vec::new(),
            usage: Usage::default(),
            call: CurrentCall::default(),
            patience: 120_000,
            on_hang: Box::new(|_| {}),
            tap: Tap::default(),
            recorder: Recorder::Keep(Vec::new()),
            recording: true,
        })))
    }

    /// The end that the client under test uses.
    pub fn link(&self) -> Link {
        Link(self.0.clone())
    }

    /// The same end as Arduino's `Client`, which alone has quirks.
    pub fn transport(&self) -> Transport {
        Transport(self.link())
    }

    /// Gives the transport a board's own quirks, which are no line of the script.
    pub fn add_quirks(&self, quirks: &[Quirk]) {
        quirks.iter().for_each(|quirk| self.0.borrow_mut().quirks.add(*quirk));
    }

    /// From now on the client hears the relay's answers, and the scripted broker's go to the relay.
    pub fn relay_to(&self, relay: Rc<dyn Relay>) {
        self.0.borrow_mut().relay = Some(relay);
    }

    /// Carries out one line of the script.
    pub fn script(&self, stimulus: impl Into<Stimulus>) {
        let (world, stimulus) = (&mut *self.0.borrow_mut(), stimulus.into());
        world.record(|| match &stimulus {
            Stimulus::Quirk(quirk) => Event::Step(format!("{quirk}   # as on {}", quirk.seen_on())),
            _ => Event::Step(stimulus.to_string()),
        });
        let now = world.clock.now;
        match (stimulus, &mut world.connection) {
            (Stimulus::Send(bytes, pace), Some(connection)) => connection.send(now, bytes, pace),
            (Stimulus::Send(..), None) => {}
            (Stimulus::Fault(fault), Some(connection)) => connection.arm(now, fault),
            (Stimulus::Fault(fault), None) => world.next_faults.push(fault),
            (Stimulus::Quirk(quirk), _) => world.quirks.add(quirk),
            (Stimulus::Answer(request, bytes, pace), _) => {
                world.broker.scripted.push_back((request, bytes, pace));
            }
            (Stimulus::Grant(codes), _) => world.broker.grant = Some(codes),
            (Stimulus::Mute(request), _) => world.broker.muted.push(request),
            (Stimulus::Unmute, _) => world.broker.muted.clear(),
            (Stimulus::Latency(latency), _) => world.broker.latency = latency,
            (Stimulus::RefuseConnect, _) => world.refuses_connect = true,
            (Stimulus::ClockTicksBy(time), _) => world.clock.tick = time.max(1),
            (Stimulus::ClockWrapsIn(time), _) => world.clock.origin = (now + time).wrapping_neg(),
        }
        world.advance(0);
    }

    /// Time since the network was made.
    pub fn now(&self) -> Millis {
        self.0.borrow().clock.now
    }

    /// Jumps ahead. Use it between the client's calls; inside one, time moves as [`Link`] says.
    pub fn advance(&self, time: Millis) {
        let world = &mut *self.0.borrow_mut();
        world.advance(time);
        world.begin_call();
    }

    /// When bytes next arrive or the broker closes, if either is due.
    pub fn next_event(&self) -> Option<Millis> {
        self.0.borrow().connection.as_ref()?.next_event()
    }

    /// When the last of the bytes that are on their way will arrive.
    pub fn last_arrival(&self) -> Option<Millis> {
        self.with_connection(|connection| connection.on_the_way.back().map(|(at, _)| *at))
    }

    /// Whether anything but a PINGRESP is still to come. A client may always have one of those on its way.
    pub fn has_more_to_come(&self) -> bool {
        self.with_connection(|connection| {
            connection.on_the_way.iter().any(|(_, piece)| piece[..] != [0xd0, 0])
                || connection.closes_at.or(connection.paused_until).is_some()
        })
    }

    /// How many scripted answers no request has drawn yet.
    pub fn unused_answers(&self) -> usize {
        self.0.borrow().broker.scripted.len()
    }

    /// Says that a call into the client begins, which renews its budget.
    pub fn begin_call(&self) {
        self.0.borrow_mut().begin_call();
    }

    /// Sets how long one call may wait with no byte moving before it counts as hung.
    /// The default is two minutes.
    pub fn set_patience(&self, patience: Millis) {
        self.0.borrow_mut().patience = patience;
    }

    /// Sets what to do with the reason for a hang. If it returns, the link panics.
    pub fn on_hang(&self, handler: impl Fn(&str) + 'static) {
        self.0.borrow_mut().on_hang = Box::new(handler);
    }

    /// Whether the client holds a connection that it has not closed, be the far end up or not.
    pub fn is_open(&self) -> bool {
        self.0.borrow().connection.is_some()
    }

    /// Whether a connection is open at both ends.
    pub fn is_up(&self) -> bool {
        self.with_connection(|connection| !connection.down)
    }

    /// Whether a fault hides, for now, the bytes that have arrived.
    pub fn is_paused(&self) -> bool {
        self.with_connection(|connection| connection.paused_until.is_some())
    }

    /// How many bytes have arrived and wait to be read.
    pub fn unread(&self) -> usize {
        self.with_connection(Connection::available)
    }

    /// How many bytes the client has read in all.
    pub fn bytes_read(&self) -> usize {
        self.0.borrow().bytes_read
    }

    /// Looks at the open connection's session, if there is one.
    pub fn session<T>(&self, look: impl FnOnce(&Session) -> T) -> Option<T> {
        self.with_connection(|connection| Some(look(&connection.monitor.session)))
    }

    /// Every byte that has arrived on the open connection.
    pub fn received(&self) -> Vec<u8> {
        self.with_connection(|connection| connection.received.clone())
    }

    /// The start of a packet that the client has not finished on the open connection.
    pub fn unfinished(&self) -> Vec<u8> {
        self.with_connection(|connection| connection.monitor.unfinished().to_vec())
    }

    fn with_connection<T: Default>(&self, look: impl FnOnce(&Connection) -> T) -> T {
        self.0.borrow().connection.as_ref().map(look).unwrap_or_default()
    }

    /// What [`take_sent`](Self::take_sent) would give.
    pub fn sent(&self) -> Vec<u8> {
        self.0.borrow().sent.clone()
    }

    /// The bytes that the link has taken since this was last called.
    pub fn take_sent(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.borrow_mut().sent)
    }

    /// The first violation of each connection that had one.
    pub fn violations(&self) -> Vec<Violation> {
        self.0.borrow().violations.clone()
    }

    /// How the client has used its link and its time so far.
    pub fn usage(&self) -> Usage {
        self.0.borrow().usage.clone()
    }

    /// Adds an event of the test's own, such as an API call. It is made only if it is wanted.
    pub fn record(&self, event: impl FnOnce() -> Event) {
        self.0.borrow_mut().record(event);
    }

    /// Whether events are wanted.
    pub fn is_recording(&self) -> bool {
        self.0.borrow().recording
    }

    /// Turns recording on or off, and says whether it was on.
    pub fn set_recording(&self, recording: bool) -> bool {
        std::mem::replace(&mut self.0.borrow_mut().recording, recording)
    }

    /// Hands each entry over as it happens instead of keeping it, so that it can survive a crash.
    pub fn forward_entries(&self, sink: impl FnMut(Entry) + 'static) {
        self.0.borrow_mut().recorder = Recorder::Forward(Box::new(sink));
    }

    /// Shows `watcher` the link's traffic and its time. It must not use the network itself.
    pub fn tap(&self, watcher: impl FnMut(Millis, Traffic, &Session) + 'static) {
        self.0.borrow_mut().tap = Tap(Some(Box::new(watcher)));
    }

    /// All that has been recorded and not forwarded.
    pub fn timeline(&self) -> Timeline {
        match &self.0.borrow().recorder {
            Recorder::Keep(entries) => Timeline(entries.clone()),
            Recorder::Forward(_) => Timeline::default(),
        }
    }
}
