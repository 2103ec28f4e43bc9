//! The client under test, in a case's words.

use client_api::{Arg, Board, Call, Connect, Constructor, Extension, Publish};
use mock_transport::packet::{puback, publish};
use mock_transport::{Event, Millis, wire};

use crate::expectation::Expectation;
use crate::failure::{Failure, Outcome, expect};
use crate::habit::Habit;
use crate::journal::Record;
use crate::notation::Written;
use crate::observation::Idle;
use crate::scenario::Step;
use crate::test::{Test, usual_server};

pub const CLIENT_ID: &str = "n1";

impl Test {
    /// A new client that has a broker, a transport and a callback.
    pub fn client(&self) -> Outcome<Client<'_>> {
        self.given(|| Ok(self.call(Call::New(usual_server())))).map(|_| Client(self))
    }

    /// The same, connected.
    pub fn connected(&self) -> Outcome<Client<'_>> {
        self.client()?.connected()
    }

    pub fn construct(&self, constructor: Constructor) -> Client<'_> {
        self.call(constructor);
        Client(self)
    }
}

#[derive(Clone, Copy)]
pub struct Client<'a>(&'a Test);

impl Client<'_> {
    /// Makes any call, and gives its result.
    pub fn call(&self, call: impl Into<Call>) -> i64 {
        self.0.call(call)
    }

    /// Makes a call, and says whether it reported success.
    pub fn tries(&self, call: impl Into<Call>) -> bool {
        self.call(call) != 0
    }

    /// Makes a call that must report success.
    pub fn must(&self, call: impl Into<Call>) -> Outcome {
        self.expect_result(call.into(), true)
    }

    /// Makes a call that must report failure.
    pub fn must_fail(&self, call: impl Into<Call>) -> Outcome {
        self.expect_result(call.into(), false)
    }

    fn expect_result(&self, call: Call, success: bool) -> Outcome {
        self.call(call.clone());
        let (verb, actual) = if success { ("succeeds", "failure") } else { ("fails", "success") };
        let failure = |_| {
            Failure::new(format!("`{}` {verb}", Written(&call)), format!("it reports {actual}"))
        };
        self.0.expect(&Expectation::Succeeds(success)).map_err(failure)
    }

    /// Makes a call that must report failure and send nothing.
    pub fn must_refuse(&self, call: impl Into<Call>) -> Outcome {
        self.must_fail(call)?;
        self.0.expect_nothing_sent()
    }

    pub fn publish(&self, topic: impl Into<Arg>, payload: impl Into<Arg>) -> Outcome {
        self.must(Publish::bytes(topic, payload))
    }

    /// Connects and subscribes to everything, as set-up, and forgets what that sent.
    pub fn connected(self) -> Outcome<Self> {
        self.connected_with(Connect::new(CLIENT_ID))
    }

    pub fn connected_with(self, options: Connect) -> Outcome<Self> {
        let t = self.0;
        t.given(|| {
            self.must(options)?;
            // What a later connection sends first may be what the case is about.
            let is_first = t.network.usage().connections == 1;
            if is_first || t.habits[Habit::NeedsSubscription] == 1 {
                self.subscribe_to_everything()?;
            }
            if is_first && t.controls && t.application.model.borrow().has_callback() {
                self.receive(publish("c", "!"));
                t.expect_delivered([("c", "!")])?;
                t.streamed();
            }
            Ok(())
        })?;
        t.sent();
        Ok(self)
    }

    /// A real broker sends only what was subscribed to, and a client need hand over no more.
    fn subscribe_to_everything(&self) -> Outcome {
        self.must(Call::subscribe_at("#", 1))?;
        self.0
            .network
            .next_event()
            .into_iter()
            .for_each(|at| self.0.wait(at - self.0.network.now()));
        self.poll();
        Ok(())
    }

    /// Makes a call that sets the client up, where the library offers it.
    pub fn with(self, setter: impl Into<Call>) -> Outcome<Self> {
        let setter = setter.into();
        if self.0.offers(&setter) {
            self.0.given(|| Ok(self.call(setter)))?;
        }
        Ok(self)
    }

    /// Gives the client a buffer of this size, or the largest that it grants, or leaves it as built where there is no setter.
    pub fn with_buffer(self, size: usize) -> Outcome<Self> {
        // A build with a larger default grants more than the one that was probed.
        let granted = (self.0.habits[Habit::LargestBuffer] as usize).max(self.0.defaults().buffer);
        let largest = Some(granted).filter(|largest| *largest < 65_535);
        self.with(Call::SetBufferSize(largest.map_or(size, |largest| size.min(largest)) as u32))
    }

    /// Makes waiting cheap, where the library has a setter for that.
    pub fn with_short_timeout(self) -> Outcome<Self> {
        self.with(Call::SetSocketTimeout(1))
    }

    /// The size of the largest packet that the client says it can receive.
    pub fn capacity(&self) -> usize {
        self.call(Call::ReceiveBufferSize) as usize
    }

    /// The same, for sending.
    pub fn send_capacity(&self) -> usize {
        self.call(Call::SendBufferSize) as usize
    }

    /// Calls `loop()` until the client has read all that it will. Gives the last result.
    pub fn poll(&self) -> bool {
        self.run(0)
    }

    /// Calls `loop()` for this long, or until it returns false. Gives the last result.
    pub fn run(&self, time: Millis) -> bool {
        self.0.step(Step::Run(time)) != 0
    }

    /// The broker sends these bytes and the client reads them.
    pub fn receive(&self, bytes: impl AsRef<[u8]>) {
        self.0.send(bytes);
        self.poll();
    }

    /// Makes the request, and lets it be answered, until its id comes round again. It is here, in
    /// an optimised crate, because that takes 65,535 turns.
    pub fn repeat_until_ids_wrap(&self, request: &Call) -> Outcome {
        let t = self.0;
        if t.defaults().board != Board::Host {
            let why = "going through all 65,535 packet ids is left to the host, where it is quick";
            t.progress.journal.append(&Record::Idle(Idle::Elsewhere, why.into()));
            return Ok(());
        }
        t.application.model.borrow_mut().wraps_ids();
        t.application.model.borrow_mut().is_paused = true;
        let (mut first, mut is_refused) = (None, false);
        for turn in 0..=u16::MAX {
            if turn % 256 == 0 {
                t.progress.journal.restart_limits();
            }
            is_refused = t.perform(request) == Ok(0);
            let id = wire::packets(&t.network.take_sent())
                .find_map(|packet| wire::decode(packet).ok()?.id());
            if is_refused || first.is_some() && first == id {
                break;
            }
            first = first.or(id);
            let _ = t.perform(&Call::Loop);
        }
        t.application.model.borrow_mut().is_paused = false;
        expect(!is_refused, format_args!("`{}` succeeds", Written(request)), "it reports failure")
    }

    pub fn expect_state(&self, state: i64) -> Outcome {
        self.call(Extension::State);
        self.0.expect(&Expectation::Returns(state)).map_err(|mut failure| {
            failure.expected.insert_str(0, "state() ");
            failure
        })
    }

    /// The client has closed the transport, and says that it is not connected.
    pub fn expect_closed(&self) -> Outcome {
        self.0.expect(&Expectation::Open(false))?;
        self.must_fail(Call::Connected)
    }

    /// The client is connected and in step both ways: it delivers and acknowledges a probe.
    pub fn expect_alive(&self) -> Outcome {
        let t = self.0;
        expect(t.network.is_up(), "the connection stays up", "it is closed")?;
        t.network.record(|| Event::Note("a probe follows".into()));
        self.must(Call::Connected)?;
        if t.habits[Habit::NeedsSubscription] == 1 && !t.application.model.borrow().has_subscribed()
        {
            t.expect_nothing_sent()?;
            self.subscribe_to_everything()?;
            t.sent();
        }
        self.receive(publish("p", "?").qos1(0x7e57));
        t.expect_delivered([("p", "?")])?;
        t.expect_sent([puback(0x7e57)])
    }

    /// The client, which may close instead, is not out of step.
    pub fn expect_alive_or_closed(&self) -> Outcome {
        if self.0.network.is_open() { self.expect_alive() } else { self.expect_closed() }
    }

    /// The client, which has lost its connection, makes a new one that opens with CONNECT alone.
    pub fn connected_again(&self) -> Outcome {
        let t = self.0;
        t.sent();
        self.must(Connect::new(CLIENT_ID))?;
        let sent: Vec<_> = t.sent().iter().map(|packet| packet[0]).collect();
        expect(
            sent == [0x10],
            "a CONNECT and nothing else",
            format_args!("packets of the types {sent:02x?}"),
        )
    }

    /// The same, and the new connection works both ways.
    pub fn expect_reconnects(&self) -> Outcome {
        self.expect_reconnects_and(|| Ok(()))
    }

    /// The same, with a check of its own before the new connection is tried. MQTT lets a client
    /// hand over only then what it read on the old one.
    pub fn expect_reconnects_and(&self, check: impl FnOnce() -> Outcome) -> Outcome {
        self.connected_again()?;
        check()?;
        self.expect_alive()?;
        self.publish("q", "!")?;
        self.0.expect_sent([publish("q", "!")])
    }
}
