//! One run of a case: it carries out steps, and says at the end what went wrong.

use std::cell::Cell;
use std::fmt::Debug;
use std::rc::Rc;

use conform_runner::{Failure, FailureKind};
use mock_transport::{Event, Millis, Network, Request, Stimulus};
use pubsub_sys::{Address, Call, Constructor, Defaults, Server};

use crate::notation::Written;
use crate::points::Point;
use crate::{
    Adapter, Application, Client, LOOP_PERIOD, Mismatch, Observer, Outcome, Step, Subject,
};

/// The broker that a case's client is given.
pub const HOST: &str = "broker.test";
pub const PORT: u16 = 1883;

/// A call has hung once it has waited this many socket time-outs, or a minute if that is longer.
const PATIENCE_IN_TIMEOUTS: Millis = 4;

/// Gives a client a broker, a transport and a callback.
pub fn usual_constructor() -> Constructor {
    let server = Server { address: Address::Host(HOST.into()), port: PORT };
    Constructor::Server { server, callback: true, stream: false }
}

pub struct Bench {
    pub network: Network,
    pub(crate) application: Rc<Application>,
    pub(crate) adapter: Box<dyn Adapter>,
    point: Rc<Point>,
    /// The library's defaults, as the setters have changed them.
    settings: Cell<Defaults>,
}

impl Bench {
    pub fn new(subject: &Subject, point: Rc<Point>) -> Self {
        let application = Rc::new(Application::default());
        let network = application.network.clone();
        point.watch(&network);
        let adapter = subject(application.clone());
        let bench =
            Self { network, application, settings: adapter.defaults().into(), adapter, point };
        bench.note_settings(&Call::New(Constructor::Bare));
        bench
    }

    /// Runs the case once for each item, each time from the start on a new bench, and judges every
    /// run. Several calls give every combination. Put the smallest item first.
    pub fn each<T: Debug>(&self, name: &str, items: impl IntoIterator<Item = T>) -> T {
        self.point.choose(items.into_iter().collect(), |item| format!("{name} {item:?}"))
    }

    /// As `each`, with points that are named as timelines write their calls.
    pub fn each_call(&self, calls: impl IntoIterator<Item = Call>) -> Call {
        self.point.choose(calls.into_iter().collect(), |call| format!("`{}`", Written(call)))
    }

    /// As `each_call`, leaving out the overloads that the subject lacks.
    pub fn each_offered_call(&self, calls: impl IntoIterator<Item = Call>) -> Call {
        self.each_call(calls.into_iter().filter(|call| self.adapter.offers(call)))
    }

    /// As `each_call`, for any step.
    pub fn each_step(&self, steps: impl IntoIterator<Item = Step>) -> Step {
        self.point.choose(steps.into_iter().collect(), |step| format!("`{step}`"))
    }

    /// Runs what a case needs before its test begins. A failure in it is never an expected one.
    pub fn given<T>(&self, set_up: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let outer = self.point.set_up(true);
        let result = set_up().and_then(|value| self.expect_lawful().map(|()| value));
        if result.is_ok() {
            self.point.set_up(outer);
        }
        result
    }

    /// The client gave this case's statements no occasion, so passing does not show them met.
    pub fn moot(&self, reason: &'static str) {
        self.point.moot.set(Some(reason));
    }

