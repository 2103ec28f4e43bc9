//! Finds out what a client offers, by compiling and asking, never by its name.

use client_api::{Call, Connect, Extension, Memory, Publish};
use mock_transport::packet::{publish, pubrec};

use crate::capability::Capability::{self, *};
use crate::capability::LARGE_BUFFER;
use crate::failure::{Outcome, expect};
use crate::test::Test;

impl Capability {
    /// Passes if the subject has this capability.
    pub fn probe(self, t: &Test) -> Outcome {
        let offers = |call: Call| t.offers(&call);
        let defaults = t.defaults();
        let message = || Publish::bytes("a", "x");
        let present = match self {
            SetBufferSize => offers(Call::SetBufferSize(0)),
            SetKeepAlive => offers(Call::SetKeepAlive(0)),
            SetSocketTimeout => offers(Call::SetSocketTimeout(0)),
            LargeBuffer => offers(Call::SetBufferSize(0)) || defaults.buffer >= LARGE_BUFFER,
            KeepAliveOff => offers(Call::SetKeepAlive(0)) || defaults.keep_alive == 0,
            KeepSession => offers(Connect::new("a").clean(false).into()),
            Streaming => offers(Call::begin_publish("a", 0)),
            PublishP => offers(message().progmem(Memory::Flash).into()),
            SetStream => offers(Extension::SetStream.into()),
            StdFunction => offers(Extension::SetCapturingCallback.into()),
            TransferLimit => defaults.transfer_limit.is_some_and(|limit| limit < 256),
            WideTransferLimit => defaults.transfer_limit.is_some_and(|limit| limit >= 256),
            PublishQos1 => offers(message().qos(1).into()),
            PublishQos2 => {
                offers(message().qos(2).into()) && t.connected()?.tries(message().qos(2))
            }
            SubscribeQos2 => t.connected()?.tries(Call::subscribe_at("a", 2)),
            ReceiveQos2 => {
                t.connected()?.receive(publish("a", "x").qos2(1));
                // Whatever its id: a wrong one is for a case to find.
                t.sent().first().is_some_and(|answer| answer[0] >> 4 == pubrec(1)[0] >> 4)
            }
        };
        expect(present, self.name(), "the library lacks it")
    }
}
