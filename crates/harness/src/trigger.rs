//! The kinds of input and fault that set a defect off.

use serde::{Deserialize, Serialize};

mock_transport::named! {
    /// Something out of the ordinary that a client can meet. `model/exposure.rs` notices each.
    pub enum Trigger {
        // What the broker sends.
        FullBuffer = "a NUL after a packet that fills the buffer",
        Oversize = "a packet over the buffer size",
        OversizeStreamed = "a packet over the buffer size with a stream set",
        Over64Kib = "an inbound packet over 64 KiB",
        Overrun = "a topic or id that overruns its PUBLISH or the buffer",
        ShortPublish = "a PUBLISH of under two bytes",
        IllegalTopic = "an illegal topic",
        IllegalHeader = "an illegal PUBLISH header",
        MalformedControl = "a malformed control packet",
        FifthLengthByte = "a fifth length byte",
        FalseConnack = "a malformed answer to CONNECT",
        Qos2 = "a QoS 2 message",
        Qos3 = "a QoS 3 PUBLISH",
        RepeatedQos2 = "a repeated QoS 2 message",
        StrayPubrel = "a PUBREL for no message",
        RefusedSubscription = "a refused subscription",
        NoCallback = "a message with no callback set",
        // What the link and the board do.
        SplitPacket = "a packet that arrives in pieces",
        Silence = "a broker that falls silent",
        Stall =  "a stall inside a packet",
        SlowPacket = "a packet that trickles in",
        SlowConnack = "a wait for CONNACK",
        FailedRead = "a failed read",
        ShortWrite = "a short write",
        LinkDown = "a lost link",
        FailedAllocation = "a failed allocation",
        BlockedLink = "a link that takes nothing",
        UnansweredSending = "sending to a broker that says nothing",
        // The quirks of real transports.
        DiscardingFlush = "a flush() that drops input",
        HeldOutput = "a transport that holds output",
        EmptyBlockRead = "a block read that gives 0",
        EarlyClose = "a connected() that is false with input unread",
        ConnectCode = "a negative code from connect()",
        WriteCode = "a write count larger than was offered",
        SlowDial = "a slow dial",
        SlowWrite = "a slow write",
        StalledWrite = "a write that stalls and falls short",
        // How the application sets the client up.
        TinyBuffer = "a tiny buffer",
        KeepAliveOff = "a keep-alive of 0",
        KeepAliveChanged = "a new keep-alive during a session",
        LongTimer = "a keep-alive or time-out over 32 seconds",
        TemporaryHost = "a host name in a temporary",
        NoTransport = "a call with no transport set",
        OpenTransport = "a transport that the sketch opened",
        PartialConstructor = "a constructor that leaves something out",
        Copied = "a copy of the client",
        // What the application asks.
        FailedConnect = "a failed connect",
        Disconnect = "a disconnect",
        Resumed = "a reconnect with messages in flight",
        LateLoop = "a late loop()",
        IdsWrap = "a full circle of packet ids",
        NullConnect = "a NULL id or will message",
        NullFilter = "a NULL filter",
        NullText = "a NULL topic or text",
        IllegalFlags = "illegal arguments for CONNECT's flags",
        IllegalString = "an illegal string as an argument",
        Inexpressible = "a length that MQTT cannot express",
        LongConnect = "a CONNECT over the buffer size",
        StringAtTheEdge = "a string that reaches the end of the buffer",
        LongFilter =  "a filter that fills the buffer",
        WideTransfer = "a packet over a transfer limit of 256 or more",
        FlashText = "text in flash",
        LongFlash = "a publish_P() of 128 bytes or more",
        LongFlashText = "a publish_P() of text over the buffer size",
        UnbufferedLongTopic = "a streamed or flash topic that fills the buffer",
        UnbufferedOver64Kib = "a streamed or flash publish over 64 KiB",
        UnbufferedOverLimit = "a streamed or flash publish over the transfer limit",
        LostStream = "a fault during a streamed publish",
        LostPublish = "a link lost during publish()",
        MiscountedStream = "too few or too many streamed bytes",
        OfflineWrite = "a streamed write with no connection",
        InterruptedStream = "another call during a streamed publish",
        OwnArgument = "a call that is given the callback's own arguments",
        ResizeInCallback = "a resize from the callback",
        Reentry = "loop() or a reconnect from the callback",
    }
}

/// A set of triggers.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Triggers(u128);

impl Triggers {
    /// Of those that are paired with `true`.
    pub fn those<const N: usize>(triggers: [(Trigger, bool); N]) -> Self {
        Self(
            triggers
                .iter()
                .map(|(trigger, holds)| u128::from(*holds) << *trigger as u32)
                .fold(0, |all, one| all | one),
        )
    }

    pub fn has(self, trigger: Trigger) -> bool {
        self.0 >> trigger as u32 & 1 == 1
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn words(self) -> Vec<&'static str> {
        Trigger::NAMED
            .iter()
            .filter(|(_, trigger)| self.has(*trigger))
            .map(|(words, _)| *words)
            .collect()
    }
}
