//! What a client may or may not offer.

use serde::{Deserialize, Serialize};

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
}

impl std::fmt::Display for Capability {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
