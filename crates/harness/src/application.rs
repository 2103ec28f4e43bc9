//! The program around the client: what it is handed, and what its callback does.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;

use mock_transport::notation::Quote;
use mock_transport::{Event, Network};
use pubsub_sys::{Call, Handle, Message};

use crate::notation::{self, Written};
use crate::sketch::Transports;
use crate::{Mismatch, Reaction};

/// A message as the application saw it.
#[derive(Clone, PartialEq, Eq)]
pub struct Delivery {
    pub topic: Vec<u8>,
    pub payload: Vec<u8>,
}

impl fmt::Debug for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} on {}", Quote(&self.payload), Quote(&self.topic))
    }
}

/// Is told what passes between the application and its client, the callback's calls included.
pub trait Observer {
    fn calling(&self, call: &Call);
    fn returned(&self, call: &Call, value: i64);
    fn delivered(&self, topic: &[u8], payload: &[u8]);
}

#[derive(Default)]
pub struct Application {
    pub network: Network,
    pub(crate) delivered: RefCell<Vec<Delivery>>,
    /// What the client wrote to the sketch's `Stream`.
    pub(crate) streamed: RefCell<Vec<u8>>,
    pub(crate) reactions: RefCell<Vec<Reaction>>,
    /// What each call made from the callback returned.
    pub(crate) reaction_results: RefCell<Vec<i64>>,
    /// What the last NUL after a payload replaced, if that lay inside the client object.
    pub(crate) overwritten: Cell<Option<u8>>,
    /// The first harm done to the application that no sanitizer can see.
    pub(crate) harm: RefCell<Option<Mismatch>>,
    /// The first call that could not be made.
    pub(crate) impossible: RefCell<Option<Mismatch>>,
    pub(crate) transports: Transports,
    pub(crate) observer: OnceCell<Rc<dyn Observer>>,
    reacting: Cell<bool>,
}

impl Application {
    /// Takes a message from the client.
    pub fn deliver(&self, topic: Vec<u8>, payload: Vec<u8>) {
        self.network.record(|| Event::Delivered { topic: topic.clone(), payload: payload.clone() });
        self.observer.get().inspect(|observer| observer.delivered(&topic, &payload));
        self.delivered.borrow_mut().push(Delivery { topic, payload });
    }

    /// Makes a call in the observer's sight.
    pub(crate) fn observed(
        &self,
        call: &Call,
        make: impl FnOnce(&Call) -> Result<i64, String>,
    ) -> Result<i64, String> {
        let Some(observer) = self.observer.get() else { return make(call) };
        observer.calling(call);
        make(call).inspect(|value| observer.returned(call, *value))
    }

    /// Records how a call ended. One that could not be made gives 0, and fails the case's set-up.
    pub(crate) fn returned(&self, call: &Call, result: Result<i64, String>) -> i64 {
        match result {
            Ok(value) => {
                if self.network.is_recording()
                    && let Some(text) = notation::result(call, value)
                {
                    self.network.record(|| Event::Returned(text));
                }
                value
            }
            Err(reason) => {
                let impossible = || Mismatch::new(format!("to call `{}`", Written(call)), reason);
                self.impossible.borrow_mut().get_or_insert_with(impossible);
                0
            }
        }
    }

    /// The C++ callback.
    pub(crate) fn on_message(&self, client: &Handle, message: &Message) {
        let topic = message.topic();
        let Some(payload) = message.payload() else {
            let actual = format!("the callback is given a length of {}", message.length());
            self.network.record(|| Event::Note(actual.clone()));
            self.harm.borrow_mut().get_or_insert(Mismatch::new("a payload that exists", actual));
            return;
        };
        self.deliver(topic, payload);
        // A message that a nested loop() delivers draws no reaction, or there would be no end.
        if self.reacting.replace(true) {
            return;
        }
        for reaction in self.reactions.borrow().iter() {
            self.network.record(|| Event::Note(format!("in the callback: {reaction}")));
            self.react(reaction, client, message);
        }
        self.reacting.set(false);
    }

    fn react(&self, reaction: &Reaction, client: &Handle, message: &Message) {
        match reaction {
            Reaction::Terminate => self.overwritten.set(message.terminate()),
            Reaction::Reread => drop((message.topic(), message.payload())),
            Reaction::Call(call) => {
                let make = |call: &Call| client.call(call).map_err(|why| why.to_string());
                let result = self.returned(call, self.observed(call, make));
                self.reaction_results.borrow_mut().push(result);
            }
        }
    }
}
