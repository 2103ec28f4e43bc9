//! What a library may or may not offer. It is found out by compiling and asking, never by name.

use mock_transport::packet::{publish, pubrec};
use pubsub_sys::{Call, Connect, Memory, Publish};
use serde::{Deserialize, Serialize};

use crate::{Bench, Outcome};

/// Room for a packet whose Remaining Length has three bytes.
pub const LARGE_BUFFER: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Capability {
    SetBufferSize,
    SetKeepAlive,
    SetSocketTimeout,
    /// A buffer of `LARGE_BUFFER` bytes, by the setter or the define.
    LargeBuffer,
    /// A keep-alive of 0, by the setter or the define.
    KeepAliveOff,
    /// The `connect` that takes CleanSession.
    KeepSession,
    Streaming,
    PublishP,
    SetStream,
    StdFunction,
    /// `MQTT_MAX_TRANSFER_SIZE` below 256.
    TransferLimit,
    /// `MQTT_MAX_TRANSFER_SIZE` of 256 or more.
    WideTransferLimit,
    PublishQos1,
    PublishQos2,
    ReceiveQos2,
    SubscribeQos2,
}

use Capability::*;

impl Capability {
    /// Every capability, with its name in ledgers.
    pub const NAMED: [(Self, &str); 16] = [
        (SetBufferSize, "set-buffer-size"),
        (SetKeepAlive, "set-keep-alive"),
        (SetSocketTimeout, "set-socket-timeout"),
        (LargeBuffer, "large-buffer"),
        (KeepAliveOff, "keep-alive-off"),
        (KeepSession, "keep-session"),
        (Streaming, "streaming"),
        (PublishP, "publish-p"),
        (SetStream, "set-stream"),
        (StdFunction, "std-function"),
        (TransferLimit, "transfer-limit"),
        (WideTransferLimit, "wide-transfer-limit"),
        (PublishQos1, "publish-qos1"),
        (PublishQos2, "publish-qos2"),
        (ReceiveQos2, "receive-qos2"),
        (SubscribeQos2, "subscribe-qos2"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].1
    }

    /// The macro that may switch this on in a library that lacks it as built, and the defines of
    /// the build to try. Two capabilities share a build, since each costs a compile on every edit.
    pub fn switch(self) -> Option<(&'static str, &'static [&'static str])> {
        const ESP_BOARD: &[&str] =
            &["ESP8266", "MQTT_MAX_TRANSFER_SIZE=256", "MQTT_MAX_PACKET_SIZE=1024"];
        match self {
            LargeBuffer => Some(("MQTT_MAX_PACKET_SIZE", &["MQTT_MAX_PACKET_SIZE=20000"])),
            KeepAliveOff => Some(("MQTT_KEEPALIVE", &["MQTT_KEEPALIVE=0"])),
            TransferLimit => Some(("MQTT_MAX_TRANSFER_SIZE", &["MQTT_MAX_TRANSFER_SIZE=80"])),
            WideTransferLimit => Some(("MQTT_MAX_TRANSFER_SIZE", ESP_BOARD)),
            StdFunction => Some(("ESP8266", ESP_BOARD)),
            _ => None,
        }
    }

    /// Passes if the subject has this capability.
    pub fn probe(self, t: &Bench) -> Outcome {
        let offers = |call: Call| t.adapter().offers(&call);
        let defaults = t.adapter().defaults();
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
            SetStream => offers(Call::SetStream),
            StdFunction => offers(Call::SetCapturingCallback),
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
        crate::expect(present, self.name(), "the library lacks it")
    }
}
