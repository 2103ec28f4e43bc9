//! The client-neutral trait behind which every subject sits.

use std::rc::Rc;

use pubsub_sys::{Call, Defaults, Handle};

use crate::Application;

/// A client library, as cases and scenarios drive it.
///
/// Cases marked `mqtt` use only these calls: `New` with a server and a callback, `SetKeepAlive`,
/// `SetSocketTimeout`, `SetBufferSize`, the two buffer sizes, `Connect`, `Publish` from memory,
/// `Subscribe`, `Unsubscribe`, `Disconnect`, `Loop` and `Connected`. An adapter talks through the
/// link of its [`Application`]'s network, and hands it each message.
pub trait Adapter {
    /// Makes the call, and returns once the client has done what it will do at this time.
    /// Gives 1 for success and 0 for failure, or why the call cannot be made at all.
    fn call(&self, call: &Call) -> Result<i64, String>;

    fn offers(&self, call: &Call) -> bool;

    /// What a new client starts with.
    fn defaults(&self) -> Defaults;

    /// The C++ client, whose heap can be watched and made to fail.
    fn handle(&self) -> Option<&Handle> {
        None
    }
}

/// Makes a fresh adapter for each point of a case.
pub type Subject = Rc<dyn Fn(Rc<Application>) -> Box<dyn Adapter>>;
