//! Steps rumqttc's `EventLoop` by hand, on tokio's paused clock.
//!
//! Its `select!` picks at random among the branches that are ready. So it is given one stimulus
//! at a time, and only when it has finished with the last: first the time that has passed, then
//! room to write, the link's end, and input. Each such order is one that it could pick itself.

use std::panic;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use mock_transport::{Millis, Network};
use rumqttc::{AsyncClient, ConnectionError, Event, EventLoop, MqttOptions};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio_test::task::{self, Spawn};

use super::socket::{CHUNK, Socket};

const QUEUED_REQUESTS: usize = 10;

pub type Polled = Result<Event, ConnectionError>;

/// Whether bytes from the broker reach the client, or stay on the link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Read,
    Left,
}

pub struct Driver {
    pub client: AsyncClient,
    /// The call of `poll` that is pending. It holds the lock on the event loop.
    poll: Option<Spawn<Pin<Box<dyn Future<Output = Polled>>>>>,
    event_loop: Arc<Mutex<EventLoop>>,
    socket: Option<Socket>,
    /// The next packet may set free requests, which any input behind it would race.
    holds_requests: bool,
    network: Network,
    /// The network's time that tokio's clock has reached.
    clock: Millis,
    /// Something has happened that tokio has yet to notice.
    has_news: bool,
    runtime: Runtime,
}

impl Driver {
    pub fn new(network: &Network, options: MqttOptions) -> Self {
        let runtime = Builder::new_current_thread().enable_all().start_paused(true).build();
        let (client, event_loop) = AsyncClient::new(options, QUEUED_REQUESTS);
        Self {
            client,
            poll: None,
            event_loop: Arc::new(Mutex::new(event_loop)),
            socket: None,
            holds_requests: false,
            network: network.clone(),
            clock: network.now(),
            has_news: false,
            runtime: runtime.expect("a tokio runtime"),
        }
    }

    /// Drops the pending `poll`, if there is one.
    pub fn cancel(&mut self) {
        self.poll = None;
        self.follow_close();
    }

    /// The event loop, which is free only once any pending `poll` has been dropped.
    pub fn event_loop(&mut self) -> OwnedMutexGuard<EventLoop> {
        self.poll = None;
        self.event_loop.clone().try_lock_owned().expect("no poll is pending")
    }

    fn follow_close(&mut self) {
        if self.event_loop().network.is_none() {
            self.socket.take().into_iter().for_each(Socket::close);
        }
    }

    /// Polls the pending call of `poll` once, or else makes a new call.
    pub fn step(&mut self) -> Poll<Polled> {
        let runtime = self.runtime.handle().clone();
        let polled = match &mut self.poll {
            Some(poll) => {
                let _inside = runtime.enter();
                as_subject(|| poll.poll())
            }
            None => {
                self.follow_close();
                if self.socket.is_none() {
                    // Or the time spent offline would count against the new connection.
                    self.turn(self.network.now());
                }
                let _inside = runtime.enter();
                self.begin_poll()
            }
        };
        self.has_news = true;
        self.socket.iter_mut().for_each(|socket| _ = socket.carry_out());
        if polled.is_ready() {
            self.cancel();
        }
        polled
    }

    fn begin_poll(&mut self) -> Poll<Polled> {
        let mut event_loop = self.event_loop();
        let (state, options) = (&event_loop.state, &event_loop.mqtt_options);
        let address = event_loop.network.is_none().then(|| options.broker_address().0);
        self.holds_requests = address.is_some()
            || state.collision.is_some()
            || state.inflight() >= options.inflight();
        let poll = self.poll.insert(task::spawn(Box::pin(async move { event_loop.poll().await })));
        let mut first_poll = || as_subject(|| poll.poll());
        let Some(address) = address else { return first_poll() };
        let (socket, polled) = Socket::open(&self.network, &address, first_poll);
        self.socket = socket;
        polled
    }

    /// Lets tokio see its sockets, and fire the timers that are due by then.
    fn turn(&mut self, until: Millis) {
        self.runtime.block_on(tokio::time::advance(Duration::from_millis(until - self.clock)));
        (self.clock, self.has_news) = (until, false);
    }

    /// What `poll` gives without more time passing. After an error, asking again reconnects.
    pub fn next(&mut self, input: Input) -> Option<Polled> {
        loop {
            if self.poll.as_ref().is_none_or(Spawn::is_woken) {
                if let Poll::Ready(polled) = self.step() {
                    return Some(polled);
                }
            } else if self.has_news {
                self.turn(self.clock);
            } else if self.clock < self.network.now() {
                self.turn(self.network.now());
            } else {
                let socket = self.socket.as_mut()?;
                self.has_news = socket.retry()
                    || socket.hang_up()
                    || match input {
                        Input::Left => false,
                        Input::Read if self.holds_requests => socket.carry_in(1),
                        // The link's end wakes the same branch, so it may come with the last bytes.
                        Input::Read => socket.carry_in(CHUNK) | socket.hang_up(),
                    };
                if !self.has_news {
                    return None;
                }
            }
        }
    }
}

/// Runs rumqttc's code, in which a panic is the subject's crash and not the harness's failure.
pub fn as_subject<T>(code: impl FnOnce() -> T) -> T {
    let harness_hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| {
        eprintln!("rumqttc {panic}");
        std::process::abort();
    }));
    let result = code();
    panic::set_hook(harness_hook);
    result
}