    /// A new client that has a broker, a transport and a callback.
    pub fn client(&self) -> Outcome<Client<'_>> {
        self.given(|| Ok(self.construct(usual_constructor())))
    }

    /// The same, connected.
    pub fn connected(&self) -> Outcome<Client<'_>> {
        self.client()?.connected()
    }

    pub fn construct(&self, constructor: Constructor) -> Client<'_> {
        self.call(&Call::New(constructor));
        Client(self)
    }

    /// The broker sends these bytes now.
    pub fn send(&self, bytes: impl AsRef<[u8]>) {
        self.step(Stimulus::send(bytes));
    }

    /// The broker answers the next such request with these bytes.
    pub fn answer(&self, request: Request, bytes: impl AsRef<[u8]>) {
        self.step(Stimulus::answer(request, bytes));
    }

    /// The broker stops answering such requests.
    pub fn mute(&self, request: Request) {
        self.step(Stimulus::Mute(Some(request)));
    }

    pub fn wait(&self, time: Millis) {
        self.step(Step::Wait(time));
    }

    /// Carries out any step. A call gives its result, and `Run` that of its last `loop()`.
    pub fn step(&self, step: impl Into<Step>) -> i64 {
        let step = step.into();
        if !matches!(step, Step::Call(_) | Step::Network(_)) {
            self.network.record(|| Event::Step(step.to_string()));
        }
        match step {
            Step::Call(call) => return self.call(&call),
            Step::Run(time) => return self.run(time).into(),
            Step::Network(stimulus) => self.network.script(stimulus),
            Step::Wait(time) => self.network.advance(time),
            Step::OnMessage(None) => self.application.reactions.borrow_mut().clear(),
            Step::OnMessage(Some(reaction)) => {
                self.application.reactions.borrow_mut().push(reaction)
            }
            Step::FailAllocation(nth) => {
                self.adapter.handle().into_iter().for_each(|cpp| cpp.fail_allocation(nth))
            }
            Step::OpenTransport(transport) => {
                self.application.transports.open(transport, &self.network.link(), HOST, PORT);
            }
        }
        0
    }

    pub(crate) fn call(&self, call: &Call) -> i64 {
        self.network.record(|| Event::Step(Written(call).to_string()));
        self.note_settings(call);
        self.network.begin_call();
        self.application.returned(call, self.make(call))
    }

    fn make(&self, call: &Call) -> Result<i64, String> {
        self.application.observed(call, |call| self.adapter.call(call))
    }

    /// Gives the bench its one observer.
    pub fn observe(&self, observer: Rc<dyn Observer>) {
        assert!(self.application.observer.set(observer).is_ok(), "it has one already");
    }

    fn note_settings(&self, call: &Call) {
        let settings = match *call {
            Call::New(_) => self.adapter.defaults(),
            Call::SetKeepAlive(keep_alive) => Defaults { keep_alive, ..self.settings.get() },
            Call::SetSocketTimeout(socket_timeout) => {
                Defaults { socket_timeout, ..self.settings.get() }
            }
            _ => return,
        };
        self.settings.set(settings);
        self.network.set_patience((PATIENCE_IN_TIMEOUTS * self.timeout()).max(60_000));
    }

    fn run(&self, time: Millis) -> bool {
        let network = &self.network;
        let end = network.now() + time;
        loop {
            // Some clients act on a packet in the loop() after the one that read it.
            let before = (network.unread(), network.bytes_read());
            network.begin_call();
            let result = self.make(&Call::Loop);
            if !result.as_ref().is_ok_and(|alive| *alive != 0) {
                return self.application.returned(&Call::Loop, result) != 0;
            }
            let now = network.now();
            if network.bytes_read() == before.1 && network.unread() <= before.0 {
                if now >= end {
                    return true;
                }
                network.advance(
                    network.next_event().unwrap_or(end).min(end).min(now + LOOP_PERIOD) - now,
                );
            }
        }
    }

    /// So that a long loop on a slow machine does not pass for a hang.
    pub(crate) fn restart_limits(&self) {
        self.point.journal.restart_limits();
    }

    /// Leaves the thousands of steps of a long loop out of the timeline, with a note in their place.
    pub fn unrecorded<T>(&self, note: &str, steps: impl FnOnce() -> T) -> T {
        self.network.record(|| Event::Note(format!("not shown: {note}")));
        let recording = self.network.set_recording(false);
        let result = steps();
        self.network.set_recording(recording);
        result
    }

    pub fn adapter(&self) -> &dyn Adapter {
        &*self.adapter
    }

    /// The keep-alive that the next CONNECT should carry.
    pub fn keep_alive(&self) -> Millis {
        Millis::from(self.settings.get().keep_alive) * 1000
    }

    /// The client's socket time-out.
    pub fn timeout(&self) -> Millis {
        Millis::from(self.settings.get().socket_timeout) * 1000
    }

    /// Destroys the client, and gives every failure of this run.
    pub fn finish(self, outcome: Outcome) -> Vec<Failure> {
        let statement =
            self.network.violations().first().map(|violation| violation.rule.to_owned());
        let statement = statement.filter(|rule| rule.starts_with("MQTT-"));
        let failure = match self.application.impossible.take() {
            Some(impossible) => Some(self.point.failure(FailureKind::Setup, impossible)),
            // What the monitor saw is nearer the cause than what the case then missed.
            None => (self.expect_lawful().and(outcome).err()).map(|mismatch| Failure {
                statement,
                ..self.point.failure(FailureKind::Check, mismatch)
            }),
        };
        self.network.begin_call();
        let leaks = self.adapter.handle().map(|cpp| cpp.finish()).filter(|leaks| !leaks.is_empty());
        let leak = leaks.map(|sizes| {
            let (count, bytes) = (sizes.len(), sizes.iter().sum::<usize>());
            let actual = format!("a leak of {bytes} bytes in {count} allocation(s)");
            self.point.failure(
                FailureKind::Memory,
                Mismatch::new("the destructor frees everything", actual),
            )
        });
        failure.into_iter().chain(leak).collect()
    }
}
